import type { Stub } from "../../protocol/page/frame.ts";
import { modelContext } from "./model-context.ts";

/** Our custom tools as the page sees them on `document.modelContext`. */
export class Stubs {
  readonly #byId = new Map<string, { name: string; controller: AbortController }>();
  readonly #call: (id: string, input: unknown, signal?: AbortSignal) => Promise<unknown>;
  #registered: Promise<unknown> = Promise.resolve();

  constructor(call: (id: string, input: unknown, signal?: AbortSignal) => Promise<unknown>) {
    this.#call = call;
  }

  /** The names that we hold. A page that took such a name first keeps it as its own tool. */
  async names(): Promise<Set<string>> {
    await this.#registered;
    return new Set([...this.#byId.values()].map(({ name }) => name));
  }

  async set(stubs: Stub[]): Promise<void> {
    const wanted = new Set(stubs.map(({ id }) => id));
    for (const [id, { controller }] of this.#byId) {
      if (wanted.has(id)) continue;
      controller.abort();
      this.#byId.delete(id);
    }
    const added = stubs.filter(({ id }) => !this.#byId.has(id)).map((stub) => this.#register(stub));
    this.#registered = Promise.all([this.#registered, ...added]).then(() => {});
    await this.#registered;
  }

  async #register({ id, tool }: Stub): Promise<void> {
    const context = modelContext();
    if (!context) return;
    const entry = { name: `custom.${id}.${tool.name}`.slice(0, 128), controller: new AbortController() };
    this.#byId.set(id, entry);
    try {
      await context.registerTool(
        {
          ...tool,
          name: entry.name,
          description: tool.description || tool.name,
          execute: (input, options) => this.#call(id, input, options?.signal),
        },
        { signal: entry.controller.signal },
      );
    } catch {
      // Clients call a custom tool without its stub, so a page that refuses one loses only its own use of it.
      if (this.#byId.get(id) === entry) this.#byId.delete(id);
    }
  }
}
