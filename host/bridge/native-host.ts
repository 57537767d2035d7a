import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { runInNewContext } from "node:vm";
import { type ExtensionApi, type HostResults, hostRequests } from "../../shared/protocol/bridge.ts";
import { ignore } from "../../shared/base/errors.ts";
import { VERSION } from "../../shared/base/product.ts";
import { Peer } from "../../shared/protocol/rpc.ts";
import { validating } from "../../shared/protocol/validate.ts";
import { currentHome, FILE_MODE } from "../system/home.ts";
import { libraryFeed, watchLibrary } from "../library/feed.ts";
import { isRunning } from "../system/processes.ts";
import { FrameDecoder } from "./framing.ts";
import { type Address, newAddress, readRecords, removeRecord, writeRecord } from "./records.ts";
import { Relay } from "./relay.ts";

const LARGE_LIBRARY = 100;

const home = currentHome();
const feed = libraryFeed(home);
const relay = new Relay((frame) => process.stdout.write(frame));
let listening: Promise<Address> | undefined;

async function removeStaleRecords(): Promise<void> {
  for (const record of await readRecords(home)) if (!isRunning(record.pid)) removeRecord(record);
}

async function listen(): Promise<Address> {
  const address = newAddress(home);
  process.on("exit", () => removeRecord(address));
  const server = createServer((client) => relay.accept(client, address));
  await once(server.listen({ path: address.socket }), "listening");
  if (process.platform !== "win32") chmodSync(address.socket, FILE_MODE);
  removeStaleRecords().catch(ignore);
  return address;
}

/** An idle process may never collect by itself what reading a large library left behind. */
async function readLibraryThenCollect() {
  const snapshot = await feed.readLibrary({});
  if (snapshot.files.length >= LARGE_LIBRARY) setImmediate(runInNewContext("gc") as () => void);
  return snapshot;
}

const extension = new Peer<ExtensionApi>(
  relay.hostLine,
  validating<typeof hostRequests, HostResults>(hostRequests, {
    ...feed,
    readLibrary: readLibraryThenCollect,
    async announce({ protocol, version, profile }) {
      const address = await (listening ??= listen());
      writeRecord({ ...address, pid: process.pid, profile, protocol, extensionVersion: version, hostVersion: VERSION });
      return { version: VERSION };
    },
  }),
);

watchLibrary(home, () => extension.notify("libraryChanged", {}));

const leave = () => process.exit(0);
const fromChrome = new FrameDecoder((json) => relay.fromChrome(json));
process.stdin.on("data", (chunk: Buffer) => fromChrome.push(chunk)).on("end", leave);
process.stdout.on("error", leave);
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, leave);
