// Runs in a world of the gate's own.
import type { ClipboardAction, Clipped, Point } from "../../protocol/page/stand-ins.ts";

/** In case the debugger goes before the picture is taken. */
const COVERED_MS = 35_000;
const COVER = { filter: "contrast(0)", "background-color": "rgb(128, 128, 128)", transition: "none" };

const rootOf = (element: Element) => element.getRootNode() as Document | ShadowRoot;

/** Which of these frames takes input at the point, or without one, has the focus; and the point inside it. */
export function frameReached(point: Point | null, ...owners: (Element | null)[]) {
  const reached = (owner: Element) =>
    point ? rootOf(owner).elementFromPoint(point.x, point.y) : rootOf(owner).activeElement;
  const index = owners.findIndex((owner) => owner?.isConnected && reached(owner) === owner);
  const owner = owners[index];
  if (!owner || !point) return { index, point };
  // An event's offset takes every transform into account.
  const probe = new MouseEvent("xwebmcp:probe", { clientX: point.x, clientY: point.y });
  owner.addEventListener(probe.type, () => probe.offsetX, { once: true });
  owner.dispatchEvent(probe);
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  return { index, point: { x: probe.offsetX - parseFloat(paddingLeft), y: probe.offsetY - parseFloat(paddingTop) } };
}

let takeOff = () => true;

/** Turns these frames an even grey. */
export function cover(...owners: (HTMLElement | null)[]): void {
  uncover();
  const frames = owners.filter((owner) => owner !== null);
  const before = frames.map((frame) => (frame.hasAttribute("style") ? frame.style.cssText : null));
  for (const { style } of frames)
    for (const [name, value] of Object.entries(COVER)) style.setProperty(name, value, "important");
  let intact = true;
  let nextCheck = 0;
  const holds = (frame: Element) => {
    const { filter, backgroundColor } = getComputedStyle(frame);
    return !frame.isConnected || (filter === COVER.filter && backgroundColor === COVER["background-color"]);
  };
  const check = () => {
    // A view transition shows a picture from before the cover.
    document.activeViewTransition?.skipTransition();
    intact &&= frames.every(holds);
    nextCheck = requestAnimationFrame(check);
  };
  const observer = new MutationObserver(() => (intact = false));
  for (const frame of frames) observer.observe(frame, { attributeFilter: ["style"] });
  const expiry = setTimeout(uncover, COVERED_MS);
  check();
  takeOff = () => {
    intact &&= frames.every(holds);
    observer.disconnect();
    cancelAnimationFrame(nextCheck);
    clearTimeout(expiry);
    frames.forEach((frame, index) => {
      frame.style.cssText = before[index] ?? "";
      if (before[index] === null) frame.removeAttribute("style");
    });
    return intact;
  };
}

/** Tells whether the page left the covers alone. */
export function uncover(): boolean {
  const intact = takeOff();
  takeOff = () => true;
  return intact;
}

function focused(): Element {
  let element = document.activeElement ?? document.documentElement;
  while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

function selection(target: Element): Clipped {
  const selected = getSelection();
  const field = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  if (!selected || (field && target.type === "password")) return {};
  const text = selected.toString();
  if (field || !text) return text ? { "text/plain": text } : {};
  const holder = document.createElement("div");
  holder.append(selected.getRangeAt(0).cloneContents());
  return { "text/plain": text, "text/html": holder.innerHTML };
}

/** Does what the key would, with `held` as the clipboard. Gives what the clipboard holds afterwards. */
export function useClipboard(action: ClipboardAction, key: KeyboardEventInit, held: Clipped): Clipped {
  const init = { bubbles: true, cancelable: true, composed: true };
  if (!focused().dispatchEvent(new KeyboardEvent("keydown", { ...key, ...init }))) return held;
  const target = focused();
  const clipboardData = new DataTransfer();
  if (action === "paste") for (const [type, text] of Object.entries(held)) clipboardData.setData(type, text);
  const handled = !target.dispatchEvent(new ClipboardEvent(action, { clipboardData, ...init }));
  if (action === "paste") {
    const rich = target instanceof HTMLElement && target.isContentEditable && !key.shiftKey && held["text/html"];
    const content = rich || held["text/plain"];
    if (!handled && content) document.execCommand(rich ? "insertHTML" : "insertText", false, content);
    return held;
  }
  const given = Object.fromEntries(clipboardData.types.map((type) => [type, clipboardData.getData(type)]));
  const taken = handled ? given : selection(target);
  if (Object.keys(taken).length === 0) return held;
  if (action === "cut" && !handled) document.execCommand("delete");
  return taken;
}

/** Sends the page the events of a middle button, which on Linux would paste. Gives `false` on a link, and sends none. */
export function middleButton(released: boolean, { x, y }: Point): boolean {
  let target = document.elementFromPoint(x, y) ?? document.documentElement;
  for (let inner; (inner = target.shadowRoot?.elementFromPoint(x, y)) && inner !== target; ) target = inner;
  if (target.closest("a[href]")) return false;
  const init = {
    button: 1,
    buttons: released ? 0 : 4,
    clientX: x,
    clientY: y,
    bubbles: true,
    cancelable: true,
    composed: true,
  };
  for (const type of released ? ["pointerup", "mouseup", "auxclick"] : ["pointerdown", "mousedown"])
    target.dispatchEvent(new PointerEvent(type, { ...init, detail: 1, pointerType: "mouse" }));
  return true;
}
