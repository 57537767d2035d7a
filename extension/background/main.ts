import "./without-eval.ts";
import { Engine } from "../../shared/engine/engine.ts";
import { createSandbox } from "../sandbox/worker-sandbox.ts";
import { Bridge } from "./bridge.ts";
import { createDriver } from "./driver.ts";
import { Desk } from "./recording/desk.ts";
import { serveRecording } from "./recording/serve.ts";
import { ChromeTabs } from "./tabs/chrome-tabs.ts";
import { serveUser } from "./user/serve-user.ts";

/** Long enough for the reply to the request to leave. */
const RELOAD_DELAY_MS = 100;

// Chrome starts a service worker only for an event that it listens to.
chrome.runtime.onStartup.addListener(() => {});
chrome.runtime.onInstalled.addListener(({ reason }) => {
  if (reason === "install") void welcome();
});

const tabs = new ChromeTabs();
const started = Engine.start({
  driver: createDriver(tabs),
  sandbox: createSandbox(),
  reload: () => setTimeout(() => chrome.runtime.reload(), RELOAD_DELAY_MS),
}).then(async (engine) => {
  const bridge = new Bridge(engine);
  const desk = new Desk(engine.controls, () => bridge.host);
  engine.demonstrations.recorder = (...request) => desk.record(...request);
  await desk.restore();
  return { engine, bridge, desk };
});
serveUser(started, tabs);
serveRecording(started);

/** Chrome reports an install at every start for an extension that was loaded by a flag. */
async function welcome(): Promise<void> {
  const { welcomed } = await chrome.storage.local.get("welcomed");
  if (welcomed) return;
  await chrome.storage.local.set({ welcomed: { version: 1 } });
  await chrome.tabs.create({ url: "ui/welcome.html" });
}
