import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { type CallToolResult, ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

export interface McpOptions {
  /** The client's name, as the extension shows it. */
  name?: string;
  /** Folders that the client offers as its roots. */
  roots?: string[];
}

export async function connectMcp(
  [command = "", ...args]: string[],
  env: NodeJS.ProcessEnv,
  cwd: string,
  options: McpOptions,
) {
  const { name = "test-client", roots } = options;
  const transport = new StdioClientTransport({
    command,
    args,
    env: env as Record<string, string>,
    cwd,
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr?.on("data", (data) => (stderr += data));
  const client = new Client({ name, version: "1.0.0" }, { capabilities: roots ? { roots: {} } : {} });
  if (roots) {
    const listed = roots.map((root) => ({ uri: pathToFileURL(root).href }));
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: listed }));
  }
  await client.connect(transport).catch((cause) => {
    throw new Error(`The MCP server did not start:\n${stderr}`, { cause });
  });

  /** The reply's object. Its `isError` and `raw` (the whole MCP result) are hidden from `toEqual`. */
  async function call(tool: string, input = {}, request: RequestOptions = {}) {
    const params = { name: tool, arguments: input };
    const raw = (await client.callTool(params, undefined, { timeout: 320_000, ...request })) as CallToolResult;
    const text = raw.content.find((item) => item.type === "text")?.text ?? "";
    const hidden = { isError: { value: raw.isError === true }, raw: { value: raw } };
    return Object.defineProperties(JSON.parse(text), hidden);
  }

  /** As `call`, but a reply that is an error throws. */
  async function must(tool: string, input = {}, request: RequestOptions = {}) {
    const reply = await call(tool, input, request);
    if (reply.isError) throw new Error(`${tool} failed: ${JSON.stringify(reply)}`);
    return reply;
  }

  return { client, call, must, pid: transport.pid as number, stderr: () => stderr, close: () => client.close() };
}

export type Mcp = Awaited<ReturnType<typeof connectMcp>>;
