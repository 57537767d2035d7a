import type { Helper } from "../step/helper.ts";
import type { Protocol } from "devtools-protocol";
import { ignore } from "../../base/errors.ts";
import { screenshotClip, type View } from "../../base/screenshot.ts";
import { flagArg, numberArg, optional, textArg } from "../step/arguments.ts";
import { clock } from "../step/clock.ts";
import { type HelperContext, send } from "../step/context.ts";
import { tabSession } from "./page.ts";
import { onDocument } from "./targets/element.ts";

/** Past this, a graphics card cannot hold the picture, and Chrome repeats its top or fails. */
const MAX_SCREENSHOT_SIDE = 16_384;
const REDRAW_MS = 1000;

/** The tab's own document, also while one of its frames is attached. */
interface Top {
  sessionId: string;
  frameId: string | undefined;
}

/** Chrome may skip the frame that holds a very tall page, and then waits for another that a still page never draws. */
async function capture(context: HelperContext, { sessionId, frameId }: Top, params: object): Promise<string> {
  const shot = send<{ data: string }>(context, "Page.captureScreenshot", params, { sessionId });
  let timer: ReturnType<typeof clock.setTimeout> | undefined;
  const redrawAfter = (ms: number) => {
    timer = clock.setTimeout(() => {
      onDocument(context, frameId, "redraw").then(() => timer && redrawAfter(ms * 2), ignore);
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

export const screenshotHelpers: Helper[] = [
  {
    name: "captureScreenshot",
    parameters: "path?, fullPage = false, maxDim?",
    types: ["path?: string | null, fullPage?: boolean, maxDim?: number", "string"],
    description:
      "Saves a PNG, in the scratch folder by default, and returns its path. Its pixels are the page's CSS pixels at any zoom and on any screen, so a point in it is one for `click`, unless it is scaled down to fit `maxDim` or 16,384 px.",
    effect: "reads",
    async run(context, path?: unknown, whole?: unknown, maxDim?: unknown) {
      const file = optional(path, textArg, "path");
      const fullPage = flagArg(whole, "fullPage", false);
      const maxSide = optional(maxDim, numberArg, "maxDim");
      if (maxSide !== undefined && maxSide < 1) throw new TypeError("maxDim must be 1 or more.");
      const state = await context.ask("pageState", {});
      const top = { sessionId: tabSession(state), frameId: state.frames[0]?.frameId };
      const { sessionId } = top;
      const [metrics, view] = await Promise.all([
        send<Protocol.Page.GetLayoutMetricsResponse>(context, "Page.getLayoutMetrics", {}, { sessionId }),
        onDocument<View>(context, top.frameId, "describeView"),
      ]);
      const limit = Math.min(Math.floor(maxSide ?? MAX_SCREENSHOT_SIDE), MAX_SCREENSHOT_SIDE);
      const clip = screenshotClip(metrics, view, { fullPage, maxSide: limit });
      const data = await capture(context, top, { format: "png", clip, captureBeyondViewport: fullPage });
      return (await context.ask("writeFile", { path: file, extension: "png", base64: data })).path;
    },
  },
];
