import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chownSync, existsSync, mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { type IncomingMessage, request } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Cdp } from "./cdp.ts";
import { type AppAddress, startFront } from "./front.ts";
import { AS_ROOT, GITEA } from "./gitea-program.ts";
import { type GiteaApi, seedGitea } from "./gitea-seed.ts";
import { stop, tracked } from "./processes.ts";
import { signIn } from "./sign-in.ts";
import { until } from "./until.ts";

export { GITEA_REPO } from "./gitea-seed.ts";

const run = promisify(execFile);
const NOBODY = 65534;
const ADMIN = "operator";

const settings = (dir: string, baseUrl: string) => `
WORK_PATH = ${dir}
[server]
PROTOCOL = http+unix
HTTP_ADDR = ${join(dir, "socket")}
ROOT_URL = ${baseUrl}/
DOMAIN = ${new URL(baseUrl).hostname}
OFFLINE_MODE = true
DISABLE_SSH = true
GRACEFUL_HAMMER_TIME = 0s
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
SECRET_KEY = ${randomUUID()}
[service]
DISABLE_REGISTRATION = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[ui.notification]
EVENT_SOURCE_UPDATE_TIME = -1
[cron.update_checker]
ENABLED = false
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Error
`;

/** How Gitea's commands are run, with all their files in `dir`. */
function commandsIn(dir: string, baseUrl: string) {
  const config = join(dir, "app.ini");
  writeFileSync(config, settings(dir, baseUrl));
  if (AS_ROOT) for (const path of [dir, config]) chownSync(path, NOBODY, NOBODY);
  const env = { PATH: `${dirname(GITEA)}:/usr/local/bin:/usr/bin:/bin`, HOME: dir, USER: "git" };
  const options = { cwd: dir, env, ...(AS_ROOT && { uid: NOBODY, gid: NOBODY }) };
  return {
    serve: () => tracked(spawn(GITEA, ["web", "--config", config], { ...options, stdio: "pipe" })),
    admin: async (...args: string[]) => (await run(GITEA, ["--config", config, "admin", ...args], options)).stdout,
  };
}

async function send(socketPath: string, method: string, path: string, headers = {}, body?: string): Promise<Buffer> {
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    request({ socketPath, method, path, headers }, resolve).on("error", reject).end(body);
  });
  const bytes = Buffer.concat(await reply.toArray());
  if ((reply.statusCode ?? 0) >= 300) throw new Error(`${method} ${path}: ${reply.statusCode} ${bytes.toString()}`);
  return bytes;
}

/**
 * A real Gitea on loopback, holding what gitea-seed.ts describes. `publicUrl` is that of a further proxy before it.
 *
 *     const gitea = await startGitea({ subPath: "/git" });
 *     const h = await startHarness({ grants: [gitea.pattern] });
 *     await gitea.logIn(h.browser.cdp);
 *     await mcp.call("open_tab", { url: gitea.url(`/${GITEA_REPO}/issues`) });
 *     await gitea.api(`/repos/${GITEA_REPO}/issues/1`);
 */
export async function startGitea({ name = "gitea", subPath = "" }: AppAddress = {}, publicUrl?: string) {
  if (!existsSync(GITEA)) throw new Error(`No Gitea at ${GITEA}. Run \`npx tsx scripts/programs.ts gitea\`.`);
  const dir = mkdtempSync(join(tmpdir(), "xw-gitea-"));
  const socketPath = join(dir, "socket");
  const front = await startFront(name, subPath, (url) => ({ socketPath, path: url.slice(subPath.length) }));
  const baseUrl = publicUrl ?? front.baseUrl;
  const commands = commandsIn(dir, baseUrl);
  const server = commands.serve();
  let log = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (data) => (log = (log + data).slice(-4000)));
  const close = async () => {
    front.close();
    await stop(server);
    await rm(dir, { recursive: true, force: true, maxRetries: 10 });
  };
  try {
    const ready = async () => server.exitCode !== null || send(socketPath, "GET", "/api/healthz");
    await until(ready, { what: "Gitea to listen", timeoutMs: 90_000 });
    if (server.exitCode !== null) throw new Error(`Gitea ended:\n${log}`);
    const password = randomUUID();
    const account = ["--username", ADMIN, "--password", password, "--email", `${ADMIN}@example.com`];
    const created = await commands.admin("user", "create", ...account, "--admin", "--access-token");
    const authorization = `token ${/\b[0-9a-f]{40}\b/.exec(created)?.[0]}`;
    const api: GiteaApi = async (route, body, as = "maintainer") => {
      const [path = "", method = "GET"] = route.split(" ").reverse();
      const headers = { authorization, sudo: as, "content-type": "application/json" };
      const bytes = await send(socketPath, method, `/api/v1${path}`, headers, body && JSON.stringify(body));
      return JSON.parse(bytes.toString() || "null");
    };
    await seedGitea(api, { admin: ADMIN, password });
    return {
      ...front,
      /** Every account's. */
      password,
      api,
      /** The bytes behind one of Gitea's addresses, such as an attachment's `browser_download_url`. */
      download: (url: string) => send(socketPath, "GET", url.slice(baseUrl.length), { authorization }),
      /** Outlasts a restart of the browser. */
      logIn: (cdp: Cdp, user = "maintainer") =>
        signIn(cdp, {
          url: `${baseUrl}/user/login`,
          fields: { "#user_name": user, "#password": password },
          clicks: ["[name=remember]", "form .primary.button"],
          proof: "[data-url$='/user/logout']",
        }),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

export type Gitea = Awaited<ReturnType<typeof startGitea>>;
