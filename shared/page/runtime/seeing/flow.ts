// How runs of text and things become the lines of a `look`.
import type { Thing } from "../../../protocol/page/elements.ts";
import { tidy } from "../dom/names.ts";

/** Longer text takes several lines, so that a fold can come between any two. */
const LINE_CHARS = 300;
/** Text joins the line before it in a row while both fit in this. */
const JOINED_CHARS = 240;

export const isText = (thing: Thing) => thing.id === undefined && !thing.children;

function* linesOf(text: string): Generator<string> {
  let at = 0;
  while (text.length - at > LINE_CHARS) {
    const part = text.slice(at, at + LINE_CHARS);
    const ends = [
      part.lastIndexOf(". ") + 1,
      part.lastIndexOf(" "),
      /[\ud800-\udbff]$/.test(part) ? LINE_CHARS - 1 : LINE_CHARS,
    ];
    const end = ends.find((each) => each > LINE_CHARS / 2) ?? LINE_CHARS;
    yield part.slice(0, end).trim();
    at += end;
  }
  yield text.slice(at).trim();
}

/** Things in reading order. Text gathers until a block or a thing ends it. */
export class Flow {
  readonly #things: Thing[] = [];
  #run = "";

  write(text: string): void {
    this.#run += text;
  }

  break(): void {
    // A bracket that opens round a link.
    const text = this.#run && tidy(this.#run).replace(/ ?[([]$/, "");
    this.#run = "";
    // The commas and bars between links say nothing.
    if (/^[\s,.;:|·•/()[\]]*$/.test(text)) return;
    for (const name of linesOf(text)) this.#things.push({ name });
  }

  add(things: Thing[]): void {
    if (things.length > 0) this.break();
    for (const thing of things) this.#things.push(thing);
  }

  end(): Thing[] {
    this.break();
    return this.#things;
  }
}

/** A row's things with each short text on the line before it, so that a line begins only at a control. */
export function joined(things: Thing[]): Thing[] {
  const lines: Thing[] = [];
  for (const thing of things) {
    const last = lines.at(-1);
    const text = `${thing.name}${thing.tail ?? ""}`;
    const isOpen = last && !last.children && !last.leads && !last.frameId;
    const fits = isOpen && last.name.length + (last.tail?.length ?? 0) + text.length <= JOINED_CHARS;
    if (fits && isText(thing) && !thing.leads) last.tail = `${last.tail ?? ""} | ${text}`;
    else lines.push(thing);
  }
  return lines;
}
