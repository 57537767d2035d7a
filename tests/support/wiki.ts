import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Cdp } from "./cdp.ts";
import { type AppAddress, forward, startFront } from "./front.ts";
import { stop, tracked } from "./processes.ts";
import { signIn } from "./sign-in.ts";
import { startTlsFront } from "./tls-front.ts";
import { until } from "./until.ts";
import { WIKI_PAGES } from "./wiki-seed.ts";

const run = promisify(execFile);
const MEDIAWIKI = process.env.MEDIAWIKI_PATH ?? "/usr/share/mediawiki";
const HOST = "en.wikipedia.org";

export const WIKI = `https://${HOST}`;
export const WIKI_GRANTS = ["https://wikipedia.org/*", "https://*.wikipedia.org/*"];
export const WIKI_USER = "Test editor";

interface Installation {
  title: string;
  origin: string;
  /** Where index.php and api.php are. */
  scriptPath: string;
  /** Title to wikitext. */
  pages: Record<string, string>;
  settings?: string;
}

interface Revision {
  revid: number;
  user: string;
  comment: string;
  slots: { main: { content: string } };
}

const SETTINGS = `
$wgEnableEmail = false;
$wgPingback = false;
$wgCacheDirectory = __DIR__ . "/cache";
$wgSpamRegex = ["/forbidden phrase/"];
$wgEnableUploads = true;
$wgFileExtensions[] = "txt";
$wgUploadDirectory = __DIR__ . "/uploads";
$wgUploadPath = "$wgScriptPath/uploads";
$wgRateLimits = [];
`;

async function install(dir: string, password: string, { title, origin, scriptPath, pages, settings }: Installation) {
  const env = { ...process.env, MW_CONFIG_FILE: join(dir, "LocalSettings.php") };
  const maintain = (script: string, ...args: string[]) =>
    run("php", [join(MEDIAWIKI, "maintenance", `${script}.php`), ...args], { env });
  const database = ["--dbtype", "sqlite", "--dbpath", dir, "--confpath", dir];
  const address = ["--server", origin, `--scriptpath=${scriptPath}`];
  await maintain("install", ...database, ...address, "--skins", "Vector", "--pass", randomUUID(), title, "Admin");
  appendFileSync(env.MW_CONFIG_FILE, SETTINGS + (settings ?? ""));
  await maintain("createAndPromote", WIKI_USER, password);
  mkdirSync(join(dir, "pages"));
  const files = Object.entries(pages).map(([name, text]) => {
    const file = join(dir, "pages", `${name}.txt`);
    writeFileSync(file, text);
    return file;
  });
  await maintain("importTextFiles", "--user", "Admin", ...files);
  await maintain("rebuildtextindex");
  await maintain("runJobs");
  return { env, maintain };
}

async function startPhp(dir: string, scriptPath: string, env: NodeJS.ProcessEnv) {
  const scripts = join(dir, "root", scriptPath);
  for (const folder of [scripts, join(dir, "uploads")]) mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(MEDIAWIKI)) symlinkSync(join(MEDIAWIKI, name), join(scripts, name));
  symlinkSync(join(dir, "uploads"), join(scripts, "uploads"));
  const args = ["-S", "127.0.0.1:0", "-t", join(dir, "root")];
  const php = tracked(spawn("php", args, { env, stdio: ["ignore", "ignore", "pipe"] }));
  let log = "";
  php.stderr.on("data", (data) => (log = (log + data).slice(0, 2000)));
  const port = await until(() => /127\.0\.0\.1:(\d+)\) started/.exec(log)?.[1], { what: "PHP to listen" });
  return { php, port: Number(port) };
}

