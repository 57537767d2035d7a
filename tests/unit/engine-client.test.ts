import { afterEach, expect, test, vi } from "vitest";
import { EngineClient } from "../../host/backends/extension/engine-client.ts";
import { CodedError } from "../../shared/base/errors.ts";
import { VERSION } from "../../shared/base/product.ts";
import { channelPair, Peer } from "../../shared/protocol/rpc.ts";
import { until } from "../support/until.ts";

afterEach(() => vi.useRealTimers());

/** The far end of the link: it records requests, and drops the connection on those named in `dropOn`. */
function setUp({ up = true, version = VERSION, watching = true } = {}) {
  const far = { up, calls: [], dropOn: [], connects: 0, warnings: [], peer: undefined, onChange: undefined };
  const connect = async () => {
    far.connects++;
    if (!far.up) throw new CodedError("browser_not_connected", "closed");
    const [near, end] = channelPair();
    const peer = new Peer(end, (method, params) => {
      far.calls.push({ method, params });
      if (far.dropOn[0] === method && far.dropOn.shift()) peer.close();
      if (params.files?.[0] === "bad") throw new CodedError("too_large", "too much");
      return { version, repl_id: "repl-1", tabs: [] };
    });
    far.peer = peer;
    return near;
  };
  const watch = (onChange) => {
    far.onChange = onChange;
    return () => (far.onChange = undefined);
  };
  const client = new EngineClient(connect, {
    watch: watching ? watch : undefined,
    warn: (line) => far.warnings.push(line),
  });
  const sent = (method: string) => far.calls.filter((call) => call.method === method).map(({ params }) => params);
  return { far, client, sent };
}

test("it connects at the first call, once for many, and is refused at once while Chrome is closed", async () => {
  const { far, client, sent } = setUp({ up: false });
  expect(far.connects).toBe(0);
  await expect(client.listTabs({})).rejects.toMatchObject({ code: "browser_not_connected" });
  expect(far.onChange, "it does not take whichever profile comes first").toBeUndefined();
  far.up = true;
  await Promise.all([client.listTabs({}), client.listTabs({})]);
  expect([far.connects, sent("hello").length]).toEqual([2, 1]);
});

test("a lost invocation, cell or action is outcome_unknown and is not sent again", async () => {
  const { far, client, sent } = setUp();
  await client.repl({ code: "" });
  far.dropOn = ["invoke", "repl", "openTab"];
  expect(await client.invoke({ tool: "a/b", tab_id: 4 })).toMatchObject({
    status: "error",
    code: "outcome_unknown",
    invocation_id: expect.any(String),
    diagnostics: { tab_id: 4 },
  });
  expect(await client.repl({ code: "" })).toMatchObject({
    success: false,
    code: "outcome_unknown",
    repl_id: "repl-1",
    repl_terminated: true,
  });
  await expect(client.openTab({ url: "" })).rejects.toMatchObject({ code: "outcome_unknown" });
  await client.listTabs({});
  expect(["invoke", "repl", "openTab"].map((method) => sent(method).length)).toEqual([1, 2, 1]);
});

test("a lost read is asked once more, and no more", async () => {
  const { far, client, sent } = setUp();
  far.dropOn = ["listTabs"];
  expect(await client.listTabs({})).toMatchObject({ tabs: [] });
  far.dropOn = ["listTabs", "listTabs", "listTabs"];
  await expect(client.listTabs({})).rejects.toMatchObject({ code: "browser_not_connected" });
  expect(sent("listTabs")).toHaveLength(4);
});

test("after a drop it waits with no timer, then returns by itself with its key and dev layer", async () => {
  const { far, client, sent } = setUp();
  await client.setDevTools({ files: [{ file: "a.js" }] });
  vi.useFakeTimers();
  far.up = false;
  far.peer.close();
  await vi.advanceTimersByTimeAsync(0);
  expect([vi.getTimerCount(), far.connects]).toEqual([0, 2]);
  vi.useRealTimers();
  const before = sent("setDevTools").length;
  far.up = true;
  far.onChange();
  await until(() => sent("setDevTools").length > before && !far.onChange);
  expect(sent("hello")[1].key).toBe(sent("hello")[0].key);
  expect(sent("setDevTools").at(-1)).toEqual({ files: [{ file: "a.js" }] });
});

test("a call just after a drop waits for the host, but not for ever", async () => {
  const { far, client, sent } = setUp();
  await client.listTabs({});
  vi.useFakeTimers();
  const drop = async () => {
    far.up = false;
    far.peer.close();
    await vi.advanceTimersByTimeAsync(0);
  };
  await drop();
  const waiting = client.invoke({ tool: "a/b" });
  await vi.advanceTimersByTimeAsync(2000);
  far.up = true;
  far.onChange();
  await waiting;
  expect(sent("invoke")).toHaveLength(1);

  await drop();
  const refusal = client.invoke({ tool: "a/b" }).catch((error) => error.code);
  await vi.advanceTimersByTimeAsync(6000);
  expect(await refusal).toBe("browser_not_connected");
});

test("a call that is cancelled while it waits is never sent", async () => {
  const { client, sent } = setUp();
  await expect(client.invoke({ tool: "a/b" }, { signal: AbortSignal.abort() })).rejects.toThrow();
  expect(sent("invoke")).toEqual([]);
});

test("with nothing to watch it reconnects only for a call, and never after close", async () => {
  const { far, client } = setUp({ watching: false });
  far.dropOn = ["invoke"];
  await client.invoke({ tool: "a/b" });
  expect(far.connects).toBe(1);
  await client.listTabs({});
  await client.close();
  await expect(client.listTabs({})).rejects.toThrow(/closed/);
  expect(far.connects).toBe(2);
});

test("a dev layer that is refused does not block other calls", async () => {
  const { far, client } = setUp();
  await expect(client.setDevTools({ files: ["bad"] })).rejects.toMatchObject({ code: "too_large" });
  far.dropOn = ["listTabs"];
  expect(await client.listTabs({})).toMatchObject({ tabs: [] });
});

test("another version is named, once", async () => {
  const { far, client } = setUp({ version: "0.0.1" });
  far.dropOn = ["listTabs"];
  await client.listTabs({});
  expect(far.warnings).toEqual([expect.stringContaining(`0.0.1 and this xwebmcp is ${VERSION}`)]);
});

test("a call that waits for the user outlasts its timeout for as long as the browser still answers", async () => {
  vi.useFakeTimers();
  const [near, far] = channelPair();
  let hello;
  new Peer(far, async (method, params, { signal }) => {
    if (method === "hello") return ((hello = params), { version: VERSION });
    await new Promise((resolve) => setTimeout(resolve, 45_000));
    return { status: signal.aborted ? "canceled" : "completed" };
  });
  const reply = new EngineClient(async () => near, { siteWait: 45 }).invoke({ tool: "a/b", timeout_sec: 1 });
  await vi.advanceTimersByTimeAsync(46_000);
  expect([await reply, hello.site_wait_sec]).toEqual([{ status: "completed" }, 45]);
});
