import "./without-eval.ts";
import { Engine } from "../../shared/engine/engine.ts";
import { createSandbox } from "../sandbox/worker-sandbox.ts";
import { showBadge } from "./badge.ts";
import { Bridge } from "./bridge.ts";
import { createDriver } from "./driver.ts";
import { serveViews } from "./views.ts";

/** Long enough for the reply to the request to leave. */
const RELOAD_DELAY_MS = 100;

// Chrome starts a service worker only for an event that it listens to.
chrome.runtime.onStartup.addListener(() => {});
chrome.runtime.onInstalled.addListener(({ reason }) => {
  if (reason === "install") void welcome();
});

const started = Engine.start({
  driver: createDriver(),
  sandbox: createSandbox(),
  reload: () => setTimeout(() => chrome.runtime.reload(), RELOAD_DELAY_MS),
}).then((engine) => {
  showBadge(engine);
  return { engine, bridge: new Bridge(engine) };
});
serveViews(started);

/** Chrome reports an install at every start for an extension that was loaded by a flag. */
async function welcome(): Promise<void> {
  const { welcomed } = await chrome.storage.local.get("welcomed");
  if (welcomed) return;
  await chrome.storage.local.set({ welcomed: { version: 1 } });
  await chrome.tabs.create({ url: "ui/welcome.html" });
}
