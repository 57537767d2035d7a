import { ALL_SITES, EXTENSION_KEY, VERSION } from "../shared/base/product.ts";

const icons = { 16: "icons/16.png", 32: "icons/32.png", 48: "icons/48.png", 128: "icons/128.png" };

/** docs/security.md gives the reason for each permission. */
export const manifest = {
  manifest_version: 3,
  name: "xwebmcp",
  description: "Lets your MCP client work in this browser through typed tools, on the sites that you grant.",
  version: VERSION,
  key: EXTENSION_KEY,
  minimum_chrome_version: "140",
  icons,
  action: { default_title: "xwebmcp", default_popup: "ui/popup.html", default_icon: icons },
  side_panel: { default_path: "ui/panel.html" },
  background: { service_worker: "background/main.ts", type: "module" as const },
  permissions: [
    "contextMenus",
    "debugger",
    "declarativeNetRequest",
    "downloads",
    "idle",
    "nativeMessaging",
    "notifications",
    "offscreen",
    "scripting",
    "sidePanel",
    "storage",
    "tabGroups",
    "tabs",
    "webNavigation",
    "webRequest",
  ] satisfies chrome.runtime.ManifestPermission[],
  optional_host_permissions: ALL_SITES,
  sandbox: { pages: ["sandbox/sandbox.html"] },
  content_security_policy: {
    extension_pages: "script-src 'self'; object-src 'none'",
    sandbox: "sandbox allow-scripts; default-src 'none'; script-src 'self' 'unsafe-eval' blob:; worker-src blob:",
  },
};
