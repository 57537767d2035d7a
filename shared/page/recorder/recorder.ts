// Runs in an isolated world of each granted document of a tab that is being recorded.
import type { RecorderApi, RecorderHostApi } from "../../protocol/page/recording.ts";
import { type Channel, Peer, trusting } from "../../protocol/rpc.ts";
import { isPassword } from "../runtime/dom/states.ts";
import { elementAt, isTag } from "../runtime/dom/tree.ts";
import { isVisible } from "../runtime/dom/visible.ts";
import { signs } from "../runtime/seeing/signs.ts";
import { namesOf } from "../runtime/targets/durable.ts";
import { fieldOf, sourceOf } from "./elements.ts";
import { Hovering } from "./hovering.ts";
import { Keys } from "./keys.ts";
import { deedOn, Notes } from "./notes.ts";
import { isOverlay, Overlay } from "./overlay.ts";
import { pick, widen } from "./picker.ts";
import { Pointer } from "./pointer.ts";
import { Typing } from "./typing.ts";

const SAMPLE_MS = 200;
const TICKS_PER_SIGNS = 4;

const isOurs = ({ target }: Event) => target instanceof Element && isOverlay(target);

/** A choice that the browser's own controls tell of: an option, files, or a radio button that an arrow key reached. */
function noteChoice(notes: Notes, element: Element): void {
  const { last } = notes;
  if (isTag(element, "select")) {
    const labels = [...element.selectedOptions].map(({ label }) => label);
    const args = [element.multiple ? labels : (labels[0] ?? "")];
    if (last?.element === element) notes.amend(last, { args });
    else notes.add(element, deedOn(element, "selectOption", ...args));
  } else if (isTag(element, "input") && element.files) {
    // A hidden input belongs to the button that was just clicked, and a replay must not open the chooser.
    const opener = last?.deed.action === "click" && !isVisible(element) ? last : undefined;
    if (opener) notes.amend(opener, { action: "uploadFile", args: [namesOfFiles(element.files)] });
    else notes.add(element, deedOn(element, "uploadFile", namesOfFiles(element.files)));
  } else if (isTag(element, "input") && last?.element !== element && /^(checkbox|radio)$/.test(element.type)) {
    // Unless a click on something else has just made the page tick it.
    if (element.matches(":focus-visible")) notes.add(element, deedOn(element, "setChecked", element.checked));
  }
}

function namesOfFiles(files: FileList): string | string[] {
  const names = [...files].map(({ name }) => name);
  return names.length === 1 ? String(names[0]) : names;
}

/** `flush` says all that is still held back. */
function record(host: Peer<RecorderHostApi>, signal: AbortSignal): { flush(): void } {
  const notes = new Notes(host);
  const typing = new Typing(notes);
  const hovering = new Hovering();
  const pointer = new Pointer(notes, typing, hovering);
  const keys = new Keys(notes, typing, (control) => void pointer.activate(control));
  const overlay = window === top ? new Overlay("● xwebmcp is recording", "#b3261e", signal) : undefined;
  let lastSigns = "";
  let ticks = 0;
  const tellSigns = () => {
    const now = window === top && document.body && signs();
    if (now && JSON.stringify(now) !== lastSigns) host.notify("saw", now);
    lastSigns = JSON.stringify(now);
  };
  const flush = () => {
    notes.decide();
    typing.read();
  };
  const begin = () => {
    flush();
    hovering.gesture();
    // Now, since this gesture may be the click that turns a password's field into a plain one.
    for (const input of document.querySelectorAll("input")) isPassword(input);
  };
  const enter = (event: Event) => {
    const field = fieldOf(sourceOf(event));
    if (field) typing.enter(field);
  };
  const listeners: { [Type in keyof WindowEventMap]?: (event: WindowEventMap[Type]) => void } = {
    pointerdown: (event) => (begin(), tellSigns(), pointer.down(event)),
    pointerup: (event) => pointer.up(event),
    pointermove: (event) => pointer.moved(event),
    dragover: (event) => pointer.moved(event),
    dragenter: (event) => pointer.moved(event),
    pointercancel: (event) => pointer.canceled(event),
    pointerover(event) {
      const hit = elementAt(event.x, event.y);
      if (hit) hovering.arrive(hit, event);
    },
    dblclick: () => pointer.doubleClicked(),
    contextmenu: (event) => pointer.contextMenu(event),
    dragstart: () => pointer.dragStarted(),
    dragend: (event) => pointer.canceled(event),
    drop(event) {
      const [files, zone] = [event.dataTransfer?.files, elementAt(event.x, event.y)];
      if (zone && files?.length) notes.add(zone, deedOn(zone, "uploadFile", namesOfFiles(files)));
      else pointer.up(event);
    },
    keydown: (event) => (begin(), keys.down(event)),
    // Editors that take over the keys send no `input`.
    keyup: (event) => event.key !== "Enter" && typing.read(),
    beforeinput: enter,
    paste: enter,
    cut: enter,
    input(event) {
      const source = sourceOf(event);
      const field = fieldOf(source);
      if (field) typing.changed(field);
      else if (source) noteChoice(notes, source);
    },
  };
  const trusted = (event: Event) =>
    event.isTrusted && !isOurs(event) && listeners[event.type as "cut"]?.(event as ClipboardEvent);
  const keepUp = () => {
    // `document.open()` removes a window's listeners, and adding one twice does nothing.
    for (const type of Object.keys(listeners))
      addEventListener(type, trusted, { capture: true, passive: true, signal });
    overlay?.show("window");
    if (document.hidden) return;
    hovering.sample();
    if (ticks++ % TICKS_PER_SIGNS === 0) tellSigns();
  };
  const timer = setInterval(keepUp, SAMPLE_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  keepUp();
  return { flush: () => (flush(), tellSigns()) };
}

export function startRecorder(channel: Channel): Peer<RecorderHostApi> {
  const life = new AbortController();
  let recording: { flush(): void } | undefined;
  const host: Peer<RecorderHostApi> = new Peer(
    channel,
    trusting<RecorderApi>({
      record: () => void (recording ??= record(host, life.signal)),
      place: () => Array.from({ length: parent.length }, (_, index) => parent[index]).indexOf(window),
      finish: () => recording?.flush(),
      nameFrame({ place }) {
        const frames = [...document.querySelectorAll<HTMLIFrameElement>("iframe, frame")];
        const frame = frames.find(({ contentWindow }) => contentWindow === window[place]);
        return frame ? namesOf(frame) : null;
      },
      pick: (_, { signal }) => pick(signal),
      widen,
    }),
  );
  host.onClose = () => life.abort();
  // The back/forward cache kills a connection without telling this side.
  addEventListener("pagehide", (event) => event.isTrusted && (recording?.flush(), host.close()), {
    signal: life.signal,
  });
  return host;
}
