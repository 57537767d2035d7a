import type { Protocol } from "devtools-protocol";
import { hasCode, ignore } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import type { PageState } from "../../protocol/runner.ts";
import measureCode from "../../page/runtime/measure.ts?bundle";
import { clock } from "../runner/timers.ts";
import { flagArg, numberArg, optional, optionsArg, textArg } from "./arguments.ts";
import { type HelperContext, send } from "./context.ts";
import { evaluate } from "./evaluate.ts";
import { Deadline, isSiteRefusal } from "./waiting.ts";

/** Past this, a graphics card cannot hold the picture, and Chrome repeats its top or fails. */
const MAX_SCREENSHOT_SIDE = 16_384;
const REDRAW_MS = 1000;

/** Dialogs and screenshots belong to the tab, also while one of its frames is attached. */
const tabSession = ({ frames, sessionId }: PageState) => frames[0]?.sessionId ?? sessionId;

export function gotoUrl(context: HelperContext, url: unknown): Promise<unknown> {
  return send(context, "Page.navigate", { url: textArg(url, "url") });
}

function withoutReading({ dialog, tab, withheldOrigin }: PageState): object | null {
  if (withheldOrigin !== null) return { url: withheldOrigin, title: "", withheld: true, dialog };
  return dialog && { dialog, url: tab.url, title: tab.title };
}

export function pageInfo(context: HelperContext): Promise<object> {
  const fromRecords = async () => withoutReading(await context.ask("pageState", {}));
  return new Deadline(context, TIMING.commandMs).persist(true, async () => {
    try {
      return (
        (await fromRecords()) ?? { ...(await evaluate(context, `${measureCode}.describePage()`)).value, dialog: null }
      );
    } catch (error) {
      const changed = hasCode(error, "dialog_open") || isSiteRefusal(error) ? await fromRecords() : null;
      if (!changed) throw error;
      return changed;
    }
  });
}

export async function handleDialog(context: HelperContext, options: unknown): Promise<PageState["dialog"]> {
  const { accept, promptText } = optionsArg(options, ["accept", "promptText"]);
  if (typeof accept !== "boolean") throw new TypeError("accept must be true or false.");
  const answer = optional(promptText, textArg, "promptText");
  const state = await context.ask("pageState", {});
  const { dialog } = state;
  if (!dialog) throw new Error("No dialog is open. pageInfo().dialog tells when one is.");
  const params = { accept, promptText: answer ?? dialog.defaultPrompt };
  await send(context, "Page.handleJavaScriptDialog", params, { sessionId: tabSession(state) });
  return dialog;
}

async function screenshotClip(context: HelperContext, sessionId: string, fullPage: boolean, maxSide: number) {
  const [metrics, { value: view }] = await Promise.all([
    send<Protocol.Page.GetLayoutMetricsResponse>(context, "Page.getLayoutMetrics", {}, { sessionId }),
    evaluate(context, `${measureCode}.describeView()`, { sessionId }),
  ]);
  const { pageX, pageY, zoom = 1 } = metrics.cssVisualViewport;
  const { x, y, width, height } = fullPage ? metrics.cssContentSize : { ...view, x: pageX, y: pageY };
  const fit = Math.min(1, maxSide / (Math.max(width, height) * view.pixelRatio));
  if (fit === 1 && !fullPage) return undefined;
  return { x: x * zoom, y: y * zoom, width: width * zoom, height: height * zoom, scale: fit };
}

/** Chrome may skip the frame that holds a very tall page, and then waits for another that a still page never draws. */
async function capture(context: HelperContext, sessionId: string, params: object): Promise<string> {
  const shot = send<{ data: string }>(context, "Page.captureScreenshot", params, { sessionId });
  let timer: ReturnType<typeof clock.setTimeout> | undefined;
  const redrawAfter = (ms: number) => {
    timer = clock.setTimeout(() => {
      evaluate(context, `${measureCode}.redraw()`, { sessionId }).then(() => timer && redrawAfter(ms * 2), ignore);
    }, ms);
  };
  redrawAfter(REDRAW_MS);
  try {
    return (await shot).data;
  } finally {
    clock.clearTimeout(timer);
    timer = undefined;
  }
}

export async function captureScreenshot(context: HelperContext, path?: unknown, whole?: unknown, maxDim?: unknown) {
  const file = optional(path, textArg, "path");
  const fullPage = flagArg(whole, "fullPage", false);
  const maxSide = optional(maxDim, numberArg, "maxDim");
  if (maxSide !== undefined && maxSide < 1) throw new TypeError("maxDim must be 1 or more.");
  const sessionId = tabSession(await context.ask("pageState", {}));
  const limit = Math.min(Math.floor(maxSide ?? MAX_SCREENSHOT_SIDE), MAX_SCREENSHOT_SIDE);
  const clip = fullPage || maxSide ? await screenshotClip(context, sessionId, fullPage, limit) : undefined;
  const params = { format: "png", clip, captureBeyondViewport: fullPage };
  const data = await capture(context, sessionId, params);
  return (await context.ask("writeFile", { path: file, extension: "png", base64: data })).path;
}
