import type { PopupCatcher } from "../../protocol/page/popups.ts";
import { formOpening, linkOpening, type Opening, windowOpening } from "./openings.ts";

/** Chrome lets a page open a tab for five seconds after a click. */
const CATCHING_MS = 6000;
const RELEASE = Symbol.for("xwebmcp.popups");

/** Runs `work` after the last of the page's own listeners that the event reaches, unless one of them cancels it. */
function afterListeners(event: Event, work: () => void): void {
  const over = new AbortController();
  const last = (heard: Event) => {
    if (heard !== event || (!event.cancelBubble && event.currentTarget !== event.composedPath().at(-1))) return;
    if (!event.defaultPrevented) work();
  };
  for (const node of event.composedPath()) node.addEventListener(event.type, last, { signal: over.signal });
  setTimeout(() => over.abort());
}

/** Puts off each new tab that the page asks for after an agent's input, so that it can be opened in the background. */
export function catchPopups(): PopupCatcher {
  (Reflect.get(window.open, RELEASE) as (() => void) | undefined)?.();
  const released = new AbortController();
  const { signal } = released;
  const waiting: Opening[] = [];
  let wake = () => {};
  let timer: number | undefined;
  let passing = false;

  const hold = (find: () => Opening | undefined) => {
    const opening = passing || signal.aborted ? undefined : find();
    if (opening) waiting.push(opening);
    wake();
    return opening !== undefined;
  };
  const openNext = () => {
    passing = true;
    try {
      waiting.shift()?.open();
    } finally {
      passing = false;
    }
  };
  const replace = <Owner extends object, Name extends keyof Owner>(owner: Owner, name: Name, ours: Owner[Name]) => {
    const before = owner[name];
    owner[name] = ours;
    signal.addEventListener("abort", () => owner[name] === ours && (owner[name] = before));
  };
  const release = () => {
    released.abort();
    while (waiting.length > 0) openNext();
    wake();
  };
  const catchFor = (ms = CATCHING_MS) => {
    clearTimeout(timer);
    timer = setTimeout(release, ms);
  };

  const onClick = (event: Event) => {
    const link = event
      .composedPath()
      .find((node) => node instanceof HTMLAnchorElement || node instanceof HTMLAreaElement);
    if (link) afterListeners(event, () => hold(() => linkOpening(link)) && event.preventDefault());
  };
  const onSubmit = (event: SubmitEvent) => {
    const find = () => formOpening(event.target as HTMLFormElement, event.submitter);
    if (event.isTrusted) afterListeners(event, () => hold(find) && event.preventDefault());
  };
  addEventListener("click", onClick, { capture: true, signal });
  addEventListener("submit", onSubmit, { capture: true, signal });

  const pagesOwn = Object.getOwnPropertyDescriptors;
  const open = window.open.bind(window);
  const { value: click } = pagesOwn(HTMLElement.prototype).click;
  const { value: submit } = pagesOwn(HTMLFormElement.prototype).submit;
  const ourOpen: Window["open"] = (...args) => {
    const found = windowOpening(...args);
    return found && hold(() => found.opening) ? found.result : open(...args);
  };
  replace(window, "open", Object.assign(ourOpen, { [RELEASE]: release }));
  replace(HTMLElement.prototype, "click", function (this: HTMLElement) {
    // No listener on the window hears a link that is not in the page.
    if (!this.isConnected) this.addEventListener("click", onClick, { capture: true, once: true });
    click?.call(this);
  });
  replace(HTMLFormElement.prototype, "submit", function (this: HTMLFormElement) {
    if (!hold(() => formOpening(this, null))) submit?.call(this);
  });
  catchFor();

  return {
    catchFor,
    release,
    async next() {
      while (waiting.length === 0 && !signal.aborted) await new Promise<void>((resolve) => (wake = resolve));
      return waiting[0]?.wish() ?? null;
    },
    openAtNextKey() {
      const opening = waiting[0];
      if (document.activeElement instanceof HTMLIFrameElement || !document.hasFocus()) focus();
      const onKey = (event: KeyboardEvent) => {
        if (waiting[0] !== opening || !event.ctrlKey) return;
        event.stopImmediatePropagation();
        openNext();
      };
      addEventListener("keyup", onKey, { capture: true, signal });
    },
    skip(opened) {
      const opening = waiting.shift();
      if (!opened) opening?.giveUp?.();
    },
  };
}
