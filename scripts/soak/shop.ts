import { setTimeout as sleep } from "node:timers/promises";
import type { Route } from "../../tests/support/site.ts";
import { toolSource } from "../bench/fixtures.ts";

/** Page code. The answer comes from the server, so only the call that wrote a token can get it back. */
export const WRITE = '({ token }) => fetch("/write", { method: "POST", body: token }).then((reply) => reply.json())';

const PAGE = `<!doctype html><title>Soak</title><script>
  const inputSchema = { type: "object" };
  document.modelContext.registerTool({ name: "site_write", description: "Writes.", inputSchema, execute: ${WRITE} });
</script>`;

export const TOOL_FILES = [
  toolSource("page", "http://*/*", "page_write", WRITE),
  toolSource("cdp", "http://*/*", "cdp_write", `(input) => js(${WRITE}, { arg: input })`),
];

/** A site that counts the writes of each token. It answers a little late, so that a kill can fall between the two. */
export function countingShop(random: () => number) {
  const writes = new Map<string, number>();
  const routes: Record<string, Route> = {
    "/": PAGE,
    "POST /write": ({ body: token }) => {
      writes.set(token, (writes.get(token) ?? 0) + 1);
      return sleep(random() * 10, { json: { token } });
    },
  };
  return { routes, writes };
}
