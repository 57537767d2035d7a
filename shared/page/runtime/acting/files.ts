import { isTag } from "../dom/tree.ts";
import { handOver, mention } from "../targets/refs.ts";
import { controlOf } from "./control.ts";

const isFileInput = (element: Element): element is HTMLInputElement =>
  isTag(element, "input") && element.type === "file";

/** The file input that the element is, labels or holds. `null` if only a click can tell which one it means. */
export function fileInputFor(element: Element, fileCount: number) {
  const input = controlOf(element, isFileInput);
  if (!isFileInput(input)) {
    // A click is only a way to find the input, and must not send a form or follow a link.
    const sends = isTag(element, "button", "input") && element.form && element.getAttribute("type") === "submit";
    const leaves =
      isTag(element, "a") && /^[^#]/.test(element.getAttribute("href") ?? "") && element.protocol !== "javascript:";
    if (!sends && !leaves) return null;
    throw new Error(
      `${mention(element)} is not a file input. Name the input, or the button that opens a file chooser.`,
    );
  }
  if (input.matches(":disabled")) throw new Error(`${mention(input)} is disabled.`);
  if (fileCount > 1 && !input.multiple) throw new Error("This file input takes only one file.");
  return handOver(input);
}
