// What a page shows that tells whether the last action went well.
import { tellsOfTrouble } from "../../../base/words.ts";
import type { Signs } from "../../../protocol/page/elements.ts";
import { contentOf, nameOf, shorten } from "../dom/names.ts";
import { isPassword, statesOf } from "../dom/states.ts";
import { activeElement, lineage, shadowRoots } from "../dom/tree.ts";
import { isSeen } from "../dom/visible.ts";

const MOST_MESSAGES = 12;
const MOST_FIELDS = 60;
const TEXT_FIELD = "textarea, input:not([type=hidden], [type=checkbox], [type=radio], [type=submit], [type=button])";
const LONGEST = 200;
const CANDIDATES =
  "[role=alert], [role=status], [aria-live], [class*=error i], [class*=invalid i], [class*=danger], .negative, [id*=error i]";
const TROUBLE_MARK = /(^|[\s_-])(errors?|invalid|danger|negative)(box|message|msg|text)?($|[\s_-])/i;
const SUCCESS_MARK = /success|positive/i;
const SUCCESS_WORDS = /\b(success\w*|saved|created|added|updated|deleted|removed|sent|done|thanks?)\b/i;
const CONTROL = "a, button, input, select, textarea, [role=button], [role=menuitem]";

const marksOf = (element: Element) =>
  `${element.getAttribute("class") ?? ""} ${element.id}`.replace(/([a-z])([A-Z])/g, "$1 $2");
const everywhere = (selector: string) =>
  [document, ...shadowRoots()].flatMap((root) => [...root.querySelectorAll(selector)]);

/** `undefined` for what is no message at all, such as a red Delete button or a line of code. */
function isComplaint(element: Element, text: string): boolean | undefined {
  const isAlert = element.role === "alert" || element.ariaLive === "assertive";
  const isLive = isAlert || element.role === "status" || element.ariaLive === "polite";
  if (TROUBLE_MARK.test(marksOf(element))) {
    return (
      isLive ||
      !(element.closest(`${CONTROL}, pre, code, [contenteditable]`) || element.querySelector("form")) ||
      undefined
    );
  }
  if (!isLive) return undefined;
  const tellsOfSuccess = SUCCESS_MARK.test(marksOf(element)) || (SUCCESS_WORDS.test(text) && !tellsOfTrouble(text));
  return isAlert && !tellsOfSuccess;
}

function invalidFields(): Signs["messages"] {
  return everywhere(":user-invalid, [aria-invalid=true]")
    .filter(isSeen)
    .flatMap((field) => {
      const state = statesOf(field).find((each) => each.startsWith("invalid"));
      // A form that was emptied after it was sent is invalid too, but does not take the focus to say so.
      const objects = field.ariaInvalid === "true" || field === activeElement();
      return state && objects ? { text: `${nameOf(field)} is ${state}`.trim(), complaint: true } : [];
    });
}

export function signs(): Signs {
  const found = new Map<Element, Signs["messages"][number]>();
  for (const element of everywhere(CANDIDATES)) {
    if (found.size >= MOST_MESSAGES || !element.checkVisibility({ visibilityProperty: true })) continue;
    const text = element.getElementsByTagName("*").length > 60 ? "" : shorten(contentOf(element), LONGEST);
    const complaint = /\p{L}/u.test(text) ? isComplaint(element, text) : undefined;
    const isRepeat = lineage(element).some((outer) => found.has(outer) && (found.get(outer)?.complaint || !complaint));
    if (complaint !== undefined && !isRepeat) found.set(element, { text, complaint });
  }
  return {
    asksPassword: everywhere("input[type=password]").some(isSeen),
    fields: everywhere(TEXT_FIELD)
      .slice(0, MOST_FIELDS)
      .filter(isSeen)
      .map((field) => nameOf(field)),
    messages: [...found.values(), ...invalidFields()],
  };
}

export function typingPassword(): boolean {
  const focused = activeElement();
  return focused !== null && isPassword(focused);
}
