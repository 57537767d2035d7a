import { portChannel } from "../port-channel.ts";
import { type Health, type Order, SANDBOX_LINK } from "./orders.ts";

const RECONNECT_MS = 100;

/** The sandboxed page. It costs a process, so it starts with the first worker. */
class SandboxFrame {
  readonly #frame = document.createElement("iframe");
  readonly #loaded = new Promise((resolve) => this.#frame.addEventListener("load", resolve, { once: true }));
  #ready = false;

  constructor() {
    this.#frame.src = "sandbox.html";
    document.body.append(this.#frame);
  }

  get crashed(): boolean {
    return this.#ready && this.#frame.contentWindow?.length === 0;
  }

  async pass(order: Order, ports: readonly MessagePort[]): Promise<void> {
    await this.#loaded;
    this.#ready = true;
    this.#frame.contentWindow?.postMessage(order, "*", [...ports]);
  }

  remove(): void {
    this.#frame.remove();
  }
}

/** Serves one life of the service worker. Connecting again starts a stopped one, which knows none of the old workers. */
async function serve(): Promise<void> {
  const { active } = await navigator.serviceWorker.ready;
  const { port1: control, port2: theirs } = new MessageChannel();
  let frame: SandboxFrame | undefined;

  control.onmessage = ({ data: order, ports }: MessageEvent<Order>) => {
    if (order.type === "spawn") frame ??= new SandboxFrame();
    if (order.type !== "check") return void frame?.pass(order, ports);
    const crashed = frame?.crashed ?? false;
    control.postMessage({ crashed } satisfies Health);
    if (!crashed) return;
    frame?.remove();
    frame = undefined;
  };
  portChannel(chrome.runtime.connect({ name: SANDBOX_LINK })).onClose = () => {
    control.close();
    frame?.remove();
    setTimeout(() => void serve(), RECONNECT_MS);
  };
  active?.postMessage(SANDBOX_LINK, [theirs]);
}

void serve();
