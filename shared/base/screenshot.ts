import type { Protocol } from "devtools-protocol";

export interface View {
  width: number;
  height: number;
  pixelRatio: number;
}

/**
 * The clip for a picture in CSS pixels, whatever the zoom and the screen, so that a point in it is one to click.
 * `undefined` where Chrome's plain picture is that already.
 */
export function screenshotClip(
  metrics: Protocol.Page.GetLayoutMetricsResponse,
  view: View,
  { fullPage = false, maxSide = Number.POSITIVE_INFINITY } = {},
): Protocol.Page.Viewport | undefined {
  const { pageX, pageY, zoom = 1 } = metrics.cssVisualViewport;
  const { x, y, width, height } = fullPage ? metrics.cssContentSize : { ...view, x: pageX, y: pageY };
  const scale = Math.min(1, maxSide / Math.max(width, height)) / view.pixelRatio;
  if (scale === 1 && !fullPage) return undefined;
  return { x: x * zoom, y: y * zoom, width: width * zoom, height: height * zoom, scale };
}
