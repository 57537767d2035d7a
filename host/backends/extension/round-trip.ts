import { ignore } from "../../../shared/base/errors.ts";
import { VERSION } from "../../../shared/base/product.ts";
import { within } from "../../../shared/base/waiting.ts";
import { EngineClient } from "./engine-client.ts";
import { type ConnectedProfile, connectedProfiles, connectToProfile } from "./profiles.ts";
import type { Home } from "../../system/home.ts";
import { poll } from "../../system/poll.ts";

const ANSWER_MS = 10_000;
const RELOAD_MS = 20_000;

/** Asks one profile's extension, through its native host, in the protocol that it speaks. */
export async function askExtension<T>(
  home: Home,
  { id, protocol }: ConnectedProfile,
  ask: (engine: EngineClient) => Promise<T>,
): Promise<T> {
  const engine = new EngineClient(() => connectToProfile(home, id), { name: "xwebmcp", allTabs: true, protocol });
  try {
    const answered = await within(
      ask(engine).then((answer) => ({ answer })),
      { ms: ANSWER_MS },
    );
    if (!answered) throw new Error("It did not answer.");
    return answered.answer;
  } finally {
    await engine.close();
  }
}

/** Of every client. An extension that cannot be asked has none that could end well. */
export function callsRunning(home: Home, profile: ConnectedProfile): Promise<number> {
  const ask = async (engine: EngineClient) =>
    // The extension that is being replaced may be one that does not count them.
    (await engine.status()).open_calls ??
    (await engine.listInvocations({})).invocations.filter(({ status }) => status === "running").length;
  return askExtension(home, profile, ask).catch(() => 0);
}

export function isCurrent({ extensionVersion, hostVersion }: ConnectedProfile): boolean {
  return extensionVersion === VERSION && hostVersion === VERSION;
}

/** Restarts the extension from its folder, and with it the host. Gives the profile as it came back, if it did. */
export async function reloadExtension(home: Home, old: ConnectedProfile): Promise<ConnectedProfile | null> {
  // The reply may be lost to the restart itself; only the new host proves it.
  await askExtension(home, old, (engine) => engine.reload()).catch(ignore);
  const find = async () => (await connectedProfiles(home)).find(({ id, pid }) => id === old.id && pid !== old.pid);
  return (await poll(find, { everyMs: 100, forMs: RELOAD_MS })) ?? null;
}
