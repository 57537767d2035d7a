import type { Located } from "../../../protocol/page/elements.ts";
import type { Miss } from "../../../protocol/page/requests.ts";
import type { HelperContext } from "../../step/context.ts";

/** The page function did nothing, and may succeed once the page has changed. */
export class ElementNotReady extends Error {}

function valueOf<Value>(outcome: { value?: unknown } | Miss): Value {
  if ("problem" in outcome) throw new ElementNotReady(outcome.problem);
  return outcome.value as Value;
}

/** Runs a function of the page runtime in a frame's document, by default the attached one. */
export async function onDocument<Value>(
  context: HelperContext,
  frameId: string | undefined,
  name: string,
  ...args: unknown[]
): Promise<Value> {
  return valueOf(await context.ask("onDocument", { frameId, name, args }));
}

/** An element that a target led to. */
export class PageElement implements Located {
  readonly ref: string;
  readonly frameId: string;
  readonly sessionId: string;
  readonly innerFrameId: string | undefined;
  readonly #context: HelperContext;

  constructor(context: HelperContext, { ref, frameId, sessionId, innerFrameId }: Located) {
    this.#context = context;
    this.ref = ref;
    this.frameId = frameId;
    this.sessionId = sessionId;
    this.innerFrameId = innerFrameId;
  }

  /** Runs a function of the page runtime on it, if it is in the page and is what it was. */
  async call<Value>(name: string, ...args: unknown[]): Promise<Value> {
    return valueOf(await this.#context.ask("onElement", { ref: this.ref, demand: "same", name, args }));
  }

  /** As `call`, whatever has become of it within its document. */
  async held<Value>(name: string, ...args: unknown[]): Promise<Value> {
    return valueOf(await this.#context.ask("onElement", { ref: this.ref, demand: "held", name, args }));
  }

  backendNodeId(): Promise<number> {
    return this.#context.ask("backendNodeId", { ref: this.ref });
  }

  /** The `<iframe>` that holds its document. */
  async frameOwner(): Promise<PageElement | null> {
    const owner = await this.#context.ask("frameOwner", { frameId: this.frameId });
    return owner && new PageElement(this.#context, owner);
  }
}
