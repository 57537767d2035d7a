import type { TestBrowser } from "../../../../tests/support/browser.ts";
import { ask, callTool, runShell, startDevtools } from "../../peers.ts";
import { type Call, keeping, lineOf, type Player, quoted, type View } from "../player.ts";
import type { Control, Step } from "../task.ts";

const TEXT = "document.querySelector('main,[role=main]').innerText";
const SNAPSHOT: View = { name: "snapshot", say: "" };
const SNAPSHOT_FILE = "snapshot.txt";
const GREP = "grep -iE";

type OnPage = Exclude<Step, { action: "open" | "upload" }>;

function statement(step: OnPage, element: string): string {
  if (step.action === "click") return `${element}.click()`;
  const set = `${element}.value${step.action === "append" ? "+=" : "="}${quoted(step.text)}`;
  if (step.action === "submit") return `${set};${element}.form.requestSubmit()`;
  return `${set};${element}.dispatchEvent(new Event('input',{bubbles:true}))`;
}

/** Steps on one page as one script, which is its only way to fill a form and send it in one call. */
function script(steps: OnPage[], handleOf: (control: Control) => string): Call {
  const args: string[] = [];
  const element = (control: Control) =>
    control.given
      ? `[...document.links].findLast(e=>e.innerText.trim().split('\\n')[0]==${quoted(control.name)})`
      : `a[${args.push(handleOf(control)) - 1}]`;
  const body = steps.map((step) => statement(step, element(step.control))).join(";");
  return { tool: "evaluate_script", input: { function: `(...a)=>{${body}}`, ...(args.length > 0 && { args }) } };
}

function stepCalls(steps: Step[], handleOf: (control: Control) => string): Call[] {
  const calls: Call[] = [];
  const pending: OnPage[] = [];
  const flush = () => {
    const [only, ...more] = pending;
    if (!only) return;
    const plain = more.length === 0 && only.action === "click" && !only.control.given;
    calls.push(plain ? { tool: "click", input: { uid: handleOf(only.control) } } : script(pending, handleOf));
    pending.length = 0;
  };
  for (const step of steps) {
    if (step.action === "open") calls.push({ tool: "navigate_page", input: { url: step.url } });
    else if (step.action === "upload") {
      flush();
      calls.push({ tool: "upload_file", input: { uid: handleOf(step.control), filePaths: [step.path] } });
    } else {
      pending.push(step);
      if (step.action === "click" && step.loads) flush();
    }
  }
  flush();
  return calls;
}

function withView(calls: Call[], { say, waits }: View): Call[] {
  if (waits) return [...calls, { tool: "wait_for", input: { text: [say], visible: true } }];
  if (say.startsWith(GREP)) {
    const save = { tool: "take_snapshot", input: { filePath: SNAPSHOT_FILE } };
    return [...calls, save, { tool: "shell", input: { command: `${say} ${SNAPSHOT_FILE}` } }];
  }
  if (say) return [...calls, { tool: "evaluate_script", input: { function: `()=>${say}`, waitForStableDom: false } }];
  const last = calls.at(-1);
  if (last?.tool !== "click") return [...calls, { tool: "take_snapshot", input: {} }];
  return calls.with(-1, { ...last, input: { ...last.input, includeSnapshot: true } });
}

/** Its snapshot has no options, so a search saves it to a file and uses the agent's shell. */
export async function devtools(browser: TestBrowser): Promise<Player> {
  const { workspace } = browser;
  const mcp = await startDevtools(browser, ["--no-page-id-routing"]);
  const filtered = (words: string[]) => ({ name: "text, filtered", say: TEXT + keeping(words) });
  return {
    name: "chrome-devtools-mcp",
    toolList: JSON.stringify((await mcp.client.listTools()).tools),
    file: (name, content) => workspace.write(name, content),
    views: [SNAPSHOT, { name: "text of main", say: TEXT }],
    searches: (words) => [filtered(words), { name: "snapshot, filtered", say: `${GREP} '${words.join("|")}'` }],
    // Its wait answers with a whole snapshot, so it is only the second try.
    confirmations: (text) => [{ name: "wait", say: text, waits: true }, filtered([text])],
    handle: (lines, control) => lineOf(lines, control)?.replace(/.*\buid=(\S+).*/, "$1"),
    calls: (steps, handleOf, view) => (view ? withView(stepCalls(steps, handleOf), view) : stepCalls(steps, handleOf)),
    send: ({ tool, input }) =>
      tool === "shell" ? runShell(String(input.command), workspace.dir) : callTool(mcp, tool, input),
    reset: () => ask(mcp, "navigate_page", { url: "about:blank" }),
  };
}
