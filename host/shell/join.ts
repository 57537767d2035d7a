import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { CodedError, ignore } from "../../shared/base/errors.ts";
import { type Browser, type BrowserMethod, browserRequests } from "../../shared/protocol/browser.ts";
import { type CallOptions, ChannelClosed, Peer, unknownMethod } from "../../shared/protocol/rpc.ts";
import { lostMessage } from "../backends/extension/lost-calls.ts";
import { removeRecord } from "../bridge/records.ts";
import { HostSilent, openSocketChannel } from "../bridge/socket-channel.ts";
import { withFileLock } from "../system/file-lock.ts";
import { readJsonIfValid } from "../system/files.ts";
import type { Home } from "../system/home.ts";
import {
  addressSchema,
  IDLE_MINUTES,
  SESSION_FILE,
  type SessionApi,
  type SessionPlan,
  sessionFile,
  settingsOf,
} from "./session.ts";

/** A call lasts longer for as long as the session's process still answers. */
const HEARD_WITHIN_MS = 20_000;

async function reach(file: string): Promise<Peer<SessionApi> | undefined> {
  const address = await readJsonIfValid(file, addressSchema);
  if (!address) return undefined;
  try {
    return new Peer(await openSocketChannel(address), (method) => Promise.reject(unknownMethod(method)));
  } catch (error) {
    if (error instanceof HostSilent) {
      throw new CodedError(
        "browser_not_connected",
        "This session's process does not answer. Name a new session with --session.",
      );
    }
    removeRecord(address);
    return undefined;
  }
}

async function start(home: Home, plan: SessionPlan): Promise<void> {
  const child = fork(join(dirname(fileURLToPath(import.meta.url)), "shell-session.js"), {
    // Not the user's folder, which Windows could then not delete.
    cwd: home.root,
    env: { ...process.env, XWEBMCP_HOME: home.root },
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  child.send(plan);
  const ended = once(child, "exit").then(() => ["The session's process ended as it started. Install xwebmcp again."]);
  const [failure] = (await Promise.race([once(child, "message"), ended])) as [string];
  if (child.connected) child.disconnect();
  child.unref();
  if (failure) throw new Error(failure);
}

function browserBehind(peer: Peer<SessionApi>): Browser {
  const passOn = (method: BrowserMethod) => (params: object, options?: CallOptions) =>
    peer.call(method, params, { ...options, deadlineMs: HEARD_WITHIN_MS }).catch((error: unknown) => {
      if (!(error instanceof ChannelClosed)) throw error;
      throw new CodedError("outcome_unknown", lostMessage("The session's process ended or stopped answering."));
    });
  const methods = (Object.keys(browserRequests) as BrowserMethod[]).map((method) => [method, passOn(method)]);
  return { ...Object.fromEntries(methods), close: async () => peer.close() };
}

export interface Joining {
  /** Whether to start the session if it does not run. */
  start: boolean;
  warn: (line: string) => void;
}

/** The browser as that session has it. Closing it leaves the session running. */
export async function joinSession(home: Home, plan: SessionPlan, joining: Joining): Promise<Browser> {
  const { name, options } = plan;
  const file = sessionFile(home, name);
  const startOnce = async () => {
    const running = await reach(file);
    if (running) return running;
    if (existsSync(file)) {
      joining.warn(
        `warning (repl_terminated): The session "${name}" had ended, as it does after ${IDLE_MINUTES} idle minutes. This is a new one, without its variables and tab.`,
      );
    }
    await start(home, plan);
    return reach(file);
  };
  const peer = (await reach(file)) ?? (joining.start ? await withFileLock(file, startOnce) : undefined);
  if (!peer) {
    throw new CodedError("invalid_input", `No session "${name}" is running. Do the task with \`xwebmcp repl\` first.`);
  }
  try {
    const { warnings } = await peer.call("join", {
      settings: settingsOf(options),
      allowDir: options.allowDir ?? [],
      cwd: process.cwd(),
    });
    for (const line of warnings) joining.warn(line);
    return browserBehind(peer);
  } catch (error) {
    peer.close();
    throw error;
  }
}

/** Returns whether it was running. */
export async function endSession(file: string): Promise<boolean> {
  const peer = await reach(file).catch(ignore);
  await rm(file, { force: true });
  await peer?.call("end", {}).catch(ignore);
  peer?.close();
  return peer !== undefined;
}

export async function endAllSessions(home: Home): Promise<void> {
  const names = (await readdir(home.run).catch(() => [])).filter((name) => SESSION_FILE.test(name));
  await Promise.all(names.map((name) => endSession(join(home.run, name))));
}
