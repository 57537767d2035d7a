import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./workspace.ts";

const FIRST = ["setup", "agent", "saving", "writing-tools", "sharing"].map((name) => `docs/${name}.md`);
const inDocs = readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));

/** In the order of reading, since an example may use a tool that an earlier page made. */
export const PAGES = [...new Set(["README.md", ...FIRST, ...inDocs, "CHANGELOG.md"])];

export const textOf = (page: string) => readFileSync(join(ROOT, page), "utf8").replaceAll("\r\n", "\n");

const FENCED = /^ *```(\w*) ?([\w-]*)=?(.*)\n([^]*?)^ *```$/gm;

export const proseOf = (page: string) => textOf(page).replace(FENCED, "");

/** A fence such as ```json tool=invoke_tool has the kind `json tool` and the argument `invoke_tool`. */
export const blocksOf = (page: string) =>
  [...textOf(page).matchAll(FENCED)].map(([, language, mark, argument = "", code = ""]) => ({
    kind: `${language} ${mark}`.trim(),
    argument,
    code,
  }));
