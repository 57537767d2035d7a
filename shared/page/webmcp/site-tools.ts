import type { FrameReport, PageOutcome, SiteTool } from "../../protocol/page/frame.ts";
import {
  describe,
  execute,
  type ModelContext,
  modelContext,
  ownTools,
  type RegisteredTool,
  schemaOf,
} from "./model-context.ts";
import { failure, returned } from "./outcome.ts";
import { ask, type Declarations, hear, tell } from "./worlds.ts";

type Report = Omit<FrameReport, "url">;

/** After a tool has moved the page, how long the new page or route gets to register its tools. */
const ARRIVAL_MS = 800;

function formOf(name: string): HTMLFormElement | null {
  return document.querySelector(`form[toolname="${CSS.escape(name)}"]`);
}

function recall(): Declarations {
  let found: Declarations = { tools: {} };
  const listening = new AbortController();
  hear("declared", (declared) => (found = declared), listening.signal);
  tell("recall", null);
  listening.abort();
  return found;
}

/** Adds what the API does not tell, and leaves out the tools that are meant for the site's developers. */
function completed(tools: SiteTool[]): SiteTool[] {
  const declared = recall().tools;
  return tools.flatMap((tool) => {
    const { outputSchema, debugging } = declared[`${tool.name} ${tool.description}`] ?? {};
    if (debugging || tool.annotations?.debugging) return [];
    const form = formOf(tool.name);
    const annotations = form
      ? { ...tool.annotations, autosubmit: form.hasAttribute("toolautosubmit") }
      : tool.annotations;
    return { ...tool, outputSchema: tool.outputSchema ?? schemaOf(outputSchema), annotations };
  });
}

/** `null` if the page has had no API to register them with. */
async function polyfillTools(): Promise<SiteTool[] | null> {
  const outcome = await ask("listSiteTools", { call: String(Math.random()) });
  if ("json" in outcome) return JSON.parse(outcome.json);
  throw "error" in outcome ? outcome.error : outcome;
}

function watchForm(name: string, signal: AbortSignal, onSent: () => void, onFilled: () => void): void {
  const form = formOf(name);
  if (!form) return;
  const context = modelContext();
  // The browser tells of a call that it refused too. A polyfill does not, and has no such selector.
  const checkFilled = () => {
    if (!form.hasAttribute("toolautosubmit") && (!context || form.matches(":tool-form-active"))) onFilled();
  };
  // Chrome 150 and polyfills fire it at the window.
  for (const target of [context, window]) target?.addEventListener("toolactivated", checkFilled, { signal });
  // Chrome's own `null` for a form that navigates can arrive after the document has gone.
  addEventListener("submit", (event) => event.target === form && !event.defaultPrevented && onSent(), { signal });
}

/** The tools that this document registered itself. */
export class SiteTools {
  #entries = new Map<string, RegisteredTool>();
  #stale = true;
  #arrival = { from: "", until: 0 };
  #reading: Promise<unknown> = Promise.resolve();
  /** By tool name, how to end the call whose form is filled and not yet sent. */
  readonly #awaiting = new Map<string, (outcome: PageOutcome) => void>();
  readonly #stubNames: () => Promise<Set<string>>;
  readonly #onChange: () => void;

