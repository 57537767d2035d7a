import { type Command, InvalidArgumentError } from "commander";
import { currentHome } from "../../system/home.ts";
import { addSessionOptions, type SessionOptions, withSession } from "../browser-options.ts";
import { print, printJson } from "../output.ts";

interface SaveOptions extends SessionOptions {
  description: string;
  input?: Record<string, string>;
  readOnly?: boolean;
  namespace?: string;
  fromStep?: number;
  skipStep?: number[];
  json?: boolean;
}

function addInput(pair: string, inputs: Record<string, string> = {}): Record<string, string> {
  const [name = "", value] = pair.split(/=(.*)/s);
  if (!name || value === undefined) throw new InvalidArgumentError("Write name=value, with the value that you used.");
  if (Object.hasOwn(inputs, name)) throw new InvalidArgumentError(`${name} is given twice.`);
  return { ...inputs, [name]: value };
}

function stepNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a step's n, from repl.steps().");
}

const addStep = (text: string, steps: number[] = []) => [...steps, stepNumber(text)];

function save(name: string, options: SaveOptions): Promise<void> {
  const {
    description,
    input: inputs,
    readOnly: read_only,
    namespace,
    fromStep: from_step,
    skipStep: skip_steps,
  } = options;
  return withSession(options, { start: false }, async (browser, callOptions) => {
    const { saveSteps } = await import("../../library/saving/save.ts");
    const { steps } = await browser.journal({}, callOptions);
    const request = { name, description, inputs, read_only, namespace, from_step, skip_steps };
    const saved = await saveSteps(browser, currentHome(), steps, request, callOptions);
    const { tools, file, note, proof } = saved;
    if (proof.status === "failed") process.exitCode = 1;
    if (options.json) return printJson(saved);
    const partly = proof.status === "passed_to_write" && "It ran up to its first write, which a check never sends.";
    const check = [proof.status, proof.message ?? partly].filter(Boolean).join(". ");
    print(`Saved ${tools[0]?.namespace}/${name} in ${file}\n${note}\nCheck: ${check}`);
  });
}

export function register(program: Command): void {
  addSessionOptions(program.command("save"))
    .description("keep the task just done with `repl` as a tool, and check it")
    .argument("<name>", "the tool's name, such as create_issue")
    .requiredOption("--description <text>", "what the tool does")
    .option("--input <name=value>", "a value that you used, to become an input (repeatable)", addInput)
    .option("--read-only", "the task changes nothing")
    .option("--namespace <name>", "by default the site")
    .option("--from-step <n>", "by default the last navigation by address", stepNumber)
    .option("--skip-step <n>", "a step to leave out (repeatable)", addStep)
    .option("--json", "print {tools, file, source, proof, note}")
    .action(save);
}
