import * as z from "zod";
import { CodedError, ignore } from "../../../shared/base/errors.ts";
import type { Controls } from "../../../shared/engine/serve/control-state.ts";
import type { JournalStep } from "../../../shared/protocol/journal.ts";
import {
  type Draft,
  draftSchema,
  type Picked,
  pickedSchema,
  type RecordingState,
  type SavedTool,
  type SaveRequest,
} from "../../../shared/protocol/page/recording.ts";
import { unknownMethod } from "../../../shared/protocol/rpc.ts";
import { parseWebUrl } from "../../../shared/tools/patterns.ts";
import { inFrame, type Recorder, Recorders } from "./recorders.ts";
import { showStep } from "./shown-steps.ts";

/** As it is kept in the browser's memory, for the next service worker. */
export const keptSchema = z.object({
  version: z.literal(1),
  steps: z.array(z.custom<JournalStep>()),
  warnings: z.array(z.string()),
  /** Where the task ended. */
  end: z.object({ tab: z.int(), url: z.string() }),
  draft: draftSchema.optional(),
  result: pickedSchema.optional(),
  saved: z.custom<SavedTool>().optional(),
});
export type Kept = z.infer<typeof keptSchema>;

const same = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

function firstDraft(steps: JournalStep[]): Draft {
  const inputs: Draft["inputs"] = [];
  for (const { name, value, input } of steps.flatMap((step) => showStep(step).choices)) {
    if (input === "possible" || inputs.some((other) => same(other.value, value))) continue;
    const twins = inputs.filter((other) => other.name.replace(/_\d+$/, "") === name).length;
    inputs.push({ name: twins > 0 ? `${name}_${twins + 1}` : name, value });
  }
  return { name: "", description: "", readOnly: false, removed: [], inputs };
}

/** A recording that has been stopped, on its way to becoming a tool. */
export class Review {
  readonly kept: Kept & { draft: Draft };
  readonly #controls: Controls;
  readonly #onChange: () => void;
  /** The recorders stay after a pick, so that it can be widened. */
  #picker: { life: AbortController; recorders: Recorders; chosenIn?: Recorder } | undefined;

  constructor(controls: Controls, kept: Kept, onChange: () => void) {
    this.kept = { ...kept, draft: kept.draft ?? firstDraft(kept.steps) };
    this.#controls = controls;
    this.#onChange = onChange;
  }

  get state(): RecordingState {
    const { steps, warnings, draft, result, saved } = this.kept;
    const chosenIn = this.#picker?.chosenIn;
    return {
      phase: "review",
      steps: steps.map(showStep),
      warnings,
      draft,
      picking: this.#picker !== undefined && !chosenIn,
      result: result
        ? {
            preview: result.preview,
            table: result.deed.action === "readTable",
            canWiden: chosenIn?.peer.closed === false,
          }
        : undefined,
      saved,
    };
  }

  async chooseResult(how: "pick" | "wider" | "page" | "none"): Promise<void> {
    const chosenIn = this.#picker?.chosenIn;
    if (how === "wider") return chosenIn && this.#take(chosenIn, await chosenIn.peer.call("widen", {}));
    this.leavePage();
    if (how === "pick") return this.#pick();
    const page = { deed: { action: "pageText" as const, elements: [], args: [] }, preview: "" };
    this.kept.result = how === "page" ? page : null;
  }

  leavePage(): void {
    this.#picker?.life.abort();
    this.#picker = undefined;
  }

  saveRequest(): SaveRequest {
    const { steps, draft, result, end, saved } = this.kept;
    const kept = steps.filter(({ n }) => !draft.removed.includes(n));
    const offers = (among: JournalStep[], value: unknown) =>
      among.some((step) => showStep(step).choices.some((choice) => same(choice.value, value)));
    const inputs = draft.inputs.filter(({ value }) => value !== "" && (offers(kept, value) || !offers(steps, value)));
    const twin = inputs.find(({ name }, index) => inputs.findIndex((other) => other.name === name) < index);
    if (twin) throw new CodedError("invalid_input", `Two inputs are called “${twin.name}”. Give each its own name.`);
    const start = parseWebUrl(kept[0] ? String(kept[0].action === "gotoUrl" ? kept[0].args[0] : kept[0].url) : end.url);
    const taken = this.#controls.live.catalog
      .all(null)
      .find((tool) => tool.entry.tool.name === draft.name && tool.fullName !== saved?.tool && tool.matches(start));
    if (taken) throw new CodedError("invalid_input", `There is already a tool ${taken.fullName}. Choose another name.`);
    const read = result && { ...result.deed, ...end, n: (steps.at(-1)?.n ?? 0) + 1, effects: { requests: [] } };
    return {
      steps: read ? [...steps, read] : steps,
      name: draft.name,
      description: draft.description,
      inputs: Object.fromEntries(inputs.map(({ name, value }) => [name, value])),
      read_only: draft.readOnly,
      skip_steps: draft.removed,
    };
  }

  async #pick(): Promise<void> {
    const { access, ownership } = this.#controls;
    const { end } = this.kept;
    const tab = ownership.tabs.get(end.tab);
    if (tab?.address !== end.url || !access.granted(end.url)) {
      throw new CodedError(
        "invalid_input",
        "The tab has left the page where the task ended. Go back to it, then pick again.",
      );
    }
    const life = new AbortController();
    const picked = new AbortController();
    const recorders = new Recorders(access, life.signal, (recorder) => {
      const take = (reply: unknown) => (picked.abort(), reply ? this.#take(recorder, reply) : this.leavePage());
      const left = () =>
        recorder.frameId === 0 && !picked.signal.aborted && this.#picker?.life === life && this.leavePage();
      void recorder.peer
        .call("pick", {}, { signal: picked.signal })
        .then((reply) => picked.signal.aborted || take(reply), left)
        .then(this.#onChange, ignore);
      return (method) => Promise.reject(unknownMethod(method));
    });
    this.#picker = { life, recorders };
    await Promise.all([recorders.follow(tab.id), tab.driver.showTab(tab.id)]);
  }

  async #take(recorder: Recorder, reply: unknown): Promise<void> {
    const picker = this.#picker;
    const picked: Picked = pickedSchema.parse(reply);
    if (!picked || !picker) return;
    const frame = await picker.recorders.frameOf(recorder);
    const elements = picked.deed.elements.map((names) => inFrame(frame, { ...names, origin: recorder.origin }));
    this.kept.result = { ...picked, deed: { ...picked.deed, elements } };
    picker.chosenIn = recorder;
  }
}
