import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import registryJsonSchema from "../../../schemas/registry.schema.json?raw";
import type { ToolKind } from "../../../shared/protocol/shapes.ts";
import { isRecord } from "../../../shared/base/text.ts";
import helperDeclarations from "../../../types/helpers.d.ts?raw";
import declarations from "../../../types/tool-file.d.ts?raw";
import { withFileLock } from "../../system/file-lock.ts";
import { parseRegistry, REGISTRY_FILE, SPEC_VERSION, TOOLS_FOLDER } from "../sources/registry.ts";
import { folderTree, repositoryOf } from "../sources/folder.ts";
import { TEMPLATE_DESCRIPTION, toolTemplate } from "./template.ts";
import { standardPatterns, toolPath } from "./entry-rules.ts";
import { findTable, readmePath, withTable } from "./readme.ts";
import { readRepositoryText, writeRepositoryText } from "./repository-files.ts";

const SCHEMA_FILE = ".xwebmcp/registry.schema.json";

const asJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** What makes an editor complete helpers and registry fields, without the package being installed there. */
const EDITOR_FILES = {
  [SCHEMA_FILE]: registryJsonSchema,
  ".xwebmcp/tool-file.d.ts": declarations,
  ".xwebmcp/helpers.d.ts": helperDeclarations,
  [`${TOOLS_FOLDER}/jsconfig.json`]: asJson({
    compilerOptions: { target: "ES2023", lib: ["ES2023", "DOM"], types: [] },
    include: [".", "../.xwebmcp/*.d.ts"],
  }),
};

/** Edits the text, so that the rest of the registry stays as its authors wrote it. */
function withEntry(registry: string, domain: string, tool: string, kind: ToolKind): string {
  const file = toolPath(domain, tool);
  const files = parseRegistry(Buffer.from(registry)).tools.map((entry) => (isRecord(entry) ? String(entry.file) : ""));
  if (files.includes(file)) throw new Error(`${REGISTRY_FILE} already lists ${file}. Choose another name.`);
  const url_patterns = standardPatterns(domain);
  const entry = {
    domain,
    tool,
    file,
    kind,
    namespace: domain,
    url_patterns,
    status: "draft",
    last_verified: null,
    notes: "",
  };
  const position = files.findLastIndex((other) => other < file) + 1;
  const indentation = /^[ \t]+/m.exec(registry)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indentation.includes("\t"), tabSize: indentation.length, eol: "\n" };
  return applyEdits(
    registry,
    modify(registry, ["tools", position], entry, { isArrayInsertion: true, formattingOptions }),
  );
}

/** Adds a tool, its entry and its README row to the repository around `folder`, or starts one there. */
export function scaffoldTool(folder: string, domain: string, name: string, kind: ToolKind) {
  const root = repositoryOf(folder) ?? (folder.endsWith(join("/", TOOLS_FOLDER)) ? dirname(folder) : folder);
  const tree = folderTree(root);
  const file = toolPath(domain, name);
  return withFileLock(join(root, REGISTRY_FILE), async () => {
    if (existsSync(join(root, file))) throw new Error(`${file} exists already. Choose another name.`);
    const registry = await readRepositoryText(tree, REGISTRY_FILE);
    const empty = asJson({ $schema: `./${SCHEMA_FILE}`, spec_version: SPEC_VERSION, tools: [] });
    const readme = await readRepositoryText(tree, readmePath(domain));
    const rows = (findTable(readme ?? "")?.rows ?? []).filter(([tool]) => tool !== name);
    const editorFiles = Object.entries(registry === null ? EDITOR_FILES : {});
    const texts = {
      [file]: toolTemplate(domain, name, kind),
      [readmePath(domain)]: withTable(readme, domain, [...rows, [name, TEMPLATE_DESCRIPTION]]),
      [REGISTRY_FILE]: withEntry(registry ?? empty, domain, name, kind),
      ...Object.fromEntries(editorFiles.filter(([path]) => !existsSync(join(root, path)))),
    };
    for (const [path, text] of Object.entries(texts)) await writeRepositoryText(root, path, text);
    return { root, written: Object.keys(texts) };
  });
}