  constructor(stubNames: () => Promise<Set<string>>, onChange: () => void) {
    this.#stubNames = stubNames;
    this.#onChange = onChange;
    hear("toolsChanged", this.#changed);
  }

  /** The next report lists every tool. */
  forget(): void {
    this.#stale = true;
  }

  /** While the address is not `from`, reports ask for a little patience: the tools may be about to change. */
  expectChange(from = ""): void {
    this.#arrival = { from, until: performance.now() + ARRIVAL_MS };
  }

  /** In turn, so that "unchanged" never overtakes the list that it refers to. */
  report(): Promise<Report> {
    const report = this.#reading.then(async () => {
      // Before the list, which is then at least as new as the word that it is complete.
      const { from, until } = this.#arrival;
      const arrivalMs = from === location.href ? 0 : until - performance.now();
      const waitMs = arrivalMs > 0 ? arrivalMs : recall().waitMs;
      return { ...(await this.#read()), native: Boolean(modelContext()), waitMs };
    });
    this.#reading = report.catch(() => {});
    return report;
  }

  /** A form that is only filled gives `awaiting_submission` now, and its real end to `onLater`. */
  run(
    request: { call: string; name: string; input: unknown },
    signal: AbortSignal,
    onLater: (outcome: PageOutcome) => void,
  ): Promise<PageOutcome> {
    const { name, input } = request;
    const from = location.href;
    this.#awaiting.get(name)?.({ state: "canceled" });
    return new Promise((resolve) => {
      const listening = new AbortController();
      const options = { signal: listening.signal };
      let deliver: (outcome: PageOutcome) => void = resolve;
      let moving = false;
      const end = (outcome: PageOutcome) => {
        if (listening.signal.aborted) return;
        listening.abort();
        if (this.#awaiting.get(name) === end) this.#awaiting.delete(name);
        this.expectChange(from);
        deliver(moving && "json" in outcome ? { ...outcome, lingerMs: outcome.lingerMs ?? 1 } : outcome);
      };
      const inputText = JSON.stringify(input);
      let ours: number | undefined;
      const claim = (started: { run: number; name: string; input: string }) => {
        if (started.name === name && started.input === inputText) ours ??= started.run;
      };
      hear("siteToolStarted", claim, listening.signal);
      hear("siteToolRan", ({ run, outcome }) => run === ours && end(outcome), listening.signal);
      signal.addEventListener("abort", () => ours && tell("siteToolCanceled", { run: ours }), options);
      (window as { navigation?: EventTarget }).navigation?.addEventListener("navigate", () => (moving = true), options);
      const onSent = () => end({ ...returned(null), lingerMs: 1 });
      watchForm(name, listening.signal, onSent, () => {
        resolve({ state: "awaiting_submission" });
        deliver = onLater;
        this.#awaiting.set(name, end);
      });
      const [context, entry] = [modelContext(), this.#entries.get(name)];
      const running = context && entry ? execute(context, entry, input, signal) : ask("runSiteTool", request, signal);
      void running.then((outcome) => end("error" in outcome && deliver === onLater ? { state: "canceled" } : outcome));
    });
  }

  readonly #changed = () => {
    if (!this.#stale) this.#onChange();
    this.#stale = true;
  };

  /** With `replaced`, also those that the page's own API keeps to itself. */
  async #nativeTools(context: ModelContext, replaced: boolean): Promise<SiteTool[]> {
    context.addEventListener("toolchange", this.#changed);
    const namesBefore = await this.#stubNames();
    const all = await ownTools(context, top);
    const namesAfter = await this.#stubNames();
    const own = all.filter(({ name }) => !namesBefore.has(name) && !namesAfter.has(name));
    this.#entries = new Map(own.map((tool) => [tool.name, tool]));
    const kept = (replaced && (await polyfillTools())) || [];
    return [...own.map(describe), ...kept.filter((tool) => !all.some(({ name }) => name === tool.name))];
  }

  async #read(): Promise<Omit<Report, "native">> {
    const context = modelContext();
    const { replaced = false } = recall();
    // A polyfill is asked each time, since not every one tells of its changes.
    if (context && !replaced && !this.#stale) return { webmcp: "on" };
    this.#stale = false;
    try {
      const tools = await (context ? this.#nativeTools(context, replaced) : polyfillTools());
      if (!tools) return { webmcp: isSecureContext ? "off" : "insecure", tools: [] };
      return { webmcp: "on", tools: completed(tools), changed: this.#stale };
    } catch (error) {
      this.#stale = true;
      const { name, message } = failure(error).error;
      // Without the browser's help, a polyfill cannot tell whether a frame of another origin may have tools.
      if (name === "NotAllowedError") return { webmcp: context ? "forbidden" : "off" };
      if (name === "SecurityError") return { webmcp: "not_origin_keyed" };
      return { webmcp: "on", tools: [], unreadable: message };
    }
  }
}
