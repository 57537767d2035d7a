import { join } from "node:path";
import { watch } from "chokidar";
import { messageOf } from "../../shared/base/errors.ts";
import { isRecord } from "../../shared/base/text.ts";

/** Long enough for an editor to finish the steps of one save. */
const SETTLE_MS = 25;

/**
 * Says that something under `root` may have changed; the caller looks what. Only folders are watched, which is one
 * handle for each and also sees a file that is replaced. Raw events are used because the others drop a second write
 * that follows within 50 ms.
 */
export function watchFolders(
  root: string,
  wanted: (path: string) => boolean,
  { onChange, onError }: { onChange: () => void; onError: (message: string) => void },
): { ready: Promise<void>; stop: () => Promise<void> } {
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  const changed = () => {
    if (stopped) return;
    timer ??= setTimeout(() => {
      timer = undefined;
      onChange();
    }, SETTLE_MS);
  };
  const watcher = watch(root, {
    ignoreInitial: true,
    ignorePermissionErrors: true,
    ignored: (path, stats) => stats?.isFile() === true || (path !== root && !wanted(path)),
  });
  watcher.on("raw", (_event, name, details) => {
    const folder = isRecord(details) ? details.watchedPath : undefined;
    if (!name || typeof folder !== "string" || wanted(join(folder, name))) changed();
  });
  // A new folder's watch starts after this event, and files may arrive in between.
  watcher.on("addDir", () => setTimeout(changed, 4 * SETTLE_MS).unref());
  watcher.on("error", (error) => onError(messageOf(error)));
  return {
    ready: new Promise((resolve) => watcher.once("ready", resolve)),
    stop: async () => {
      stopped = true;
      clearTimeout(timer);
      await watcher.close();
    },
  };
}
