import { count } from "../../shared/base/text.ts";
import { VERSION } from "../../shared/base/product.ts";
import { type ConnectedProfile, connectedProfiles } from "../backends/extension/profiles.ts";
import { callsRunning, isCurrent, reloadExtension } from "../backends/extension/round-trip.ts";
import type { Home } from "../system/home.ts";
import { poll } from "../system/poll.ts";

const PATIENCE_MINUTES = 10;

/** A reload of the extension ends every call, and so may the replacing of its files. */
export async function waitForCalls(home: Home, print: (line: string) => void): Promise<void> {
  const profiles = (await connectedProfiles(home)).filter(({ responding }) => responding);
  const running = async () =>
    (await Promise.all(profiles.map((profile) => callsRunning(home, profile)))).reduce((a, b) => a + b, 0);
  const calls = await running();
  if (calls === 0) return;
  print(`Waiting for ${count(calls, "running call")} to end before the upgrade. --no-wait would not wait.`);
  if (await poll(async () => (await running()) === 0, { everyMs: 200, forMs: PATIENCE_MINUTES * 60_000 })) return;
  throw new Error(
    `Calls still run after ${PATIENCE_MINUTES} minutes. Stop them in the side panel and run this again, or add --no-wait.`,
  );
}

export async function reloadLine(home: Home, profile: ConnectedProfile, page: string): Promise<string> {
  const back = await reloadExtension(home, profile);
  const name = `The extension in "${profile.name}"`;
  if (!back) return `${name} did not come back from its reload. On ${page}, turn on Developer mode and reload it.`;
  if (isCurrent(back)) return `${name} reloaded itself, and is version ${VERSION}.`;
  return `${name} is still version ${back.extensionVersion}, not ${VERSION}. Remove it on ${page}, and load ${home.extension}.`;
}
