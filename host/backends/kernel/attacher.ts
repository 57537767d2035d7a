import { CodedError, hasCode, ignore, messageOf } from "../../../shared/base/errors.ts";
import type { LibraryFeed } from "../../../shared/protocol/library-feed.ts";
import { LIMITS } from "../../../shared/base/limits.ts";
import type { Definition, Warning } from "../../../shared/protocol/shapes.ts";
import { fitsBytes } from "../../../shared/base/text.ts";
import { LAYERS, type ToolEntry, type ToolFile } from "../../../shared/protocol/tool-files.ts";
import { Sequence } from "../../../shared/base/waiting.ts";
import { fileStamp } from "../../system/files.ts";
import { sha256Of } from "../../system/hash.ts";
import type { Home } from "../../system/home.ts";
import { libraryFeed } from "../../library/feed.ts";
import { readLockWithEdits } from "../../library/store/update.ts";
import { SharedDev } from "../shared-dev.ts";
import { type KernelApi, Unanswered } from "./api.ts";
import { type Batch, readBatches, writeBatches } from "./attached-record.ts";
import { keptTools } from "./kept-tools.ts";

/** One of our tools that is on Kernel, and the id that Kernel gave it. */
interface Attached {
  file: ToolFile;
  entry: ToolEntry;
  kernelId?: string;
}

const NO_LISTING: Warning = {
  code: "too_large",
  message:
    "Kernel cannot list this many custom tools, so only the library's are shown. `xwebmcp attach` sends them all again.",
};

/** By namespace, each file with only the tools that no earlier layer has. */
function byNamespace(files: ToolFile[]): Map<string, ToolFile[]> {
  const namespaces = new Map<string, ToolFile[]>();
  for (const file of files.toSorted((a, b) => LAYERS.indexOf(a.layer) - LAYERS.indexOf(b.layer))) {
    const earlier = namespaces.get(file.namespace) ?? [];
    const taken = new Set(earlier.flatMap(({ tools }) => tools.map(({ tool }) => tool.name)));
    const tools = file.tools.filter(({ tool }) => !taken.has(tool.name));
    if (tools.length > 0) namespaces.set(file.namespace, [...earlier, { ...file, tools }]);
  }
  return namespaces;
}

/** Keeps a Kernel browser's custom tools equal to the library. Namespaces that others put there are left alone. */
export class Attacher {
  /** What could not be attached the last time, and why. */
  warnings: Warning[] = [];
  readonly #api: KernelApi;
  readonly #home: Home;
  readonly #sharedDev: SharedDev;
  readonly #feed: LibraryFeed;
  #devFiles: ToolFile[] = [];
  #attached: Attached[] = [];
  readonly #turns = new Sequence();
  /** The lock as it was when last attached; `undefined` when Kernel may have lost tools since. */
  #attachedStamp: string | null | undefined;

  constructor(api: KernelApi, home: Home) {
    this.#api = api;
    this.#home = home;
    this.#sharedDev = new SharedDev(home.remoteDev, api.address);
    this.#feed = this.#sharedDev.over(libraryFeed(home));
  }

  forget(): void {
    this.#attachedStamp = undefined;
  }

