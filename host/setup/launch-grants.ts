import { setTimeout as sleep } from "node:timers/promises";
import { EXTENSION_ID } from "../../shared/api/product.ts";
import type { DevToolsPipe } from "./devtools-pipe.ts";
import { EXTENSION_ORIGIN } from "./registration.ts";

const MATCH_PATTERN = /^(https?|\*):\/\/(\*|(?:\*\.)?[^\s/*:@]+|\[[\da-f:]+\])(:(?:\d+|\*))?(\/\*?)?$/i;
const PAGE_MS = 30_000;

/** The Chrome match patterns for one `--grant`. A grant is for a whole site, so a path would only mislead. */
export function grantOrigins(pattern: string): string[] {
  const [, scheme, host, port = ""] = MATCH_PATTERN.exec(pattern === "<all_urls>" ? "*://*/*" : pattern) ?? [];
  if (!scheme || !host) {
    throw new Error(
      `"${pattern}" is not a site to grant. Write https://example.com/*, https://*.example.com/* or *://*/*.`,
    );
  }
  return (scheme === "*" ? ["https", "http"] : [scheme]).map((each) => `${each}://${host}${port}/*`.toLowerCase());
}

/** Runs `body` in a passing background tab, once the page there has `chrome[api]`. */
async function runIn(pipe: DevToolsPipe, url: string, api: string, body: string): Promise<void> {
  const { targetId } = await pipe.send("Target.createTarget", { url, background: true });
  const { sessionId } = await pipe.send("Target.attachToTarget", { targetId, flatten: true });
  const evaluate = (expression: string) =>
    pipe.send("Runtime.evaluate", { expression, awaitPromise: true, userGesture: true }, sessionId);
  const deadline = Date.now() + PAGE_MS;
  while ((await evaluate(`!!globalThis.chrome?.${api}`).catch(() => null))?.result.value !== true) {
    if (Date.now() > deadline) throw new Error(`The browser did not open ${url}.`);
    await sleep(20);
  }
  const { exceptionDetails } = await evaluate(`(async () => { ${body} })()`);
  if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
  await pipe.send("Target.closeTarget", { targetId });
}

/** Grants as the user would: on the extensions page, after which the extension's own request needs no prompt. */
export async function applyGrants(pipe: DevToolsPipe, origins: string[]): Promise<void> {
  if (origins.length === 0) return;
  const list = JSON.stringify(origins);
  await runIn(
    pipe,
    "chrome://extensions/",
    "developerPrivate",
    `for (const origin of ${list}) await chrome.developerPrivate.addHostPermission("${EXTENSION_ID}", origin);`,
  );
  await runIn(
    pipe,
    `${EXTENSION_ORIGIN}manifest.json`,
    "permissions",
    `if (!(await chrome.permissions.request({ origins: ${list} }))) throw new Error("The grant was refused.");`,
  );
}
