import { CONTROL_PORT, type ControlViewApi } from "../../../shared/protocol/control.ts";
import { VERSION } from "../../../shared/base/product.ts";
import { Peer } from "../../../shared/protocol/rpc.ts";
import { controlDispatch } from "../../../shared/engine/serve/control.ts";
import { controlState } from "../../../shared/engine/serve/control-state.ts";
import type { Engine } from "../../../shared/engine/engine.ts";
import { portChannel } from "../../port-channel.ts";
import type { Bridge } from "../bridge.ts";
import { throttled } from "../throttle.ts";

const UPDATE_MS = 50;

/** Serves the popup, the side panel and the first-run page. A content script has its page's origin, so it is refused. */
export function serveViews(
  started: Promise<{ engine: Engine; bridge: Bridge }>,
  lastClient: () => string | null,
): void {
  chrome.runtime.onConnect.addListener((port) => {
    if (port.name !== CONTROL_PORT) return;
    if (port.sender?.origin !== location.origin) return port.disconnect();
    const view = new Peer<ControlViewApi>(portChannel(port), async (...request) =>
      controlDispatch((await started).engine.controls)(...request),
    );
    void started.then(({ engine: { changes, controls }, bridge }) => {
      if (view.closed) return;
      const update = () =>
        view.notify("state", {
          ...controlState(controls),
          version: VERSION,
          bridge: bridge.status,
          lastClient: lastClient(),
        });
      view.onClose = changes.on(throttled(UPDATE_MS, update));
      update();
    });
  });
}
