import { type ExtensionApi, type HostResults, hostRequests } from "../../shared/protocol/bridge.ts";
import { ignore } from "../../shared/base/errors.ts";
import { VERSION } from "../../shared/base/product.ts";
import { Peer } from "../../shared/protocol/rpc.ts";
import { validating } from "../../shared/protocol/validate.ts";
import { currentHome } from "../system/home.ts";
import { libraryFeed, watchLibrary } from "../library/feed.ts";
import { isRunning } from "../system/processes.ts";
import { FrameDecoder } from "../bridge/framing.ts";
import { type Address, newAddress, readRecords, removeRecord, writeRecord } from "../bridge/records.ts";
import { Relay } from "../bridge/relay.ts";
import { listenAt } from "../bridge/socket-channel.ts";

// The native host. Chrome starts one for each profile, and closes its stdin when the extension goes.

const home = currentHome();
const relay = new Relay((frame) => process.stdout.write(frame));
let listening: Promise<Address> | undefined;
let profileId = "";

/** Loaded late: most native hosts never need a client of their own. */
const recordedTools = () => import("./recorded-tools.ts");

async function removeStaleRecords(): Promise<void> {
  for (const record of await readRecords(home)) if (!isRunning(record.pid)) removeRecord(record);
}

async function listen(): Promise<Address> {
  const address = newAddress(home);
  process.on("exit", () => removeRecord(address));
  await listenAt(address, (client) => relay.accept(client, () => library.catchUp()));
  removeStaleRecords().catch(ignore);
  return address;
}

const extension = new Peer<ExtensionApi>(
  relay.hostLine,
  validating<typeof hostRequests, HostResults>(hostRequests, {
    ...libraryFeed(home),
    saveRecording: async (request) => (await recordedTools()).saveRecording(home, profileId, request),
    tryTool: async (request) => (await recordedTools()).tryTool(home, profileId, request),
    async announce({ protocol, version, profile }) {
      profileId = profile.id;
      const address = await (listening ??= listen());
      const versions = { protocol, extensionVersion: version, hostVersion: VERSION };
      writeRecord({ ...address, ...versions, profile, pid: process.pid, browserPid: process.ppid });
      return { version: VERSION };
    },
  }),
);

const library = watchLibrary(home, () => extension.notify("libraryChanged", {}));

const leave = () => process.exit(0);
const fromChrome = new FrameDecoder((json) => relay.fromChrome(json));
process.stdin.on("data", (chunk: Buffer) => fromChrome.push(chunk)).on("end", leave);
process.stdout.on("error", leave);
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, leave);
