import type { Contestant } from "../contestants/contestant.ts";
import { fieldTable, peersOf, startField } from "../contestants/field.ts";
import { articleText, formValues, LINKS, receiptOf } from "../fixtures.ts";
import { atMost, type Findings, ratio } from "../report.ts";
import { takeTurns, timed } from "../samples.ts";
import type { Stage } from "../stage.ts";

const ROUNDS = { rounds: 20, warmUp: 1 };
const SLOW = { playwrightDefault: 4, devtools: 4, devtoolsDefault: 4 };
const ARTICLES = Array.from({ length: LINKS }, (_, id) => articleText(id));

const order = (typed: boolean) => (who: Contestant, round: number) =>
  timed(() => who.order(formValues(round), typed), receiptOf(formValues(round)));

export async function tasks(stage: Stage): Promise<Findings> {
  const { arms } = await startField(stage);
  // chrome-devtools-mcp can only type.
  const { devtools: _tuned, devtoolsDefault: _default, ...inserting } = arms(order(false), SLOW);
  const inserted = await takeTurns(inserting, ROUNDS);
  const typed = await takeTurns(arms(order(true), SLOW), ROUNDS);
  const links = await takeTurns(
    arms((who) => timed(() => who.readLinks(), ARTICLES), SLOW),
    ROUNDS,
  );
  return {
    tables: [fieldTable({ "a form, text inserted": inserted, "a form, typed key by key": typed, "10 links": links })],
    targets: [
      atMost("a form with `keys: false` ÷ best peer", ratio(inserted.ours, ...peersOf(inserted)), 0.8),
      atMost("a form, typed ÷ Playwright typing", ratio(typed.ours, typed.playwright), 0.9),
      atMost("10 links ÷ best peer", ratio(links.ours, ...peersOf(links)), 1),
    ],
  };
}