  /** Costs no request while nothing has changed. */
  ensure(resend: (namespace: string) => boolean = () => false): Promise<void> {
    return this.#turns.run(async () => {
      // No native host may be running to bring the user's edits into the lock. Attaching reports a lock that is damaged.
      await readLockWithEdits(this.#home).catch(ignore);
      const stamp = fileStamp(this.#home.lock);
      if (stamp === this.#attachedStamp) return;
      this.#attachedStamp = stamp;
      await this.#attach(resend).catch((error: unknown) => {
        this.forget();
        if (!(error instanceof Unanswered)) throw error;
        throw new CodedError("browser_not_connected", `The library could not be attached. ${error.message} Try again.`);
      });
    });
  }

  /** `resend` picks the namespaces that are sent again if Kernel cannot say whether it still has them. */
  attachNow(resend?: (namespace: string) => boolean): Promise<void> {
    this.forget();
    return this.ensure(resend);
  }

  /** Other processes are told first, or their next attach would undo it. */
  async setDevFiles(files: ToolFile[]): Promise<void> {
    this.#devFiles = files;
    await this.#sharedDev.publish(files);
    await this.attachNow();
  }

  get hasDevFiles(): boolean {
    return this.#devFiles.length > 0;
  }

  /** Kernel makes up ids of its own. Ours are the same on every back end, and are what `remove_tool` takes. */
  ownId(kernelId: string): string {
    return this.#attached.find((each) => each.kernelId === kernelId)?.entry.id ?? kernelId;
  }

  /** The library's tools, then the others that Kernel has. */
  async definitions(signal?: AbortSignal): Promise<{ definitions: Definition[]; warnings: Warning[] }> {
    await this.ensure();
    const remote = await this.#api.definitions(signal);
    const ours = this.#attached.map(({ file: { namespace }, entry: { body: _body, baseUrl, ...entry } }) => ({
      ...entry,
      namespace,
      base_url: baseUrl,
    }));
    const names = new Set(ours.map(({ namespace, tool }) => `${namespace}/${tool.name}`));
    const others = (remote ?? []).filter(({ namespace, tool }) => !names.has(`${namespace}/${tool.name}`));
    return { definitions: [...ours, ...others], warnings: [...this.warnings, ...(remote ? [] : [NO_LISTING])] };
  }

  async withSource(definition: Definition): Promise<Definition> {
    const file = this.#attached.find(({ entry }) => entry.id === definition.id)?.file;
    return file ? { ...definition, file: file.file, source: await this.#sourceOf(file) } : definition;
  }

  async #sourceOf({ source, hash }: ToolFile): Promise<string> {
    return source ?? (await this.#feed.readSource({ hash })).source;
  }

  async #batchSource(files: ToolFile[]): Promise<string> {
    const spread = async (file: ToolFile) => `...${keptTools(file, await this.#sourceOf(file))}`;
    const source = `[${(await Promise.all(files.map(spread))).join(",\n")}]`;
    if (fitsBytes(source, LIMITS.namespaceSourceBytes)) return source;
    throw new CodedError("too_large", `Its files are over ${LIMITS.namespaceSourceBytes} bytes together. Remove some.`);
  }

  async #attach(resend: (namespace: string) => boolean): Promise<void> {
    const browser = sha256Of(this.#api.address);
    const [library, remote, recorded] = await Promise.all([
      this.#feed.readLibrary({}),
      this.#api.definitions(),
      readBatches(this.#home.kernel, browser),
    ]);
    const wanted = byNamespace([...this.#devFiles, ...library.files]);
    const remoteIds = new Set(remote?.map(({ id }) => id));
    // A listing too long to give is not that of a browser which was reset, so our record stands for it.
    const isThere = ({ namespace, ids }: Batch) => (remote ? ids.every((id) => remoteIds.has(id)) : !resend(namespace));
    const batches = new Map(
      recorded.map((batch) => [batch.namespace, isThere(batch) ? batch : { ...batch, content: "" }]),
    );
    const warnings = [...library.warnings];
    const attached: Attached[] = [];
    try {
      for (const [namespace, files] of wanted) {
        try {
          const batch = await this.#send(namespace, files, batches.get(namespace));
          batches.set(namespace, batch);
          const tools = files.flatMap((file) => file.tools.map((entry) => ({ file, entry })));
          attached.push(...tools.map((each, index) => ({ ...each, kernelId: batch.ids[index] })));
        } catch (error) {
          if (!hasCode(error, "invalid_tool", "too_large", "custom_tool_conflict")) throw error;
          warnings.push({ code: error.code, message: `${namespace} stays as it was on Kernel. ${messageOf(error)}` });
        }
      }
      // With part of the library unreadable, a namespace that is missing has not been removed by the user.
      for (const { namespace, ids } of library.warnings.length > 0 ? [] : recorded) {
        if (wanted.has(namespace)) continue;
        for (const id of ids) if (!remote || remoteIds.has(id)) await this.#api.removeDefinition(id);
        batches.delete(namespace);
      }
    } finally {
      const now = [...batches.values()];
      if (JSON.stringify(now) !== JSON.stringify(recorded)) await writeBatches(this.#home.kernel, browser, now);
    }
    this.#attached = attached;
    this.warnings = warnings;
  }

  /** What is still there unchanged is not sent: that would end its refs, which another command may hold. */
  async #send(namespace: string, files: ToolFile[], last: Batch | undefined): Promise<Batch> {
    const content = sha256Of(JSON.stringify(files.map(({ hash, tools }) => [hash, tools.map(({ id }) => id)])));
    if (last?.content === content) return last;
    const added = await this.#api.replaceNamespace(namespace, await this.#batchSource(files));
    const idOf = ({ tool: { name } }: ToolEntry) => added.find(({ tool }) => tool.name === name)?.id ?? "";
    return { namespace, content, ids: files.flatMap(({ tools }) => tools.map(idOf)) };
  }
}
