import { ignore } from "../../shared/base/errors.ts";
import { within } from "../../shared/base/waiting.ts";
import { currentHome } from "../system/home.ts";
import { Backend, type BackendOptions } from "./backend.ts";
import { createServer, rootsOf } from "./server.ts";
import { StdioTransport } from "./stdio.ts";
import { TOOLS } from "./tools/all.ts";

/** Long enough for the client's `tools/list` to be answered first. */
const PREPARE_AFTER_MS = 30;
const FLUSH_MS = 500;

export interface McpOptions extends BackendOptions {
  allTabs?: boolean;
  tools?: string[];
  expose?: string[];
}

/** Serves MCP on stdin and stdout until the client goes, then ends the process. */
export async function serve(options: McpOptions, warn: (line: string) => void): Promise<void> {
  const home = currentHome();
  const tools = TOOLS.filter(({ name }) => options.tools?.includes(name) ?? true);
  const changed = () => void server.sendToolListChanged().catch(ignore);
  const exposed = options.expose && (await import("./expose.ts")).exposeTools(home, options.expose, changed, warn);
  const server = createServer({ tools, exposed, home, browser: () => backend.browser() });
  const roots = rootsOf(server);
  const backend: Backend = new Backend(options, home, () => ({
    name: server.getClientVersion()?.name ?? "MCP client",
    allTabs: options.allTabs,
    roots,
    warn,
  }));

  let leaving: Promise<void> | undefined;
  const leave = () => {
    leaving ??= backend.close().then(async () => {
      await within(new Promise((flushed) => process.stdout.write("", flushed)), { ms: FLUSH_MS });
      process.exit(0);
    });
  };

  // Stdout belongs to the protocol, whatever a dependency prints.
  console.log = console.info = console.debug = console.error;
  server.oninitialized = () => setTimeout(() => leaving ?? backend.browser().catch(ignore), PREPARE_AFTER_MS);
  server.onclose = leave;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, leave);
  await server.connect(new StdioTransport(process.stdin, process.stdout));
}
