import * as z from "zod";
import { CodedError } from "../../base/errors.ts";
import { randomId } from "../../base/ids.ts";
import { Emitter } from "../../base/waiting.ts";
import type { Store } from "../ports.ts";

const STORE_KEY = "settings";

const settingsSchema = z.object({
  version: z.literal(1),
  profile: z.object({ id: z.string(), name: z.string() }),
  paused: z.boolean(),
  /** Registrable domains with "ask before changes" on. */
  askSites: z.array(z.string()),
  remembered: z.array(z.object({ key: z.string(), site: z.string(), tool: z.string() })),
});

export type SettingsValues = z.infer<typeof settingsSchema>;

/** What the user has chosen in this browser profile. */
export class Settings {
  readonly changed = new Emitter<Partial<SettingsValues>>();
  values: SettingsValues;
  /** `null` if what is stored cannot be read by this version, and so must be left as it is. */
  readonly #store: Store | null;

  private constructor(values: SettingsValues, store: Store | null) {
    this.values = values;
    this.#store = store;
  }

  static async open(store: Store): Promise<Settings> {
    const stored = await store.get(STORE_KEY);
    const { data } = settingsSchema.safeParse(stored);
    if (data) return new Settings(data, store);
    const id = randomId(8);
    const profile = { id, name: `chrome-${id.slice(0, 4)}` };
    const fresh: SettingsValues = { version: 1, profile, paused: false, askSites: [], remembered: [] };
    // Unreadable settings may hold sites to ask about, so nothing runs without them.
    if (stored !== undefined) return new Settings({ ...fresh, paused: true }, null);
    await store.set(STORE_KEY, fresh);
    return new Settings(fresh, store);
  }

  async change(changes: Partial<SettingsValues>): Promise<void> {
    if (!this.#store) {
      throw new CodedError(
        "unsupported",
        "A later version of xwebmcp saved these settings. Run its `xwebmcp setup chrome`.",
      );
    }
    this.values = { ...this.values, ...changes };
    this.changed.emit(changes);
    await this.#store.set(STORE_KEY, this.values);
  }
}
