import { spawn } from "node:child_process";
import { ignore } from "../../../shared/base/errors.ts";
import { isMissing } from "../../system/files.ts";
import type { Credentials } from "./spec.ts";

const SILENCE_SEC = 60;

/** Set when we run inside a git hook, where they would point our commands at the user's repository. */
const REPOSITORY_VARIABLES =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|SHALLOW_FILE|QUARANTINE_PATH)$/;

const CREDENTIAL_HELPER = `!f() { test "$1" != get || printf 'username=%s\\npassword=%s\\n' "$XWEBMCP_GIT_USERNAME" "$XWEBMCP_GIT_PASSWORD"; }; f`;

export class GitFailed extends Error {}

function withConfig(env: NodeJS.ProcessEnv, settings: [key: string, value: string][]): NodeJS.ProcessEnv {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + settings.length) };
}

/**
 * The environments to try for `url`, in order: with the URL's credentials or GitHub's token, then with the user's own.
 * Git offers ours only to that origin and only when asked, and no argument holds them. The empty helper keeps the
 * user's helpers from storing them.
 */
export function gitEnvironments(url: string, inUrl?: Credentials, inherited = process.env): NodeJS.ProcessEnv[] {
  const env = {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !REPOSITORY_VARIABLES.test(name))),
    GIT_TERMINAL_PROMPT: "0",
    GCM_INTERACTIVE: "never",
    SSH_ASKPASS_REQUIRE: "never",
    LC_ALL: "C",
  };
  const origin = /^https?:\/\/[^/]+/i.exec(url)?.[0];
  const token = origin === "https://github.com" && (inherited.GITHUB_TOKEN || inherited.GH_TOKEN)?.trim();
  const credentials = inUrl ?? (token ? { username: "x-access-token", password: token } : undefined);
  if (!origin || !credentials) return [env];
  const { username, password } = credentials;
  const ours = withConfig({ ...env, XWEBMCP_GIT_USERNAME: username, XWEBMCP_GIT_PASSWORD: password }, [
    [`credential.${origin}.helper`, ""],
    [`credential.${origin}.helper`, CREDENTIAL_HELPER],
  ]);
  return [ours, password === "" ? withConfig(env, [[`credential.${origin}.username`, username]]) : env];
}

export interface GitOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  input?: string;
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

/** Git's own account of a failure, without its progress lines and any credentials in a URL. */
function complaint(stderr: string): string {
  return stderr
    .replaceAll(/(https?:\/\/)[^/\s]*@/g, "$1")
    .split(/[\r\n]+/)
    .filter((line) => line.trim() !== "" && !/\d+% \(|^(Please make sure|and the repository exists)/.test(line))
    .slice(-4)
    .map((line) => line.replace(/^(fatal|error): /, "").trim())
    .join(" ");
}

/** Resolves with git's output. It runs without a terminal, so that ssh cannot prompt either. */
export function runGit(args: string[], { cwd, env, input, signal, onProgress }: GitOptions): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const ownGroup = process.platform !== "win32";
    const child = spawn("git", args, { cwd, env, detached: ownGroup });
    const output: Buffer[] = [];
    let stderr = "";
    const stop = (reason: unknown) => {
      reject(reason);
      try {
        if (child.pid) process.kill(ownGroup ? -child.pid : child.pid, "SIGKILL");
      } catch {
        // It has just ended by itself.
      }
    };
    const abort = () => stop(signal?.reason);
    const silence = setTimeout(() => stop(new GitFailed(`timed out after ${SILENCE_SEC} s`)), SILENCE_SEC * 1000);
    signal?.addEventListener("abort", abort);
    child.stdout.on("data", (chunk: Buffer) => {
      silence.refresh();
      output.push(chunk);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      silence.refresh();
      stderr = (stderr + text).slice(-8000);
      const progress = text.match(/(Receiving|Unpacking) objects: +\d+%/g)?.at(-1);
      if (progress) onProgress?.(progress);
    });
    // A git that fails early closes its input, and says why itself.
    child.stdin.on("error", ignore).end(input);
    child.on("error", (error) => {
      const notInstalled = new Error("git is not installed, or not on the PATH. Install it, or add a local folder.");
      reject(isMissing(error) ? notInstalled : error);
    });
    child.on("close", (status) => {
      clearTimeout(silence);
      signal?.removeEventListener("abort", abort);
      if (status === 0) resolve(Buffer.concat(output));
      else reject(new GitFailed(complaint(stderr) || `ended with status ${status}`));
    });
  });
}
