import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { setFlagsFromString } from "node:v8";
import { type ExtensionApi, type HostResults, hostRequests } from "../../shared/api/bridge.ts";
import { ignore } from "../../shared/api/errors.ts";
import { VERSION } from "../../shared/api/product.ts";
import { Peer } from "../../shared/api/rpc.ts";
import { validating } from "../../shared/api/validate.ts";
import { currentHome, FILE_MODE } from "../home.ts";
import { libraryFeed, watchLibrary } from "../library/feed.ts";
import { isRunning } from "../processes.ts";
import { FrameDecoder } from "./framing.ts";
import { type Address, newAddress, readRecords, removeRecord, writeRecord } from "./records.ts";
import { Relay } from "./relay.ts";

// The native host. Chrome starts one for each profile, and closes its stdin when the extension goes.

// A relay keeps nothing, yet V8 would hold on to the heap that a burst of calls or a large library made it grow.
setFlagsFromString("--semi-space-growth-factor=1");
setFlagsFromString("--optimize-for-size");

const home = currentHome();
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

const extension = new Peer<ExtensionApi>(
  relay.hostLine,
  validating<typeof hostRequests, HostResults>(hostRequests, {
    ...libraryFeed(home),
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
