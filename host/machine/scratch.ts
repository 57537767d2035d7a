import { randomBytes } from "node:crypto";
import { chmod, copyFile, lstat, mkdir, readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { CodedError, ignore } from "../../shared/base/errors.ts";
import { explainNoRoom, replaceFile } from "../system/files.ts";
import { FILE_MODE, FOLDER_MODE, type Home } from "../system/home.ts";

const KEEP = { ms: 7 * 24 * 3600_000, bytes: 1024 ** 3 };
const SWEEP_EVERY_MS = 60_000;

/** Whatever the total, a file this new may be about to be used. */
const IN_USE_MS = 10 * 60_000;

/** The names that we make up. A file that someone named, in a cell or by hand, is theirs. */
const OUR_NAME = /^\d{8}T\d{6}-[0-9a-f]{8}(\.[\w+-]{1,16})?$/;

/** Nothing for a download's folder that holds more than its one file, which is then no longer only ours. */
async function measure(path: string): Promise<{ path: string; bytes: number; changedAt: number }[]> {
  const own = await lstat(path);
  const [name, ...others] = own.isDirectory() ? await readdir(path) : [];
  const file = name === undefined ? own : await lstat(join(path, name));
  if (others.length > 0 || (name !== undefined && !file.isFile())) return [];
  return [{ path, bytes: file.size, changedAt: Math.max(own.mtimeMs, file.mtimeMs) }];
}

/** The folder for screenshots and downloads. Writing to it also clears out ours that are old, or past the total. */
export class Scratch {
  readonly #folder: string;
  readonly #keep: typeof KEEP;
  #sweptAt = 0;

  constructor(home: Home, keep = KEEP) {
    this.#folder = home.scratch;
    this.#keep = keep;
  }

  async write(extension: string, bytes: Uint8Array): Promise<string> {
    const ending = /^\.?([\w+-]{1,16})$/.exec(extension)?.[1];
    if (!ending) throw new CodedError("invalid_input", "A file's extension is 1 to 16 letters or digits.");
    const path = `${await this.#newPath()}.${ending}`;
    await replaceFile(path, bytes, FILE_MODE);
    return path;
  }

  writeImage({ mime_type, data_b64 }: { mime_type: string; data_b64: string }): Promise<string> {
    return this.write(/^image\/(\w{1,16})/.exec(mime_type)?.[1] ?? "bin", Buffer.from(data_b64, "base64"));
  }

  /** The copy keeps its name, in a folder of its own. */
  async copy(source: string): Promise<string> {
    const folder = await this.#newPath();
    const path = join(folder, basename(source));
    await mkdir(folder, { mode: FOLDER_MODE });
    await copyFile(source, path).catch(explainNoRoom(path));
    await chmod(path, FILE_MODE);
    return path;
  }

  async makeRoom(): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: FOLDER_MODE });
    if (Date.now() - this.#sweptAt < SWEEP_EVERY_MS) return;
    this.#sweptAt = Date.now();
    // Another process may be sweeping too.
    await this.#sweep().catch(ignore);
  }

  async #newPath(): Promise<string> {
    await this.makeRoom();
    const time = new Date().toISOString().replace(/[-:]|\..*/g, "");
    return join(this.#folder, `${time}-${randomBytes(4).toString("hex")}`);
  }

  async #sweep(): Promise<void> {
    const names = (await readdir(this.#folder)).filter((name) => OUR_NAME.test(name));
    const entries = (await Promise.all(names.map((name) => measure(join(this.#folder, name))))).flat();
    let total = 0;
    for (const { path, bytes, changedAt } of entries.sort((a, b) => b.changedAt - a.changedAt)) {
      total += bytes;
      const age = Date.now() - changedAt;
      const unwanted = age > this.#keep.ms || (total > this.#keep.bytes && age > IN_USE_MS);
      if (unwanted) await rm(path, { recursive: true, force: true });
    }
  }
}
