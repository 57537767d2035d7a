import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import type { TestBrowser } from "../../../tests/support/browser.ts";
import { startGitea } from "../../../tests/support/gitea.ts";
import { startMediaWiki } from "../../../tests/support/wiki.ts";
import { ROOT } from "../../../tests/support/workspace.ts";
import { hardware } from "../hardware.ts";
import { installPeers, PEER_VERSIONS } from "../peers.ts";
import { Stage } from "../stage.ts";
import { chart } from "./chart.ts";
import { Contest, type Run } from "./contest.ts";
import { GITEA_TASKS } from "./gitea-tasks.ts";
import { type Player, tokens } from "./player.ts";
import { agentBrowser } from "./players/agent-browser.ts";
import { devtools } from "./players/devtools.ts";
import { playwright } from "./players/playwright.ts";
import { xwebmcp } from "./players/xwebmcp.ts";
import { headline, OURS, results, totalsOf } from "./results.ts";
import { WIKI_TASKS } from "./wiki-tasks.ts";

const TASKS = [...GITEA_TASKS, ...WIKI_TASKS];
const PLAYERS: Record<string, (browser: TestBrowser) => Player | Promise<Player>> = {
  [OURS]: xwebmcp,
  playwright,
  devtools,
  "agent-browser": agentBrowser,
};
const TRANSCRIPTS = join(ROOT, ".cache", "tasks");
const [TABLE, CHART] = ["docs/task-results.md", "docs/images/tasks.svg"];
const IN_README = /(?<=<!-- written by npm run bench:tasks -->\n)[^]*(?=<!-- end of the results -->)/;

const some = (flag: string, names: string[]) => new Option(flag, "only these").choices(names).default(names, "all");
const options = new Command("npm run bench:tasks --")
  .description("Everyday tasks on Gitea and MediaWiki, by xwebmcp and its peers. See docs/benchmarks.md.")
  .addOption(
    some(
      "--tasks <names...>",
      TASKS.map(({ name }) => name),
    ),
  )
  .addOption(some("--players <names...>", Object.keys(PLAYERS)))
  .addOption(
    new Option("--write", `also write ${TABLE}, ${CHART} and the README's table`).conflicts(["tasks", "players"]),
  )
  .parse()
  .opts<{ tasks: string[]; players: string[]; write?: true }>();

async function compete(stage: Stage) {
  const servers = stage.workspace();
  const kept = <App extends { close(): unknown }>(app: App) => {
    servers.onClose(() => app.close());
    return app;
  };
  const apps = { gitea: kept(await startGitea()), wiki: kept(await startMediaWiki()) };
  const players: Player[] = [];
  for (const [name, start] of Object.entries(PLAYERS)) {
    if (!options.players.includes(name)) continue;
    // The peers attach to every page of a browser, so each contestant has a Chromium of its own.
    const browser = await (name === OURS ? stage.browser() : stage.plainBrowser());
    for (const app of Object.values(apps)) await app.logIn(browser.cdp);
    players.push(await start(browser));
  }
  const runs: Run[] = [];
  for (const task of TASKS.filter(({ name }) => options.tasks.includes(name))) {
    const contest = new Contest(task, apps, TRANSCRIPTS);
    for (const player of players) runs.push(...(await contest.enter(player)));
    console.error(`${task.name}: done at ${Math.round(process.uptime())} s`);
  }
  return { runs, toolLists: Object.fromEntries(players.map(({ name, toolList }) => [name, tokens(toolList)])) };
}

// An exit, unlike a signal, also ends the servers and browsers.
for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => process.exit(130));
installPeers();
rmSync(TRANSCRIPTS, { recursive: true, force: true });
mkdirSync(TRANSCRIPTS, { recursive: true });
const load = loadavg()[0]?.toFixed(1);
const { runs, toolLists } = await Stage.run(compete);
const peers = Object.entries(PEER_VERSIONS).map((peer) => peer.join(" "));
const page = `# Task benchmark: results

Written by \`npm run bench:tasks -- --write\`. No model took part: each contestant is a script, so these are lower bounds.
[The method](benchmarks.md) says what a script may know.

${hardware()}; ${peers.join("; ")}. Load average at the start: ${load}. The run took ${Math.round(process.uptime())} s.

${results(runs, toolLists)}
`;
console.log(page);
console.error(`Every call and reply is in ${TRANSCRIPTS}.`);
if (options.write) {
  writeFileSync(join(ROOT, TABLE), page);
  writeFileSync(join(ROOT, CHART), chart(totalsOf(runs)));
  const readme = join(ROOT, "README.md");
  const section = `\n${headline(runs)}\n\nSee [every figure](${TABLE}) and [the chart](${CHART}).\n\n`;
  writeFileSync(readme, readFileSync(readme, "utf8").replace(IN_README, section));
  execFileSync("npm", ["run", "format", "--", readme, TABLE], { cwd: ROOT });
}
// A missed target is only reported. A task that we got wrong is a failure.
if (runs.some(({ player, verdict }) => player === OURS && verdict !== "right")) process.exitCode = 1;
