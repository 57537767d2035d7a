import type { FrameReport, PageOutcome, SiteTool } from "../../protocol/frame.ts";
import { type ModelContext, modelContext, type RegisteredTool } from "./model-context.ts";
import { failure, returned } from "./outcome.ts";
import { hear } from "./worlds.ts";

function formOf(name: string): HTMLFormElement | null {
  return document.querySelector(`form[toolname="${CSS.escape(name)}"]`);
}

/** Chrome gives a result as text. Without the main-world script's word, its type can only be guessed. */
function fromChromeText(text: string | null): PageOutcome {
  if (text === null || text === "undefined") return returned(null);
  try {
    return returned(JSON.parse(text));
  } catch {
    return returned(text);
  }
}

function describe({ name, description, title, inputSchema, annotations = {} }: RegisteredTool): SiteTool {
  const flags = Object.entries(annotations).filter(
    (entry): entry is [string, boolean] => typeof entry[1] === "boolean",
  );
  const form = formOf(name);
  if (form) flags.push(["autosubmit", form.hasAttribute("toolautosubmit")]);
  return {
    name,
    description,
    title: title || undefined,
    inputSchema,
    annotations: flags.length > 0 ? Object.fromEntries(flags) : undefined,
  };
}

/** The tools that this document registered itself. */
export class SiteTools {
  #entries = new Map<string, RegisteredTool>();
  #stale = true;
  #watching = false;
  #reading: Promise<unknown> = Promise.resolve();
  /** By tool name, how to end the call whose form is filled and not yet sent. */
  readonly #awaiting = new Map<string, (outcome: PageOutcome) => void>();
  readonly #stubNames: () => Promise<Set<string>>;
  readonly #onChange: () => void;

  constructor(stubNames: () => Promise<Set<string>>, onChange: () => void) {
    this.#stubNames = stubNames;
    this.#onChange = onChange;
  }

  /** The next report lists every tool. */
  forget(): void {
    this.#stale = true;
  }

  /** In turn, so that "unchanged" never overtakes the list that it refers to. */
  report(): Promise<Omit<FrameReport, "url">> {
    const report = this.#reading.then(() => this.#read());
    this.#reading = report.catch(() => {});
    return report;
  }

  /** A form that is only filled gives `awaiting_submission` now, and its real end to `onLater`. */
  run(
    name: string,
    input: unknown,
    signal: AbortSignal,
    onLater: (outcome: PageOutcome) => void,
  ): Promise<PageOutcome> {
    const context = modelContext();
    const entry = this.#entries.get(name);
    if (!context || !entry) return Promise.resolve({ state: "missing" });
    this.#awaiting.get(name)?.({ state: "canceled" });
    return new Promise((resolve) => {
      const listening = new AbortController();
      let deliver: (outcome: PageOutcome) => void = resolve;
      const end = (outcome: PageOutcome) => {
        if (listening.signal.aborted) return;
        listening.abort();
        if (this.#awaiting.get(name) === end) this.#awaiting.delete(name);
        deliver(outcome);
      };
      const inputText = JSON.stringify(input);
      let ours: number | undefined;
      const claim = (started: { run: number; name: string; input: string }) => {
        if (started.name === name && started.input === inputText) ours ??= started.run;
      };
      hear("siteToolStarted", claim, listening.signal);
      hear("siteToolRan", ({ run, outcome }) => run === ours && end(outcome), listening.signal);
      this.#watchForm(context, name, listening.signal, end, () => {
        resolve({ state: "awaiting_submission" });
        deliver = onLater;
        this.#awaiting.set(name, end);
      });
      context.executeTool(entry, input, { signal }).then(
        (text) => end(fromChromeText(text)),
        (error: unknown) => end(this.#awaiting.get(name) === end ? { state: "canceled" } : failure(error)),
      );
    });
  }

  #watchForm(
    context: ModelContext,
    name: string,
    signal: AbortSignal,
    end: (outcome: PageOutcome) => void,
    onFilled: () => void,
  ): void {
    const form = formOf(name);
    if (!form) return;
    const checkFilled = () => {
      if (!form.hasAttribute("toolautosubmit") && form.matches(":tool-form-active")) onFilled();
    };
    context.addEventListener("toolactivated", checkFilled, { signal });
    // Chrome's own `null` for a form that navigates can arrive after the document has gone.
    const checkSent = (event: Event) => event.target === form && !event.defaultPrevented && end(returned(null));
    addEventListener("submit", checkSent, { signal });
  }

  async #read(): Promise<Omit<FrameReport, "url">> {
    const context = modelContext();
    if (!context) return { webmcp: isSecureContext ? "off" : "insecure" };
    if (!this.#watching) {
      this.#watching = true;
      context.addEventListener("toolchange", () => {
        if (!this.#stale) this.#onChange();
        this.#stale = true;
      });
    }
    if (!this.#stale) return { webmcp: "on" };
    this.#stale = false;
    try {
      const namesBefore = await this.#stubNames();
      const all = await context.getTools();
      const namesAfter = await this.#stubNames();
      const own = all.filter(
        ({ name, window: owner }) => owner === window && !namesBefore.has(name) && !namesAfter.has(name),
      );
      this.#entries = new Map(own.map((tool) => [tool.name, tool]));
      return { webmcp: "on", tools: own.map(describe), changed: this.#stale };
    } catch (error) {
      this.#stale = true;
      const { name } = failure(error).error;
      if (name === "NotAllowedError") return { webmcp: "forbidden" };
      if (name === "SecurityError") return { webmcp: "not_origin_keyed" };
      throw error;
    }
  }
}
