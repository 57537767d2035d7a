import { randomBytes } from "node:crypto";
import { existsSync, readlinkSync } from "node:fs";
import { mkdir, readdir, rm, stat, utimes, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ignore } from "../../shared/base/errors.ts";
import { explainNoRoom } from "./files.ts";
import { sha256Of } from "./hash.ts";
import { FILE_MODE, FOLDER_MODE } from "./home.ts";
import { hasExited } from "./processes.ts";

const HEARTBEAT_MS = 2000;
const SILENCE_MS = 30_000;
const PATIENCE_MS = 60_000;
const TICKET = /^(.+)\.([0-9a-f]{8})-(\d+)-[0-9a-f]+\.ticket$/;

/** A process id means something only on one machine, and in one container or Flatpak. */
function processSpace(): string {
  const link = "/proc/self/ns/pid";
  const space = hostname() + (existsSync(link) ? readlinkSync(link) : "");
  return sha256Of(space).slice(0, 8);
}

/** The id of a live process with another ticket for `path`. Tickets of dead ones are removed on the way. */
async function findRival(path: string, own: string, ownSpace: string): Promise<string | undefined> {
  for (const name of await readdir(dirname(path))) {
    const [, target, space, pid] = TICKET.exec(name) ?? [];
    if (target !== basename(path) || name === basename(own)) continue;
    const ticket = join(dirname(path), name);
    const touched = (await stat(ticket).catch(ignore))?.mtimeMs ?? 0;
    const dead = (space === ownSpace && hasExited(Number(pid))) || Date.now() - touched > SILENCE_MS;
    if (!dead) return pid;
    await rm(ticket, { force: true });
  }
  return undefined;
}

async function acquire(path: string): Promise<string> {
  const space = processSpace();
  await mkdir(dirname(path), { recursive: true, mode: FOLDER_MODE });
  const deadline = Date.now() + PATIENCE_MS;
  for (let attempt = 1; ; attempt++) {
    const ticket = `${path}.${space}-${process.pid}-${randomBytes(6).toString("hex")}.ticket`;
    await writeFile(ticket, "", { mode: FILE_MODE });
    const rival = await findRival(path, ticket, space);
    if (rival === undefined) return ticket;
    await rm(ticket, { force: true });
    if (Date.now() > deadline) throw new Error(`Process ${rival} is still changing ${path}. Try again when it ends.`);
    await sleep(Math.random() * Math.min(200, 10 * attempt));
  }
}

const turns = new Map<string, Promise<unknown>>();

/**
 * Runs `work` while no one else works on `path`. Each contender puts down a ticket and only then looks for others, so
 * two never both see none. Unlike one shared lock file, a killed process's ticket can be removed at once, by anyone,
 * without a race. `assertHeld` throws if this process was suspended for so long that it was taken for dead.
 */
export function withFileLock<T>(path: string, work: (assertHeld: () => void) => Promise<T>): Promise<T> {
  const turn = (turns.get(path) ?? Promise.resolve()).then(async () => {
    const ticket = await acquire(path);
    const heartbeat = setInterval(() => void utimes(ticket, new Date(), new Date()).catch(ignore), HEARTBEAT_MS);
    try {
      return await work(() => {
        if (!existsSync(ticket)) throw new Error(`Another command took over ${path} meanwhile. Run this one again.`);
      });
    } finally {
      clearInterval(heartbeat);
      await rm(ticket, { force: true });
    }
  });
  turns.set(path, turn.catch(ignore));
  return turn.catch(explainNoRoom(path));
}
