import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, test } from "vitest";
import { toolFile } from "../fixtures/tools.ts";
import { type Harness, startHarness } from "../support/harness.ts";
import { stop, tracked } from "../support/processes.ts";
import { anthropic, google, openai } from "./dialects.ts";
import { clientProgram } from "./packages.ts";
import { startStandIn } from "./stand-in.ts";

const PROMPT = "Do the task.";

/** Each with the user's own settings, which `setup client` must keep, and how to run it once against `url`. */
const CLIENTS = [
  {
    name: "claude-code",
    dialect: anthropic,
    file: ".claude.json",
    settings: () => '{\n  "hasCompletedOnboarding": true\n}\n',
    // It shows its model only the names of MCP tools, until the model asks for them.
    opening: [{ name: "ToolSearch", input: { query: "+xwebmcp", max_results: 30 } }],
    command: ["claude", "-p", PROMPT, "--allowedTools", "mcp__xwebmcp"],
    env: (url: string) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "scripted",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    }),
  },
  {
    name: "codex",
    dialect: openai,
    file: ".codex/config.toml",
    settings: (url: string) => `model = "scripted"
model_provider = "local" # on loopback
check_for_update_on_startup = false
analytics.enabled = false
mcp_optional_startup_grace_ms = 0 # or, on a busy machine, its first turn goes without our tools
tool_output_token_limit = 10000 # as for the models that it knows

[model_providers.local]
name = "local"
base_url = "${url}/v1"
wire_api = "responses"
`,
    command: [
      "codex",
      "exec",
      "--skip-git-repo-check",
      "-c",
      'mcp_servers.xwebmcp.default_tools_approval_mode="approve"',
      PROMPT,
    ],
    env: () => ({}),
  },
  {
    name: "gemini",
    dialect: google,
    file: ".gemini/settings.json",
    settings: () => `{
  // Comments are allowed here.
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "privacy": { "usageStatisticsEnabled": false },
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false }
}`,
    command: ["gemini", "--skip-trust", "--yolo", "--model", "gemini-2.5-pro", "-p", PROMPT],
    env: (url: string) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "scripted" }),
  },
];

let h: Harness;

beforeAll(async () => {
  h = await startHarness({
    routes: { "/": "<title>Shop</title><h1>Orders</h1><button>New order</button>" },
    grantSites: ["a"],
  });
  const inputSchema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
  const outputSchema = { type: "object", properties: { twice: { type: "number" } }, required: ["twice"] };
  const source = toolFile(
    "page",
    h.site.pattern(),
    { double: "({ n }) => ({ twice: n * 2 })" },
    { inputSchema, outputSchema },
  );
  const mcp = await h.mcp();
  await mcp.must("install_tool", { namespace: "shop.example", source });
  await mcp.close();
});
afterAll(() => h.close());

const script = () => [
  { name: "list_custom_tools", input: { query: "double" } },
  { name: "open_tab", input: { url: h.site.url() } },
  { name: "browser_repl", input: { code: "repl.write(await look())" } },
  { name: "browser_repl", input: { code: 'await click({ role: "button", name: "Refund" }, { timeoutSec: 1 })' } },
  { name: "shop_example_double", input: { n: 21 } },
  { name: "invoke_tool", input: { tool: "shop.example/double", input: { n: 4 } } },
  { name: "browser_repl", input: { code: 'repl.write("A row of a long table. ".repeat(5000))' } },
  // Past the minute at which clients give up by default.
  {
    name: "browser_repl",
    input: { code: 'for (const _ of [1, 2, 3]) await waitMs(21_000); repl.write("waited")', timeout_sec: 90 },
  },
];

test.concurrent.for(CLIENTS)(
  "$name works through the entry that set-up wrote",
  async (client, { expect, onTestFinished }) => {
    const { opening = [] } = client;
    const model = await startStandIn(client.dialect, [...opening, ...script()]);
    onTestFinished(model.close);
    const HOME = join(h.workspace.dir, client.name);
    const file = h.workspace.write(join(client.name, client.file), client.settings(model.url));
    expect(await h.cli(["setup", "client", client.name], { env: { HOME } })).toMatchObject({ code: 0, stderr: "" });
    writeFileSync(file, readFileSync(file, "utf8").replace('"mcp"', '"mcp", "--expose", "shop.example"'));

    // Nothing else of this shell, which may hold a real account's keys.
    const env = { HOME, PATH: process.env.PATH, ...model.proxyEnv, ...client.env(model.url) };
    const [program, ...args] = client.command;
    const cwd = dirname(h.workspace.write(`${client.name}/project/.keep`, ""));
    const child = tracked(spawn(clientProgram(program), args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] }));
    onTestFinished(() => stop(child));
    const [[code], ...printed] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    const results = model.heard.results.slice(opening.length);
    expect([code, results.length], printed.join("\n")).toEqual([0, script().length]);

    const [listed, opened, looked, failed, exposed, invoked, long, slow] = results;
    expect(model.heard.firstRequest, "the skill is on offer").toMatch(/- xwebmcp\b|<name>xwebmcp</);
    expect(listed.text).toContain("The double tool.");
    expect(opened.text).toContain("Shop");
    expect(looked.text).toMatch(/@e\d+ button New order/);
    expect(failed).toEqual({ text: expect.stringContaining("target_not_found"), pictures: 1 });
    expect(exposed.text).toMatch(/twice\\?":42/);
    expect(invoked.text).toMatch(/twice\\?":8/);
    expect(long.text, "it arrives as we cut it").toMatch(
      /content_file[^]*(A row of a long table\. ){1200}[^]*max_chars/,
    );
    expect(slow.text).toContain("waited");
  },
);
