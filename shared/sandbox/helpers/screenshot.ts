import type { Helper } from "../step/helper.ts";
import type { Protocol } from "devtools-protocol";
import { ignore } from "../../base/errors.ts";
import { flagArg, numberArg, optional, textArg } from "../step/arguments.ts";
import { clock } from "../step/clock.ts";
import { type HelperContext, send } from "../step/context.ts";
import { evaluate } from "../step/evaluate.ts";
import { tabSession } from "./page.ts";

/** Past this, a graphics card cannot hold the picture, and Chrome repeats its top or fails. */
const MAX_SCREENSHOT_SIDE = 16_384;
const REDRAW_MS = 1000;

async function screenshotClip(context: HelperContext, sessionId: string, fullPage: boolean, maxSide: number) {
  const [metrics, { value: view }] = await Promise.all([
    send<Protocol.Page.GetLayoutMetricsResponse>(context, "Page.getLayoutMetrics", {}, { sessionId }),
    evaluate(context, `${context.pageCode.measure}.describeView()`, { sessionId }),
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
      evaluate(context, `${context.pageCode.measure}.redraw()`, { sessionId }).then(
        () => timer && redrawAfter(ms * 2),
        ignore,
      );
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
      "Saves a PNG, in the scratch folder by default, and returns its path. It is scaled down to fit `maxDim`, and always to fit 16,384 px.",
    effect: "reads",
    async run(context, path?: unknown, whole?: unknown, maxDim?: unknown) {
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
    },
  },
];
