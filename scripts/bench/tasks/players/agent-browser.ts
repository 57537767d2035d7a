import type { TestBrowser } from "../../../../tests/support/browser.ts";
import { startAgentBrowser } from "../../peers.ts";
import { lineOf, type Player, type View } from "../player.ts";
import type { Control, Step } from "../task.ts";

const MAIN = "main,[role=main]";
const LOADED = "wait --load load";

const word = (text: string) => (/^[\w./:@-]+$/.test(text) ? text : `'${text}'`);
const view = (say: string): View => ({ name: say, say });

function commands(step: Step, handleOf: (control: Control) => string): string[] {
  if (step.action === "open") return [`open ${step.url}`];
  const { control } = step;
  switch (step.action) {
    case "click": {
      const named = control.role ? `role ${control.role} click --name` : "text";
      const unseen = `find ${named} ${word(control.name)}${control.role ? "" : " click"}`;
      return [control.given ? unseen : `click ${handleOf(control)}`, ...(step.loads ? [LOADED] : [])];
    }
    case "fill":
      return [`fill ${handleOf(control)} ${word(step.text)}`];
    case "append":
      return [`focus ${handleOf(control)}`, "press Control+End", `keyboard inserttext ${word(step.text)}`];
    case "submit":
      return [`fill ${handleOf(control)} ${word(step.text)}`, "press Enter", `wait --url *${step.text}*`, LOADED];
    case "upload":
      return [`upload [type=file] ${step.path}`];
  }
}

/** From a shell, where `batch` takes many commands in one call and `grep` can thin out what they print. */
export function agentBrowser(browser: TestBrowser): Player {
  const { shell, guide } = startAgentBrowser(browser);
  const snapshots = ["snapshot -i", "snapshot -c"];
  const texts = [`get text ${MAIN}`, "read"];
  return {
    name: "agent-browser",
    toolList: guide,
    file: (name, content) => browser.workspace.write(name, content),
    views: [...snapshots, ...snapshots.map((snapshot) => `${snapshot} -s ${MAIN}`), ...texts].map(view),
    searches: (words) =>
      [...snapshots, ...texts].map((command) => view(`${command} | grep -iE ${word(words.join("|"))}`)),
    confirmations: (text) => [{ name: "wait", say: `wait --text ${word(text)}`, waits: true }],
    handle: (lines, control) => lineOf(lines, control)?.replace(/.*\bref=(e\d+).*/, "@$1"),
    calls(steps, handleOf, { say } = view("")) {
      const [last = "", filter] = say.split(" | ");
      const all = [...steps.flatMap((step) => commands(step, handleOf)), last].filter(Boolean);
      const command = `agent-browser batch ${all.map((each) => `"${each}"`).join(" ")}`;
      return [{ tool: "shell", input: { command: filter ? `${command}|${filter}` : command } }];
    },
    send: ({ input }) => shell(String(input.command)),
    reset: () => shell("agent-browser close; agent-browser open about:blank"),
  };
}
