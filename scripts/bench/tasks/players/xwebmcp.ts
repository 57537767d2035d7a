import { join, relative } from "node:path";
import type { TestBrowser } from "../../../../tests/support/browser.ts";
import { callTool } from "../../peers.ts";
import { type Player, quoted, type View } from "../player.ts";
import type { Control, Step } from "../task.ts";

const view = (say: string): View => ({ name: say, say });
/** What a cell that acted says of the page by itself. */
const REPLY: View = { name: "the reply's page", say: "" };

function statement(step: Step, handleOf: (control: Control) => string): string {
  if (step.action === "open") return `await gotoUrl(${quoted(step.url)})`;
  const { control } = step;
  const target = control.given ? named(control, control.last && ",nth:0") : handleOf(control);
  switch (step.action) {
    case "click":
      return `await click(${target})`;
    case "fill":
      return `await fillInput(${target},${quoted(step.text)})`;
    case "append":
      return `await fillInput(${target},${quoted(step.text)},{clearFirst:false})`;
    case "submit":
      return `await fillInput(${target},${quoted(`${step.text}\n`)})`;
    case "upload":
      return `await uploadFile(${target},${quoted(step.path)})`;
  }
}

function named({ role, name }: Control, more = ""): string {
  return role ? `{role:${quoted(role)},name:${quoted(name)}${more}}` : quoted(`text=${name}`);
}

/** A control's line starts with its ref, role and name. A fold gives only names, which are targets too. */
function handle(lines: string[], control: Control): string | undefined {
  const name = `${control.name.replaceAll(/[.*+?()[\]]/g, "\\$&")}(?= [=|[(]|"|$)`;
  const refOf = (rest: string) => lines.flatMap((line) => line.match(`(@e\\d+) ${rest} ${name}`)?.[1] ?? []).at(-1);
  const [own, fold] = [refOf(`${control.role ?? "\\w+"}(?: =)?`), refOf(".*folded\\):(?:.* \\|)?")];
  return own ? quoted(own) : fold && named(control, control.last && `,within:${quoted(fold)}`);
}

/** Through the extension, with every default. */
export async function xwebmcp({ workspace }: TestBrowser): Promise<Player> {
  let mcp = await workspace.mcp();
  const { tools } = await mcp.client.listTools();
  const find = (text: string) => view(`await look({find:${quoted(text)}})`);
  return {
    name: "xwebmcp",
    toolList: (mcp.client.getInstructions() ?? "") + JSON.stringify(tools),
    savesTools: tools.some(({ name }) => name === "save_tool"),
    file: (name, content) => workspace.write(relative(workspace.dir, join(workspace.home.scratch, name)), content),
    views: [
      REPLY,
      ...["await look()", "await look({within:{role:'main'}})", "await pageText({role:'main'})"].map(view),
    ],
    searches: (words) => [find(words.join("|"))],
    confirmations: (text) => [REPLY, find(text)],
    handle,
    calls(steps, handleOf, { say } = REPLY) {
      const code = [...steps.map((step) => statement(step, handleOf)), say].filter(Boolean).join(";");
      return code ? [{ tool: "browser_repl", input: { code } }] : [];
    },
    send: ({ tool, input }) => callTool(mcp, tool, input),
    async reset() {
      for (const { tab_id } of (await mcp.must("list_tabs")).tabs) await mcp.must("close_tab", { tab_id });
      await mcp.close();
      mcp = await workspace.mcp();
      await mcp.must("browser_repl", { code: "await pageInfo()" });
    },
  };
}
