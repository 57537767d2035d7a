// A scripted stand-in for a model: it uses the wiki's tools if the server has them, and the wiki's pages if not.
import { readFileSync } from "node:fs";
import { connectMcp } from "../../support/mcp.ts";

const { MCP_CONFIG = "", PROMPT = "" } = process.env;
const { command, args, env } = JSON.parse(readFileSync(MCP_CONFIG, "utf8")).mcpServers.xwebmcp;
const mcp = await connectMcp([command, ...args], env, process.cwd(), { name: "scripted" });
const [, subject] = /"([^"]+)"/.exec(PROMPT) ?? [];
const searching = PROMPT.startsWith("Which");
const firstYear = (text: string) => /\b\d{4}\b/.exec(text)?.[0];

async function byTools() {
  const use = async (name: string, input) =>
    (await mcp.must("invoke_tool", { tool: `wikipedia.org/${name}`, input })).output;
  if (searching) return (await use("search", { query: subject })).results[0].title;
  return firstYear((await use("read_page", { title: subject })).text);
}

async function byPages() {
  const cell = async (code: string) => (await mcp.must("browser_repl", { code })).content[0].text;
  const snapshot = await cell(`
    await gotoUrl("https://en.wikipedia.org/wiki/Main_Page");
    await waitForLoad();
    repl.write(JSON.stringify((await accessibilitySnapshot()).nodes.filter((node) => /link|box|button/.test(node.role))));`);
  const { backendNodeId } = JSON.parse(snapshot).find(({ role }) => role === "searchbox");
  const text = await cell(`
    await fillInput({ backendNodeId: ${backendNodeId} }, ${JSON.stringify(subject)}, { keys: false });
    const loaded = waitForEvent("Page.loadEventFired");
    await pressKey("Enter");
    await loaded;
    repl.write(await pageText("${searching ? ".mw-search-result-heading" : "#mw-content-text"}"));`);
  return searching ? text.trim() : firstYear(text);
}

await mcp.client.listTools();
const { tools } = await mcp.must("list_custom_tools", { namespace: "wikipedia.org", brief: true });
console.log(`ANSWER: ${await (tools.length > 0 ? byTools() : byPages())}`);
await mcp.close();
