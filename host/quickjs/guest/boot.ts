import type { Channel } from "../../../shared/protocol/rpc.ts";
import type { HostLink } from "../host-calls.ts";
import { type Host, hostOver } from "./host.ts";
import type * as web from "./web.ts";

const WEB_GLOBALS = "AbortController AbortSignal DOMException Intl TextDecoder TextEncoder atob btoa crypto";

export type Evaluate = (code: string, file: string) => unknown;

function define(name: string, value: unknown): void {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true, enumerable: false });
}

/** Most code touches none of these, and compiling them costs more than a file does. `install` defines them all. */
function defineLazily(names: string[], install: () => unknown): void {
  const unset = new Set(names);
  for (const name of names) {
    Object.defineProperty(globalThis, name, {
      configurable: true,
      get() {
        const own = names.filter((each) => !unset.has(each)).map((each) => [each, Reflect.get(globalThis, each)]);
        for (const each of names) Reflect.deleteProperty(globalThis, each);
        install();
        Object.assign(globalThis, Object.fromEntries(own));
        return Reflect.get(globalThis, name);
      },
      set(value) {
        unset.delete(name);
        define(name, value);
      },
    });
  }
}

function defineTimers(host: Host): (id: number) => void {
  const timers = new Map<number, () => void>();
  let lastId = 0;
  const starter =
    (repeat: boolean) =>
    (callback: (...args: unknown[]) => void, delay?: unknown, ...args: unknown[]) => {
      const timer = { id: ++lastId, ms: Math.max(0, Number(delay) | 0) };
      timers.set(timer.id, () => {
        if (repeat) host("setTimer", timer);
        else timers.delete(timer.id);
        callback(...args);
      });
      host("setTimer", timer);
      return timer.id;
    };
  const clear = (id: number) => {
    if (timers.delete(id)) host("clearTimer", id);
  };
  define("setTimeout", starter(false));
  define("setInterval", starter(true));
  define("clearTimeout", clear);
  define("clearInterval", clear);
  return (id) => timers.get(id)?.();
}

/** Runs first in every realm: sets up the globals that ECMAScript lacks, and the channel to the outside. */
export function boot(link: HostLink) {
  const host = hostOver(link);
  const { parse, stringify } = JSON;
  const silent = () => {};
  define("self", globalThis);
  define("console", new Proxy({}, { get: (given, name) => Reflect.get(given, name) ?? silent }));
  define("performance", { now: () => host("now", null) });
  define("queueMicrotask", (callback: () => void) => void Promise.resolve().then(() => callback()));
  defineLazily(["URL", "URLSearchParams"], () => link.load("url"));
  defineLazily(["structuredClone"], () => link.load("clone"));
  defineLazily(WEB_GLOBALS.split(" "), () => {
    for (const [name, value] of Object.entries((link.load("web") as typeof web).webGlobals(host))) define(name, value);
  });

  const channel: Channel = { send: (message) => link.send(stringify(message)), close: silent };
  const evaluate: Evaluate = (code, file) => link.evaluate(stringify(code), file);
  return {
    fire: defineTimers(host),
    receive: (json: string) => channel.onMessage?.(parse(json)),
    start: (main: (channel: Channel, evaluate: Evaluate) => void) => main(channel, evaluate),
  };
}
