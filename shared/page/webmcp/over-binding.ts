import type { BindingMessage, BindingScript } from "../../protocol/page/binding.ts";
import type { FrameReport, Stub } from "../../protocol/page/frame.ts";
import type { Channel } from "../../protocol/rpc.ts";
import { startFrameScript } from "./isolated.ts";

/** One CDP connection's script in this document. */
interface Visitor extends BindingScript {
  announce(): void;
  dropStubs(): void;
  stubIds: string[];
}

/** Every connection, past or present, gets the same isolated world, and finds the others here by binding name. */
const world = globalThis as unknown as { xwebmcp?: Map<string, Visitor> } & Record<string, (text: string) => void>;

/** Another connection's stubs are on `document.modelContext` too, and are not the site's own tools. */
function withoutStubsOf(others: Visitor[], message: { result?: Partial<FrameReport> }): unknown {
  const tools = message.result?.tools;
  if (!tools) return message;
  const ids = new Set(others.flatMap(({ stubIds }) => stubIds));
  const own = tools.filter(({ name }) => !(name.startsWith("custom.") && ids.has(name.split(".")[1] ?? "")));
  return { ...message, result: { ...message.result, tools: own } };
}

function watchTitle(report: (title: string) => void): MutationObserver {
  let last: string | undefined;
  const check = () => {
    if (document.title !== last) report((last = document.title));
  };
  const observer = new MutationObserver(check);
  const observe = () => {
    if (document.head) observer.observe(document.head, { childList: true, characterData: true, subtree: true });
    check();
  };
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", observe);
  else observe();
  return observer;
}

/** Starts the frame script over the CDP binding of this name. Run again, it only repeats that it is there. */
export function startOverBinding(name: string): void {
  world.xwebmcp ??= new Map();
  const visitors = world.xwebmcp;
  const known = visitors.get(name);
  if (known) return known.announce();

  const say = (message: BindingMessage) => world[name]?.(JSON.stringify(message));
  const others = () => [...visitors.values()].filter((each) => each !== visitor);
  let line = 0;
  let channel: Channel | undefined;
  const visitor: Visitor = {
    stubIds: [],
    announce() {
      if (channel) say({ line, state: "open" });
      if (window === top && document.readyState !== "loading") say({ title: document.title });
    },
    leave() {
      visitors.delete(name);
      titleWatcher?.disconnect();
      script.retire();
    },
    dropStubs() {
      visitor.stubIds = [];
      channel?.onMessage?.({ method: "setStubs", params: { stubs: [] } });
    },
    deliver(to, json) {
      const current = channel;
      if (to !== line || !current) return;
      if (json === null) {
        channel = undefined;
        visitor.stubIds = [];
        return current.onClose?.();
      }
      const message = JSON.parse(json) as { method?: string; params: { stubs: Stub[] } };
      if (message.method === "setStubs") {
        // A page cannot tell that a connection has ended, so the latest one to speak gets the names.
        for (const other of others()) other.dropStubs();
        visitor.stubIds = message.params.stubs.map(({ id }) => id);
      }
      current.onMessage?.(message);
    },
  };
  visitors.set(name, visitor);

  const script = startFrameScript(() => {
    const own = ++line;
    channel = {
      send: (message) =>
        say({ line: own, message: withoutStubsOf(others(), message as object) as Record<string, unknown> }),
      close() {
        channel = undefined;
        say({ line: own, state: "closed" });
      },
    };
    say({ line, state: "open" });
    return channel;
  });
  const titleWatcher = window === top ? watchTitle((title) => say({ title })) : undefined;
}
