import type { Protocol } from "devtools-protocol";
import { screenshotClip } from "../../base/screenshot.ts";
import type { Caller } from "../gate/caller.ts";
import { passCheckpoint } from "../gate/checkpoint.ts";

const VIEW = "({ width: innerWidth, height: innerHeight, pixelRatio: devicePixelRatio })";

/** The viewport as a PNG, in the same pixels as `captureScreenshot`'s. */
export async function takeScreenshot(caller: Caller, sessionId: string): Promise<string> {
  const send = <Reply>(method: string, params = {}) =>
    passCheckpoint(caller, { method, params, sessionId }) as Promise<Reply>;
  const [metrics, { result }] = await Promise.all([
    send<Protocol.Page.GetLayoutMetricsResponse>("Page.getLayoutMetrics"),
    send<Protocol.Runtime.EvaluateResponse>("Runtime.evaluate", { expression: VIEW, returnByValue: true }),
  ]);
  const params = { optimizeForSpeed: true, clip: screenshotClip(metrics, result.value) };
  return (await send<Protocol.Page.CaptureScreenshotResponse>("Page.captureScreenshot", params)).data;
}
