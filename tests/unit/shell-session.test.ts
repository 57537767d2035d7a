import { afterEach, expect, test, vi } from "vitest";
import { serveSession } from "../../host/shell/serve.ts";
import { channelPair } from "../../shared/protocol/rpc.ts";

const MINUTE = 60_000;
afterEach(() => vi.useRealTimers());

test("a session ends 30 minutes after its last command, and never during one", async () => {
  vi.useFakeTimers();
  const end = vi.fn(async () => {});
  const browser = new Proxy({}, { get: () => async () => null });
  const accept = serveSession({ name: "a", options: {}, browser, allowedFolders: [], warnings: [], end });
  await vi.advanceTimersByTimeAsync(29 * MINUTE);
  const [command, session] = channelPair();
  accept(session);
  await vi.advanceTimersByTimeAsync(60 * MINUTE);
  command.close();
  await vi.advanceTimersByTimeAsync(29 * MINUTE);
  expect(end).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  expect(end).toHaveBeenCalledOnce();
});
