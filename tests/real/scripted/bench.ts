import { join } from "node:path";
import { ROOT } from "../../support/harness.ts";
import { WIKI_TOOLS } from "../wiki-harness.ts";

const TSX = join(ROOT, "node_modules", ".bin", "tsx");
const HERE = join(ROOT, "tests", "real", "scripted");

/** `npm run bench:ab` with the scripted agent and the wiki's tools. Later arguments replace earlier ones. */
export function startScriptedBench(workspace, args: string[]) {
  const defaults = [
    "--tasks",
    join(HERE, "tasks.json"),
    "--tools",
    WIKI_TOOLS,
    "--agent",
    `"${TSX}" "${join(HERE, "agent.ts")}"`,
  ];
  return workspace.spawnCli([...defaults, ...args], {
    command: [TSX, join(ROOT, "scripts", "bench", "ab", "main.ts")],
  });
}
