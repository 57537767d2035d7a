import { toBase64 } from "../base/base64.ts";

/** The image as a PNG of at most `maxSide` pixels a side. Needs a page or a worker, for the canvas. */
export async function shrinkImage(base64: string, maxSide: number): Promise<string> {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]));
  const scale = Math.min(1, maxSide / Math.max(image.width, image.height));
  const side = (pixels: number) => Math.max(1, Math.round(pixels * scale));
  const canvas = new OffscreenCanvas(side(image.width), side(image.height));
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser has no canvas to scale the image with.");
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  image.close();
  return toBase64(new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer()));
}
