import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { encodeFrame, FrameDecoder } from "../../host/bridge/framing.ts";
import { connectedProfiles, connectToProfile, profileConnector } from "../../host/backends/extension/profiles.ts";
import { readRecords, socketPath } from "../../host/bridge/records.ts";
import { reloadExtension } from "../../host/backends/extension/round-trip.ts";
import { PROTOCOL, VERSION } from "../../shared/base/product.ts";
import { until } from "../support/until.ts";
import { ROOT, Workspace } from "../support/workspace.ts";

// The built host, with this test on Chrome's end of its pipes, so that each envelope can be seen.

let w: Workspace;
afterEach(() => w.close());

const WORK = { id: "aaaaaaaa", name: "Work" };
const HOME = { id: "bbbbbbbb", name: "Home" };

async function startHost({ profile = WORK, protocol = PROTOCOL, version = VERSION } = {}) {
  const { child, done } = w.spawnCli([], { command: [process.execPath, join(ROOT, "dist/host/native-host.js")] });
  const received = [];
  const decoder = new FrameDecoder((text) => received.push(JSON.parse(text)));
  child.stdout.setEncoding("latin1").on("data", (text) => decoder.push(Buffer.from(text, "latin1")));
  const send = (envelope) => child.stdin.write(encodeFrame(JSON.stringify(envelope)));
  let lastId = 0;
  const ask = async (method, params) => {
    const id = ++lastId;
    send({ line: 0, message: { id, method, params } });
    return (await until(() => received.find(({ line, message }) => line === 0 && message.id === id))).message;
  };
  await ask("announce", { protocol, version, profile });
  const record = (await readRecords(w.home)).find(({ pid }) => pid === child.pid);
  const fromClients = () => received.filter(({ line }) => line !== 0);
  const stop = (signal?) => (signal ? child.kill(signal) : child.stdin.end()) && done;
  return { record, received, fromClients, send, ask, stop };
}

async function sendRaw(path: string, ...frames: Buffer[]) {
  const socket = connect({ path }).on("error", () => {});
  socket.resume().write(Buffer.concat(frames));
  await new Promise((closed) => socket.on("close", closed));
}

test("each client has a line of its own, and either side can end it", async () => {
  w = new Workspace();
  const host = await startHost();
  const clients = [await connectToProfile(w.home), await connectToProfile(w.home)];
  const heard = clients.map((client, index) => {
    client.send({ from: index });
    return new Promise((resolve) => (client.onMessage = resolve));
  });
  await until(() => host.fromClients().length === 2);
  const lineOf = (index) => host.fromClients().find(({ message }) => message.from === index).line;
  for (const index of [1, 0]) host.send({ line: lineOf(index), message: { to: index } });
  expect(await Promise.all(heard)).toEqual([{ to: 0 }, { to: 1 }]);

  host.send({ line: lineOf(1), closed: true });
  await new Promise((resolve) => (clients[1].onClose = resolve));
  clients[0].close();
  await until(() => host.fromClients().length > 2);
  expect(host.fromClients().slice(2)).toEqual([{ line: lineOf(0), closed: true }]);
});

test("a client without the token, or with a bad frame, reaches nothing and harms no one", async () => {
  w = new Workspace();
  const host = await startHost();
  const { socket, token } = host.record;
  const greeting = encodeFrame(JSON.stringify({ token }));
  await sendRaw(socket, encodeFrame('{"token":"guess"}'), encodeFrame('"MARKER"'));
  await sendRaw(socket, Buffer.from("GET / HTTP/1.1\r\n\r\n"));
  await sendRaw(socket, greeting, encodeFrame('1,"line":0,"message":"MARKER"'));
  await sendRaw(socket, greeting, Buffer.from([255, 255, 255, 255]));
  const client = await connectToProfile(w.home);
  client.send("last");
  await until(() => host.fromClients().some(({ message }) => message === "last"));
  client.close();
  expect(JSON.stringify(host.received)).not.toContain("MARKER");
});

