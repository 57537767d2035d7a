import { isOverlay } from "../../shared/page/recorder/overlay.ts";
import { startRecorder } from "../../shared/page/recorder/recorder.ts";
import { findClosedRootsBy, forNow } from "../../shared/page/runtime/dom/tree.ts";
import { portChannel } from "../port-channel.ts";
import { RECORDER_PORT } from "./port-name.ts";

// This file runs again whenever the document may be without a recorder, in the same world as before.
const world = globalThis as { xwebmcpRecorder?: { closed: boolean } };
if (world.xwebmcpRecorder?.closed !== false) {
  const mayHost = (element: Element) => element instanceof HTMLElement && !isOverlay(element);
  findClosedRootsBy(
    forNow((host: Element) => (mayHost(host) ? chrome.dom.openOrClosedShadowRoot(host as HTMLElement) : null)),
  );
  world.xwebmcpRecorder = startRecorder(portChannel(chrome.runtime.connect({ name: RECORDER_PORT })));
}
