// A fill, step by step. Each kind of field has its ways to take text, tried until it holds exactly that.
import { CodedError } from "../../../../base/errors.ts";
import { count } from "../../../../base/text.ts";
import type { FillOptions, FillStep } from "../../../../protocol/page/acting.ts";
import { isTag } from "../../dom/tree.ts";
import { mention } from "../../targets/refs.ts";
import * as editors from "./editors.ts";
import { codeEditorOf, placeCaret, takeFocus } from "./field.ts";
import { CATCH_UP_MS, type Fill, FORMATS, fillLine, setDirectly } from "./fill-line.ts";
import { KeyWatch } from "./key-watch.ts";
import { mismatch } from "./mismatch.ts";
import { nextFrame, pause, soon } from "../time.ts";

const LONGEST_TYPED_TEXT = 200;
/** Chrome lays the field out again for each line that it inserts: 5,000 lines hold the tab for over 30 s. */
const MOST_INSERTED_LINES = 50;
/** It does nothing, and tells a page that counts characters on `keyup` to count again. */
const IDLE_KEY = "Shift";

/** A line break is never typed, as Enter may send the message. */
const isTypable = (text: string, { keys }: FillOptions) =>
  keys && text.length <= LONGEST_TYPED_TEXT && !text.includes("\n");

const hasManyLines = (text: string) => text.split("\n").length > MOST_INSERTED_LINES;

/** Replaces the selection with all but the last character, and gives that: its `input` event tells the page of it all. */
function bulkOf(area: HTMLTextAreaElement, text: string): string {
  if (!hasManyLines(text)) return text;
  const last = /.$/su.exec(text.slice(-2))?.[0] ?? "";
  area.setRangeText(text.slice(0, -last.length), area.selectionStart, area.selectionEnd, "end");
  return last;
}

async function* fillArea(area: HTMLTextAreaElement, text: string, options: FillOptions, watch: KeyWatch): Fill {
  const { clearFirst, verify } = options;
  const wanted = clearFirst ? text : area.value + text;
  if (verify && area.maxLength >= 0 && wanted.length > area.maxLength) {
    const limit = `takes at most ${count(area.maxLength, "character")}, and the text has ${wanted.length}`;
    throw new CodedError("input_mismatch", `${mention(area)} ${limit}, so nothing was typed. Shorten it.`);
  }
  const read = () => {
    const last = [...watch.takers].at(-1);
    return isTag(last, "textarea") && !area.isConnected ? last.value : area.value;
  };
  const holds = async () => {
    await pause();
    return !verify || soon(CATCH_UP_MS, () => read() === wanted);
  };
  const completes = { value: wanted };
  watch.only = area;
  placeCaret(area, clearFirst);
  const press = clearFirst && area.value ? "Backspace" : undefined;
  if (isTypable(text, options)) yield { press, type: text, completes };
  else yield { press: text ? undefined : press, insert: bulkOf(area, text), completes };
  if (!(await holds())) {
    // The page closed a bracket, took the focus, or made something else of a key.
    area.focus();
    if (!area.matches(":focus")) throw mismatch(area, wanted, read());
    watch.strayed = false;
    placeCaret(area, true);
    yield { insert: bulkOf(area, wanted), completes };
    if (!(await holds())) throw mismatch(area, wanted, read());
  }
  if (options.keys && !isTypable(text, options)) yield { press: IDLE_KEY, completes };
  watch.commit(area);
  return read();
}

