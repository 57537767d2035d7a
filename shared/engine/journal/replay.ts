import { BLANK } from "../../policy/sites.ts";
import type { Expectation, TaskResults } from "../../protocol/journal.ts";
import { isWrite } from "../../saving/steps.ts";
import type { Call } from "../call/call.ts";
import type { Caller } from "../gate/caller.ts";
import { newTab } from "../gate/targets.ts";
import { PageAccess } from "../page/access.ts";
import { signsOf } from "../page/signs.ts";
import type { Tab } from "../tab/tab.ts";
import { TabActivity } from "./activity.ts";
import { KEPT_BY_PAGE, ReplayedStep, type Stage } from "./replayed-step.ts";
import { nameOf } from "./verdict.ts";

const replays = new WeakMap<Call, Replay>();

/** The steps of one call of a saved tool, each held to the effects that it had when it was shown. */
export class Replay {
  readonly #caller: Caller;
  readonly #call: Call;
  readonly #stages = new Map<Tab, Stage>();
  #began = { at: 0, address: "" };

  static of(caller: Caller): Replay {
    const replay = replays.get(caller.running) ?? new Replay(caller);
    replays.set(caller.running, replay);
    return replay;
  }

  private constructor(caller: Caller) {
    this.#caller = caller;
    this.#call = caller.running;
  }

  async begin(n: number): Promise<void> {
    this.#call.trace.latestStep = n;
    const stage = await this.#stage();
    // What a popup already shows, or a page on which one step is being tried, is not that step's doing.
    if (n > 1 && !stage.activity.tab.page?.dialog)
      stage.signs ??= await PageAccess.of(this.#caller)
        .then(signsOf)
        .catch(() => undefined);
    this.#began = { at: Date.now(), address: stage.activity.tab.address };
  }

  async end(expected: Expectation, address: string | undefined, types: boolean): Promise<TaskResults["endStep"]> {
    const stage = await this.#stage();
    const { at } = this.#began;
    const home = address ?? this.#began.address;
    const step = new ReplayedStep(this.#caller, stage, { expected, at, home, byAddress: address !== undefined, types });
    const problem = await step.problem();
    if (problem === KEPT_BY_PAGE && this.#call.client && !this.#call.check) {
      // The user has had that tab in front of them, so the work in it may be theirs.
      await newTab(this.#caller, BLANK, true);
      this.#call.tab = this.#caller.attachedTab;
      return { again: true, wrote: false };
    }
    for (const sent of step.effects.requests)
      if (sent.afterLanding && isWrite(sent)) stage.sentOnLoad.add(nameOf(sent));
    if (expected.writes) stage.uncreditedFrom = Date.now();
    return { problem, opened: step.effects.opened, wrote: step.wrote };
  }

  async #stage(): Promise<Stage> {
    const { tab } = await this.#caller.place();
    const known = this.#stages.get(tab);
    if (known) return known;
    const stage: Stage = {
      activity: new TabActivity(tab, this.#caller.rights),
      uncreditedFrom: 0,
      sentOnLoad: new Set(),
    };
    this.#call.defer(() => stage.activity.stop());
    this.#stages.set(tab, stage);
    return stage;
  }
}
