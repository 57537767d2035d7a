import { readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fileStamp } from "../../host/system/files.ts";
import { watchFolders } from "../../host/system/watch.ts";
import { until } from "../support/until.ts";
import { Workspace } from "../support/workspace.ts";

test("a watch goes on however the folders are replaced, as a switch of branch does", async () => {
  const workspace = new Workspace();
  onTestFinished(() => workspace.close());
  const root = join(workspace.dir, "repo");
  const file = workspace.write("repo/domains/a/tool.js", "start");
  let seen = "";
  const errors: string[] = [];
  const { ready, stop } = watchFolders(workspace.dir, (path) => path.startsWith(root), {
    onChange: () => (seen = fileStamp(file) ? readFileSync(file, "utf8") : ""),
    onError: (message) => errors.push(message),
  });
  onTestFinished(stop);
  await ready;

  const ways = {
    deleted: (folder: string) => rmSync(folder, { recursive: true }),
    moved: (folder: string) => renameSync(folder, join(workspace.dir, `away-${folder.length}`)),
  };
  for (const folder of [join(root, "domains", "a"), join(root, "domains"), root]) {
    for (const [way, takeAway] of Object.entries(ways)) {
      takeAway(folder);
      // Several saves, since a look that the replacement caused could see the first by luck.
      for (let save = 0; save < 8; save++) {
        const text = `${folder} ${way} ${save}`;
        workspace.write("repo/domains/a/tool.js", text);
        await until(() => seen === text, { what: text, timeoutMs: 10_000 });
      }
    }
  }
  expect(errors).toEqual([]);
});
