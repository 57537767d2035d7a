import { fileURLToPath } from "node:url";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListToolsRequestSchema,
  McpError,
  RootsListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import type { Browser } from "../../shared/protocol/browser.ts";
import { VERSION } from "../../shared/base/product.ts";
import type { Home } from "../system/home.ts";
import { callTool, type Offer, offerOf } from "./call.ts";
import { instructionsFor } from "./guide.ts";
import { startProgress } from "./progress.ts";
import { PROMPTS } from "./prompts.ts";
import type { ToolRecord } from "./record.ts";

const ROOTS_MS = 10_000;

export interface ServerParts {
  tools: ToolRecord[];
  /** The installed tools of `--expose`, as they are now. */
  exposed?: () => Promise<Offer[]>;
  home: Home;
  browser: () => Promise<Browser>;
}

function serveTools(server: Server, { tools, exposed, home, browser }: ServerParts): void {
  const own = tools.map(offerOf);
  const offers = async () => [...own, ...((await exposed?.()) ?? [])];
  server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: (await offers()).map(({ entry }) => entry) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const all = await offers();
    const offer = all.find(({ entry }) => entry.name === params.name);
    if (!offer) {
      const names = all.map(({ entry }) => entry.name).join(", ");
      throw new McpError(ErrorCode.InvalidParams, `No such tool. There are: ${names}.`);
    }
    const token = params._meta?.progressToken;
    const progress = token === undefined ? undefined : startProgress(token, sendNotification);
    const context = async () => ({ browser: await browser(), home, signal, onProgress: progress?.report });
    const result = await callTool(offer, params.arguments ?? {}, server.getClientVersion()?.name ?? "", context);
    progress?.stop();
    return result;
  });
}

function servePrompts(server: Server, offered: string[], browser: ServerParts["browser"]): void {
  const prompts = PROMPTS.filter(({ needs }) => needs.every((name) => offered.includes(name)));
  server.setRequestHandler(ListPromptsRequestSchema, () => ({
    prompts: prompts.map(({ name, description, arguments: args }) => ({ name, description, arguments: args })),
  }));
  server.setRequestHandler(GetPromptRequestSchema, async ({ params: { name, arguments: args = {} } }) => {
    const prompt = prompts.find((each) => each.name === name);
    if (!prompt) throw new McpError(ErrorCode.InvalidParams, "No such prompt.");
    const missing = prompt.arguments?.find((argument) => argument.required && !args[argument.name]);
    if (missing) throw new McpError(ErrorCode.InvalidParams, `${name} needs the argument "${missing.name}".`);
    const text = (await prompt.write(args, browser)).toWellFormed();
    return { description: prompt.description, messages: [{ role: "user", content: { type: "text", text } }] };
  });
}

function folderOf(uri: string): string[] {
  try {
    return [fileURLToPath(uri)];
  } catch {
    return [];
  }
}

/** The client's roots, asked for when first needed and again after it says that they changed. */
export function rootsOf(server: Server): () => Promise<string[]> {
  let known: Promise<string[]> | undefined;
  const forget = () => {
    known = undefined;
    return [];
  };
  server.setNotificationHandler(RootsListChangedNotificationSchema, () => void forget());
  return async () => {
    if (!server.getClientCapabilities()?.roots) return [];
    known ??= server
      .listRoots(undefined, { timeout: ROOTS_MS })
      .then(({ roots }) => roots.flatMap(({ uri }) => folderOf(uri)), forget);
    return known;
  };
}

export function createServer(parts: ServerParts): Server {
  const offered = parts.tools.map(({ name }) => name);
  const server = new Server(
    { name: "xwebmcp", version: VERSION },
    {
      capabilities: { tools: parts.exposed ? { listChanged: true } : {}, prompts: {} },
      instructions: instructionsFor(parts.tools),
    },
  );
  serveTools(server, parts);
  servePrompts(server, offered, parts.browser);
  return server;
}
