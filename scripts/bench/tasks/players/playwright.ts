import type { TestBrowser } from "../../../../tests/support/browser.ts";
import { ask, callTool, startPlaywright } from "../../peers.ts";
import { type Call, keeping, lineOf, type Player, quoted, type View } from "../player.ts";
import type { Control, Step } from "../task.ts";

const LOADED = "await p.waitForLoadState()";

function selector({ role, name, last }: Control): string {
  const named = role ? `role=${role}[name="${name}"]` : `text="${name}" >> visible=true`;
  return quoted(last ? `${named} >> nth=-1` : named);
}

function statements(step: Step): string[] {
  if (step.action === "open") return [`await p.goto(${quoted(step.url)})`];
  const target = selector(step.control);
  switch (step.action) {
    case "click":
      return [`await p.click(${target})`, ...(step.loads ? [LOADED] : [])];
    case "fill":
      return [`await p.fill(${target},${quoted(step.text)})`];
    case "append":
      return [`await p.press(${target},'Control+End')`, `await p.keyboard.insertText(${quoted(step.text)})`];
    case "submit":
      return [`await p.fill(${target},${quoted(step.text)})`, `await p.press(${target},'Enter')`, LOADED];
    case "upload":
      return [`await p.setInputFiles('[type=file]',${quoted(step.path)})`];
  }
}

const reads = (name: string, expression: string): View => ({ name, say: `return ${expression}` });
const SNAPSHOT = "p.ariaSnapshot()";
const TEXT = "p.innerText('role=main')";

/** In code mode, where a snapshot needs no refs and comes in the same call as the steps. */
export async function playwright(browser: TestBrowser): Promise<Player> {
  const mcp = await startPlaywright(browser);
  const run = (body: string[]): Call => ({
    tool: "browser_run_code_unsafe",
    input: { code: `async p=>{${body.join(";")}}` },
  });
  return {
    name: "Playwright MCP",
    toolList: JSON.stringify((await mcp.client.listTools()).tools),
    file: (name, content) => browser.workspace.write(name, content),
    views: [
      reads("snapshot", SNAPSHOT),
      reads("snapshot of main", "p.getByRole('main').ariaSnapshot()"),
      reads("text of main", TEXT),
    ],
    searches: (words) => [
      reads("snapshot, filtered", `(await ${SNAPSHOT})${keeping(words)}`),
      reads("text, filtered", `(await ${TEXT})${keeping(words)}`),
    ],
    confirmations: (text) => [
      { name: "wait", say: `await p.waitForSelector(${quoted(`text=${text} >> visible=true`)})`, waits: true },
    ],
    handle: (lines, control) => lineOf(lines, control),
    calls: (steps, _, view) => [run([...steps.flatMap(statements), ...(view ? [view.say] : [])])],
    send: ({ tool, input }) => callTool(mcp, tool, input),
    reset: () => ask(mcp, "browser_navigate", { url: "about:blank" }),
  };
}
