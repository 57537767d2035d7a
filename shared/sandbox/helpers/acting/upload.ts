import type { Protocol } from "devtools-protocol";
import { ignore } from "../../../base/errors.ts";
import type { Located } from "../../../protocol/page/elements.ts";
import type { TimedEvent } from "../../../protocol/runner.ts";
import { textArg } from "../../step/arguments.ts";
import { sleep } from "../../step/clock.ts";
import { type HelperContext, send } from "../../step/context.ts";
import type { Deadline } from "../../step/deadline.ts";
import type { Helper } from "../../step/helper.ts";
import { PageElement } from "../targets/element.ts";
import { Target } from "../targets/target.ts";
import { CLICKABLE, clickElement } from "./pointer.ts";
import { deadlineOf, inTurn, retrying, WAITING, WAITING_TYPE } from "./turns.ts";

/** A page may open a chooser for as long as Chrome remembers the click. */
const ACTIVATION_MS = 5000;
/** For the click itself, when the caller will not wait. */
const CLICK_MS = 1000;
/** A page that sends nothing for this long has no more to send. */
const QUIET_MS = 200;

/** The input behind the chooser that a click opens. The user never sees that chooser. */
async function inputBehind(context: HelperContext, opener: PageElement, fileCount: number, deadline: Deadline) {
  const { sessionId } = opener;
  const intercept = (enabled: boolean) =>
    send(context, "Page.setInterceptFileChooserDialog", { enabled }, { sessionId });
  const isChooser = (event: TimedEvent) => event.method === "Page.fileChooserOpened" && event.sessionId === sessionId;
  await intercept(true);
  try {
    const opened = await retrying(deadline, CLICKABLE, async () => {
      const opening = context.events.next(
        isChooser,
        context.clock,
        Math.min(ACTIVATION_MS, deadline.leftMs + CLICK_MS),
      );
      await clickElement(context, opener);
      return opening;
    });
    if (!opened) {
      throw new Error(
        `${opener.ref} is not a file input, and a click on it opened no file chooser. Name the button that does, or an input[type="file"], which is often hidden.`,
      );
    }
    const { backendNodeId, mode } = opened.params as Partial<Protocol.Page.FileChooserOpenedEvent>;
    if (!backendNodeId)
      throw new Error("The page asks for files by showOpenFilePicker, which only a person can answer.");
    if (fileCount > 1 && mode === "selectSingle") throw new Error("This file chooser takes only one file.");
    return backendNodeId;
  } finally {
    await intercept(false).catch(ignore);
  }
}

/** Runs `give`, then waits for the writing requests that follow it: a form sent before they end would lack its files. */
async function awaitUploads(context: HelperContext, deadline: Deadline, give: () => Promise<unknown>): Promise<void> {
  const open = new Set<unknown>();
  const isStep = ({ method, params }: TimedEvent) => {
    if (/^Network\.loading(Finished|Failed)$/.test(method)) return open.delete(params.requestId);
    const { request, type = "" } = params as Partial<Protocol.Network.RequestWillBeSentEvent>;
    const writes = method === "Network.requestWillBeSent" && /XHR|Fetch/.test(type) && request?.method !== "GET";
    return writes && Boolean(open.add(params.requestId));
  };
  let steps = 0;
  const stop = context.events.watch((event) => (steps += Number(isStep(event))));
  try {
    await give();
    for (let seen = -1; (seen !== steps || open.size > 0) && deadline.leftMs > 0; await sleep(QUIET_MS)) seen = steps;
  } finally {
    stop();
  }
  const message = "The page is still uploading. Wait for it, as with waitForNetworkIdle, before sending the form.";
  if (open.size > 0) await context.ask("warnOfPart", { message });
}

export const uploadHelpers: Helper[] = [
  {
    name: "uploadFile",
    parameters: `target, pathOrPaths, ${WAITING}`,
    types: [`target: $Target, pathOrPaths: string | string[], ${WAITING_TYPE}`, "void"],
    description:
      "Gives files to a file input, visible or not, or through a button or drop zone that opens a file chooser, which only xwebmcp can; it then also waits for the upload that the page starts. A CSS selector takes its first match, without waiting. The files must be in the scratch folder or an allowed one.",
    effect: "acts",
    async run(context, what: unknown, paths: unknown, options?: unknown): Promise<void> {
      const target = new Target(context, what);
      const files = [paths].flat().map((path) => textArg(path, "path"));
      const deadline = deadlineOf(context, options);
      const { element, value: input } = await target.once<Located | null>("fileInputFor", files.length);
      const backendNodeId = await (input
        ? new PageElement(context, input).backendNodeId()
        : inTurn(context, () => inputBehind(context, element, files.length, deadline)));
      const { sessionId } = element;
      const give = () => send(context, "DOM.setFileInputFiles", { backendNodeId, files }, { sessionId });
      await (input?.ref === element.ref ? give() : awaitUploads(context, deadline, give));
    },
  },
];
