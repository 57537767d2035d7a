import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type Files, libraryWorkspace, writeFiles } from "../support/tool-repository.ts";
import { ROOT } from "../support/workspace.ts";

const standard = (domain: string) => [`https://${domain}/*`, `https://*.${domain}/*`];

interface Sample {
  entry?: object;
  patterns?: string[];
  kind?: string;
  tool?: object;
  examples?: unknown;
  body?: string;
  files?: (folder: string, source: string) => Files;
}

/** One domain with one valid tool, `find`, but for what `sample` changes. */
function domainOf(domain: string, sample: Sample) {
  const { patterns = standard(domain), kind = "cdp", body = "return {};", examples } = sample;
  const folder = `domains/${domain}`;
  const tool = { name: "find", description: "Finds a | b. More.", inputSchema: {}, outputSchema: {}, ...sample.tool };
  const source = `[{\nkind: "${kind}",\nmatch: ${JSON.stringify({ url_patterns: patterns })},\ntool: ${JSON.stringify(tool)}, examples: ${JSON.stringify(examples)},\nasync execute() {\n${body}\n}}]`;
  const file = `${folder}/find.js`;
  const entry = { domain, tool: "find", file, kind, namespace: domain, url_patterns: patterns, status: "draft" };
  const readme = `# ${domain}\n\n| tool | description |\n|---|---|\n| [find](find.js) | Finds a \\| b. |\n`;
  return {
    entry: { ...entry, last_verified: null, notes: "", ...sample.entry },
    files: { [file]: source, [`${folder}/README.md`]: readme, ...sample.files?.(folder, source) },
  };
}

function writeRepository(dir: string, samples: Record<string, Sample>) {
  const domains = Object.entries(samples).map(([domain, sample]) => domainOf(domain, sample));
  for (const { files } of domains) writeFiles(dir, files);
  const registry = JSON.stringify({ spec_version: 1, tools: domains.map(({ entry }) => entry) }, null, 2);
  writeFiles(dir, { "registry.json": registry, "lib/text.js": "function tidy() {\n  return 1;\n}\n" });
}

const tested = { last_verified: "2026-01-31", notes: "Ran it.", provenance: { qa_agent: "ci" } };
const reason = { url_patterns_reason: "Signs in elsewhere." };
const inlined = (text: string) => `  // @xwebmcp-inline lib/text.js\n${text}\n  // @xwebmcp-end`;

const signIn = { inputSchema: { properties: { pin: { writeOnly: true } }, required: ["user", "pin"] } };

