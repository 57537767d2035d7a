import { spawn } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ignore } from "../../shared/base/errors.ts";
import { writePrivateFile } from "../system/files.ts";
import type { Home } from "../system/home.ts";
import { BROWSERS } from "./browsers.ts";
import type { Target } from "./locate.ts";
import type { Platform } from "../system/platform.ts";

export function extensionsPage({ browser }: Pick<Target, "browser">): string {
  return `${BROWSERS[browser].scheme}://extensions`;
}

function stepsPage(address: string, folder: string): string {
  const copyable = (text: string) =>
    `<p><code>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</code> <button>Copy</button></p>`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Load xwebmcp</title>
<style>
  :root { color-scheme: light dark; font: 17px/1.5 system-ui; }
  body { max-width: 40rem; margin: 4rem auto; padding: 0 1rem; }
  li { margin: 1.2rem 0; }
  code { padding: 0.3rem 0.5rem; border-radius: 4px; background: #8883; overflow-wrap: anywhere; user-select: all; }
  button { font: inherit; }
</style>
<h1>Load the xwebmcp extension</h1>
<ol>
  <li>Paste this address into a new tab. The browser does not let a link open it.${copyable(address)}
  <li>Turn on <b>Developer mode</b>, and leave it on.
  <li>Click <b>Load unpacked</b>, and choose this folder.${copyable(folder)}
</ol>
<script>
  for (const button of document.querySelectorAll("button")) {
    button.onclick = async () => {
      await navigator.clipboard.writeText(button.previousElementSibling.textContent);
      button.textContent = "Copied";
    };
  }
</script>
`;
}

function startDetached(program: string, args: string[]): void {
  spawn(program, args, { detached: true, stdio: "ignore" }).on("error", ignore).unref();
}

/**
 * A convenience only, since set-up also prints the steps. Chrome ignores a `chrome://` address on its command line,
 * so it gets a local page with the steps instead, except where a Mac's `open` can hand the address over.
 */
export async function openManualStep(home: Home, target: Target, platform: Platform): Promise<void> {
  const { program, customDataDir, dataDir } = target;
  if (!program) return;
  if (platform === "darwin" && !customDataDir) {
    return startDetached("open", ["-a", program.replace(/\.app\/.*$/, ".app"), extensionsPage(target)]);
  }
  const file = join(home.app, "load-extension.html");
  await writePrivateFile(file, stepsPage(extensionsPage(target), home.extension));
  startDetached(program, [...(customDataDir ? [`--user-data-dir=${dataDir}`] : []), pathToFileURL(file).href]);
}
