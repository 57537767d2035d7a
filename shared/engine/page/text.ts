// A page's text, with that of each permitted frame in its place.
import markdownCode from "../../page/libraries/markdown.ts?bundle";
import pdfCode from "../../page/libraries/pdf.ts?bundle";
import { originOf } from "../../policy/sites.ts";
import { type ElementId, MENTION_MARK, type Reading, type TextFormat } from "../../protocol/page/elements.ts";
import type { PageAccess } from "./access.ts";
import { learnClosedRoots, learnFrames } from "./learn.ts";
import { visitInner, type World } from "./world.ts";

const LIBRARIES = { markdown: markdownCode, pdf: pdfCode };

/** The text of one element, or of the whole document, with marks for its frames. */
export async function ownText(world: World, id: ElementId | null, format: TextFormat): Promise<string> {
  await Promise.all([learnFrames(world), learnClosedRoots(world)]);
  for (;;) {
    const reading = await (id === null
      ? world.ask<Reading>("read", format)
      : world.askElement<Reading>(id, "read", format));
    if ("text" in reading) return reading.text;
    await world.load(LIBRARIES[reading.needs], `.libraries.${reading.needs}`);
  }
}

/** Notes in `lacking` each frame that gave no text. */
async function spliced(access: PageAccess, text: string, format: TextFormat, lacking: Set<string>): Promise<string> {
  const parts = text.split(MENTION_MARK);
  if (parts.length === 1) return text;
  await access.framesKnown();
  const frameText = async (frameId: string) => {
    const read = await visitInner(access, frameId, async (world) => ({ text: await ownText(world, null, format) }));
    if (typeof read !== "string") return spliced(access, read.text, format, lacking);
    const url = access.page.frames.get(frameId)?.url;
    if (url) lacking.add(`${originOf(url)} (${read})`);
    return "";
  };
  const texts = await Promise.all(parts.map(async (part, at) => (at % 2 ? frameText(part) : part)));
  // A frame without text leaves no empty line.
  const joined = texts.map((part, at) => (texts[at - 1] === "" ? part.replace(/^\n+/, "") : part)).join("");
  return joined.replace(/\n+$/, "");
}

export async function withFrames(access: PageAccess, text: string, format: TextFormat): Promise<string> {
  const lacking = new Set<string>();
  const whole = await spliced(access, text, format, lacking);
  if (lacking.size > 0) access.warn(`The text lacks the frames of ${[...lacking].join(", ")}.`);
  return whole;
}
