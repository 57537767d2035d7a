import { decide, type Params } from "../../../shared/policy/decide.ts";
import type { Facts } from "../../../shared/policy/facts.ts";
import { Grants } from "../../../shared/policy/grants.ts";
import type { Rights } from "../../../shared/policy/sites.ts";
import { type Findings, under } from "../report.ts";
import { takeTurns, timed } from "../samples.ts";

const BATCH = 1000;
const OWN = "https://www.shop.example.com";
const OTHER = "https://site7.example.org";

/** The granted site that is needed comes last of 100. */
const RIGHTS: Rights = {
  grants: new Grants([...Array.from({ length: 99 }, (_, n) => `https://site${n}.example.org/*`), `${OWN}/*`]),
  tool: { namespace: "example.com", domains: ["example.com"], patterns: [], calledByPage: false },
};

const FACTS: Facts = {
  page: () => OWN,
  frames: () => [OWN],
  frame: () => OTHER,
  context: () => OWN,
  request: () => undefined,
  pausedRequest: () => undefined,
  dialog: () => null,
};

const COMMANDS: Record<string, [method: string, params: Params, allowed: boolean]> = {
  "an evaluation": ["Runtime.evaluate", { expression: "1", contextId: 1, returnByValue: true }, true],
  "a key": ["Input.dispatchKeyEvent", { type: "keyDown", key: "a", code: "KeyA", text: "a", modifiers: 0 }, true],
  "a refusal": ["Network.getCookies", { urls: [`${OWN}/cart`, `${OTHER}/`] }, false],
};

export async function policy(): Promise<Findings> {
  const arms = Object.entries(COMMANDS).map(([name, [method, params, allowed]]) => {
    const countAllowed = async () => {
      let count = 0;
      for (let done = 0; done < BATCH; done++) if ("sites" in decide(RIGHTS, method, params, FACTS)) count++;
      return count;
    };
    return [name, async () => ((await timed(countAllowed, allowed ? BATCH : 0)) * 1000) / BATCH] as const;
  });
  const samples = await takeTurns(Object.fromEntries(arms), { rounds: 30, warmUp: 5 });
  return { targets: Object.entries(samples).map(([name, micros]) => under(`deciding on ${name}`, micros, 20, "µs")) };
}
