import { watch } from "node:fs";
import { CodedError } from "../../../shared/base/errors.ts";
import { PROTOCOL, VERSION } from "../../../shared/base/product.ts";
import type { Channel } from "../../../shared/protocol/rpc.ts";
import type { Profile } from "../../../shared/protocol/shapes.ts";
import type { Home } from "../../system/home.ts";
import { isRunning } from "../../system/processes.ts";
import { type HostRecord, makeRunFolder, readRecords, removeRecord } from "../../bridge/records.ts";
import { HostSilent, openSocketChannel } from "../../bridge/socket-channel.ts";

const POLL_MS = 1000;

export interface ConnectedProfile extends Profile, Omit<HostRecord, "profile"> {
  /** False when the host is there but says nothing, as when it is suspended. */
  responding: boolean;
}

interface Host {
  record: HostRecord;
  /** Absent when the host is silent. */
  channel?: Channel;
}

/** Connects to each record's host, and clears away the records of those that have gone. */
async function reach(records: HostRecord[]): Promise<Host[]> {
  const attempt = async (record: HostRecord): Promise<Host[]> => {
    try {
      return [{ record, channel: await openSocketChannel(record) }];
    } catch (error) {
      if (error instanceof HostSilent) return [{ record }];
      if (!isRunning(record.pid)) removeRecord(record);
      return [];
    }
  };
  const hosts = (await Promise.all(records.map(attempt))).flat();
  return hosts.sort((a, b) => a.record.profile.name.localeCompare(b.record.profile.name));
}

export async function connectedProfiles(home: Home): Promise<ConnectedProfile[]> {
  return (await reach(await readRecords(home))).map(({ record, channel }) => {
    channel?.close();
    const { profile, ...host } = record;
    return { ...profile, ...host, responding: channel !== undefined };
  });
}

function nameList(profiles: Profile[]): string {
  return profiles.map(({ id, name }) => `"${name}" (id ${id})`).join(", ");
}

async function notConnected(home: Home, wanted: string | undefined): Promise<CodedError> {
  const others = wanted === undefined ? [] : await connectedProfiles(home);
  return new CodedError(
    "browser_not_connected",
    others.length > 0
      ? `The Chrome profile "${wanted}" is not connected. Open it, or start again with --profile and one of: ${nameList(others)}.`
      : `Chrome is not connected. Open Chrome with the xwebmcp extension turned on, then try again. If it is open, run \`xwebmcp status\` to find the broken link; the first time, run \`xwebmcp setup chrome\`.`,
  );
}

async function connectToOne(home: Home, records: HostRecord[], wanted: string | undefined): Promise<Required<Host>> {
  const hosts = await reach(records);
  const [host] = hosts;
  if (!host) throw await notConnected(home, wanted);
  if (hosts.length > 1) {
    for (const { channel } of hosts) channel?.close();
    throw new CodedError(
      "ambiguous_profile",
      `Several Chrome profiles are connected: ${nameList(hosts.map(({ record }) => record.profile))}. Choose one with --profile and its name or id; the extension's popup shows and changes the name.`,
    );
  }
  const { record, channel } = host;
  if (channel) return { record, channel };
  throw new CodedError(
    "browser_not_connected",
    `The native host of the profile "${record.profile.name}" (process ${record.pid}) does not answer. Reload the extension at chrome://extensions, or restart Chrome.`,
  );
}

function named(records: HostRecord[], name: string | undefined): HostRecord[] {
  if (name === undefined) return records;
  return records.filter(({ profile }) => profile.id === name || profile.name.toLowerCase() === name.toLowerCase());
}

/** `name` is a profile's name or id. Without it, exactly one profile must be connected. */
export async function connectToProfile(home: Home, name?: string): Promise<Channel> {
  return (await connectToOne(home, named(await readRecords(home), name), name)).channel;
}

/** Connects again and again to whichever profile it reached first: another one has other logins. */
export function profileConnector(home: Home, name?: string): () => Promise<Channel> {
  let chosen: Profile | undefined;
  return async () => {
    const records = named(await readRecords(home), chosen?.id ?? name);
    const { record, channel } = await connectToOne(home, records, chosen?.name ?? name);
    if (record.protocol !== PROTOCOL) {
      channel.close();
      const repair =
        record.protocol < PROTOCOL ? "Run `xwebmcp setup chrome` to update the extension" : "Update xwebmcp";
      throw new CodedError(
        "unsupported",
        `The extension is version ${record.extensionVersion} (protocol ${record.protocol}) and this xwebmcp is ${VERSION} (protocol ${PROTOCOL}). ${repair}.`,
      );
    }
    chosen = record.profile;
    return channel;
  };
}

/** Tells when a host may have come or gone, without keeping the process alive. Returns the way to stop. */
export function watchProfiles(home: Home, onChange: () => void): () => void {
  try {
    makeRunFolder(home);
    const watcher = watch(home.run, { persistent: false }, onChange).on("error", onChange);
    return () => watcher.close();
  } catch {
    // The system has run out of watches.
    const timer = setInterval(onChange, POLL_MS).unref();
    return () => clearInterval(timer);
  }
}
