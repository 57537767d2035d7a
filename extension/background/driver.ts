import { ignore } from "../../shared/base/errors.ts";
import type { Driver, DriverEvents, Store } from "../../shared/engine/ports.ts";
import { Sequence } from "../../shared/base/waiting.ts";
import { shrinkImage } from "../../shared/page/shrink-image.ts";
import { Grants } from "../../shared/policy/grants.ts";
import { parseWebUrl } from "../../shared/tools/patterns.ts";
import { FRAME_PORT } from "../content/port-name.ts";
import { portChannel } from "../port-channel.ts";
import { registerFrameScripts, startFrameScripts } from "./content-scripts.ts";
import { ChromeDebugger } from "./debugger.ts";
import { Downloads } from "./downloads.ts";
import type { ChromeTabs } from "./tabs/chrome-tabs.ts";
import { blockWrites, liftEarlierBlocks } from "./tabs/write-block.ts";

function storeIn(area: chrome.storage.StorageArea): Store {
  return { get: async (key) => (await area.get(key))[key], set: (key, value) => area.set({ [key]: value }) };
}

function connectFrame(events: DriverEvents, port: chrome.runtime.Port): void {
  const { tab, frameId, url = "", origin = "", documentLifecycle } = port.sender ?? {};
  if (tab?.id === undefined || documentLifecycle === "prerender") return port.disconnect();
  // A blank or `srcdoc` frame has its maker's origin.
  events.frameConnected({ tabId: tab.id, top: frameId === 0, url: parseWebUrl(url) ? url : origin }, portChannel(port));
}

/** Call it while the service worker's script first runs, as Chrome asks of every listener. */
export function createDriver(chromeTabs: ChromeTabs): Driver {
  const { agents, focus } = chromeTabs;
  const chromeDebugger = new ChromeDebugger();
  const downloads = new Downloads();
  const grantReads = new Sequence();
  const earlyPorts = new Set<chrome.runtime.Port>();
  let events: DriverEvents | undefined;
  let grants: string[] = [];

  const readGrants = () =>
    grantReads.run(async () => {
      const before = new Grants(grants);
      grants = (await chrome.permissions.getAll()).origins ?? [];
      events?.grantsChanged();
      const now = new Grants(grants);
      const isNew = (address: string) => {
        const url = parseWebUrl(address);
        return url ? now.cover(url) && !before.cover(url) : address.startsWith("about:");
      };
      for (const { id, asleep } of chromeTabs.tabs.values()) {
        if (asleep !== "discarded" && grants.length > 0) void startFrameScripts(id, isNew);
      }
    });

  chrome.permissions.onAdded.addListener(() => events && void readGrants());
  chrome.permissions.onRemoved.addListener(() => events && void readGrants());
  chrome.tabs.onRemoved.addListener((tabId) => chromeDebugger.forget(tabId));
  // A page in the back/forward cache missed every grant and restart since it left.
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId, transitionQualifiers }) => {
    if (frameId === 0 && transitionQualifiers.includes("forward_back")) void startFrameScripts(tabId, () => true);
  });
  chrome.runtime.onConnect.addListener((port) => {
    if (port.name !== FRAME_PORT) return;
    if (events) return connectFrame(events, port);
    earlyPorts.add(port);
    port.onDisconnect.addListener(() => earlyPorts.delete(port));
  });

  return {
    tabs: chromeTabs.tabs,
    get grants() {
      return grants;
    },
    remote: false,
    user: {
      screen: focus.headless ? undefined : focus,
      frontTab: () => focus.frontTab(),
      lend: (tabId) => agents.lend(tabId),
      takeBack: (tabId) => agents.takeBack(tabId),
      reload: (tabId) => chrome.tabs.reload(tabId),
      blockWrites,
    },
    webmcpAdvice: "Turn on chrome://flags/#enable-webmcp-testing and restart Chrome.",
    stores: { lasting: storeIn(chrome.storage.local), session: storeIn(chrome.storage.session) },

    async start(given) {
      // Content scripts share a process with their page, and the settings decide what needs the user's yes.
      const guardSettings = chrome.storage.local.setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" });
      await Promise.all([
        guardSettings,
        chromeTabs.load(),
        chromeDebugger.dropEarlierSessions(),
        registerFrameScripts(),
        liftEarlierBlocks(),
      ]);
      events = given;
      chromeTabs.events = given;
      for (const port of earlyPorts) connectFrame(given, port);
      await readGrants();
    },
    targetId: (tabId) => chromeDebugger.targetId(tabId),
    refreshTab: (tabId) => chromeTabs.refresh(tabId),
    openTab: () => chromeTabs.open(),
    adoptPopup: (tabId, duringCall) => chromeTabs.adopt(tabId, duringCall),
    navigate: (tabId, url) => chrome.tabs.update(tabId, { url }).then(ignore),
    closeTab: (tabId) => chromeTabs.close(tabId),
    showTab: (tabId) => (agents.keep(tabId), focus.show(tabId)),
    attach: (tabId) => chromeDebugger.attach(tabId),
    finishedDownload: (url, startedAt, signal) => downloads.finished(url, startedAt, signal),
    shrinkImage,
  };
}
