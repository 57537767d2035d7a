import { randomBytes, randomUUID } from "node:crypto";
import { runInNewContext } from "node:vm";
import type { Browser } from "../../shared/protocol/browser.ts";

export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** The browser behind the stand-in's routes. */
export interface Fleet {
  tools(excludeCustom: boolean): unknown;
  invoke(body): unknown;
  definitions(): unknown;
  add(body): unknown;
  remove(id: string): boolean | Promise<boolean>;
  repl(body): unknown;
}

const pick = (value, ...keys: string[]) => Object.fromEntries(keys.map((key) => [key, value[key]]));
const definitionOf = (value) => pick(value, "id", "namespace", "kind", "match", "tool");

/** Pages are only addresses, each with a site tool `echo`. The cell `hang` times out. */
export function memoryFleet(pages = ["https://shop.example/"]) {
  let custom = [];
  let replId = randomUUID();
  const evaluate = (source: string) => runInNewContext(`(async () => (${source}))()`);
  const echo = { tool: { name: "echo", inputSchema: { type: "object" } }, execute: (input) => input };
  const live = () =>
    pages.flatMap((url, index) =>
      [
        echo,
        ...custom.filter(({ match }) => match.url_patterns.some((each) => url.startsWith(each.replace(/\*$/, "")))),
      ].map(({ id, namespace, tool, execute }) => ({
        tool_ref: `${index}:${id ?? "echo"}`,
        tool,
        source: {
          window_id: 1,
          tab_id: index + 1,
          page_title: "Page",
          page_url: url,
          frame: null,
          custom: id && { id, namespace },
        },
        execute,
      })),
    );
  const fleet = {
    pages,
    invoked: 0,
    tools(excludeCustom) {
      if (pages.length === 0) throw new HttpError(404, "no page");
      return live().filter(({ source }) => !(excludeCustom && source.custom));
    },
    async invoke({ tool_ref, input }) {
      const tool = live().find((each) => each.tool_ref === tool_ref);
      if (!tool) throw new HttpError(404, "stale ref");
      const invocation_id = `inv_${++fleet.invoked}`;
      try {
        return { invocation_id, status: "completed", output: await tool.execute(input) };
      } catch (error) {
        return { invocation_id, status: "error", error_text: error.message };
      }
    },
    definitions: () => custom.map(definitionOf),
    async add({ namespace, source, force_overwrite_namespace }) {
      const definitions = await (async () => evaluate(source))().catch((error) => {
        throw new HttpError(400, error.message);
      });
      if (!Array.isArray(definitions)) throw new HttpError(400, "source must be an array");
      const added = definitions.map((each) => ({
        ...each,
        namespace,
        id: `ct_k${randomBytes(12).toString("hex").slice(1)}`,
      }));
      const next = [...custom.filter((each) => !force_overwrite_namespace || each.namespace !== namespace), ...added];
      if (new Set(next.map((each) => `${each.namespace}/${each.tool.name}`)).size < next.length) {
        throw new HttpError(409, "duplicate name");
      }
      custom = next;
      return added.map(definitionOf);
    },
    remove(id) {
      const before = custom.length;
      custom = custom.filter((each) => each.id !== id);
      return custom.length < before;
    },
    repl({ code, reset }) {
      const restart = () => ([custom, replId] = [[], randomUUID()]);
      if (reset) restart();
      const common = { repl_id: replId, content_truncated: false, duration_ms: 1 };
      if (code === "hang") return restart() && { ...common, success: false, error: "timed out", repl_terminated: true };
      const content = [];
      const repl = {
        write: (value) => content.push({ index: content.length, type: "text", channel: "write", text: String(value) }),
        emitImage: (data_b64) =>
          content.push({ index: content.length, type: "image", mime_type: "image/png", data_b64 }),
      };
      runInNewContext(code, { repl, webmcp: { listCustomTools: () => custom } });
      return { ...common, success: true, content };
    },
  };
  return fleet;
}

/** A real browser. As at Kernel, custom tools live in its one REPL, and go with a reset or a timeout. */
export function browserFleet(browser: Browser): Fleet {
  const definitions = async () => (await browser.listCustomTools({ limit: 10_000 })).tools.map(definitionOf);
  const cell = (code: string) => browser.repl({ code, screenshot_on_error: false });
  return {
    definitions,
    async tools(exclude_custom) {
      if ((await browser.listTabs({})).tabs.length === 0) throw new HttpError(404, "no page");
      return (await browser.listTools({ exclude_custom })).tools;
    },
    async invoke(body) {
      const result = await browser.invoke(body).catch((error) => {
        throw new HttpError(error.code === "tool_not_found" ? 404 : 400, error.message);
      });
      if (result.code === "outcome_unknown") throw new HttpError(504, result.error_text, result.code);
      return pick(result, "invocation_id", "status", "output", "error_text");
    },
    async add({ namespace, source, force_overwrite_namespace = false }) {
      const options = `namespace: "${namespace}", forceOverwriteNamespace: ${force_overwrite_namespace}`;
      const { success, error = "" } = await cell(`await webmcp.addCustomTools({ ${options}, tools: (${source}) })`);
      if (!success) throw new HttpError(error.includes("custom_tool_conflict") ? 409 : 400, error);
      return (await definitions()).filter((each) => each.namespace === namespace);
    },
    async remove(id) {
      if (!(await definitions()).some((each) => each.id === id)) return false;
      return (await cell(`await webmcp.removeCustomTool("${id}")`)).success;
    },
    async repl(body) {
      const result = await browser.repl({ ...body, screenshot_on_error: false });
      return pick(
        result,
        "success",
        "repl_id",
        "content",
        "content_truncated",
        "duration_ms",
        "error",
        "stack",
        "repl_terminated",
      );
    },
  };
}
