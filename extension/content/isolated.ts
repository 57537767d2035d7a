import { startFrameScript } from "../../shared/page/webmcp/isolated.ts";
import { portChannel } from "../port-channel.ts";
import { FRAME_PORT } from "./port-name.ts";

interface Running {
  script: ReturnType<typeof startFrameScript>;
  runtime: typeof chrome.runtime;
}

// This file runs again after a grant and after the service worker restarts, in the same world as before.
const world = globalThis as { xwebmcp?: Running };
const earlier = world.xwebmcp;
// A script from before an extension reload has lost its id, and can never connect again.
if (earlier?.runtime.id) earlier.script.reconnect();
else {
  earlier?.script.retire();
  const { runtime } = chrome;
  const dead = { send() {}, close() {} };
  const script = startFrameScript(() => (runtime.id ? portChannel(runtime.connect({ name: FRAME_PORT })) : dead));
  world.xwebmcp = { script, runtime };
}
