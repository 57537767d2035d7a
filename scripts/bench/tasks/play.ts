import { sum } from "../samples.ts";
import { type Call, type Player, spoken, tokens, unescaped, type View } from "./player.ts";
import { unseen } from "./rule.ts";
import type { Control, Errand, Leg } from "./task.ts";

/** The contestant said that it failed, or did not show what the task needs. Either way the agent knows. */
export class Stuck extends Error {}

export interface Exchange {
  call: string;
  reply: string;
  ms: number;
}

/** One task's conversation with one contestant. No call leaves it that breaks the rule. */
export class Conversation {
  readonly exchanges: Exchange[] = [];
  readonly #player: Player;
  readonly #text: string;

  constructor(player: Player, text: string) {
    this.#player = player;
    this.#text = text;
  }

  /** Gives the last reply, as a model reads it. */
  async say(calls: Call[]): Promise<string> {
    for (const call of calls) {
      const guessed = unseen(call, [this.#text, ...this.exchanges.map(({ reply }) => reply)]);
      if (guessed.length > 0) throw new Error(`${spoken(call)} uses what it has not seen: ${guessed.join(", ")}`);
      const began = performance.now();
      const { text, failed } = await this.#player.send(call);
      this.exchanges.push({ call: spoken(call), reply: text, ms: performance.now() - began });
      if (failed) throw new Stuck(text);
    }
    return unescaped(this.exchanges.at(-1)?.reply ?? "");
  }
}

/** What a leg's reply lacks for the agent to go on. */
function lacking(player: Player, errand: Errand, index: number, view: View, reply: string): string[] {
  const [leg, next] = errand.legs.slice(index);
  const confirmation = leg?.confirms && !view.waits ? [leg.confirms] : [];
  const facts = [...(leg?.shows ?? []), ...confirmation, ...(next ? [] : (errand.answer ?? []))];
  const controls = (next?.steps ?? []).flatMap((step) =>
    "control" in step && !step.control.given ? step.control : [],
  );
  return [
    ...facts.filter((fact) => !reply.includes(fact)),
    ...controls.filter((control) => !player.handle(reply.split("\n"), control)).map(({ name }) => name),
  ];
}

const handlesIn = (player: Player, reply: string) => (control: Control) =>
  player.handle(reply.split("\n"), control) ?? "";

/** Those that search come last. */
function viewsFor(player: Player, { confirms, find }: Leg): View[] {
  if (confirms) return player.confirmations(confirms);
  return [...player.views, ...(find ? player.searches(find.split("|")) : [])];
}

/** For each leg, the place of its view among those that it could use. */
export type Plan = number[];
export type Style = "reading" | "searching";

/**
 * Walks the task once, trying every view after every leg, and keeps the one of fewest tokens that shows enough.
 * No model chooses so well, which is what makes the figures lower bounds.
 */
export async function rehearse(player: Player, errand: Errand, talk: Conversation): Promise<Record<Style, Plan>> {
  const plans: Record<Style, Plan> = { reading: [], searching: [] };
  let seen = "";
  for (const [index, leg] of errand.legs.entries()) {
    const handleOf = handlesIn(player, seen);
    await talk.say(player.calls(leg.steps, handleOf));
    const enough = [];
    for (const [place, view] of viewsFor(player, leg).entries()) {
      const reply = await talk.say(player.calls([], handleOf, view)).catch((error) => {
        if (!(error instanceof Stuck)) throw error;
      });
      if (reply === undefined || lacking(player, errand, index, view, reply).length > 0) continue;
      const said = [...player.calls(leg.steps, handleOf, view).map(spoken), talk.exchanges.at(-1)?.reply ?? ""];
      enough.push({ place, reply, cost: sum(said.map(tokens)) });
    }
    enough.sort((a, b) => a.cost - b.cost);
    const [best] = enough;
    const read = enough.find(({ place }) => leg.confirms || place < player.views.length);
    if (!best || !read) throw new Stuck(`No view shows what is needed after leg ${index + 1}.`);
    plans.searching.push(best.place);
    plans.reading.push(read.place);
    seen = best.reply;
  }
  return plans;
}

export async function perform(player: Player, errand: Errand, plan: Plan, talk: Conversation): Promise<void> {
  let seen = "";
  for (const [index, leg] of errand.legs.entries()) {
    const views = viewsFor(player, leg);
    const view = views[plan[index] ?? -1];
    const handleOf = handlesIn(player, seen);
    seen = await talk.say(player.calls(leg.steps, handleOf, view));
    if (!view || lacking(player, errand, index, view, seen).length === 0) continue;
    // A view may come before the page has finished. An agent would wait or look again, and pay for it.
    const again = views.find(({ waits }) => waits) ?? view;
    seen = await talk.say(player.calls([], handleOf, again));
    const missing = lacking(player, errand, index, again, seen);
    if (missing.length > 0) throw new Stuck(`The reply to leg ${index + 1} does not show: ${missing.join(", ")}`);
  }
}
