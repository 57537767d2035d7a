import { isUtf8 } from "node:buffer";
import { constants } from "node:fs";
import { access, mkdir, readFile, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { isRecord } from "../../../shared/base/text.ts";
import type { ClientEntry } from "../../install/record.ts";
import { decodeText, isMissing, nullIfMissing, replaceFile } from "../../system/files.ts";
import { FILE_MODE } from "../../system/home.ts";
import type { Format } from "./format.ts";
import { json } from "./json.ts";
import { toml } from "./toml.ts";

const SERVER = "xwebmcp";

type Table = Record<string, unknown>;

type Made = ClientEntry["made"];

/** A client's settings file, of which only our server's entry is ever changed. */
export class ConfigFile {
  readonly #path: string;
  readonly #section: string;
  readonly #format: Format;
  readonly #exists: boolean;
  readonly #encoding: "utf8" | "latin1";
  readonly #mark: string;
  readonly #original: string;
  #text: string;

  static async open({ file, section }: { file: string; section: string }): Promise<ConfigFile> {
    return new ConfigFile(file, section, await readFile(file).catch(nullIfMissing));
  }

  private constructor(path: string, section: string, stored: Buffer | null) {
    this.#path = path;
    this.#section = section;
    this.#format = path.endsWith(".toml") ? toml : json;
    this.#exists = stored !== null;
    // No client reads UTF-16, so that becomes UTF-8. Latin-1 gives any other bytes back as they were.
    const bytes =
      stored && getBOMEncoding(stored)?.startsWith("utf-16") ? Buffer.from(decodeText(stored, path)) : stored;
    this.#encoding = !bytes || isUtf8(bytes) ? "utf8" : "latin1";
    const text = bytes?.toString(this.#encoding) ?? "";
    this.#mark = /^\uFEFF*/.exec(text)?.[0] ?? "";
    this.#text = this.#original = text.slice(this.#mark.length);
    this.#read();
  }

  get entry(): unknown {
    return this.#read().servers?.[SERVER];
  }

  add(entry: Table): Made {
    const made = !this.#exists ? "file" : this.#section in this.#read().root ? "entry" : "section";
    this.set([], entry);
    return made;
  }

  /** `path` is inside the entry. */
  set(path: string[], value: unknown): void {
    const current = () => path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), this.entry);
    if (isDeepStrictEqual(current(), value)) return;
    const edited = this.#format.set(this.#text, [this.#section, SERVER, ...path], value);
    this.#adopt(edited, () => isDeepStrictEqual(current(), value));
  }

  remove(made: Made): void {
    this.#adopt(this.#format.remove(this.#text, [this.#section, SERVER]), () => this.entry === undefined);
    if (made === "entry" || !isDeepStrictEqual(this.#read().servers, {})) return;
    const edited = this.#format.remove(this.#text, [this.#section]);
    const comments = (text: string) => text.split(/\/[/*]|#/).length;
    if (comments(edited) === comments(this.#text)) this.#adopt(edited, () => true);
  }

  /** Returns whether there was anything to write. A file that we made is deleted once it is empty again. */
  async save(made?: Made): Promise<boolean> {
    if (this.#text === this.#original) return false;
    // Replacing would get past a mode that the user set.
    await access(this.#path, constants.W_OK).catch((error: unknown) => {
      if (!isMissing(error)) throw new Error(`${this.#path} is read-only.`);
    });
    if (made === "file" && ["", "{}"].includes(this.#text.trim())) await rm(this.#path);
    else {
      await mkdir(dirname(this.#path), { recursive: true });
      await replaceFile(
        this.#path,
        Buffer.from(this.#mark + this.#text, this.#encoding),
        this.#exists ? undefined : FILE_MODE,
      );
    }
    return true;
  }

  #read(): { root: Table; servers?: Table } {
    const root = this.#format.read(this.#text, this.#path);
    if (!isRecord(root)) throw new Error(`${this.#path} does not hold an object of settings.`);
    const servers = root[this.#section] ?? undefined;
    if (servers === undefined || isRecord(servers)) return { root, servers };
    throw new Error(`In ${this.#path}, "${this.#section}" is not a table of servers by name.`);
  }

  /** Reads an edit back before it counts: these files hold other programs' settings and keys. */
  #adopt(edited: string, isDone: () => boolean): void {
    const others = () => {
      const { root, servers } = this.#read();
      return { ...root, [this.#section]: { ...servers, [SERVER]: null } };
    };
    const before = others();
    this.#text = edited;
    try {
      if (isDeepStrictEqual(others(), before) && isDone()) return;
    } catch {
      // Told below.
    }
    throw new Error(`${this.#path} is laid out in a way that cannot be edited safely.`);
  }
}
