import { messageOf } from "../../../shared/base/errors.ts";
import type { Browser } from "../../../shared/protocol/browser.ts";
import type { CheckOutcome, JournalStep } from "../../../shared/protocol/journal.ts";
import type { CallOptions } from "../../../shared/protocol/rpc.ts";
import type { Definition } from "../../../shared/protocol/shapes.ts";
import { type Choice, chooseSteps } from "../../../shared/saving/choose-steps.ts";
import { isAction, wrote } from "../../../shared/saving/steps.ts";
import { type ToolRequest, writeTool } from "../../../shared/saving/write-tool.ts";
import type { Home } from "../../system/home.ts";
import { installTool } from "../install.ts";
import { checkWith } from "./check.ts";

export type SaveRequest = ToolRequest & Choice & { namespace?: string | undefined };

export interface Saved {
  tools: Definition[];
  file: string;
  source: string;
  proof: CheckOutcome;
  note: string;
}

function noteOn(
  journal: JournalStep[],
  steps: JournalStep[],
  { read_only, from_step }: SaveRequest,
  proof: CheckOutcome,
): string {
  const [first, last] = [steps[0]?.n ?? 0, steps.at(-1)?.n];
  const writer = steps.find(wrote);
  const leftOut = from_step === undefined && journal.some((step) => step.n < first && isAction(step));
  return [
    `Saved from the journal's steps ${first} to ${last}${leftOut ? "; from_step (--from-step) takes in earlier ones" : ""}.`,
    "The file keeps the values that you used, secrets aside, as its example.",
    proof.status === "failed" &&
      writer &&
      "If the task used its example up, as a delete does, the tool is sound: put a lasting one in the file.",
    read_only && writer && `It is not read-only, since step ${writer.n} wrote.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Writes a task's steps as a tool, installs it, and checks it in a fresh tab. */
export async function saveSteps(
  browser: Browser,
  home: Home,
  journal: JournalStep[],
  request: SaveRequest,
  options: CallOptions = {},
): Promise<Saved> {
  const steps = chooseSteps(journal, request);
  const { source, shown, namespace: site } = writeTool(steps, request);
  const { namespace, tools, file } = await installTool(home, { source, namespace: request.namespace ?? site });
  const prove = async (): Promise<CheckOutcome> => {
    await browser.syncLibrary({ namespace }, options);
    return tools[0] ? checkWith(browser, tools[0], shown, options) : { status: "unchecked" };
  };
  // The tool is on disk by now, so whatever stops its check does not fail the saving.
  const proof = await prove().catch(
    (error: unknown): CheckOutcome => ({ status: "unchecked", message: messageOf(error) }),
  );
  return { tools, file, source, proof, note: noteOn(journal, steps, request, proof) };
}
