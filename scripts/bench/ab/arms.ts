import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Definition, DefinitionListing, Tab } from "../../../shared/protocol/shapes.ts";
import { originsOf, parsePattern } from "../../../shared/tools/patterns.ts";

export const ARMS = ["with", "without"] as const;
export type Arm = (typeof ARMS)[number];

const CLI = fileURLToPath(new URL("../../../dist/host/cli.js", import.meta.url));

/** An agent that changed the library would change the runs after it. */
const WITHHELD_TOOLS = ["save_tool", "install_tool", "remove_tool"];

/** Agents start their servers with a bare environment, so the home is passed on by name. */
export const SERVER_ENV: Record<string, string> = process.env.XWEBMCP_HOME
  ? { XWEBMCP_HOME: process.env.XWEBMCP_HOME }
  : {};

async function withServer<T>(args: string[], work: (client: Client) => Promise<T>): Promise<T> {
  const client = new Client({ name: "bench:ab", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: SERVER_ENV, stderr: "ignore" }),
  );
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}

async function call<T>(client: Client, name: string, input = {}): Promise<T> {
  const { content, isError } = (await client.callTool({ name, arguments: input })) as CallToolResult;
  const text = content.find((item) => item.type === "text")?.text ?? "";
  if (isError) throw new Error(`${name} failed: ${text}`);
  return JSON.parse(text) as T;
}

function customTools(client: Client): Promise<DefinitionListing> {
  return call(client, "list_custom_tools", { brief: true, limit: Number.MAX_SAFE_INTEGER });
}

const nameOf = ({ namespace, tool }: Definition) => `${namespace}/${tool.name}`;

async function tabIds(client: Client): Promise<number[]> {
  return (await call<{ tabs: Tab[] }>(client, "list_tabs")).tabs.map(({ tab_id }) => tab_id);
}

export interface Arms {
  /** Node's arguments for each arm's server. */
  serverArgs: Record<Arm, string[]>;
  /** As `namespace/name`. */
  toolsUnderTest: string[];
  /** Closes the tabs that a run left, which the next would otherwise inherit. */
  closeLeftTabs(): Promise<void>;
}

/** Makes sure that the two arms differ by the tools under test, and by nothing else. */
export async function prepareArms(toolsPath: string, extraArgs: string[]): Promise<Arms> {
  const plain = [CLI, "mcp", ...extraArgs];
  const dev = ["--dev", toolsPath];
  const before = await withServer(plain, async (client) => ({
    offered: (await client.listTools()).tools.map(({ name }) => name).filter((name) => !WITHHELD_TOOLS.includes(name)),
    custom: await customTools(client),
    tabs: await tabIds(client),
  }));
  const after = await withServer([...plain, ...dev], customTools);

  const known = new Set(before.custom.tools.map(nameOf));
  const added = after.tools.filter((tool) => !known.has(nameOf(tool)));
  if (added.length === 0) {
    throw new Error(
      `${toolsPath} adds no tool. Check it with \`xwebmcp validate\`; if its tools are installed, remove them first.`,
    );
  }
  const installed = before.custom.tools.find(({ namespace }) => added.some((tool) => tool.namespace === namespace));
  if (installed) {
    throw new Error(
      `${nameOf(installed)} is installed, so both arms would have it. Run \`xwebmcp remove ${installed.namespace}\`.`,
    );
  }
  const needed = added.flatMap(({ match }) => match.url_patterns.map(parsePattern).flatMap(originsOf));
  const ungranted = after.pending_origins.filter((origin) => needed.includes(origin));
  if (ungranted.length > 0) throw new Error(`Grant these sites in the popup first: ${ungranted.join(", ")}`);

  const without = [...plain, "--tools", before.offered.join(",")];
  return {
    serverArgs: { with: [...without, ...dev], without },
    toolsUnderTest: added.map(nameOf),
    closeLeftTabs: () =>
      withServer(plain, async (client) => {
        for (const id of await tabIds(client))
          if (!before.tabs.includes(id)) await call(client, "close_tab", { tab_id: id });
      }),
  };
}
