import * as z from "zod";
import { ignore } from "../../base/errors.ts";
import type { Emitter } from "../../base/waiting.ts";
import type { Store } from "../ports.ts";

const STORE_KEY = "failed-steps";
const KEPT = 200;
const storedSchema = z.array(z.tuple([z.string(), z.int()]));

/** The tools whose last call or check failed at a step, by definition id, so that a mended tool starts afresh. */
export class ToolHealth {
  #failed = new Map<string, number>();
  readonly #store: Store;
  readonly #changes: Emitter;

  constructor(store: Store, changes: Emitter) {
    this.#store = store;
    this.#changes = changes;
  }

  async restore(): Promise<void> {
    this.#failed = new Map(storedSchema.safeParse(await this.#store.get(STORE_KEY)).data);
  }

  failedStep(id: string): number | undefined {
    return this.#failed.get(id);
  }

  /** With no step, the tool has worked. */
  note(id: string, step: number | undefined): void {
    if (this.#failed.get(id) === step) return;
    this.#failed.delete(id);
    if (step !== undefined) this.#failed.set(id, step);
    this.#store.set(STORE_KEY, [...this.#failed].slice(-KEPT)).catch(ignore);
    this.#changes.emit();
  }
}
