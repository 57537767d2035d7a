import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sum } from "../samples.ts";
import { Conversation, type Plan, perform, rehearse, Stuck, type Style } from "./play.ts";
import { type Player, tokens } from "./player.ts";
import type { Errand, Setting, Task } from "./task.ts";

/** `failed`: the agent was told, or could see it. `wrong`: it would have reported a success that the server denies. */
export type Verdict = "right" | "failed" | "wrong";

export interface Run {
  task: string;
  player: string;
  style: Style | "saved tool";
  verdict: Verdict;
  calls: number;
  sent: number;
  received: number;
  ms: number;
}

type Apps = Pick<Setting, "gitea" | "wiki">;
type Work = (errand: Errand, talk: Conversation) => Promise<unknown>;

/** In which the browser comes to rest on its blank page. */
const REST_MS = 100;

/** One task, for one contestant after another. Every conversation is written to a file in `folder`. */
export class Contest {
  readonly #task: Task;
  readonly #apps: Apps;
  readonly #folder: string;
  #serial = 100;

  constructor(task: Task, apps: Apps, folder: string) {
    this.#task = task;
    this.#apps = apps;
    this.#folder = folder;
  }

  async #attempt(player: Player, title: string, work: Work, { lesson = false, known = "" } = {}) {
    const errand = await this.#task.arrange({ ...this.#apps, serial: ++this.#serial, lesson, file: player.file });
    if (errand.answer?.length === 0) throw new Error(`The server has no answer to: ${errand.text}`);
    if (await errand.done?.()) throw new Error(`The server has this done already: ${errand.text}`);
    const talk = new Conversation(player, `${errand.text}\n${known}`);
    await player.reset();
    await sleep(REST_MS);
    let verdict: Verdict = "failed";
    let problem = "";
    try {
      await work(errand, talk);
      verdict = (await (errand.done?.() ?? true)) ? "right" : "wrong";
    } catch (error) {
      if (!(error instanceof Stuck)) throw error;
      problem = error.message;
    }
    await errand.tidy?.();
    const { exchanges } = talk;
    const log = exchanges.map(({ call, reply, ms }) => `> ${call}\n${reply}\n(${Math.round(ms)} ms)\n`);
    const heading = `## ${player.name}, ${title}: ${verdict} ${problem}\n${errand.text}\n`;
    appendFileSync(join(this.#folder, `${this.#task.name}.txt`), [heading, ...log, ""].join("\n"));
    return {
      task: this.#task.name,
      player: player.name,
      verdict,
      calls: exchanges.length,
      sent: sum(exchanges.map(({ call }) => tokens(call))),
      received: sum(exchanges.map(({ reply }) => tokens(reply))),
      ms: sum(exchanges.map(({ ms }) => ms)),
    };
  }

  /** The rehearsal also fills the browser's cache. If it fails, it stands for every style. */
  async enter(player: Player): Promise<Run[]> {
    let plans: Record<Style, Plan> | undefined;
    const rehearsal = await this.#attempt(player, "rehearsal", async (errand, talk) => {
      plans = await rehearse(player, errand, talk);
    });
    const runs: Run[] = [];
    for (const style of ["reading", "searching"] as const) {
      const plan = plans?.[style];
      const run = plan && (await this.#attempt(player, style, (errand, talk) => perform(player, errand, plan, talk)));
      runs.push({ ...(run ?? rehearsal), style });
    }
    if (player.savesTools) {
      runs.push({ ...(plans ? await this.#savedTool(player, plans.searching) : rehearsal), style: "saved tool" });
    }
    return runs;
  }

  /** Does the task once with other values, saves that with `save_tool`, and measures one call of the tool. */
  async #savedTool(player: Player, plan: Plan) {
    const { name } = this.#task;
    let tool = "";
    const teach: Work = async (errand, talk) => {
      // A saved tool checks its own steps, so a change needs no read at its end.
      await perform(player, errand, errand.answer ? plan : plan.slice(0, -1), talk);
      const input = { name, description: errand.text, inputs: errand.inputs, read_only: !errand.done };
      const { text, failed } = await player.send({ tool: "save_tool", input });
      talk.exchanges.push({ call: `save_tool ${JSON.stringify(input)}`, reply: text, ms: 0 });
      if (failed) throw new Stuck(text);
      tool = `${JSON.parse(text).tools[0].namespace}/${name}`;
    };
    const lesson = await this.#attempt(player, "lesson", teach, { lesson: true });
    if (lesson.verdict !== "right") return lesson;
    const invoke: Work = async ({ inputs, answer = [] }, talk) => {
      const reply = await talk.say([{ tool: "invoke_tool", input: { tool, input: inputs } }]);
      const missing = answer.filter((fact) => !reply.includes(fact));
      if (missing.length > 0) throw new Stuck(`The result does not show: ${missing.join(", ")}`);
    };
    return this.#attempt(player, "saved tool", invoke, { known: tool });
  }
}
