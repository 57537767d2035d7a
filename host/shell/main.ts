import { once } from "node:events";
import { ignore, messageOf } from "../../shared/base/errors.ts";
import { within } from "../../shared/base/waiting.ts";
import { newAddress, removeRecord } from "../bridge/records.ts";
import { listenAt } from "../bridge/socket-channel.ts";
import { openBrowser } from "../connect/open.ts";
import { writePrivateFile } from "../system/files.ts";
import { currentHome } from "../system/home.ts";
import { serveSession } from "./serve.ts";
import { type SessionPlan, sessionFile } from "./session.ts";

// A shell session's process. The first command starts it, sends the plan, and hears whether it could start.

const CLOSE_MS = 2000;

async function start({ name, options }: SessionPlan): Promise<void> {
  const home = currentHome();
  const allowedFolders: string[] = [];
  const warnings: string[] = [];
  const caller = { name: `xwebmcp repl (${name})`, warn: (line: string) => void warnings.push(line) };
  const browser = await openBrowser({ ...options, allowDir: allowedFolders }, caller, home);
  const address = newAddress(home);
  process.on("exit", () => removeRecord(address));
  async function end() {
    removeRecord(address);
    await within(browser.close().catch(ignore), { ms: CLOSE_MS });
    // After the reply to `end`.
    setImmediate(() => process.exit(0));
  }
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => void end());
  await listenAt(address, serveSession({ name, options, browser, allowedFolders, warnings, end }));
  await writePrivateFile(sessionFile(home, name), JSON.stringify(address));
}

const [plan] = (await once(process, "message")) as [SessionPlan];
const failure = await start(plan).then(() => "", messageOf);
process.send?.(failure, () => failure && process.exit(1));
