import * as z from "zod";
import { registrySchema } from "../host/library/authoring/validate/registry-schema.ts";
import { HELPERS, type HelperName } from "../shared/sandbox/helpers/table.ts";

const WAIT = "timeoutSec?: number";

/** Each helper's parameters, and what its promise gives. `$` stands for the namespace in types/tool-file.d.ts. */
const TYPES: Record<HelperName, [parameters: string, result: string]> = {
  accessibilitySnapshot: ["", "{ url: string; title: string; nodes: $AccessibilityNode[] }"],
  captureScreenshot: ["path?: string | null, fullPage?: boolean, maxDim?: number", "string"],
  cdp: ["method: string, params?: object, sessionId?: string | null", "$Data"],
  click: [
    `targetOrPoint: $Target | { x: number; y: number }, options?: { button?: "left" | "right" | "middle" | "back" | "forward"; clickCount?: number; ${WAIT} }`,
    "void",
  ],
  closeTab: ["idOrTab?: $TabRef", "void"],
  currentTab: ["", "$Tab"],
  drainEvents: ["", "$DebuggerEvent[]"],
  ensureRealTab: ["", "{ targetId: string; url: string; title: string } | null"],
  fillInput: [`target: $Target, text: string, options?: { clearFirst?: boolean; ${WAIT}; keys?: boolean }`, "void"],
  gotoUrl: ["url: string", "{ frameId: string; loaderId?: string; errorText?: string }"],
  handleDialog: ["answer: { accept: boolean; promptText?: string }", "$Dialog"],
  httpGet: [`url: string, headers?: Record<string, string> | null, ${WAIT}`, "string"],
  iframeTarget: ["urlPart: string", "{ targetId: string; url: string; title: string; type: string } | null"],
  js: [
    "expressionOrFunction: string | ((arg: $Data) => unknown), options?: { arg?: unknown; targetId?: string }",
    "$Data",
  ],
  listTabs: ["includeChrome?: boolean", "$Tab[]"],
  newTab: ["url?: string", "string"],
  pageInfo: ["", "$PageInfo"],
  pageText: ["target?: $Target", "string"],
  pressKey: ["key: string, modifiers?: $Modifiers", "void"],
  scroll: ["x: number, y: number, dy?: number, dx?: number", "void"],
  selectOption: [`target: $Target, valueOrLabel: string | string[], options?: { ${WAIT} }`, "string[]"],
  switchTab: ["idOrTab: $TabRef", "string"],
  typeText: ["text: string", "void"],
  uploadFile: ["target: $Target, pathOrPaths: string | string[]", "void"],
  waitForDownload: [`options?: { ${WAIT} }`, "{ path: string; url: string; bytes: number }"],
  waitForElement: [
    `target: $Target, options?: { state?: "attached" | "detached" | "visible" | "hidden"; ${WAIT} }`,
    "boolean",
  ],
  waitForEvent: [
    `method: string, options?: { sessionId?: string; ${WAIT}; predicate?: (event: $DebuggerEvent) => unknown }`,
    "$DebuggerEvent | null",
  ],
  waitForLoad: [WAIT, "boolean"],
  waitForNetworkIdle: [`idleSec?: number, ${WAIT}`, "boolean"],
  waitMs: ["ms?: number", "void"],
};

function helperDeclarations(): string {
  const functions = HELPERS.map(({ name, description, oursOnly }) => {
    const [parameters, result] = TYPES[name].map((text) => text.replaceAll("$", "xwebmcp."));
    const note = oursOnly ? " A tool that uses it does not run on Kernel." : "";
    return `/** ${description}${note} */\ndeclare function ${name}(${parameters}): Promise<${result}>;\n`;
  });
  const members = HELPERS.map(({ name }) => `  ${name}: typeof ${name};\n`).join("");
  const heading = "// The helpers of a `cdp` tool. Generated from xwebmcp's helper table by `npm run types`.\n";
  return [heading, ...functions, `declare const browser: {\n${members}};\n`].join("\n");
}

/** The generated files that help an editor with a tool repository, by path. */
export function authoringFiles(): Record<string, string> {
  const schema = z.toJSONSchema(registrySchema, { target: "draft-7" });
  return {
    "types/helpers.d.ts": helperDeclarations(),
    "schemas/registry.schema.json": `${JSON.stringify(schema, null, 2)}\n`,
  };
}
