import { existsSync } from "node:fs";
import { posix } from "node:path";
import { parseTree } from "jsonc-parser";
import { ignore, messageOf } from "../../../shared/base/errors.ts";
import { LIMITS } from "../../../shared/base/limits.ts";
import { isRecord } from "../../../shared/base/text.ts";
import { describeFiles, isBroken } from "../store/describe.ts";
import { parseRegistry, REGISTRY_FILE, SPEC_VERSION, TOOLS_FOLDER } from "../sources/registry.ts";
import { type LocalSource, openLocal } from "../sources/folder.ts";
import { insidePath } from "../sources/spec.ts";
import { isToolFile, isUnder, UNREAD_TEXT } from "../sources/tree.ts";
import { checkEntry } from "./entry-rules.ts";
import { refreshInlined } from "./inline.ts";
import type { Problem, Report } from "./problem.ts";
import { findTable, type Row, readmePath, readmeProblem, rowOf, withTable } from "./readme.ts";
import type { Entry } from "./registry-schema.ts";
import { readRepositoryText, writeRepositoryText } from "./repository-files.ts";
import { checkToolFile } from "./tool-rules.ts";

const FIX = "`xwebmcp validate --fix` rewrites it.";

export interface Validation {
  ok: boolean;
  /** How many tool files were checked. */
  tools: number;
  errors: Problem[];
  warnings: Problem[];
  /** The files that `fix` rewrote. */
  fixed: string[];
}

interface Options {
  fix?: boolean;
  onProgress?: (done: number, total: number) => void;
}

interface Run extends LocalSource, Options {
  problems: Problem[];
  fixed: string[];
}

function reporter({ problems }: Run, file: string): Report {
  return (message, severity = "error", line) => problems.push({ severity, file, line, message });
}

/** Moves the `file:line:column:` with which a loader's message starts into the problem's own fields. */
function reportThrown(run: Run, file: string, error: unknown): void {
  const text = messageOf(error);
  const afterName = text.startsWith(file) ? text.slice(file.length) : "";
  const [, line, message = text] = /^(?::(\d+):\d+)?:? (.*)$/s.exec(afterName) ?? [];
  reporter(run, file)(message, "error", line ? Number(line) : undefined);
}

async function rewrite(run: Run, file: string, text: string): Promise<void> {
  await writeRepositoryText(run.root, file, text);
  run.fixed.push(file);
}

/** The line on which each entry starts. */
function entryLines(text: string): number[] {
  const tools = parseTree(text)?.children?.find(({ children }) => children?.[0]?.value === "tools")?.children?.[1];
  let [line, from] = [1, 0];
  return (tools?.children ?? []).map(({ offset }) => {
    line += text.slice(from, offset).split("\n").length - 1;
    from = offset;
    return line;
  });
}

/** Every file that the registry lists, with its entry if that has the right shape and is under the path. */
async function checkRegistry(run: Run): Promise<Map<string, Entry | undefined>> {
  const text = await readRepositoryText(run.tree, REGISTRY_FILE);
  if (text === null) throw new Error("is missing. `xwebmcp new <domain>/<name>` starts a tool repository.");
  const { spec_version, tools } = parseRegistry(Buffer.from(text));
  const report = reporter(run, REGISTRY_FILE);
  if (spec_version === undefined) report(`spec_version is missing. Set it to ${SPEC_VERSION}.`, "warning");
  else if (spec_version !== SPEC_VERSION) report(`spec_version must be the number ${SPEC_VERSION}.`);

  const lines = entryLines(text);
  const listed = new Map<string, Entry | undefined>();
  for (const [index, value] of tools.entries()) {
    const fields = isRecord(value) ? value : {};
    const file = typeof fields.file === "string" ? insidePath(fields.file) : null;
    const label =
      [fields.domain, fields.tool].filter((part) => typeof part === "string").join("/") || `entry ${index + 1}`;
    const reportEntry: Report = isUnder(file ?? run.path, run.path)
      ? (message, severity) => report(`${label}: ${message}`, severity, lines[index])
      : ignore;
    const entry = checkEntry(value, reportEntry) ?? undefined;
    if (file !== null && listed.has(file)) reportEntry("is a duplicate of an earlier entry.");
    else if (file !== null) listed.set(file, entry);
  }
  return listed;
}

