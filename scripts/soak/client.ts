import { setTimeout as sleep } from "node:timers/promises";
import type { Mcp } from "../../tests/support/mcp.ts";
import { WRITE } from "./shop.ts";

/** Under the product's own deadlines, which would otherwise hide a call that waits for nothing. */
export const HANG_MS = 10_000;
const BACK_OFF_MS = 25;
const KINDS = ["site_write", "soak/page_write", "soak/cdp_write", "cell"] as const;

export interface Outcome {
  token: string;
  kind: string;
  /** `refused` promises that nothing ran. `failed` promises nothing. */
  ending: "completed" | "refused" | "failed" | "hung";
  code?: string;
  /** For a completed call, the token that came back. For any other, the message. */
  answer: string;
  ms: number;
}

type Reply = Awaited<ReturnType<Mcp["call"]>>;

function judge(reply: Reply): Pick<Outcome, "ending" | "code" | "answer"> {
  if (reply.status === "completed") return { ending: "completed", answer: reply.output?.token };
  if (reply.success) return { ending: "completed", answer: reply.content.map(({ text }: Reply) => text).join("") };
  if (reply.message && reply.code !== "outcome_unknown")
    return { ending: "refused", code: reply.code, answer: reply.message };
  return { ending: "failed", code: reply.code, answer: reply.error_text ?? reply.error ?? reply.message };
}

/** An agent with one tab. It never repeats a write; when its tab is lost, it gets the page back. */
export class SoakClient {
  readonly mcp: Mcp;
  tab: { tab_id: number; target_id: string } | undefined;
  /** When its latest completed write was sent. */
  servedSince = 0;
  readonly #url: string;
  readonly #random: () => number;
  #mustReload = false;

  constructor(mcp: Mcp, url: string, random: () => number) {
    this.mcp = mcp;
    this.#url = url;
    this.#random = random;
  }

  /** One call: a write, or else the one that brings its page back. */
  async step(token: string): Promise<Outcome> {
    const began = performance.now();
    const repair = this.tab ? this.#mustReload && "navigate_tab" : "open_tab";
    const kind = repair || (KINDS[Math.floor(this.#random() * KINDS.length)] as string);
    const verdict = await (repair ? this.#load(repair, token) : this.#write(kind, token).then(judge)).catch(
      (error: unknown) => ({ ending: "hung" as const, code: undefined, answer: String(error) }),
    );
    const outcome = { token, kind, ...verdict, ms: performance.now() - began };
    if (outcome.ending !== "completed") await this.#recover(outcome);
    else if (!repair) this.servedSince = began;
    return outcome;
  }

  #call(tool: string, input: object) {
    return this.mcp.call(tool, input, { timeout: HANG_MS });
  }

  #write(kind: string, token: string) {
    const tab_id = this.tab?.tab_id;
    if (kind !== "cell") return this.#call("invoke_tool", { tool: kind, tab_id, input: { token } });
    const code = `repl.write((await js(${WRITE}, { arg: { token: "${token}" } })).token)`;
    return this.#call("browser_repl", { code, tab_id });
  }

  async #load(tool: string, token: string): Promise<ReturnType<typeof judge>> {
    const url = `${this.#url}?${token}`;
    const reply = await this.#call(tool, { url, tab_id: this.tab?.tab_id });
    if (reply.isError) return judge(reply);
    this.tab = reply;
    this.#mustReload = false;
    return { ending: "completed", answer: reply.url.split("?")[1] };
  }

  async #recover({ code, answer }: Outcome): Promise<void> {
    if (code === "tab_not_found") this.tab = undefined;
    else if (/crashed/.test(answer) && /\btab\b/i.test(answer)) this.#mustReload = true;
    else await sleep(BACK_OFF_MS);
  }
}

export const isWrite = ({ kind }: Outcome) => KINDS.some((write) => write === kind);
