import { RECORDING_PORT, type RecordingViewApi } from "../../../shared/protocol/page/recording.ts";
import { Peer } from "../../../shared/protocol/rpc.ts";
import { portChannel } from "../../port-channel.ts";
import type { Desk } from "./desk.ts";

/** Serves the side panel's Record. A content script has its page's origin, so it is refused. */
export function serveRecording(started: Promise<{ desk: Desk }>): void {
  chrome.runtime.onConnect.addListener((port) => {
    if (port.name !== RECORDING_PORT) return;
    if (port.sender?.origin !== location.origin) return port.disconnect();
    const view = new Peer<RecordingViewApi>(portChannel(port), async (...request) =>
      (await started).desk.dispatch(...request),
    );
    void started.then(({ desk }) => {
      if (view.closed) return;
      const update = () => view.notify("state", desk.state);
      view.onClose = desk.changes.on(update);
      update();
    });
  });
}
