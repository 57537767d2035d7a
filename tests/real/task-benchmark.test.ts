import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Contest } from "../../scripts/bench/tasks/contest.ts";
import { GITEA_TASKS } from "../../scripts/bench/tasks/gitea-tasks.ts";
import { xwebmcp } from "../../scripts/bench/tasks/players/xwebmcp.ts";
import { startGitea } from "../support/gitea.ts";
import { startHarness } from "../support/harness.ts";

let gitea;
let h;
let player;

beforeAll(async () => {
  gitea = await startGitea();
  h = await startHarness({ grants: [gitea.pattern] });
  await gitea.logIn(h.browser.cdp);
  player = await xwebmcp(h.browser);
});
afterAll(() => Promise.all([h?.close(), gitea?.close()]));

const comment = GITEA_TASKS.find(({ name }) => name === "comment");
const enter = (contestant) => new Contest(comment, { gitea }, h.workspace.dir).enter(contestant);

test("a comment takes two calls on a first visit and one with the saved tool, in few tokens", async () => {
  const runs = await enter(player);
  const transcript = readFileSync(join(h.workspace.dir, "comment.txt"), "utf8");
  expect(
    runs.map(({ style, verdict, calls }) => [style, verdict, calls]),
    transcript,
  ).toEqual([
    ["reading", "right", 2],
    ["searching", "right", 2],
    ["saved tool", "right", 1],
  ]);
  const most = { reading: 850, searching: 250, "saved tool": 170 };
  for (const { style, sent, received } of runs) expect(sent + received, transcript).toBeLessThan(most[style]);
});

test("a contestant that posts other words than it was given is wrong in silence", async () => {
  const send = ({ tool, input }) => player.send({ tool, input: { code: input.code.replace("','It", "','No. It") } });
  const runs = await enter({ ...player, send, savesTools: false });
  expect(runs.map(({ verdict }) => verdict)).toEqual(["wrong", "wrong"]);
});
