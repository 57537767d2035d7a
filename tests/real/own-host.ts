import { expect } from "vitest";
import { ROOT, startHarness } from "../support/harness.ts";

/** A browser with this repository's tools for one application, installed for `app` as a user would. */
export async function installFor(app: { baseUrl: string; pattern: string }, domain: string) {
  const h = await startHarness({ grants: [app.pattern] });
  const added = await h.cli(["add", ROOT, "--only", domain, "--at", app.baseUrl]);
  expect([added.code, added.stdout]).toEqual([0, expect.not.stringContaining("Skipped")]);
  const namespace = new URL(app.baseUrl).host.replace(":", "-");
  const mcp = await h.mcp();
  const call = (name: string, input = {}) => mcp.call("invoke_tool", { tool: `${namespace}/${name}`, input });
  /** The output of a call that ran to its end, and fits the tool's own schema. */
  async function use(name: string, input = {}) {
    const { status, output, error_text, warnings } = await call(name, input);
    expect({ status, error_text, warnings }).toEqual({ status: "completed" });
    return output;
  }
  /** By name, how each tool comes out of `xwebmcp check`, and how it should. */
  async function check() {
    const { results } = (await h.cli(["check", namespace, "--json"])).json();
    const { tools } = await mcp.must("list_custom_tools", { namespace });
    const wanted = tools.map(({ tool }) => [tool.name, tool.annotations.readOnlyHint ? "passed" : "passed_to_write"]);
    const found = results.map(({ name, status, message }) => [name, message ? `${status}: ${message}` : status]);
    return { found: Object.fromEntries(found), wanted: Object.fromEntries(wanted) };
  }
  return { ...h, namespace, call, use, check };
}
