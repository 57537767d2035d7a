import { onTestFinished } from "vitest";
import { PROTOCOL } from "../../shared/base/product.ts";
import { Engine } from "../../shared/engine/engine.ts";
import { controlDispatch } from "../../shared/engine/serve/control.ts";
import { controlState } from "../../shared/engine/serve/control-state.ts";
import type { EngineApi } from "../../shared/protocol/browser.ts";
import { channelPair, Peer } from "../../shared/protocol/rpc.ts";
import { startRunner } from "../../shared/sandbox/runner/runner.ts";
import { MemoryDriver } from "./memory-driver.ts";
import { until } from "./until.ts";

/** The real engine and the real runner over a `MemoryDriver`, until the test ends. */
export async function memoryEngine() {
  const driver = new MemoryDriver();
  const spawn = async () => {
    const [engineEnd, workerEnd] = channelPair();
    startRunner(workerEnd);
    return engineEnd;
  };
  const engine = await Engine.start({ driver, sandbox: { spawn } });
  onTestFinished(() => engine.stop());
  const context = { signal: new AbortController().signal, onProgress() {} };
  let clients = 0;

  async function connect(hello = {}) {
    const [clientEnd, engineEnd] = channelPair();
    engine.serve(engineEnd);
    const peer = new Peer<EngineApi>(clientEnd, () => ({}));
    const key = `client-${++clients}`.padEnd(16, "-");
    await peer.call("hello", { protocol: PROTOCOL, key, name: `client ${clients}`, all_tabs: false, ...hello });
    return {
      peer,
      open: async (url = "https://a.test/") => (await peer.call("openTab", { url, look: false })).tab_id,
      invoke: (tool: string, tab_id: number, more = {}) => peer.call("invoke", { tool, tab_id, ...more }),
      cell: (code: string, more = {}, options = {}) =>
        peer.call("repl", { code, screenshot_on_error: false, ...more }, options),
    };
  }

  return {
    driver,
    connect,
    state: () => controlState(engine.controls),
    /** Does what the user would in the popup. */
    press: (method: string, params: object) => controlDispatch(engine.controls)(method, params, context),
    /** The next thing that a page is holding. */
    held: () => until(() => driver.asked.shift()),
  };
}
