import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import type { Home } from "../../host/system/home.ts";
import { libraryFeed } from "../../host/library/feed.ts";
import { Workspace } from "./workspace.ts";

export interface ToolOptions {
  returns?: unknown;
  patterns?: string[];
  kind?: string;
}

export function definition(name: string, options: ToolOptions = {}) {
  const { returns = "v1", patterns = ["https://shop.example/*"], kind = "page" } = options;
  return `{
  kind: "${kind}",
  match: { url_patterns: ${JSON.stringify(patterns)} },
  tool: { name: "${name}", description: "Does ${name}.", inputSchema: { type: "object" } },
  execute: async () => (${JSON.stringify(returns)}),
}`;
}

/** A file with one tool that returns a constant, which `libraryWorkspace().tools()` reads back without a browser. */
export const constantTool = (name: string, options?: ToolOptions) => `[${definition(name, options)}]\n`;

/** `null` deletes a file. */
export type Files = Record<string, string | Buffer | null | { link: string }>;

export function writeFiles(dir: string, files: Files) {
  for (const [file, content] of Object.entries(files)) {
    const path = join(dir, file);
    rmSync(path, { force: true });
    if (content === null) continue;
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === "object" && "link" in content) symlinkSync(content.link, path);
    else writeFileSync(path, content);
  }
}

/** Makes the workspace's git find GitHub's repositories under `github/`, and reach no other server. */
export function useLocalGitHub(workspace: Workspace) {
  const github = `${pathToFileURL(join(workspace.dir, "github")).href}/`;
  workspace.env.GIT_CONFIG_NOSYSTEM = "1";
  workspace.env.GIT_CONFIG_GLOBAL = workspace.write(
    "gitconfig",
    `[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main
[url "${github}"]\ninsteadOf = https://github.com/\ninsteadOf = git@github.com:\ninsteadOf = ssh://git@github.com/\n`,
  );
}

/** A real repository, which `xwebmcp add <name>` finds as if it were on GitHub. */
export function repository(workspace: Workspace, name: string, files: Files) {
  const dir = join(workspace.dir, "github", name);
  const git = (...args: string[]) => execFileSync("git", args, { cwd: dir, env: workspace.env }).toString().trim();
  const commit = (changes: Files) => {
    writeFiles(dir, changes);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", "Change the tools");
    return git("rev-parse", "HEAD");
  };
  mkdirSync(dir, { recursive: true });
  git("init", "--quiet");
  symlinkSync(dir, `${dir}.git`);
  return { dir, url: pathToFileURL(dir).href, git, commit, first: commit(files) };
}

/** A workspace that lasts for one test, with what a browser would get from its library. */
export function libraryWorkspace() {
  const workspace = new Workspace();
  onTestFinished(() => workspace.close());
  useLocalGitHub(workspace);
  const feed = libraryFeed(workspace.home);
  return {
    workspace,
    home: workspace.home,
    feed,
    cli: workspace.cli.bind(workspace),
    repository: (name: string, files: Files) => repository(workspace, name, files),
    /** Runs the CLI, and throws unless it succeeds. */
    must: async (...args: string[]) => {
      const result = await workspace.cli(args);
      if (result.code !== 0) throw new Error(`xwebmcp ${args.join(" ")} failed:\n${result.stdout}${result.stderr}`);
      return result;
    },
    /** Each tool in use, with what its file returns. */
    tools: async () => {
      const tools: Record<string, unknown> = {};
      for (const { namespace, hash, tools: entries } of (await feed.readLibrary({})).files) {
        const { source } = await feed.readSource({ hash });
        for (const { tool, body } of entries) {
          tools[`${namespace}/${tool.name}`] ??= JSON.parse(/=> \((.*)\)/.exec(source.slice(body?.start))[1]);
        }
      }
      return tools;
    },
  };
}

/** Leaves a home as the Go program does. It evaluates no file, so without a registry a name is the file's stem. */
export function writeGoHome(home: Home, files: Record<string, string>) {
  writeFiles(join(home.tools, "Acme", "Tools"), files);
  const tools = Object.entries(files).map(([file, text]) => ({
    namespace: basename(dirname(file)),
    name: basename(file, ".js"),
    file,
    status: "verified",
    sha256: createHash("sha256").update(text).digest("hex"),
  }));
  const source = { spec: "Acme/Tools", owner: "Acme", repo: "Tools", ref: "main", commit: "a".repeat(40), tools };
  const sources = [{ ...source, updated_at: "2026-01-31T12:00:00Z" }];
  writeFileSync(home.lock, JSON.stringify({ version: 1, sources }));
}
