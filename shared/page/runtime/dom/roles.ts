import { isTag, parentOf } from "./tree.ts";

const words = (text: string) => new Set(text.split(/\s+/));

/** Roles that hold a value, and so are not named by their content. */
export const FIELDS = words("combobox searchbox slider spinbutton textbox");
export const CONTROLS = new Set([
  ...FIELDS,
  ...words("button checkbox clickable link menuitem menuitemcheckbox menuitemradio option radio switch tab treeitem"),
]);
export const CELLS = words("cell columnheader gridcell rowheader");
export const TABLES = words("grid table treegrid");

/** Code editors that draw their own text, and take keys through a field that nobody sees. */
const EDITORS = ["CodeMirror", "monaco-editor", "ace_editor"];

/** Those fields, for which the editor itself stands. */
const EDITOR_INPUTS =
  ".monaco-editor :is(.native-edit-context, .inputarea, .ime-text-area), .CodeMirror > div > textarea, .CodeMirror-code, .ace_text-input";

const BY_TAG = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    blockquote: "blockquote",
    button: "button",
    canvas: "canvas",
    details: "group",
    dialog: "dialog",
    embed: "iframe",
    fieldset: "group",
    figure: "figure",
    form: "form",
    frame: "iframe",
    hr: "separator",
    iframe: "iframe",
    img: "img",
    li: "listitem",
    main: "main",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    object: "iframe",
    ol: "list",
    option: "option",
    output: "status",
    p: "paragraph",
    progress: "progressbar",
    search: "search",
    summary: "button",
    table: "table",
    td: "cell",
    textarea: "textbox",
    tr: "row",
    ul: "list",
    video: "video",
  }),
);

const BY_INPUT_TYPE = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    file: "button",
    hidden: "",
    image: "button",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
  }),
);

export const isCodeEditor = (element: Element) =>
  element.localName === "div" && EDITORS.some((name) => element.classList.contains(name));

export function isEditor(element: Element): boolean {
  if (isCodeEditor(element)) return true;
  const editable = (each: Element | null) => (each as HTMLElement | null)?.isContentEditable === true;
  const mayBe = element.hasAttribute("contenteditable") || element === document.body;
  return mayBe && editable(element) && (element === document.body || !editable(parentOf(element)));
}

function nativeRole(element: Element): string {
  const tag = element.localName;
  if (isTag(element, "input")) {
    return element.hasAttribute("list") ? "combobox" : (BY_INPUT_TYPE.get(element.type) ?? "textbox");
  }
  if (isTag(element, "select")) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (isEditor(element)) return "textbox";
  if (tag === "a" || tag === "area") return element.hasAttribute("href") ? "link" : "";
  if (tag === "th") {
    const headsRow = element.getAttribute("scope") === "row" || element.parentElement?.querySelector(":scope > td");
    return headsRow && !element.closest("thead") ? "rowheader" : "columnheader";
  }
  if (tag === "header" || tag === "footer") {
    if (element.closest("article, aside, dialog, main, nav, section, [role=main], [role=dialog]")) return "";
    return tag === "header" ? "banner" : "contentinfo";
  }
  if (tag === "section") return element.matches("[aria-label], [aria-labelledby]") ? "region" : "";
  return /^h[1-6]$/.test(tag) ? "heading" : (BY_TAG.get(tag) ?? "");
}

/** The ARIA role, or `""` for an element that has none. */
export function roleOf(element: Element): string {
  const native = nativeRole(element);
  const declared = /^\s*([a-z]{2,20})(\s|$)/.exec(element.getAttribute("role")?.toLowerCase() ?? "")?.[1];
  if ([declared, native].includes("textbox") && element.matches(EDITOR_INPUTS)) return "";
  if (!declared || native === "iframe" || (native === "contentinfo" && declared === "group") || isCodeEditor(element))
    return native;
  if (["none", "presentation", "generic"].includes(declared)) return CONTROLS.has(native) ? native : "";
  return declared === "image" ? "img" : declared;
}