/** The file's text, after any fix of its inlined blocks. */
async function readToolFile(run: Run, file: string): Promise<string> {
  const source = await readRepositoryText(run.tree, file);
  if (source === null) throw new Error(`is listed in ${REGISTRY_FILE}, but ${UNREAD_TEXT.missing}.`);
  const report = reporter(run, file);
  const fresh = await refreshInlined(source, (library) => readRepositoryText(run.tree, library), {
    report,
    onStale: (library, line) => run.fix || report(`the inlined text differs from ${library}. ${FIX}`, "error", line),
  });
  if (!run.fix || fresh === source) return source;
  await rewrite(run, file, fresh);
  return fresh;
}

/** Returns the README row of each file that loaded. */
async function checkFiles(
  run: Run,
  files: string[],
  listed: Map<string, Entry | undefined>,
): Promise<Map<string, Row>> {
  const readable = [];
  const sizes = new Map<string, number>();
  for (const file of files) {
    try {
      const source = await readToolFile(run, file);
      const bytes = Buffer.from(source);
      // The namespace changes only the ids, and the entry's own rules check it.
      readable.push({ namespace: "validate", file, source, bytes });
      sizes.set(posix.dirname(file), (sizes.get(posix.dirname(file)) ?? 0) + bytes.length);
    } catch (error) {
      reportThrown(run, file, error);
    }
  }
  for (const [folder, size] of sizes) {
    if (size > LIMITS.namespaceSourceBytes)
      reporter(run, folder)("holds more than the 8 MB that a namespace may have.");
  }
  const results = await describeFiles(readable, { onProgress: run.onProgress });
  const rows = new Map<string, Row>();
  for (const [index, { file, source }] of readable.entries()) {
    const result = results[index];
    if (!result || isBroken(result)) reportThrown(run, file, result?.error);
    else {
      checkToolFile(source, result.tools, listed.get(file), reporter(run, file));
      if (result.tools[0]) rows.set(file, rowOf(result.tools[0].tool));
    }
  }
  return rows;
}

async function checkReadme(run: Run, domain: string, files: string[], rows: Map<string, Row>): Promise<void> {
  const file = readmePath(domain);
  const text = await readRepositoryText(run.tree, file);
  const nameOf = (path: string) => posix.basename(path, ".js");
  const problem = readmeProblem(text, domain, files.map(nameOf));
  if (!run.fix) {
    if (problem) reporter(run, file)(`${problem} ${FIX}`);
    return;
  }
  const cells = new Map(findTable(text ?? "")?.rows);
  const fresh = files.map((path): Row => {
    const [written, wanted = ""] = [cells.get(nameOf(path)), rows.get(path)?.[1]];
    // A cell may say more than the first sentence, and that of a broken file stays as it is.
    return [nameOf(path), written?.startsWith(wanted) ? written : wanted];
  });
  const isStale = fresh.some(([name, cell]) => cells.get(name) !== cell);
  if (problem || isStale) await rewrite(run, file, withTable(text, domain, fresh));
}

async function checkRepository(run: Run): Promise<number> {
  const listed = await checkRegistry(run);
  const present = run.tree.list(TOOLS_FOLDER).filter((file) => isToolFile(file) && isUnder(file, run.path));
  for (const file of present) {
    if (!listed.has(file)) reporter(run, file)(`has no entry in ${REGISTRY_FILE}. Add one, or move the file.`);
  }
  const files = [...new Set([...listed.keys(), ...present])].filter((file) => isUnder(file, run.path));
  const rows = await checkFiles(run, files, listed);

  const domains = new Map<string, string[]>();
  for (const file of listed.keys()) {
    const [folder, domain, ...rest] = file.split("/");
    if (folder === TOOLS_FOLDER && domain && rest.length === 1)
      domains.set(domain, [...(domains.get(domain) ?? []), file]);
  }
  for (const [domain, own] of domains) {
    if (!isUnder(readmePath(domain), run.path) && !own.includes(run.path)) continue;
    await checkReadme(run, domain, own, rows).catch((error: unknown) => reportThrown(run, readmePath(domain), error));
  }
  return files.length;
}

/** Checks a tool repository, or the part of one under `target`. Tool files are evaluated only in QuickJS. */
export async function validateRepository(target: string, options: Options = {}): Promise<Validation> {
  if (!existsSync(target)) throw new Error(`There is no folder or file at ${target}.`);
  const source = openLocal(target);
  const path = source.path === REGISTRY_FILE ? "" : source.path;
  const run: Run = { ...source, ...options, path, problems: [], fixed: [] };
  const tools = await checkRepository(run).catch((error: unknown) => {
    reportThrown(run, REGISTRY_FILE, error);
    return 0;
  });
  const errors = run.problems.filter(({ severity }) => severity === "error");
  const warnings = run.problems.filter(({ severity }) => severity === "warning");
  return { ok: errors.length === 0, tools, errors, warnings, fixed: run.fixed };
}
