import { existsSync } from "node:fs";
import { chmod, mkdir, readdir, readFile, realpath, rm } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { VERSION } from "../../shared/base/product.ts";
import { readJsonIfValid, replaceFile } from "../system/files.ts";
import { DEFAULT_HOME_NAME, FILE_MODE, FOLDER_MODE, type Home } from "../system/home.ts";
import { launcherFiles } from "./launchers.ts";
import type { Platform } from "../system/platform.ts";

export interface Build {
  host: string;
  extension: string;
}

const RUN_MODE = 0o700;
const ENTRIES = /^(manifest\.json|cli\.js|native-host\.js|shell-session\.js)$/;
const appPackage = z.object({ version: z.string(), files: z.array(z.string()) });

/** The build that is running. The extension is the host folder's sibling, both in the package and in the home. */
export function runningBuild(): Build {
  const host = dirname(fileURLToPath(import.meta.url));
  const extension = join(host, "..", "extension");
  if (!existsSync(join(extension, "manifest.json"))) {
    throw new Error(`The extension is missing from ${extension}. Install xwebmcp again, or run \`npm run build\`.`);
  }
  return { host, extension };
}

async function filesUnder(folder: string): Promise<string[]> {
  if (!existsSync(folder)) return [];
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((file) => relative(folder, join(file.parentPath, file.name)));
}

/** Returns whether the content changed. */
async function put(path: string, content: Buffer, mode = FILE_MODE): Promise<boolean> {
  const present = await readFile(path).catch(() => null);
  if (present?.equals(content)) {
    await chmod(path, mode);
    return false;
  }
  await mkdir(dirname(path), { recursive: true, mode: FOLDER_MODE });
  await replaceFile(path, content, mode);
  return true;
}

/** Entry points go last, so that a start at any moment finds all that it imports. */
async function copyFiles(files: string[], from: string, to: string): Promise<boolean> {
  let changed = false;
  for (const file of files.toSorted((a, b) => Number(ENTRIES.test(a)) - Number(ENTRIES.test(b)))) {
    if (await put(join(to, file), await readFile(join(from, file)))) changed = true;
  }
  return changed;
}

async function removeOthers(folder: string, present: string[], kept: string[]): Promise<void> {
  for (const file of present) if (!kept.includes(file)) await rm(join(folder, file), { force: true });
}

async function hostFiles(folder: string): Promise<string[]> {
  return (await filesUnder(folder)).filter((file) => file.endsWith(".js"));
}

function readAppPackage(folder: string) {
  return readJsonIfValid(join(folder, "package.json"), appPackage);
}

export async function copiedVersion(home: Home): Promise<string | undefined> {
  return (await readAppPackage(home.app))?.version;
}

export async function missingHostFile(home: Home): Promise<string | undefined> {
  const { files = [] } = (await readAppPackage(home.app)) ?? {};
  return ["package.json", ...files].map((file) => join(home.app, file)).find((path) => !existsSync(path));
}

async function copyHost(from: string, to: string): Promise<void> {
  const previous = (await readAppPackage(to))?.files ?? [];
  const files = await hostFiles(from);
  const changed = await copyFiles(files, from, to);
  // A server that is running still loads chunks of the build before this one.
  if (changed) await removeOthers(to, await hostFiles(to), [...files, ...previous]);
  await put(join(to, "package.json"), Buffer.from(JSON.stringify({ type: "module", version: VERSION, files })));
}

async function copyExtension(from: string, to: string): Promise<void> {
  const files = await filesUnder(from);
  await copyFiles(files, from, to);
  await removeOthers(to, await filesUnder(to), files);
}

/** Whether the home holds this very build. */
export async function isCopied(build: Build, home: Home): Promise<boolean> {
  const same = async (files: string[], from: string, to: string) => {
    for (const file of files) {
      const present = await readFile(join(to, file)).catch(() => null);
      if (!present?.equals(await readFile(join(from, file)))) return false;
    }
    return true;
  };
  return (
    (await same(await hostFiles(build.host), build.host, home.app)) &&
    same(await filesUnder(build.extension), build.extension, home.extension)
  );
}

/** Version managers put a link of the moment on the PATH; its target lasts. */
export function stableNode(): Promise<string> {
  return realpath(process.execPath);
}

export async function writeLaunchers(platform: Platform, folder: string, bundle: string, home: Home): Promise<void> {
  const files = launcherFiles({ platform, folder, bundle, home: home.root, node: await stableNode() });
  for (const [path, text] of Object.entries(files)) await put(path, Buffer.from(text), RUN_MODE);
}

/** `XWEBMCP_HOME` may be a project with its own `app` or `extension`, which a copy would overwrite and prune. */
export async function refuseForeignFolders(home: Home): Promise<void> {
  if (basename(home.root) === DEFAULT_HOME_NAME || existsSync(join(home.app, "native-host.js"))) return;
  for (const folder of [home.app, home.extension]) {
    if ((await filesUnder(folder)).length === 0) continue;
    throw new Error(
      `${folder} holds files that set-up did not write. Move them, or set XWEBMCP_HOME to another folder.`,
    );
  }
}

/** Copies the build into the home, where no package cache or checkout can take it away. */
export async function copyBuild(build: Build, home: Home, platform: Platform): Promise<void> {
  await copyHost(build.host, home.app);
  await copyExtension(build.extension, home.extension);
  await writeLaunchers(platform, home.app, home.app, home);
}