/** Each domain breaks one rule, and gives exactly the problem beside it; `null` breaks none. */
const RULES: Record<string, [Sample, RegExp | null]> = {
  "plain.com": [{}, null],
  "verified.com": [{ entry: { status: "verified", ...tested } }, null],
  "signin.com": [
    { patterns: ["https://id.other.com/*"], entry: { ...reason, external_hosts: ["id.other.com"] } },
    null,
  ],
  "indented.com": [{ body: inlined("\tfunction tidy() {\n\t\treturn 1;\n\t}") }, null],
  "ownname.com": [{ body: "const pageText = () => 1; pageText(); ({}).selectOption?.();" }, null],
  "example.com": [{ tool: signIn, examples: [{ input: { user: "a" } }] }, null],
  "misfit.com": [
    { tool: signIn, examples: [{ input: { user: "a" } }, { input: {} }] },
    /^error .*find\.js:4 example 2 does not fit inputSchema: "user" is required/,
  ],
  "bare.com": [{ examples: [{ user: "a" }] }, /^error .*find\.js:4 examples\.0\.input of the definition is missing/],
  "name.com": [{ tool: { name: "other" } }, /^error .*find\.js:4 the name is other here, but find in registry/],
  "kind.com": [{ entry: { kind: "page" } }, /^error .*find\.js:2 kind is cdp here/],
  "patterns.com": [
    { patterns: ["https://patterns.com/*"], entry: { url_patterns: standard("patterns.com") } },
    /url_patterns is/,
  ],
  "two.com": [
    { files: (at, source) => ({ [`${at}/find.js`]: `[...${source}, ...${source.replace('"find"', '"b"')}]` }) },
    /holds 2 definitions/,
  ],
  "syntax.com": [{ body: "return (;" }, /^error .*find\.js:6 Syntax error/],
  "node.com": [{ files: (at) => ({ [`${at}/find.js`]: "process.exit(0)" }) }, /find\.js:1 ReferenceError/],
  "missing.com": [{ files: (at) => ({ [`${at}/find.js`]: null }) }, /is listed in registry.json, but is not a file/],
  "orphan.com": [{ files: (at, source) => ({ [`${at}/more.js`]: source }) }, /^error .*more\.js.* has no entry/],
  "www.sub.com": [{}, /^error registry\.json:\d+ .*not a lower-case registrable domain, such as sub\.com/],
  "namespace.com": [{ entry: { namespace: "other" } }, /namespace must equal domain/],
  "camel.com": [{ entry: { tool: "Find" } }, /tool: must be a lower-case letter/],
  "snake.com": [
    { tool: { inputSchema: { items: { properties: { orderId: {}, default: {} } } } } },
    /^warning .*snake_case: orderId\.$/,
  ],
  "output.com": [{ tool: { outputSchema: undefined } }, /^error .*outputSchema is missing/],
  "pageoutput.com": [{ kind: "page", tool: { outputSchema: undefined } }, /^warning .*outputSchema is missing/],
  "http.com": [{ patterns: ["http://http.com/*"], entry: reason }, /must be https/],
  "narrow.com": [{ patterns: ["https://narrow.com/a*"] }, /need a url_patterns_reason/],
  "outside.com": [{ patterns: ["https://not-outside.com/*"], entry: reason }, /list it in external_hosts/],
  "wild.com": [{ patterns: ["https://*.b.com/*"], entry: { ...reason, external_hosts: ["b.com"] } }, /must be exact/],
  "unused.com": [{ entry: { external_hosts: ["b.com"] } }, /which no pattern uses/],
  "status.com": [{ entry: { status: "works" } }, /status: Invalid option/],
  "draft.com": [{ entry: { last_verified: "2026-01-31" } }, /a draft must have last_verified null/],
  "undated.com": [{ entry: { ...tested, status: "broken", last_verified: null } }, /needs a date/],
  "date.com": [{ entry: { ...tested, status: "broken", last_verified: "2026-02-30" } }, /must be null or a date/],
  "notes.com": [{ entry: { ...tested, status: "broken", notes: " " } }, /needs notes/],
  "agent.com": [{ entry: { ...tested, status: "qa_passed", provenance: {} } }, /needs provenance\.qa_agent/],
  "typo.com": [{ entry: { note: "x" } }, /^warning .*unknown field "note"/],
  "readme.com": [{ files: (at) => ({ [`${at}/README.md`]: null }) }, /README\.md.* is missing/],
  "heading.com": [
    { files: (at) => ({ [`${at}/README.md`]: "# Tools" }) },
    /must start with the heading # heading\.com/,
  ],
  "stale.com": [{ body: inlined("function tidy() {}") }, /find\.js:6 the inlined text differs from lib\/text\.js/],
  "open.com": [{ body: "// @xwebmcp-inline lib/text.js" }, /has no \/\/ @xwebmcp-end/],
  "climb.com": [{ body: "// @xwebmcp-inline lib/../registry.json\n// @xwebmcp-end" }, /must name a lib\/<name>\.js/],
  "ours.com": [{ body: "await browser.pageText();" }, /^warning .*find\.js:6 pageText is a helper that only/],
};

