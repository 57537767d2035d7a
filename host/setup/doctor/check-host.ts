import { execFile } from "node:child_process";
import { constants, existsSync } from "node:fs";
import { access, readFile } from "node:fs/promises";
import { ignore } from "../../../shared/base/errors.ts";
import { isDenied } from "../../chrome/denied.ts";
import { isMissing } from "../../system/files.ts";
import { EXTENSION_ID, VERSION } from "../../../shared/base/product.ts";
import type { Home } from "../../system/home.ts";
import { copiedVersion, missingHostFile } from "../../install/app-copy.ts";
import { broken, type Check, fine, warning } from "./check.ts";
import { launcherPaths } from "../../install/launchers.ts";
import type { Target } from "../../chrome/locate.ts";
import { EXTENSION_ORIGIN, readManifest, registeredManifest } from "../../chrome/registration.ts";
import type { System } from "../../system/platform.ts";

export interface Subject {
  home: Home;
  target: Target;
  system: System;
  /** The set-up command for this browser, as a sentence. */
  runSetup: string;
}

const START_MS = 20_000;

/** Starts a launcher as a desktop's Chrome would, with a bare environment, and with nothing to read. */
function start(launcher: string, args: string[], { platform, env, userHome }: System) {
  const windows = platform === "win32";
  const options = { timeout: START_MS, shell: windows, env: windows ? env : { HOME: userHome, PATH: "/usr/bin:/bin" } };
  return new Promise<{ failure: string | null; stdout: string }>((resolve) => {
    const child = execFile(windows ? `"${launcher}"` : launcher, args, options, (error, stdout, stderr) => {
      const reason = /^\w*Error\b.*/m.exec(stderr)?.[0] ?? (stderr.trim() || error?.message);
      resolve({ failure: error ? (reason ?? "") : null, stdout: stdout.trim() });
    });
    child.stdin?.end();
  });
}

async function checkManifest(file: string, launcher: string, { home, runSetup }: Subject): Promise<Check | null> {
  const fault = (code: string, detail: string) => broken("native host", code, detail, runSetup);
  const failure = await readFile(file).then(ignore, (error: unknown) => error);
  // The browser may read what we may not. The bridge then shows whether the host starts.
  if (isDenied(failure)) return null;
  if (isMissing(failure)) return fault("manifest_missing", `not registered: ${file} is missing`);
  const manifest = await readManifest(file);
  if (!manifest) return fault("manifest_invalid", `${file} is damaged`);
  if (!manifest.allowed_origins.includes(EXTENSION_ORIGIN)) {
    return fault("wrong_extension_id", `${file} does not admit our extension's id, ${EXTENSION_ID}`);
  }
  if (manifest.path === launcher) return null;
  const repair = `Set XWEBMCP_HOME to the home that you set up, or take the browser over for ${home.root}. ${runSetup}`;
  return broken("native host", "other_home", `registered for another home: it starts ${manifest.path}`, repair);
}

async function checkFiles(subject: Subject): Promise<Check | null> {
  const { home, target, system, runSetup } = subject;
  const fault = (code: string, detail: string) => broken("native host", code, detail, runSetup);
  const { nativeHost, runNode } = launcherPaths(system.platform, home.app);
  if (!existsSync(home.app)) return fault("not_set_up", `not set up in ${home.root}`);
  const named = await Promise.all(target.registryKeys.map(registeredManifest));
  if (named.includes(null)) {
    return fault("registry_key_missing", `not registered: ${target.registryKeys[named.indexOf(null)]} is missing`);
  }
  for (const file of named.length > 0 ? named : target.manifests) {
    const found = await checkManifest(file ?? "", nativeHost, subject);
    if (found) return found;
  }
  for (const file of [nativeHost, runNode]) {
    if (!existsSync(file)) return fault("launcher_missing", `${file} is missing`);
    const runnable = await access(file, constants.X_OK).then(
      () => true,
      () => false,
    );
    if (!runnable) return fault("launcher_not_executable", `${file} may not be executed`);
  }
  const missing = await missingHostFile(home);
  return missing ? fault("host_damaged", `${missing} is missing`) : null;
}

async function checkNode({ home, system, runSetup }: Subject, recorded: string | undefined): Promise<Check> {
  const { runNode } = launcherPaths(system.platform, home.app);
  const { failure, stdout: used } = await start(runNode, ["-p", "process.execPath"], system);
  const gone = recorded !== undefined && !existsSync(recorded);
  if (failure === null && !gone) return fine("node", used);
  if (failure === null) return warning("node", "node_moved", `${recorded} is gone; ${used} stands in`, runSetup);
  const detail = gone ? `${recorded} is gone, and the launcher finds no other` : `does not start: ${failure}`;
  return broken("node", "node_missing", detail, runSetup);
}

/** Follows what the browser does to start the native host, and then starts it. */
export async function checkHost(subject: Subject, recordedNode: string | undefined): Promise<Check[]> {
  const { home, system, runSetup } = subject;
  const fault = await checkFiles(subject);
  if (fault) return [fault];
  const node = await checkNode(subject, recordedNode);
  if (node.state === "broken") return [node];
  const { failure } = await start(launcherPaths(system.platform, home.app).nativeHost, [EXTENSION_ORIGIN], system);
  if (failure !== null) return [node, broken("native host", "host_fails", `fails to start: ${failure}`, runSetup)];
  const version = await copiedVersion(home);
  if (version === VERSION) return [node, fine("native host", `registered, and starts (version ${version})`)];
  return [node, broken("native host", "host_version", `version ${version}, but this command is ${VERSION}`, runSetup)];
}
