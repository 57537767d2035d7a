import { loadavg } from "node:os";
import { PEER_VERSIONS } from "./peers.ts";
import { hardware } from "./hardware.ts";
import { type Findings, markdown, type Target } from "./report.ts";
import { browsing } from "./sections/browsing.ts";
import { calls } from "./sections/calls.ts";
import { crowd } from "./sections/crowd.ts";
import { library } from "./sections/library.ts";
import { look } from "./sections/look.ts";
import { programs } from "./sections/programs.ts";
import { remote } from "./sections/remote.ts";
import { start } from "./sections/start.ts";
import { waits } from "./sections/waits.ts";
import { Stage } from "./stage.ts";

const SECTIONS = new Map<string, (stage: Stage) => Promise<Findings>>(
  Object.entries({ start, calls, programs, waits, look, remote, library, browsing, crowd }),
);

const asked = process.argv.slice(2);
if (asked.some((name) => !SECTIONS.has(name))) {
  console.error(`Usage: npm run bench [-- SECTION...]\nSections: ${[...SECTIONS.keys()].join(", ")}`);
  process.exit(2);
}

const peers = Object.entries(PEER_VERSIONS).map((peer) => peer.join(" "));
console.log(`# Benchmarks\n\n${hardware()}; ${peers.join("; ")}.`);
console.log(`Load average at the start: ${loadavg()[0]?.toFixed(1)}. Each figure is a median, with its quartiles.`);

const targets: Target[] = [];
for (const [name, section] of SECTIONS) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  const began = performance.now();
  try {
    const findings = await Stage.run(section);
    targets.push(...findings.targets);
    console.log(`\n## ${name} (${Math.round((performance.now() - began) / 1000)} s)\n\n${markdown(findings)}`);
  } catch (error) {
    // A missed target is only reported. A wrong result is a failure.
    console.error(`\n## ${name} failed\n`, error);
    process.exitCode = 1;
  }
}
const held = targets.filter(({ holds }) => holds).length;
console.log(`\n${held} of ${targets.length} targets hold. The run took ${Math.round(process.uptime())} s.`);
