import { resolve } from "node:path";
import type { Browser } from "../../shared/protocol/browser.ts";
import { hasCode, messageOf } from "../../shared/base/errors.ts";
import type { ToolFile } from "../../shared/protocol/tool-files.ts";
import { keepWarm } from "../quickjs/describe.ts";
import { DevFiles } from "./dev-files.ts";
import { fullName } from "./store/lock.ts";
import { checkNamespaceSizes } from "./store/entries.ts";
import { watchFolders } from "../system/watch.ts";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;

type Log = (line: string) => void;

/** Runs `work` now, or once more after the run that is under way. */
function coalescing(work: () => Promise<void>): () => Promise<void> {
  let running = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    next ??= running.then(() => {
      running = work();
      next = undefined;
      return running;
    });
    return next;
  };
}

/** Logs each line once for as long as it keeps applying. */
function standingNotes(log: Log): (lines: string[]) => void {
  let shown = new Set<string>();
  return (lines) => {
    for (const line of lines) if (!shown.has(line)) log(line);
    shown = new Set(lines);
  };
}

/** Where two files define one name, the first keeps it. */
function layerOf(sources: DevFiles[]): { files: ToolFile[]; ids: Map<string, string>; clashes: string[] } {
  const ids = new Map<string, string>();
  const owners = new Map<string, string>();
  const clashes: string[] = [];
  const files = sources
    .flatMap((source) => source.current())
    .map(([path, file]) => {
      const tools = file.tools.filter(({ id, tool }) => {
        const name = fullName({ namespace: file.namespace, name: tool.name });
        const owner = owners.get(name);
        if (owner && owner !== path) clashes.push(`error: ${path} defines ${name}, as ${owner} does. Rename one.`);
        if (owner) return false;
        owners.set(name, path);
        ids.set(name, id);
        return true;
      });
      // The same object for an unchanged file, which is then not sent again.
      return tools.length === file.tools.length ? file : { ...file, tools };
    });
  return { files: files.filter(({ tools }) => tools.length > 0), ids, clashes };
}

/**
 * Keeps the browser's `dev` layer equal to the tool files under `paths`, until the returned function is called.
 * It returns after the first attempt, and goes on trying while there is no browser.
 */
export async function startDev(browser: Browser, paths: string[], log: Log): Promise<() => Promise<void>> {
  const sources = paths.map((path) => new DevFiles(resolve(path), log));
  const noteFiles = standingNotes(log);
  const noteBrowser = standingNotes(log);
  let live = { key: "", ids: new Map<string, string>() };
  let retry: NodeJS.Timeout | undefined;
  let failures = 0;
  let stopped = false;

  async function push(): Promise<void> {
    const { files, ids, clashes } = layerOf(sources);
    noteFiles(files.length > 0 ? clashes : [`no tool in ${paths.join(", ")} yet; watching`]);
    const key = files
      .flatMap(({ file, tools }) => tools.map((t) => `${file} ${t.id} ${t.status} ${t.notes}`))
      .join("\n");
    if (key === live.key) return;
    checkNamespaceSizes(files.map(({ namespace, source = "" }) => ({ namespace, bytes: Buffer.byteLength(source) })));
    // Until the reply, what the browser has is not known.
    live.key = "unknown";
    const { pending_origins } = await browser.setDevTools({ files });
    for (const name of live.ids.keys()) if (!ids.has(name)) log(`removed ${name}`);
    for (const [name, id] of ids) if (live.ids.get(name) !== id) log(`installed ${name}`);
    live = { key, ids };
    noteBrowser(pending_origins.map((origin) => `pending origin ${origin}: grant it in the extension's popup`));
  }

  const refresh = coalescing(async () => {
    clearTimeout(retry);
    if (stopped) return;
    try {
      for (const source of sources) await source.scan();
      await push();
      failures = 0;
    } catch (error) {
      if (stopped) return;
      const needsEdit = hasCode(error, "too_large", "invalid_tool", "invalid_input");
      noteBrowser([`${needsEdit ? "error" : "waiting"}: ${messageOf(error)}`]);
      if (!needsEdit) retry = setTimeout(refresh, Math.min(FIRST_RETRY_MS * 2 ** failures++, LAST_RETRY_MS));
    }
  });

  const events = { onChange: refresh, onError: (message: string) => log(`error: cannot watch: ${message}`) };
  const watchers = sources.map((source) => watchFolders(source.watchRoot, source.covers, events));
  const letCool = keepWarm();
  await Promise.all(watchers.map(({ ready }) => ready));
  await refresh();
  return async () => {
    stopped = true;
    clearTimeout(retry);
    letCool();
    await Promise.all(watchers.map(({ stop }) => stop()));
  };
}
