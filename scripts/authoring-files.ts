import * as z from "zod";
import { registrySchema } from "../host/library/authoring/registry-schema.ts";
import { HELPERS } from "../shared/sandbox/helpers/table.ts";

function helperDeclarations(): string {
  const functions = HELPERS.map(({ name, description, oursOnly, types }) => {
    const [parameters, result] = types.map((text) => text.replaceAll("$", "xwebmcp."));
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
