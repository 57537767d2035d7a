import { constants, existsSync, mkdirSync } from "node:fs";
import { mkdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { CodedError } from "../../shared/base/errors.ts";
import { LIMITS } from "../../shared/base/limits.ts";
import { cutChars } from "../../shared/base/text.ts";
import { stageFile } from "../system/files.ts";
import { FILE_MODE, FOLDER_MODE, type Home } from "../system/home.ts";
import { shellWord } from "../system/processes.ts";
import { isInside, realLocation } from "./paths.ts";
import { Scratch } from "./scratch.ts";

/** A link put there since the check is not followed, and a pipe does not hold us. Windows has neither flag. */
const AS_CHECKED = (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

export interface Folders {
  home: Home;
  /** From `--allow-dir`. */
  allowedFolders: string[];
  /** The MCP client's roots. */
  roots?: () => Promise<string[]>;
}

type Access = "write" | "read" | "readFromRepl";

async function sizeOfFile(path: string): Promise<number> {
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isFile()) return stats.size;
  throw new CodedError("invalid_input", `${path} ${stats ? "is not a file" : "does not exist"}. Check the path.`);
}

async function insideAny(path: string, folders: string[]): Promise<boolean> {
  const real = await Promise.all(folders.map((folder) => realLocation(folder)));
  return real.some((folder) => isInside(path, folder));
}

/** The files that tool and REPL code may touch. Every check and every access uses the path with its links resolved. */
export class AllowedFiles {
  readonly #folders: Folders;
  readonly #scratch: Scratch;

  constructor(folders: Folders) {
    this.#folders = folders;
    this.#scratch = new Scratch(folders.home);
    try {
      mkdirSync(folders.home.scratch, { recursive: true, mode: FOLDER_MODE });
    } catch {
      // Tools that touch no file still work, and the first write says what is wrong.
    }
  }

  async resolve(path: string, fromRepl: boolean, approved?: string): Promise<string> {
    const real = await this.#locate(path, fromRepl ? "readFromRepl" : "read", approved);
    await sizeOfFile(real);
    return real;
  }

  async read(path: string, fromRepl: boolean, approved?: string): Promise<{ name: string; bytes: Buffer }> {
    const real = await this.#locate(path, fromRepl ? "readFromRepl" : "read", approved);
    if ((await sizeOfFile(real)) > LIMITS.transferBytes) {
      throw new CodedError("too_large", `${real} is over ${LIMITS.transferBytes} bytes. Use a smaller file.`);
    }
    return { name: basename(path), bytes: await readFile(real, { flag: constants.O_RDONLY | AS_CHECKED }) };
  }

  async write(path: string | undefined, extension: string, bytes: Uint8Array, approved?: string): Promise<string> {
    if (path === undefined) return this.#scratch.write(extension, bytes);
    const real = await this.#locate(path, "write", approved);
    await this.#scratch.makeRoom();
    if (existsSync(real)) await sizeOfFile(real);
    await mkdir(dirname(real), { recursive: true, mode: FOLDER_MODE });
    const mode = (await stat(real).catch(() => undefined))?.mode ?? FILE_MODE;
    await (await stageFile(real, bytes, mode)).commit();
    return real;
  }

  /** Our own home holds what the user has allowed, so nothing in it can be asked for. */
  async askable(path: string, write: boolean): Promise<string | null> {
    const real = await realLocation(resolve(path)).catch(() => undefined);
    if (real === undefined || (await insideAny(real, [this.#folders.home.root]))) return null;
    const stats = await stat(real).catch(() => undefined);
    return (stats ? stats.isFile() : write) ? real : null;
  }

  /** `path` comes from Chrome, by way of the engine, and never from tool code. */
  async keepDownload(path: string): Promise<{ path: string; bytes: number }> {
    const bytes = await sizeOfFile(path);
    return { path: await this.#scratch.copy(path), bytes };
  }

  /** A relative path is in the working folder where that is allowed, and otherwise in scratch. */
  async #locate(path: string, access: Access, approved: string | undefined): Promise<string> {
    const { scratch } = this.#folders.home;
    const allowed: string[] = [];
    for (const candidate of isAbsolute(path) ? [path] : [resolve(path), resolve(scratch, path)]) {
      const real = await realLocation(candidate).catch(() => undefined);
      if (real !== undefined && (real === approved || (await this.#allows(real, access)))) allowed.push(real);
    }
    const found = access === "write" ? allowed[0] : (allowed.find(existsSync) ?? allowed[0]);
    if (found !== undefined) return found;
    const shown = cutChars(path, 300);
    const copy = `${process.platform === "win32" ? "copy" : "cp"} ${shellWord(resolve(shown))} ${shellWord(scratch + sep)}`;
    const inScratch = JSON.stringify(join(scratch, cutChars(basename(path), 100)));
    const way =
      access === "write"
        ? `${shown} is outside the folders that may be written. Write to the scratch folder, as ${inScratch}`
        : `${shown} is outside the folders that may be read. Copy it to the scratch folder (${copy}) and use ${inScratch}`;
    throw new CodedError(
      "path_not_allowed",
      `${way}, or ask the user to start xwebmcp with --allow-dir for its folder.`,
    );
  }

  async #allows(real: string, access: Access): Promise<boolean> {
    const { home, allowedFolders, roots } = this.#folders;
    if (await insideAny(real, [home.scratch])) return true;
    if (await insideAny(real, [home.root])) return false;
    if (await insideAny(real, allowedFolders)) return true;
    return access === "readFromRepl" && roots !== undefined && insideAny(real, await roots());
  }
}
