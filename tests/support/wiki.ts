import { execFile, spawn } from "node:child_process";
import { createHash, randomUUID, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { request } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Page } from "./page.ts";
import { stop, tracked } from "./processes.ts";
import { until } from "./until.ts";

const run = promisify(execFile);
const MEDIAWIKI = process.env.MEDIAWIKI_PATH ?? "/usr/share/mediawiki";
const HOST = "en.wikipedia.org";

export const WIKI = `https://${HOST}`;
export const WIKI_GRANTS = ["https://wikipedia.org/*", "https://*.wikipedia.org/*"];
export const WIKI_USER = "Test editor";

const SETTINGS = `
$wgArticlePath = "/wiki/$1";
$wgEnableEmail = false;
$wgPingback = false;
$wgCacheDirectory = __DIR__ . "/cache";
$wgSpamRegex = ["/forbidden phrase/"];
`;

async function install(dir: string, password: string, pages: Record<string, string>) {
  const env = { ...process.env, MW_CONFIG_FILE: join(dir, "LocalSettings.php") };
  const maintain = (script: string, ...args: string[]) =>
    run("php", [join(MEDIAWIKI, "maintenance", `${script}.php`), ...args], { env });
  const database = ["--dbtype", "sqlite", "--dbpath", dir, "--confpath", dir];
  const address = ["--server", WIKI, "--scriptpath", "/w"];
  await maintain("install", ...database, ...address, "--skins", "Vector", "--pass", randomUUID(), "Wikipedia", "Admin");
  appendFileSync(env.MW_CONFIG_FILE, SETTINGS);
  await maintain("createAndPromote", WIKI_USER, password);
  mkdirSync(join(dir, "pages"));
  const files = Object.entries(pages).map(([title, text]) => {
    const file = join(dir, "pages", `${title}.txt`);
    writeFileSync(file, text);
    return file;
  });
  await maintain("importTextFiles", "--user", "Admin", ...files);
  await maintain("rebuildtextindex");
  return { env, maintain };
}

async function startPhp(dir: string, env: NodeJS.ProcessEnv) {
  const root = join(dir, "root");
  mkdirSync(root);
  symlinkSync(MEDIAWIKI, join(root, "w"));
  const php = tracked(spawn("php", ["-S", "127.0.0.1:0", "-t", root], { env, stdio: ["ignore", "ignore", "pipe"] }));
  let log = "";
  php.stderr.on("data", (data) => (log = (log + data).slice(0, 2000)));
  const port = await until(() => /127\.0\.0\.1:(\d+)\) started/.exec(log)?.[1], { what: "PHP to listen" });
  return { php, port: Number(port) };
}

/** The tools' patterns are https. Like the real site, the bare domain leads to a portal that is no wiki. */
async function startTlsFront(dir: string, phpPort: number) {
  const [keyFile, certFile] = [join(dir, "key.pem"), join(dir, "cert.pem")];
  const names = ["-subj", "/CN=wikipedia.org", "-addext", "subjectAltName=DNS:wikipedia.org,DNS:*.wikipedia.org"];
  await run("openssl", [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-days",
    "1",
    "-keyout",
    keyFile,
    "-out",
    certFile,
    ...names,
  ]);
  const cert = readFileSync(certFile);
  const server = createServer({ key: readFileSync(keyFile), cert }, (incoming, response) => {
    const { method, headers, url = "/" } = incoming;
    if (headers.host === "wikipedia.org")
      return response.writeHead(301, { location: "https://www.wikipedia.org/" }).end();
    if (headers.host !== HOST) return response.setHeader("content-type", "text/html").end("<title>Wikipedia</title>");
    const path = url === "/" ? "/w/index.php" : url.replace(/^\/wiki\//, "/w/index.php/");
    const target = {
      host: "127.0.0.1",
      port: phpPort,
      method,
      path,
      headers: { ...headers, "x-forwarded-proto": "https" },
    };
    const forwarded = request(target, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    incoming.pipe(forwarded.on("error", () => response.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const publicKey = new X509Certificate(cert).publicKey.export({ type: "spki", format: "der" });
  return { server, fingerprint: createHash("sha256").update(publicKey).digest("base64") };
}

/** A real MediaWiki on loopback, holding `pages` (title to wikitext) and one ordinary user. */
export async function startWiki(pages: Record<string, string>) {
  if (!existsSync(join(MEDIAWIKI, "api.php"))) {
    throw new Error(
      `No MediaWiki in ${MEDIAWIKI}. Run \`apt-get install mediawiki php-cli php-sqlite3\`, or set MEDIAWIKI_PATH.`,
    );
  }
  const dir = mkdtempSync(join(tmpdir(), "xw-wiki-"));
  const password = randomUUID();
  const { env, maintain } = await install(dir, password, pages);
  const { php, port } = await startPhp(dir, env);
  const { server, fingerprint } = await startTlsFront(dir, port);
  const front = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    /** Chromium options that lead wikipedia.org here, and trust this one certificate. */
    browserOptions: {
      hosts: { "wikipedia.org": front, "*.wikipedia.org": front },
      flags: [`--ignore-certificate-errors-spki-list=${fingerprint}`],
    },
    /** Runs one of MediaWiki's maintenance scripts. */
    maintain,
    /** The wiki's own record of a page, newest first, read past the browser. */
    async history(title: string) {
      const params = {
        action: "query",
        prop: "revisions",
        titles: title,
        rvprop: "ids|user|comment|content",
        rvslots: "main",
        rvlimit: "50",
      };
      const reply = await fetch(
        `http://127.0.0.1:${port}/w/api.php?format=json&formatversion=2&${new URLSearchParams(params)}`,
      );
      const { revisions = [] } = (await reply.json()).query.pages[0];
      return revisions.map(({ revid, user, comment, slots }) => ({ revid, user, comment, text: slots.main.content }));
    },
    /** Logs in as a person does: in a tab of their own, by typing into the wiki's form. */
    async logIn(cdp) {
      const page = await Page.open(cdp, `${WIKI}/wiki/Special:UserLogin`);
      for (const [field, text] of Object.entries({ wpName1: WIKI_USER, wpPassword1: password })) {
        await page.evaluate(`document.getElementById("${field}").focus()`);
        await page.send("Input.insertText", { text });
      }
      await page.evaluate("wpRemember.click(), wpLoginAttempt.click()");
      await until(() => page.evaluate("document.querySelector('#pt-logout') !== null"), { what: "the login" });
      await page.close();
    },
    async close() {
      server.close().closeAllConnections();
      await stop(php);
      await rm(dir, { recursive: true, force: true });
    },
  };
}

export type Wiki = Awaited<ReturnType<typeof startWiki>>;
