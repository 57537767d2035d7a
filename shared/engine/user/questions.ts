import { randomId } from "../../base/ids.ts";
import { type Changes, type Emitter, either, until } from "../../base/waiting.ts";
import type { SiteRequest } from "../../policy/sites.ts";
import type { Matter } from "../../protocol/control.ts";

/** What is asked. A site's question is answered by the grant itself, or by dismissing its request. */
export type Subject =
  | { kind: "site"; request: SiteRequest }
  | { kind: "approval"; site: string; tool: string; arguments: string; canRemember: boolean }
  | { kind: "handover"; site: string; tabId: number; message: string; waiting: boolean; recording?: true }
  | Matter;

export interface Answer {
  approved: boolean;
  remember?: boolean;
}

export type Question<Kind = Subject["kind"]> = Extract<Subject, { kind: Kind }> & {
  id: string;
  client: string;
  expiresAt: number;
  answer?: Answer;
};

export interface Asking {
  client: string;
  /** Without it, the question stays until it is answered or moot. */
  ms?: number;
  signal?: AbortSignal;
  /** Whether it needs no answer any more. Checked after each of the engine's changes, and each of `changes`. */
  moot?: () => unknown;
  changes?: Changes;
}

/** Everything that waits for the user. */
export class Questions {
  /** `false` in a remote browser, where nobody can answer. */
  readonly attended: boolean;
  readonly #open = new Map<string, Question>();
  readonly #changes: Emitter;

  constructor(attended: boolean, changes: Emitter) {
    this.attended = attended;
    this.#changes = changes;
  }

  all(): Question[] {
    return [...this.#open.values()];
  }

  ofKind<Kind extends Subject["kind"]>(kind: Kind): Question<Kind>[] {
    return this.all().filter((question) => question.kind === kind) as Question<Kind>[];
  }

  async ask(subject: Subject, { client, ms, signal, moot, changes }: Asking): Promise<Answer | "moot" | "lapsed"> {
    const expiresAt = Date.now() + (ms ?? Number.MAX_SAFE_INTEGER / 2);
    const question: Question = { ...subject, id: randomId(8), client, expiresAt };
    this.#open.set(question.id, question);
    this.#changes.emit();
    try {
      const outcome = () => question.answer ?? (moot?.() ? ("moot" as const) : undefined);
      return (await until(either(this.#changes, changes), outcome, { ms, signal })) ?? "lapsed";
    } finally {
      this.#open.delete(question.id);
      this.#changes.emit();
    }
  }

  answer(id: string, answer: Answer): void {
    const question = this.#open.get(id);
    if (question) question.answer ??= answer;
    this.#changes.emit();
  }
}
