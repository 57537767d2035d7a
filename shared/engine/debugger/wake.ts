import type { TimerSeen } from "../../protocol/page/stand-ins.ts";
import type { PageModel } from "./page-model.ts";
import type { SentRequest } from "./request-ledger.ts";

/** What begins this close to something that an action set off is taken to follow from it. */
const FOLLOWS_MS = 150;
/** How long each is waited for. What a page fetches as it loads is often a long poll, so that gets least. */
const PATIENCE_MS = { write: 10_000, read: 5000, loading: 1500 };
/** A resource that the page has lately asked for this often by itself is being polled. */
const POLLS = 2;
const AWAITED_TYPES = ["Fetch", "XHR", "Document", "Script"];
const KEPT = 300;

const resourceOf = ({ method, url }: SentRequest) => `${method} ${url.split(/[?#]/, 1)[0]}`;
const near = (times: number[], time: number) => times.some((other) => Math.abs(time - other) <= FOLLOWS_MS);

export interface Consequences {
  /** What the actions set off, directly or through each other; not what a new document fetched for itself. */
  requests: SentRequest[];
  /** Until when something of all that is still worth waiting for. */
  busyUntil: number;
}

/** Tells what a tab's last actions set off from what its page does anyway. It can only go by time. */
export class Wake {
  readonly #page: PageModel;
  readonly #requests: SentRequest[] = [];
  readonly #provoked = new WeakSet<SentRequest>();
  #actions: { from: number; to: number }[] = [];

  constructor(page: PageModel) {
    this.#page = page;
  }

  /** When the first action began whose consequences nobody has waited for yet. */
  get since(): number | undefined {
    return this.#actions[0]?.from;
  }

  /** An action that began at `from` has just ended. Most of a long one is the wait for its target. */
  acted(from: number): void {
    const now = Date.now();
    const recent = this.#actions.filter(({ to }) => now - to < PATIENCE_MS.write);
    this.#actions = [...recent, { from: Math.max(from, now - PATIENCE_MS.loading), to: now + FOLLOWS_MS }].slice(-KEPT);
  }

  requested(request: SentRequest): void {
    if (AWAITED_TYPES.includes(request.type) && this.#requests.push(request) > KEPT) this.#requests.shift();
  }

  clear(): void {
    this.#actions = [];
  }

  /** `seen` is what the page told of its timers at `toldAt`. */
  consequences(seen: TimerSeen[], toldAt: number): Consequences {
    const { since = Number.POSITIVE_INFINITY } = this;
    const { committedAt, loadedAt, readyState } = this.#page;
    const arrived = committedAt >= since;
    const loadingUntil = readyState === "complete" ? loadedAt + FOLLOWS_MS : Number.POSITIVE_INFINITY;
    const timers = seen
      .map((timer) => ({ ...timer, setAt: toldAt - timer.setAgoMs }))
      .filter(({ setAt }) => setAt >= since);
    const answers: number[] = [];
    const dues = () =>
      timers
        .filter(({ byInput, setAt }) => byInput || near(answers, setAt))
        .map(({ setAt, delayMs }) => setAt + delayMs);
    const requests: SentRequest[] = [];
    const unprovoked: string[] = [];
    const awaitedUntil = [arrived && readyState !== "complete" ? committedAt + PATIENCE_MS.loading : 0];

    for (const request of this.#requests.filter(({ startedAt }) => startedAt >= since - PATIENCE_MS.read)) {
      const { startedAt, answeredAt, endedAt, method, type } = request;
      const inNewDocument = arrived && startedAt >= committedAt;
      const polled = unprovoked.filter((resource) => resource === resourceOf(request)).length >= POLLS;
      const caused =
        this.#actions.some(({ from, to }) => startedAt >= from && startedAt <= to) ||
        (inNewDocument && startedAt <= loadingUntil) ||
        (!polled && startedAt >= since && near([...answers, ...dues()], startedAt));
      if (!caused) {
        if (!this.#provoked.has(request)) unprovoked.push(resourceOf(request));
        continue;
      }
      this.#provoked.add(request);
      const forItself = inNewDocument && !this.#actions.some(({ from }) => from > committedAt && from <= startedAt);
      if (!forItself && type !== "Script") requests.push(request);
      answers.push(...[answeredAt, endedAt].filter((time) => time !== undefined));
      if (!endedAt)
        awaitedUntil.push(startedAt + PATIENCE_MS[forItself ? "loading" : method === "GET" ? "read" : "write"]);
    }
    return { requests, busyUntil: Math.max(...awaitedUntil, ...dues()) };
  }
}