describe("validate", () => {
  test("passes this repository", async () => {
    const result = (await libraryWorkspace().must("validate", ROOT, "--json")).json();
    expect(result).toMatchObject({ ok: true, errors: [], warnings: [] });
    expect(result.tools).toBeGreaterThan(0);
  });

  test("reports each broken rule once, where it is broken", async () => {
    const { workspace, cli } = libraryWorkspace();
    writeRepository(
      workspace.dir,
      Object.fromEntries(Object.entries(RULES).map(([domain, [sample]]) => [domain, sample])),
    );
    const { code, json } = await cli(["validate", "--json"]);
    expect(code).toBe(1);
    const problems = [...json().errors, ...json().warnings].map(
      (p) => `${p.severity} ${p.file}:${p.line} ${p.message}`,
    );
    for (const [domain, [, expected]] of Object.entries(RULES)) {
      const own = problems.filter((problem) => problem.includes(`/${domain}/`) || problem.includes(` ${domain}/`));
      expect.soft(own, domain).toEqual(expected ? [expect.stringMatching(expected)] : []);
    }
    expect(await cli(["validate", "domains/ours.com"])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(
        /^domains\/ours\.com\/find\.js:6: warning: .*\n1 tool checked: 0 errors, 1 warning\.\n$/,
      ),
    });
  });

  test("refuses a duplicate, a misplaced file, a later version and a folder without a registry", async () => {
    const { workspace, cli } = libraryWorkspace();
    const { entry, files } = domainOf("a.com", {});
    const output = async (registry) => {
      writeFiles(workspace.dir, { ...files, "registry.json": registry && JSON.stringify(registry) });
      const { code, stdout } = await cli(["validate"]);
      expect(code).toBe(1);
      return stdout;
    };
    const twice = await output({ spec_version: 1, tools: [entry, entry, { ...entry, file: "../find.js" }] });
    expect(twice).toMatch(/is a duplicate[^]*file must be domains\/a\.com\/find\.js/);
    expect(await output({ spec_version: 3, tools: [] })).toContain(
      "has spec_version 3, and this xwebmcp reads version 1",
    );
    expect(await output(null)).toContain("registry.json: error: is missing");
  });

  test("--fix rewrites tables and inlined text, and nothing else", async () => {
    const { workspace, must } = libraryWorkspace();
    const read = (file: string) => readFileSync(join(workspace.dir, "domains", file), "utf8");
    const readme = "# a.com\r\n\r\nIntro.\r\n\r\n| tool | description |\r\n|---|---|\r\n| gone | x |\r\n\r\nOutro.\r\n";
    writeRepository(workspace.dir, {
      "a.com": { body: inlined("old();"), files: (at) => ({ [`${at}/README.md`]: readme }) },
      "b.com": {},
    });
    const source = read("a.com/find.js");
    expect((await must("validate", "--fix", "--json")).json().fixed).toEqual([
      "domains/a.com/find.js",
      "domains/a.com/README.md",
    ]);
    expect(read("a.com/README.md")).toBe(readme.replace("| gone | x |", "| `find` | Finds a \\| b. |"));
    expect(read("a.com/find.js")).toBe(source.replace("old();", "  function tidy() {\n    return 1;\n  }"));
    expect((await must("validate")).stdout).toBe("2 tools checked: 0 errors, 0 warnings.\n");
  });
});

describe("new", () => {
  test("starts a repository that is valid, and whose types an editor can use", async () => {
    const { workspace, must, cli } = libraryWorkspace();
    await must("new", "example.com/read_title");
    expect((await cli(["new", "example.com/act", "--kind", "cdp"], { cwd: join(workspace.dir, "domains") })).code).toBe(
      0,
    );
    expect((await must("validate")).stdout).toBe("2 tools checked: 0 errors, 0 warnings.\n");

    const source = readFileSync(join(workspace.dir, "domains/example.com/act.js"), "utf8");
    const withBody = (body: string) => source.replace("await waitForLoad();", body);
    writeFiles(join(workspace.dir, "domains"), {
      "good.js": withBody(`await click((await accessibilitySnapshot()).nodes[0], { timeoutSec: 1 });
        await browser.fillInput("#q", input.query); await scroll(1, 2, 3); await js((n) => n + 1, { arg: 1 });`),
      "option.js": withBody('await click("a", { timeout: 1 });'),
      "result.js": withBody("(await currentTab()).id;"),
      "kind.js": source.replace('"cdp"', '"dom"'),
    });
    const tsc = join(ROOT, "node_modules/.bin/tsc");
    const { stdout } = spawnSync(tsc, ["-p", "jsconfig.json", "--checkJs"], { cwd: join(workspace.dir, "domains") });
    expect(new Set(stdout.toString().match(/^\S+(?=\(\d+,)/gm))).toEqual(
      new Set(["kind.js", "option.js", "result.js"]),
    );
  });

  test("overwrites nothing, and refuses a name that validate would", async () => {
    const { workspace, cli } = libraryWorkspace();
    const file = workspace.write("domains/example.com/mine.js", "mine");
    expect(await cli(["new", "example.com/mine"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("exists"),
    });
    expect(readFileSync(file, "utf8")).toBe("mine");
    for (const target of ["www.example.com/a", "example.com/Find", "../a", "find"]) {
      expect((await cli(["new", target])).code, target).toBe(2);
    }
  });
});
