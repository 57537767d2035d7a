import { type Tool, ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { contentId } from "../../shared/base/ids.ts";
import { isRecord, wellFormedJson } from "../../shared/base/text.ts";
import { Sequence } from "../../shared/base/waiting.ts";
import type { JsonSchema, ToolSpec, Warning } from "../../shared/protocol/shapes.ts";
import { LAYERS } from "../../shared/protocol/tool-files.ts";
import { libraryFeed, watchLibrary } from "../library/feed.ts";
import type { Home } from "../system/home.ts";
import { ADDED_BY_CLIENTS, type Offer } from "./call.ts";
import { fitResult } from "./fit/result.ts";
import { exactly } from "./tool-input.ts";
import { TOOLS } from "./tools/all.ts";

/** Clients allow 60 to 64 characters, with their own prefix and the server's name. */
const NAME_CHARS = 46;
const SUFFIX_CHARS = 6;

const plainName = (fullName: string) => fullName.replace(/\W+/g, "_").replace(/^(?![a-z])/i, "t");

/** Letters, digits and underscores. One that is too long, or that another tool would share, ends in a hash. */
export function exposedName(fullName: string, all: string[]): string {
  const name = plainName(fullName);
  const others = [...TOOLS.map((tool) => tool.name), ...all.filter((each) => each !== fullName).map(plainName)];
  if (name.length <= NAME_CHARS && !others.includes(name)) return name;
  return `${name.slice(0, NAME_CHARS - SUFFIX_CHARS - 1)}_${contentId(fullName).slice(0, SUFFIX_CHARS)}`;
}

/** Clients compile each `outputSchema` as they list, and one that they cannot would cost them every tool. */
function outputCheck(schema: JsonSchema | undefined) {
  if (!schema || !ToolSchema.shape.outputSchema.safeParse(schema).success) return undefined;
  try {
    return new AjvJsonSchemaValidator().getValidator(schema);
  } catch {
    return undefined;
  }
}

function inputSchemaOf({ inputSchema }: ToolSpec): Tool["inputSchema"] {
  const { properties } = inputSchema;
  // MCP has no place for the schemas `true` and `false`.
  const spelledOut = Object.entries(isRecord(properties) ? properties : {}).flatMap(([key, schema]) =>
    schema === false ? [] : [[key, isRecord(schema) ? schema : {}] as const],
  );
  return { ...inputSchema, type: "object", properties: Object.fromEntries(spelledOut) };
}

function offerOf(name: string, fullName: string, spec: ToolSpec): Offer {
  const check = outputCheck(spec.outputSchema);
  const inputSchema = inputSchemaOf(spec);
  const entry = { ...spec, name, inputSchema, outputSchema: check && spec.outputSchema };
  const isOwn = (key: string) => !ADDED_BY_CLIENTS.includes(key) || key in (inputSchema.properties ?? {});
  return {
    entry: JSON.parse(wellFormedJson(JSON.stringify(entry))),
    async run(given, getContext) {
      const input = exactly(Object.fromEntries(Object.entries(given).filter(([key]) => isOwn(key))), "input");
      const context = await getContext();
      const result = await context.browser.invoke({ tool: fullName, input }, context);
      const value = await fitResult(result, context.home);
      if (!check) return { value, failed: result.status === "error" };
      // With an `outputSchema`, a client throws away whatever is neither an error nor an output that fits it.
      const { status, output } = result;
      const fits = status === "completed" && isRecord(output) && check(output).valid;
      if (!fits) return { value, failed: true, structured: null };
      // Some clients show their model nothing else, so these go with the output where its schema has room.
      const { output_file, warnings }: { output_file?: string; warnings?: Warning[] } = value;
      const noted = { ...(output_file && { output_file }), ...(warnings && { warnings }), ...output };
      return { value, structured: check(noted).valid ? noted : output };
    },
  };
}

async function readOffers(home: Home, wanted: string[], warn: (line: string) => void): Promise<Offer[]> {
  const { files } = await libraryFeed(home).readLibrary({});
  const specs = new Map<string, ToolSpec>();
  const covers = (choice: string, fullName: string) => `${fullName}/`.startsWith(`${choice}/`);
  for (const { namespace, tools } of files.toSorted((a, b) => LAYERS.indexOf(b.layer) - LAYERS.indexOf(a.layer))) {
    for (const { tool } of tools) specs.set(`${namespace}/${tool.name}`, tool);
  }
  const chosen = [...specs].filter(([fullName]) => wanted.some((choice) => covers(choice, fullName)));
  const names = chosen.map(([fullName]) => fullName);
  for (const choice of wanted.filter((each) => !names.some((fullName) => covers(each, fullName)))) {
    warn(`warning: --expose ${choice} matches no installed tool yet. \`xwebmcp list\` shows what there is.`);
  }
  return chosen
    .toSorted(([a], [b]) => a.localeCompare(b))
    .map(([fullName, spec]) => offerOf(exposedName(fullName, names), fullName, spec));
}

/** The installed tools that `wanted` names, as they are now. They come from disk, so they list with Chrome closed. */
export function exposeTools(home: Home, wanted: string[], onChange: () => void, warn: (line: string) => void) {
  const reads = new Sequence();
  const listed = (offers: Offer[]) => JSON.stringify(offers.map(({ entry }) => entry));
  let offers = reads.run(() => readOffers(home, wanted, warn));
  watchLibrary(home, () => {
    const before = offers;
    offers = reads.run(() => readOffers(home, wanted, () => {}));
    void Promise.all([before, offers]).then(([old, now]) => listed(old) === listed(now) || onChange());
  });
  return () => offers;
}
