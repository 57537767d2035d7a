import { initializeWebMCPPolyfill } from "@mcp-b/webmcp-polyfill";
import { asObjectOrText, describe, execute, type ModelContext, modelContext, ownTools } from "./model-context.ts";
import { declarations, observe } from "./observe.ts";
import { returned } from "./outcome.ts";
import { hear, serve, tell } from "./worlds.ts";

/** If the page's scripts have run, they may have looked for the API and found none. */
const early = document.readyState === "loading" && document.scripts.length === 0;
let peeking = false;
let supplied: ModelContext | undefined;
let adopted: ModelContext | undefined;

/** The API that the page has now, ours or its own. This does not count as a use of it. */
function adopt(): ModelContext | undefined {
  peeking = true;
  const context = modelContext() ?? (navigator as { modelContext?: ModelContext }).modelContext;
  peeking = false;
  if (context && context !== adopted) {
    adopted = context;
    observe(context);
    context.addEventListener?.("toolchange", () => tell("toolsChanged", null));
    tell("toolsChanged", null);
  }
  return context;
}

/** The polyfill watches the whole document for forms, so it starts only when the page first uses the API. */
function supplyOnFirstUse(): void {
  Object.defineProperty(Document.prototype, "modelContext", {
    configurable: true,
    get() {
      if (peeking) return undefined;
      Reflect.deleteProperty(Document.prototype, "modelContext");
      initializeWebMCPPolyfill();
      supplied = adopt();
      const executeTool = supplied?.executeTool?.bind(supplied);
      if (supplied && executeTool)
        supplied.executeTool = (tool, input, options) => executeTool(tool, asObjectOrText(input), options);
      return supplied;
    },
    set(value: unknown) {
      Object.defineProperty(this, "modelContext", { value, configurable: true, enumerable: true, writable: true });
    },
  });
}

/** `null` if the page may have tools that it had nowhere to register. */
async function list() {
  if (document.querySelector("form[toolname]")) modelContext();
  const context = adopt();
  const tools = context ? await ownTools(context, window) : [];
  const hadApi = (context && context !== supplied) || (early && isSecureContext);
  return tools.length > 0 || hadApi ? tools.map(describe) : null;
}

/** Once in each document. Without the browser's own API, the site's tools exist only in this world. */
export function startSiteTools(): void {
  hear("recall", () => tell("declared", { ...declarations(), replaced: Object.hasOwn(document, "modelContext") }));
  const api = (globalThis as { ModelContext?: { prototype: ModelContext } }).ModelContext?.prototype;
  if (api) observe(api);
  else if (isSecureContext && !modelContext()) supplyOnFirstUse();
  if (document.readyState === "loading") {
    // This runs between the page's scripts, and so meets a polyfill of its own before the tools are registered.
    const parsing = new MutationObserver(() => (!api || Object.hasOwn(document, "modelContext")) && adopt());
    parsing.observe(document, { childList: true, subtree: true });
    document.addEventListener("DOMContentLoaded", () => parsing.disconnect());
  }
  serve("listSiteTools", () => list().then(returned));
  serve("runSiteTool", async ({ name, input }, signal) => {
    const context = adopt();
    if (!context) return { state: "missing" };
    const tool = (await ownTools(context, window)).find((each) => each.name === name);
    return execute(context, tool, input, signal);
  });
}