async function startInstallation(installation: Installation) {
  if (!existsSync(join(MEDIAWIKI, "api.php"))) {
    throw new Error(`No MediaWiki in ${MEDIAWIKI}. Run \`npx tsx scripts/programs.ts wiki\`, or set MEDIAWIKI_PATH.`);
  }
  const { origin, scriptPath } = installation;
  const dir = mkdtempSync(join(tmpdir(), "xw-wiki-"));
  const password = randomUUID();
  const { env, maintain } = await install(dir, password, installation);
  const { php, port } = await startPhp(dir, scriptPath, env);
  const direct = `http://127.0.0.1:${port}`;
  const api = async (params: Record<string, string>) => {
    const query = new URLSearchParams({ format: "json", formatversion: "2", ...params });
    const reply = JSON.parse(await (await fetch(`${direct}${scriptPath}/api.php?${query.toString()}`)).text());
    if (reply.error) throw new Error(`MediaWiki refused ${query.toString()}: ${reply.error.info}`);
    return reply;
  };
  return {
    dir,
    port,
    /** Of `WIKI_USER`. */
    password,
    /** Runs one of MediaWiki's maintenance scripts. */
    maintain,
    /** Reads the Action API past the browser, as nobody. */
    api,
    /** Writes a page past the browser, as nobody. */
    async put(title: string, text: string) {
      const body = new URLSearchParams({ action: "edit", format: "json", title, text, token: "+\\" });
      const reply = await (await fetch(`${direct}${scriptPath}/api.php`, { method: "POST", body })).text();
      if (JSON.parse(reply).edit?.result !== "Success") throw new Error(`MediaWiki did not save ${title}: ${reply}`);
    },
    /** The bytes behind one of the wiki's addresses, such as an upload's. */
    download: async (url: string) => Buffer.from(await (await fetch(direct + new URL(url).pathname)).arrayBuffer()),
    /** The wiki's own record of a page, newest first. */
    async history(title: string) {
      const what = { prop: "revisions", rvprop: "ids|user|comment|content", rvslots: "main", rvlimit: "50" };
      const { query } = await api({ action: "query", titles: title, ...what });
      const revisions: Revision[] = query.pages[0].revisions ?? [];
      return revisions.map(({ revid, user, comment, slots }) => ({ revid, user, comment, text: slots.main.content }));
    },
    /** As `WIKI_USER`. Outlasts a restart of the browser. */
    logIn: (cdp: Cdp) =>
      signIn(cdp, {
        url: `${origin}${scriptPath}/index.php?title=Special:UserLogin`,
        fields: { "#wpName1": WIKI_USER, "#wpPassword1": password },
        clicks: ["#wpRemember", "#wpLoginAttempt"],
        proof: "#pt-logout",
      }),
    async close() {
      await stop(php);
      await rm(dir, { recursive: true, force: true });
    },
  };
}

/** The tools' patterns are https. Like the real site, the bare domain leads to a portal that is no wiki. */
function startPortal(dir: string, phpPort: number) {
  return startTlsFront("wikipedia.org", dir, (incoming, response) => {
    const { headers, url = "/" } = incoming;
    if (headers.host === "wikipedia.org")
      return response.writeHead(301, { location: "https://www.wikipedia.org/" }).end();
    if (headers.host !== HOST) return response.setHeader("content-type", "text/html").end("<title>Wikipedia</title>");
    const path = url === "/" ? "/w/index.php" : url.replace(/^\/wiki\//, "/w/index.php/");
    const secure = { ...headers, "x-forwarded-proto": "https" };
    return forward(incoming, response, { host: "127.0.0.1", port: phpPort, path, headers: secure });
  });
}

/** A real MediaWiki on loopback that stands in for Wikipedia, holding `pages` and one ordinary user. */
export async function startWiki(pages: Record<string, string>) {
  const settings = '$wgArticlePath = "/wiki/$1";';
  const wiki = await startInstallation({ title: "Wikipedia", origin: WIKI, scriptPath: "/w", pages, settings });
  const { browserOptions, close } = await startPortal(wiki.dir, wiki.port);
  return {
    ...wiki,
    browserOptions,
    async close() {
      close();
      await wiki.close();
    },
  };
}

/** A real MediaWiki as people host it themselves, holding what wiki-seed.ts describes. Used like `startGitea`. */
export async function startMediaWiki({ name = "wiki", subPath = "" }: AppAddress = {}, pages = WIKI_PAGES) {
  let port = 0;
  const front = await startFront(name, subPath, (path) => ({ host: "127.0.0.1", port, path }));
  try {
    const wiki = await startInstallation({ title: "Coast wiki", origin: front.origin, scriptPath: subPath, pages });
    port = wiki.port;
    return {
      ...front,
      ...wiki,
      pageUrl: (title: string) => front.url(`/index.php?title=${encodeURIComponent(title.replaceAll(" ", "_"))}`),
      async close() {
        front.close();
        await wiki.close();
      },
    };
  } catch (error) {
    front.close();
    throw error;
  }
}

export type Wiki = Awaited<ReturnType<typeof startWiki>>;
export type MediaWiki = Awaited<ReturnType<typeof startMediaWiki>>;
