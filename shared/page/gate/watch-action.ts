// Runs in the page's own world, which can fool it: nothing here decides a permission.
import type { TimerSeen } from "../../protocol/page/stand-ins.ts";
import { standIn, tell } from "./stand-in.ts";

const KEY = Symbol.for("xwebmcp.watch");
/** It ends by itself, in case the debugger goes first. */
const WATCHED_MS = 10_000;
/** Longer timers hide a toast or end a session; shorter ones debounce a search or put off a redirect. */
const LONGEST_TIMER_MS = 750;
const FRAME_MS = 50;
const KEPT_TIMERS = 200;
const INPUT = /^(click|dblclick|contextmenu|(mouse|pointer)(down|up)|key\w+|(before)?input|change|submit|drop|paste)$/;
const HOVER = /^(mouse|pointer)(over|enter)$/;

interface Watch {
  timers: { at: number; delayMs: number; byInput: boolean }[];
  setTimeout: typeof setTimeout;
  stop(): void;
}

const current = (): Watch | undefined => Reflect.get(window, KEY);

function tellOfPrompts(): (() => void)[] {
  const prompts: [object | undefined, string, PermissionName][] = [
    [window.Notification, "requestPermission", "notifications"],
    [window.Geolocation?.prototype, "getCurrentPosition", "geolocation"],
    [window.Geolocation?.prototype, "watchPosition", "geolocation"],
    [window.MediaDevices?.prototype, "getUserMedia", "microphone"],
  ];
  return prompts.map(([holder, method, usual]) =>
    standIn(holder, method, (args, real) => {
      const name = method === "getUserMedia" && Object(args[0]).video ? "camera" : usual;
      navigator.permissions.query({ name }).then(
        ({ state }) => state === "prompt" && tell("permission", name),
        () => {},
      );
      return real(...args);
    }),
  );
}

/** A Copy button fills the caller's clipboard, and a Paste button gets nothing of the user's. */
function divertClipboard(): (() => void)[] {
  let copied = "";
  const keep = (text: unknown) => tell("copy", (copied = String(text)));
  const clipboard = window.Clipboard?.prototype;
  return [
    standIn(clipboard, "writeText", async ([text]) => keep(text)),
    standIn(clipboard, "write", async ([items]) => {
      const item = (items as ClipboardItem[]).find(({ types }) => types.includes("text/plain"));
      keep((await (await item?.getType("text/plain"))?.text()) ?? "");
    }),
    standIn(clipboard, "readText", async () => copied),
    standIn(clipboard, "read", async () => []),
    standIn(Document.prototype, "execCommand", (args, real) => {
      if (String(args[0]).toLowerCase() !== "copy") return real(...args);
      const event = new ClipboardEvent("copy", { clipboardData: new DataTransfer(), bubbles: true, cancelable: true });
      const own = !(document.activeElement ?? document).dispatchEvent(event);
      keep(own ? event.clipboardData?.getData("text/plain") : getSelection());
      return true;
    }),
  ];
}

/** Notes the timers that an action sets off, and keeps it from the printer and the user's clipboard. */
export function watch(hovering: boolean): void {
  const timers = current()?.timers ?? [];
  stop();
  const realSetTimeout = setTimeout.bind(window);
  const undo = [
    standIn(window, "setTimeout", (args, real) => {
      const delayMs = Number(args[1]) || 0;
      const type = window.event?.type ?? "";
      const byInput = INPUT.test(type) || (hovering && HOVER.test(type));
      if (delayMs <= LONGEST_TIMER_MS && timers.push({ at: performance.now(), delayMs, byInput }) > KEPT_TIMERS)
        timers.shift();
      return real(...args);
    }),
    standIn(window, "print", () => tell("print")),
    ...tellOfPrompts(),
    ...divertClipboard(),
  ];
  const expiry = realSetTimeout(stop, WATCHED_MS);
  const end = () => [() => clearTimeout(expiry), ...undo].forEach((each) => each());
  Reflect.set(window, KEY, { timers, setTimeout: realSetTimeout, stop: end } satisfies Watch);
}

export function stop(): void {
  current()?.stop();
  Reflect.deleteProperty(window, KEY);
}

/** Answers once the page has drawn what it had queued. */
export async function timersSeen(): Promise<TimerSeen[]> {
  const later = current()?.setTimeout ?? setTimeout;
  await new Promise((resolve) => [requestAnimationFrame(resolve), later(resolve, FRAME_MS)]);
  await new Promise((resolve) => later(resolve));
  return (current()?.timers ?? []).map(({ at, ...timer }) => ({ ...timer, setAgoMs: performance.now() - at }));
}
