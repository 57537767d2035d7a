import * as z from "zod";
import { EXTENSION_ID } from "../../../shared/base/product.ts";
import { readStoredJson, writeStoredJson } from "../../system/stored-json.ts";
import type { DevToolsPipe } from "./devtools-pipe.ts";
import { poll } from "../../system/poll.ts";
import { EXTENSION_ORIGIN } from "../../chrome/registration.ts";

const PAGE_MS = 30_000;
const listSchema = z.object({ version: z.literal(1), origins: z.array(z.string()) });

/** Runs `body` in a passing background tab, once the page there has `chrome[api]`. */
async function runIn(pipe: DevToolsPipe, url: string, api: string, body: string): Promise<void> {
  const { targetId } = await pipe.send("Target.createTarget", { url, background: true });
  const { sessionId } = await pipe.send("Target.attachToTarget", { targetId, flatten: true });
  const evaluate = (expression: string) =>
    pipe.send("Runtime.evaluate", { expression, awaitPromise: true, userGesture: true }, sessionId);
  const hasApi = async () => (await evaluate(`!!globalThis.chrome?.${api}`).catch(() => null))?.result.value === true;
  if (!(await poll(hasApi, { everyMs: 20, forMs: PAGE_MS }))) throw new Error(`The browser did not open ${url}.`);
  const { exceptionDetails } = await evaluate(`(async () => { ${body} })()`);
  if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
  await pipe.send("Target.closeTarget", { targetId });
}

/**
 * Grants as the user would: on the extensions page, after which the extension's own request needs no prompt.
 * A browser may remember grants, so those that an earlier launch listed in `listFile` are taken back first.
 */
export async function applyGrants(pipe: DevToolsPipe, origins: string[], listFile: string): Promise<void> {
  const earlier = (await readStoredJson(listFile, 1, listSchema))?.origins ?? [];
  const permissions = (method: string, list: string[]) =>
    runIn(
      pipe,
      `${EXTENSION_ORIGIN}manifest.json`,
      "permissions",
      `if (!(await chrome.permissions.${method}(${JSON.stringify({ origins: list })}))) throw new Error("refused");`,
    );
  const dropped = earlier.filter((origin) => !origins.includes(origin));
  if (dropped.length > 0) await permissions("remove", dropped);
  await writeStoredJson(listFile, { version: 1, origins });
  if (origins.length === 0) return;
  const allow = (origin: string) =>
    `await chrome.developerPrivate.addHostPermission("${EXTENSION_ID}", ${JSON.stringify(origin)});`;
  await runIn(pipe, "chrome://extensions/", "developerPrivate", origins.map(allow).join(""));
  await permissions("request", origins);
}