async function* fillCode(editor: Element, text: string, { clearFirst, verify }: FillOptions): Fill {
  const old = await editors.readCode(editor);
  const wanted = clearFirst ? text : old + text;
  // Text that is pasted over a selection may wrap it, as an address does in Markdown.
  if (old) await (clearFirst ? editors.deleteCode() : editors.goToEndOfCode());
  await nextFrame();
  const drawn = editor.textContent;
  if (text && !editors.paste(text, false)) yield { insert: text };
  // Monaco pastes a moment later, and not at all if the selection has changed by then, as reading does.
  if (text) await soon(CATCH_UP_MS * 4, () => editor.textContent !== drawn);
  let value = "";
  const holds = await soon(
    verify ? CATCH_UP_MS * 4 : 0,
    async () => (value = await editors.readCode(editor)) === wanted,
  );
  await editors.goToEndOfCode();
  if (verify && !holds) throw mismatch(editor, wanted, value);
  return value;
}

async function* fillRich(field: HTMLElement, text: string, options: FillOptions): Fill {
  const read = () => editors.readRich(field);
  const old = read();
  const wanted = options.clearFirst ? text : old + text;
  // Where spaces would collapse, editors keep them as no-break ones.
  const holds = () => read().replaceAll("\u00a0", " ") === wanted.replaceAll("\u00a0", " ");
  async function* prepare(): AsyncGenerator<{ press: string }, void, void> {
    placeCaret(field, options.clearFirst);
    // Some editors take the selection over only in a timer.
    await pause();
    const isFilled = read() !== "" || field.querySelector("img, li, :scope > * + *");
    if (options.clearFirst && isFilled) yield { press: "Backspace" };
    await pause();
  }
  const isSimple = !text.includes("\n") && !editors.hasLooseSpaces(text);
  const ways = ["paste", ...(isSimple ? [] : ["paste markup"]), "plain", ...(hasManyLines(text) ? [] : ["insert"])];
  let isEditor = false;
  for (const way of text ? ways : ["clear"]) {
    // An editor has a model of its own, which is not to be passed by. Only an editor takes a paste.
    if (way === (isEditor ? "plain" : "paste markup")) continue;
    yield* prepare();
    if (way.startsWith("paste")) {
      // Paragraphs are the surer way to append empty lines, and appending cannot be tried twice.
      const withMarkup = way === "paste markup" || (!options.clearFirst && text.includes("\n\n"));
      isEditor = editors.paste(text, withMarkup);
      if (!isEditor) continue;
    } else if (way === "plain" && !isSimple) editors.insertNodes(field, text);
    else if (way === "plain" && isTypable(text, options)) yield { type: text };
    else yield { insert: text };
    await pause();
    if (!options.verify || (await soon(CATCH_UP_MS, holds))) {
      if (options.keys && text) yield { press: IDLE_KEY, completes: { value: read() } };
      return read();
    }
    // Starting again would lose the old text's formatting.
    if (!field.isConnected || (!options.clearFirst && read() !== old)) break;
  }
  throw mismatch(field, wanted, read());
}

async function* fill(target: HTMLElement, text: string, options: FillOptions, watch: KeyWatch): Fill {
  if (isTag(target, "input") && FORMATS.has(target.type)) return yield* setDirectly(target, text, options);
  const field = await takeFocus(target);
  const editor = codeEditorOf(field);
  if (editor) return yield* fillCode(editor, text, options);
  if (isTag(field, "textarea")) return yield* fillArea(field, text, options, watch);
  if (!isTag(field, "input")) return yield* fillRich(field, text, options);
  if (!text.includes("\n")) return yield* fillLine(field, text, options, watch);
  throw new CodedError("input_mismatch", `The page moved the focus to ${mention(field)}, which takes only one line.`);
}

let running: { steps: Fill; watch: KeyWatch } | undefined;

export function startFill(field: HTMLElement, text: string, options: FillOptions): Promise<FillStep> {
  running?.watch.stop();
  const watch = new KeyWatch();
  running = { steps: fill(field, text, options, watch), watch };
  return continueFill();
}

export async function continueFill(): Promise<FillStep> {
  if (!running) throw new Error("No fill is under way.");
  const { steps, watch } = running;
  watch.stop();
  const next = await steps.next();
  if (next.done) {
    running = undefined;
    return { value: next.value };
  }
  watch.renew();
  return next.value;
}
