import { mkdtemp, rm } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { ignore } from "../../shared/base/errors.ts";
import { VERSION } from "../../shared/base/product.ts";
import type { LoadedTab, Result } from "../../shared/protocol/shapes.ts";
import { runningBuild } from "../install/app-copy.ts";
import { type DemoSite, startDemoSite } from "./site.ts";
import { demoTools } from "./tools.ts";

interface DemoOptions {
  headed: boolean;
  print: (line: string) => void;
}

const NAMESPACE = "library.localhost";
const BOOK = "The Time Machine";
const WATCH_MS = 1500;

const CHROME_ARGS = [
  "--host-resolver-rules=MAP *.localhost 127.0.0.1,MAP * ~NOTFOUND",
  "--no-proxy-server",
  "--password-store=basic",
  "--use-mock-keychain",
];

/** On Linux a browser writes caches and crash reports under the user's home, whichever profile it runs. */
function environment(folder: string): Record<string, string> {
  const { env, platform } = process;
  const elsewhere = {
    XAUTHORITY: env.XAUTHORITY ?? join(homedir(), ".Xauthority"),
    ...Object.fromEntries(["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"].map((name) => [name, folder])),
  };
  return { ...(env as Record<string, string>), ...(platform === "linux" && elsewhere), XWEBMCP_HOME: folder };
}

async function tour(client: Client, site: DemoSite, { headed, print }: DemoOptions): Promise<void> {
  async function call<T>(name: string, input: Record<string, unknown>): Promise<T> {
    const reply = CallToolResultSchema.parse(await client.callTool({ name, arguments: input }));
    if (reply.isError) throw new Error(`${name} failed: ${JSON.stringify(reply.structuredContent ?? reply.content)}`);
    return reply.structuredContent as T;
  }

  await call("install_tool", { namespace: NAMESPACE, source: demoTools(`${site.origin}/*`) });
  const { tab_id, title, tools } = await call<LoadedTab>("open_tab", { url: `${site.origin}/` });
  print(`Opened "${title}" at ${site.origin}. It offers: ${tools.map(({ tool }) => tool.name).join(", ")}.`);
  if (headed) await call("show_tab", { tab_id });

  const steps = [
    { kind: "A site tool, which the page registers itself", tool: "search_books", input: { query: "wells" } },
    { kind: "A page tool, which uses the page's own session", tool: `${NAMESPACE}/list_loans`, input: {} },
    {
      kind: "A cdp tool, which types, clicks and navigates",
      tool: `${NAMESPACE}/reserve_book`,
      input: { title: BOOK },
    },
  ];
  for (const { kind, tool, input } of steps) {
    if (headed) await sleep(WATCH_MS);
    const started = performance.now();
    const { status, output } = await call<Result>("invoke_tool", { tool, input, tab_id });
    print(`\n${kind}\n  ${tool} ${JSON.stringify(input)}`);
    print(`  ${status} in ${Math.round(performance.now() - started)} ms: ${JSON.stringify(output)}`);
  }
  if (!site.reserved.includes(BOOK)) throw new Error("The site's server did not receive the reservation.");
  print(`\nThe site's server has the reservation: ${site.reserved.join(", ")}.`);
  if (headed) await sleep(2 * WATCH_MS);
}

/** The main job with nothing simulated: an MCP client, our server, the native host, the extension and a browser. */
export async function runDemo(options: DemoOptions): Promise<void> {
  const cli = join(runningBuild().host, "cli.js");
  const folder = await mkdtemp(join(tmpdir(), "xwebmcp-demo-"));
  const site = await startDemoSite();
  const client = new Client({ name: "xwebmcp-demo", version: VERSION });
  const launch = ["--launch", ...(options.headed ? [] : ["--headless"]), "--grant", `${site.origin}/*`];
  const args = [cli, "mcp", ...launch, ...CHROME_ARGS.map((flag) => `--chrome-arg=${flag}`)];
  // Closing the client fails the call under way, and so leads to the clean-up below.
  const interrupt = () => void client.close().catch(ignore);
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  try {
    options.print("Starting a throw-away browser profile and an MCP client. Your own browser is not touched.");
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env: environment(folder) }));
    await tour(client, site, options);
  } finally {
    await client.close();
    site.close();
    await rm(folder, { recursive: true, force: true, maxRetries: 10 });
  }
}
