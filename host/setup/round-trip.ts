import { setTimeout as sleep } from "node:timers/promises";
import { ignore } from "../../shared/api/errors.ts";
import { VERSION } from "../../shared/api/product.ts";
import { EngineClient } from "../bridge/engine-client.ts";
import { type ConnectedProfile, connectedProfiles, connectToProfile } from "../bridge/profiles.ts";
import type { Home } from "../home.ts";

const ANSWER_MS = 10_000;
const RELOAD_MS = 20_000;

/** Asks one profile's extension, through its native host, as any client would. */
export async function askExtension<T>(home: Home, id: string, ask: (engine: EngineClient) => Promise<T>): Promise<T> {
  const engine = new EngineClient(() => connectToProfile(home, id), { name: "xwebmcp" });
  const answered = new AbortController();
  const silence = sleep(ANSWER_MS, null, { signal: answered.signal });
  try {
    return await Promise.race([ask(engine), silence.then(() => Promise.reject(new Error("It did not answer.")))]);
  } finally {
    answered.abort();
    await engine.close();
  }
}

export function isCurrent({ extensionVersion, hostVersion }: ConnectedProfile): boolean {
  return extensionVersion === VERSION && hostVersion === VERSION;
}

/** Restarts the extension from its folder, and with it the host. Gives the profile as it came back, if it did. */
export async function reloadExtension(home: Home, { id, pid }: ConnectedProfile): Promise<ConnectedProfile | null> {
  // The reply may be lost to the restart itself; only the new host proves it.
  await askExtension(home, id, (engine) => engine.reload()).catch(ignore);
  for (const deadline = Date.now() + RELOAD_MS; Date.now() < deadline; await sleep(100)) {
    const back = (await connectedProfiles(home)).find((profile) => profile.id === id && profile.pid !== pid);
    if (back) return back;
  }
  return null;
}
