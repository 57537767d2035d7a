import { expect, test } from "vitest";
import { DevLayer } from "../../host/backends/extension/dev-layer.ts";
import { channelPair, Peer } from "../../shared/protocol/rpc.ts";

function connection() {
  const [near, far] = channelPair();
  const received: unknown[] = [];
  new Peer(far, (_method, params) => {
    received.push(params);
    if (JSON.stringify(params).includes("bad")) throw new Error("Refused.");
  });
  return { peer: new Peer(near, () => {}), received };
}

test("a connection gets each file once, and all of them again after a failure or a reconnect", async () => {
  const [a, b, c, bad] = ["a", "b", "c", "bad"].map((file) => ({ file }));
  const layer = new DevLayer();
  const [first, second] = [connection(), connection()];
  for (const files of [[a, b], [c, b], [c], [c, bad], [c, a]]) {
    layer.files = files;
    await layer.applyTo(first.peer).catch(() => {});
  }
  expect(first.received).toEqual([
    { files: [a, b] },
    { files: [c], keep: [1] },
    { files: [], keep: [1] },
    { files: [bad], keep: [0] },
    { files: [c, a] },
  ]);
  await layer.applyTo(second.peer);
  expect(second.received).toEqual([{ files: [c, a] }]);
});
