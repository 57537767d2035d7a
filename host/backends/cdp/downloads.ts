import { EventEmitter, once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CodedError } from "../../../shared/base/errors.ts";
import { LIMITS } from "../../../shared/base/limits.ts";
import type { FinishedDownload } from "../../../shared/engine/ports.ts";
import { FILE_MODE } from "../../system/home.ts";
import { evaluate, inBlankPage } from "./blank-page.ts";
import type { Session } from "./connection.ts";

const REMEMBERED = 100;
/** The page's event for a download and the browser's come at nearly, not exactly, the same time. */
const START_SLACK_MS = 2000;

interface Download {
  guid: string;
  url: string;
  name: string;
  startedAt: number;
  state: "inProgress" | "completed" | "canceled";
  bytes: number;
  /** On the browser's machine. */
  filePath?: string;
}

const READ_CHOSEN_FILE = `new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
  reader.onerror = () => reject(reader.error);
  reader.readAsDataURL(chooser.files[0]);
})`;

/** The browser chose the name, so it is kept from naming a folder. */
function safeName(name: string): string {
  return name.replace(/[\\/:\p{Cc}]|^\.+/gu, "_").slice(-80) || "download";
}

/** A path that the browser reports is never opened on this machine: the browser itself is asked for the bytes. */
export class Downloads {
  readonly #browser: Session;
  readonly #changes = new EventEmitter();
  #downloads: Download[] = [];
  #watching = false;
  #folder: Promise<string> | undefined;

  constructor(browser: Session) {
    this.#browser = browser;
    browser.on("Browser.downloadWillBegin", ({ guid, url, suggestedFilename: name }) => {
      const download: Download = { guid, url, name, startedAt: Date.now(), state: "inProgress", bytes: 0 };
      this.#downloads = [...this.#downloads, download].slice(-REMEMBERED);
    });
    browser.on("Browser.downloadProgress", ({ guid, state, receivedBytes: bytes, filePath }) => {
      const download = this.#downloads.find((each) => each.guid === guid);
      if (!download) return;
      Object.assign(download, { state, bytes, filePath });
      this.#changes.emit("change");
    });
  }

  watch(): void {
    if (!this.#watching)
      this.#browser.post("Browser.setDownloadBehavior", { behavior: "default", eventsEnabled: true });
    this.#watching = true;
  }

  async finished(url: string, startedAt: number, signal: AbortSignal): Promise<FinishedDownload> {
    for (;;) {
      const download = this.#downloads.find((each) => each.url === url && each.startedAt > startedAt - START_SLACK_MS);
      if (download && download.state !== "inProgress") {
        this.#downloads = this.#downloads.filter((each) => each !== download);
        return { path: await this.#fetch(download), finalUrl: download.url };
      }
      await once(this.#changes, "change", { signal });
    }
  }

  async dispose(): Promise<void> {
    if (this.#folder) await rm(await this.#folder, { recursive: true, force: true });
  }

  async #fetch({ name, state, bytes, filePath }: Download): Promise<string> {
    if (state === "canceled") throw new Error("The browser cancelled the download. Check that it allows downloads.");
    if (!filePath) {
      throw new CodedError("unsupported", "This browser does not say where it saves a download. Fetch it with js().");
    }
    if (bytes > LIMITS.transferBytes) {
      throw new CodedError(
        "too_large",
        `The download is over ${LIMITS.transferBytes} bytes. It is at ${filePath} on the browser's machine.`,
      );
    }
    const { value } = await inBlankPage(this.#browser, async (page) => {
      const chooser = 'globalThis.chooser = Object.assign(document.createElement("input"), { type: "file" })';
      const { objectId } = await evaluate(page, chooser);
      await page.send("DOM.setFileInputFiles", { objectId, files: [filePath] });
      return evaluate(page, READ_CHOSEN_FILE);
    });
    this.#folder ??= mkdtemp(join(tmpdir(), "xwebmcp-downloads-"));
    const path = join(await mkdtemp(join(await this.#folder, "d")), safeName(name));
    await writeFile(path, Buffer.from(String(value), "base64"), { mode: FILE_MODE });
    return path;
  }
}
