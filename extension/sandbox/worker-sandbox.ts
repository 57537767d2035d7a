import { ignore } from "../../shared/base/errors.ts";
import type { Channel } from "../../shared/protocol/rpc.ts";
import { isRecord } from "../../shared/base/text.ts";
import type { Sandbox } from "../../shared/engine/ports.ts";
import { type Health, OFFSCREEN_PAGE, type Order, SANDBOX_LINK } from "./orders.ts";
import { textChannel } from "./text-channel.ts";

/** Chrome has no event for a crashed frame, so the sandbox is checked this often, only while it owes a reply. */
const CHECK_MS = 200;

interface LiveWorker {
  /** The ids of the requests that it has not answered. */
  owed: Set<unknown>;
  died(): void;
}

class WorkerSandbox implements Sandbox {
  readonly #workers = new Map<number, LiveWorker>();
  #control: MessagePort | undefined;
  #awaitingControl: ((control: MessagePort) => void)[] = [];
  #awaitingHealth: (() => void)[] = [];
  #opening: Promise<void> | undefined;
  #watching = false;
  #lastWorker = 0;

  constructor() {
    chrome.runtime.onConnect.addListener((port) => {
      if (port.name !== SANDBOX_LINK || port.sender?.url !== chrome.runtime.getURL(OFFSCREEN_PAGE)) return;
      port.onDisconnect.addListener(() => this.#lostDocument());
    });
    addEventListener("message", ({ data, ports: [control] }) => {
      if (data === SANDBOX_LINK && control) this.#adopt(control);
    });
    // A failure here comes again, and is reported, at the first `spawn`.
    this.#openDocument().catch(ignore);
  }

  async spawn(): Promise<Channel> {
    await this.reap();
    const control = this.#control ?? (await this.#nextControl());
    const worker = ++this.#lastWorker;
    const { port1, port2 } = new MessageChannel();
    control.postMessage({ type: "spawn", worker } satisfies Order, [port2]);

    const wire = textChannel(port1);
    const owed = new Set<unknown>();
    const channel: Channel = {
      send: (message) => {
        wire.send(message);
        if (!isRecord(message) || !message.method || message.id === undefined) return;
        owed.add(message.id);
        this.#watchWhileOwed();
      },
      close: () => {
        wire.close();
        this.#workers.delete(worker);
        control.postMessage({ type: "terminate", worker } satisfies Order);
      },
    };
    wire.onMessage = (message) => {
      if (isRecord(message) && ("result" in message || "error" in message)) owed.delete(message.id);
      channel.onMessage?.(message);
    };
    const died = () => {
      channel.close();
      channel.onClose?.();
    };
    this.#workers.set(worker, { owed, died });
    return channel;
  }

  reap(): Promise<void> {
    return new Promise((resolve) => {
      if (!this.#control) return resolve();
      this.#awaitingHealth.push(resolve);
      this.#control.postMessage({ type: "check" } satisfies Order);
    });
  }

  #watchWhileOwed(): void {
    if (this.#watching) return;
    this.#watching = true;
    setTimeout(() => {
      this.#watching = false;
      if (![...this.#workers.values()].some(({ owed }) => owed.size > 0)) return;
      void this.reap();
      this.#watchWhileOwed();
    }, CHECK_MS);
  }

  #openDocument(): Promise<void> {
    const open = async () => {
      if (await chrome.offscreen.hasDocument()) return;
      await chrome.offscreen.createDocument({
        url: OFFSCREEN_PAGE,
        reasons: ["WORKERS", "IFRAME_SCRIPTING"],
        justification: "Runs tool code in workers inside a sandboxed page.",
      });
    };
    this.#opening ??= open().finally(() => {
      this.#opening = undefined;
    });
    return this.#opening;
  }

  async #nextControl(): Promise<MessagePort> {
    await this.#openDocument();
    return this.#control ?? new Promise((resolve) => this.#awaitingControl.push(resolve));
  }

  #adopt(control: MessagePort): void {
    this.#lostDocument();
    this.#control = control;
    control.onmessage = ({ data }: MessageEvent<Health>) => {
      if (data.crashed) this.#buryWorkers();
      this.#awaitingHealth.shift()?.();
    };
    for (const resolve of this.#awaitingControl.splice(0)) resolve(control);
  }

  #lostDocument(): void {
    this.#buryWorkers();
    this.#control?.close();
    this.#control = undefined;
    for (const resolve of this.#awaitingHealth.splice(0)) resolve();
  }

  #buryWorkers(): void {
    for (const worker of this.#workers.values()) worker.died();
  }
}

/** Call it while the service worker's script first runs, as Chrome asks of every listener. */
export function createSandbox(): Sandbox {
  return new WorkerSandbox();
}
