// The one recording that there may be at a time, from Record to the saved tool.
import { CodedError, ignore } from "../../../shared/base/errors.ts";
import { Emitter } from "../../../shared/base/waiting.ts";
import { Journal } from "../../../shared/engine/journal/journal.ts";
import type { Controls } from "../../../shared/engine/serve/control-state.ts";
import type { Tab } from "../../../shared/engine/tab/tab.ts";
import type { HostApi } from "../../../shared/protocol/bridge.ts";
import {
  type RecordingResults,
  type RecordingState,
  recordingRequests,
} from "../../../shared/protocol/page/recording.ts";
import type { Peer } from "../../../shared/protocol/rpc.ts";
import { validating } from "../../../shared/protocol/validate.ts";
import { throttled } from "../throttle.ts";
import { Recording } from "./recording.ts";
import { type Kept, keptSchema, Review } from "./review.ts";
import { showStep } from "./shown-steps.ts";

const STORE_KEY = "recording";
const UPDATE_MS = 100;
const INTERRUPTED = "Chrome restarted the extension, so the recording ended early.";

const refusal = (message: string) => new CodedError("invalid_input", message);

export class Desk {
  readonly changes = new Emitter();
  readonly #controls: Controls;
  readonly #host: () => Peer<HostApi>;
  /** `from`: the journal's last step before this recording. */
  #live: { recording: Recording; from: number; client?: string } | undefined;
  /** Ends the user's own recording. */
  #end: (() => Promise<unknown>) | undefined;
  #review: Review | undefined;

  readonly #changed = throttled(UPDATE_MS, () => {
    const live = this.#live?.client === undefined ? this.#live?.recording : undefined;
    if (live && [...live.tabs].every(({ closed }) => closed)) this.#stop().catch(ignore);
    const kept = live ? this.#keep(live, INTERRUPTED) : this.#review?.kept;
    chrome.storage.session.set({ [STORE_KEY]: kept ?? null }).catch(ignore);
    this.changes.emit();
  });

  constructor(controls: Controls, host: () => Peer<HostApi>) {
    this.#controls = controls;
    this.#host = host;
    controls.ownership.tabs.debuggingCanceled.on(() => void this.#stop().catch(ignore));
  }

  async restore(): Promise<void> {
    const kept = keptSchema.safeParse((await chrome.storage.session.get(STORE_KEY))[STORE_KEY]).data;
    if (!kept) return;
    this.#review = new Review(this.#controls, kept, this.#changed);
    for (const { id: tabId } of this.#controls.ownership.tabs.all())
      chrome.action.setBadgeText({ tabId }).catch(ignore);
  }

  get state(): RecordingState {
    if (!this.#live) return this.#review?.state ?? { phase: "idle" };
    const { recording, from, client } = this.#live;
    const { journal, unsure, unseen, tabs } = recording;
    const isSure = ({ args }: { args: unknown[] }) => ![...unsure].some((deed) => deed.args === args);
    const steps = journal.steps().filter((step) => step.n > from && isSure(step));
    return { phase: "recording", steps: steps.map(showStep), client, unseen, tabIds: [...tabs].map(({ id }) => id) };
  }

  /** Gives the function that ends it. With `client`, that is the one to end it, and the journal is its own. */
  record(tab: Tab, journal: Journal, client?: string): () => Promise<string[]> {
    if (this.#live)
      throw new CodedError("tab_busy", "Something else is being recorded. Try again when that has ended.");
    this.#review?.leavePage();
    const from = journal.steps().at(-1)?.n ?? 0;
    const recording = new Recording(this.#controls, tab, journal, this.#changed);
    this.#live = { recording, from, client };
    this.#changed();
    return async () => {
      await recording.stop();
      this.#live = undefined;
      this.#changed();
      return [...recording.warnings];
    };
  }

  readonly dispatch = validating<typeof recordingRequests, RecordingResults>(recordingRequests, {
    start: ({ tabId }) => {
      const { access, ownership } = this.#controls;
      const tab = ownership.require(null, tabId);
      if (!access.granted(tab.address)) throw refusal("Grant access to this tab’s site first.");
      this.#end = this.record(tab, new Journal(() => access.rights));
    },
    stop: () => this.#stop(),
    discard: () => this.#edit((review) => ((this.#review = undefined), review.leavePage())),
    edit: (draft) => this.#edit(({ kept }) => void (kept.draft = draft)),
    chooseResult: ({ how }) => this.#edit((review) => review.chooseResult(how)),
    save: () =>
      this.#edit(async (review) => {
        review.leavePage();
        review.kept.saved = await this.#host().call("saveRecording", review.saveRequest());
      }),
    tryTool: ({ input }) => {
      const saved = this.#review?.kept.saved;
      if (!saved) throw refusal("Save the tool first.");
      return this.#host().call("tryTool", { tool: saved.tool, input });
    },
  });

  async #stop(): Promise<void> {
    const [end, recording] = [this.#end, this.#live?.recording];
    this.#end = undefined;
    if (!end || !recording) return;
    await end();
    this.#review = new Review(this.#controls, this.#keep(recording), this.#changed);
    recording.journal.clear();
    this.#changed();
  }

  #keep({ journal, tabs, warnings }: Recording, ...more: string[]): Kept {
    const steps = journal.steps();
    const open = [...tabs].filter(({ closed }) => !closed);
    const last = steps.at(-1);
    const tab =
      open.find(({ id }) => id === last?.effects.opened) ?? open.find(({ id }) => id === last?.tab) ?? open[0];
    return { version: 1, steps, warnings: [...warnings, ...more], end: { tab: tab?.id ?? 0, url: tab?.address ?? "" } };
  }

  async #edit(change: (review: Review) => Promise<void> | void): Promise<void> {
    if (!this.#review || this.#live) throw refusal("There is no stopped recording.");
    try {
      await change(this.#review);
    } finally {
      this.#changed();
    }
  }
}