test("line 0 serves the library, refuses bad requests and tells of changes", async () => {
  w = new Workspace();
  const host = await startHost();
  expect((await host.ask("readSource", {})).error.code).toBe("invalid_input");
  await host.ask("setAllowed", { namespace: "shop", owner: "dev", domain: "pay.example", allowed: true });
  await until(() => host.received.some(({ message }) => message.method === "libraryChanged"));
  expect((await host.ask("readLibrary", {})).result).toMatchObject({
    files: [],
    allowed: [{ namespace: "shop", owner: "dev", domain: "pay.example" }],
  });
});

test.each(["home", "h".repeat(150)])(
  "socket and record are the owner's alone, and go with the host",
  async (homeName) => {
    w = new Workspace({ homeName });
    const host = await startHost();
    const { file, socket } = host.record;
    const modes = [w.home.run, dirname(socket), file, socket].map((path) => statSync(path).mode & 0o777);
    expect(modes).toEqual([0o700, 0o700, 0o600, 0o600]);
    expect(await connectedProfiles(w.home)).toMatchObject([WORK]);
    expect((await host.stop()).code).toBe(0);
    expect(readdirSync(w.home.run)).toEqual([]);
    expect(existsSync(dirname(socket))).toBe(dirname(socket) === w.home.run);
    expect(socketPath(w.home, "ab", "win32")).toBe(String.raw`\\.\pipe\xwebmcp-ab`);
  },
);

test("a killed host's record is cleared, and another program at its address is not taken for it", async () => {
  w = new Workspace();
  const host = await startHost();
  await host.stop("SIGKILL");
  rmSync(host.record.socket);
  const other = createServer((socket) => socket.resume().end(encodeFrame('{"answer":"guess"}')));
  await once(other.listen(host.record.socket), "listening");
  w.onClose(() => other.close());
  await expect(connectToProfile(w.home)).rejects.toMatchObject({ code: "browser_not_connected" });
  expect(readdirSync(w.home.run)).toEqual([]);
});

test("between profiles nothing is guessed, and a client stays with the one it first reached", async () => {
  w = new Workspace();
  const work = await startHost();
  const again = profileConnector(w.home);
  (await again()).close();
  const home = await startHost({ profile: HOME });
  await expect(connectToProfile(w.home)).rejects.toMatchObject({
    code: "ambiguous_profile",
    message: expect.stringMatching(/"Home".*"Work".*--profile/),
  });
  await home.ask("announce", { protocol: PROTOCOL, version: VERSION, profile: { ...HOME, name: "Family" } });
  for (const name of ["family", HOME.id]) (await connectToProfile(w.home, name)).close();

  await work.stop();
  await expect(again()).rejects.toThrow(/"Work" is not connected.*"Family"/);
  const back = await startHost();
  const channel = await again();
  channel.send("hi");
  await until(() => back.fromClients().length > 0);
  channel.close();
  expect(home.fromClients()).toEqual([]);
});

test("another protocol, and a record from a newer release, are named", async () => {
  w = new Workspace();
  const { record } = await startHost({ protocol: PROTOCOL + 1, version: "9.9.9" });
  expect((await w.cli(["tools"])).stderr).toMatch(/extension is version 9\.9\.9.*Update xwebmcp/);
  writeFileSync(record.file, JSON.stringify({ ...JSON.parse(readFileSync(record.file, "utf8")), version: 2 }));
  expect((await w.cli(["tools"])).stderr).toMatch(/has version 2, and this one reads 1/);
  expect(existsSync(record.file)).toBe(true);
});

test("set-up greets an extension in that one's own protocol, and so can have it reload", async () => {
  w = new Workspace();
  const old = await startHost({ protocol: PROTOCOL - 1, version: "0.0.1" });
  const reloading = reloadExtension(w.home, (await connectedProfiles(w.home))[0]);
  const { line, message: hello } = await until(() => old.fromClients()[0]);
  expect(hello.params.protocol).toBe(PROTOCOL - 1);
  old.send({ line, message: { id: hello.id, result: { version: "0.0.1", profile: WORK } } });
  await until(() => old.fromClients().some(({ message }) => message?.method === "reload"));
  await old.stop();
  await startHost();
  expect(await reloading).toMatchObject({ extensionVersion: VERSION });
});
