import variant from "@jitl/quickjs-singlefile-mjs-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSWASMModule,
} from "quickjs-emscripten-core";
import bootBundle from "./guest/boot.ts?bundle";
import clone from "./guest/clone.ts?bundle";
import url from "./guest/url.ts?bundle";
import web from "./guest/web.ts?bundle";
import { type HostLink, hostCalls, type RealmCalls } from "./host-calls.ts";

const LAZY_BUNDLES: Record<string, string> = { web, url, clone };
const PAGES_PER_MIB = 16;
/** Well under the WebAssembly stack and the thread's own, so that runaway recursion is an ordinary error. */
const STACK_BYTES = 1024 * 1024;

/** QuickJS cannot count its allocations under WebAssembly, so the cap is on the memory itself. */
export function loadQuickJs(memoryMiB: number): Promise<QuickJSWASMModule> {
  const wasmMemory = new WebAssembly.Memory({ initial: 16 * PAGES_PER_MIB, maximum: memoryMiB * PAGES_PER_MIB });
  return newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }));
}

/** Returns how to cancel. Node would stretch no delay to a millisecond, and every tool call ends with one. */
function schedule(callback: () => void, ms: number): () => void {
  if (ms > 0) return clearTimeout.bind(null, setTimeout(callback, ms));
  return clearImmediate.bind(null, setImmediate(callback));
}

export interface RealmEvents {
  message(json: string): void;
  /** Nothing in the guest caught an error. */
  uncaught?(error: unknown): void;
  /** No job or timer is left: only a message can make the guest run again. */
  idle?(): void;
  /** Asked now and then while the guest runs; `true` stops it with an error that it cannot catch. */
  interrupt?: () => boolean;
}

/** A fresh QuickJS world with the globals that tools are promised, and JSON messages as its only way out. */
export class Realm {
  readonly #context: QuickJSContext;
  readonly #events: RealmEvents;
  readonly #guest: QuickJSHandle;
  /** How to cancel each. */
  readonly #timers = new Map<number, () => void>();
  readonly #calls: typeof hostCalls & RealmCalls = {
    ...hostCalls,
    setTimer: ({ id, ms }) => {
      const fire = () => {
        this.#timers.delete(id);
        this.#enter("fire", this.#context.newNumber(id));
      };
      this.#timers.get(id)?.();
      this.#timers.set(id, schedule(fire, ms));
      return null;
    },
    clearTimer: (id) => {
      this.#timers.get(id)?.();
      this.#timers.delete(id);
      return null;
    },
  };

  constructor(quickJs: QuickJSWASMModule, events: RealmEvents) {
    this.#events = events;
    this.#context = quickJs.newContext();
    const context = this.#context;
    context.runtime.setMaxStackSize(STACK_BYTES);
    if (events.interrupt) context.runtime.setInterruptHandler(events.interrupt);

    const link = context.newObject();
    const offer = (name: keyof HostLink, implementation: Parameters<QuickJSContext["newFunction"]>[1]) =>
      context.newFunction(name, implementation).consume((handle) => context.setProp(link, name, handle));
    offer("call", (name, json, bytes) => this.#answer(name, json, bytes));
    offer("evaluate", (code, file) => this.#evaluate(JSON.parse(context.getString(code)), context.getString(file)));
    offer("send", (json) => {
      events.message(context.getString(json));
    });
    offer("load", (name) => this.#evaluate(LAZY_BUNDLES[context.getString(name)] ?? "", "xwebmcp"));
    this.#guest = this.#evaluate(bootBundle, "xwebmcp")
      .unwrap()
      .consume((exports) => context.callMethod(exports, "boot", [link]).unwrap());
    link.dispose();
  }

  /** Evaluates `main`, an expression that gives a function, and calls that with the guest's end of the channel. */
  start(main: string): void {
    const function_ = this.#evaluate(main, "xwebmcp").unwrap();
    function_.consume((handle) => this.#context.callMethod(this.#guest, "start", [handle]).unwrap().dispose());
  }

  receive(json: string): void {
    this.#enter("receive", this.#context.newString(json));
  }

  dispose(): void {
    for (const cancel of this.#timers.values()) cancel();
    this.#guest.dispose();
    this.#context.dispose();
  }

  #evaluate(code: string, file: string) {
    return this.#context.evalCode(code, file, { type: "global" });
  }

  #enter(method: "fire" | "receive", argument: QuickJSHandle): void {
    const settle = (result: { error?: QuickJSHandle; dispose(): void }) => {
      if (result.error) this.#events.uncaught?.(this.#context.dump(result.error));
      result.dispose();
    };
    settle(argument.consume((handle) => this.#context.callMethod(this.#guest, method, [handle])));
    const { runtime } = this.#context;
    while (runtime.hasPendingJob() && !this.#events.interrupt?.()) settle(runtime.executePendingJobs(1000));
    if (this.#timers.size === 0) this.#events.idle?.();
  }

  #answer(nameHandle: QuickJSHandle, json: QuickJSHandle, buffer?: QuickJSHandle): QuickJSHandle {
    const context = this.#context;
    const name = context.getString(nameHandle);
    try {
      if (!Object.hasOwn(this.#calls, name)) throw new TypeError("There is no such call.");
      const call = this.#calls[name as keyof RealmCalls] as (argument: unknown, bytes?: Uint8Array) => unknown;
      const bytes = buffer && context.getArrayBuffer(buffer).consume(({ value }) => value.slice());
      const value = call(JSON.parse(context.getString(json)), bytes);
      if (value instanceof Uint8Array) return context.newArrayBuffer(new Uint8Array(value).buffer);
      return context.newString(JSON.stringify({ value }));
    } catch (error) {
      const { name, message } = error instanceof Error ? error : new Error(String(error));
      return context.newString(JSON.stringify({ error: { name, message } }));
    }
  }
}
