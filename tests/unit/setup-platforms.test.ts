import { describe, expect, test } from "vitest";
import { BROWSER_NAMES } from "../../host/chrome/browsers.ts";
import { CLIENT_NAMES } from "../../host/install/record.ts";
import { mcpClient, serverCommand } from "../../host/setup/clients/catalog.ts";
import { grantOrigins } from "../../host/backends/launch/grant-patterns.ts";
import { locate } from "../../host/chrome/locate.ts";

const HOMES = { linux: "/home/u", darwin: "/Users/u", win32: "C:\\Users\\u" };
const MANIFEST = "NativeMessagingHosts/dev.xwebmcp.host.json";

/** `files` maps a path to what it resolves to, or to `true`. */
const system = (platform, files = {}, env = {}) => ({
  platform,
  userHome: HOMES[platform],
  env,
  realPath: (path) => (files[path] === true ? path : (files[path] ?? null)),
});

describe("where each browser is set up", () => {
  const places = {
    chrome: ["google-chrome", "Google/Chrome", "Google\\Chrome", "Google\\Chrome"],
    beta: ["google-chrome-beta", "Google/Chrome Beta", "Google\\Chrome Beta", "Google\\Chrome"],
    dev: ["google-chrome-unstable", "Google/Chrome Dev", "Google\\Chrome Dev", "Google\\Chrome"],
    canary: ["google-chrome-canary", "Google/Chrome Canary", "Google\\Chrome SxS", "Google\\Chrome"],
    chromium: ["chromium", "Chromium", "Chromium", "Chromium"],
    edge: ["microsoft-edge", "Microsoft Edge", "Microsoft\\Edge", "Microsoft\\Edge"],
    brave: [
      "BraveSoftware/Brave-Browser",
      "BraveSoftware/Brave-Browser",
      "BraveSoftware\\Brave-Browser",
      "Google\\Chrome",
    ],
  };

  test.each(BROWSER_NAMES)("%s", (browser) => {
    const [linux, mac, windows, key] = places[browser];
    expect(locate({ browser }, system("linux"))).toMatchObject({
      dataDir: `/home/u/.config/${linux}`,
      manifests: [`/home/u/.config/${linux}/${MANIFEST}`],
      registryKeys: [],
    });
    expect(locate({ browser }, system("darwin")).manifests[0]).toBe(
      `/Users/u/Library/Application Support/${mac}/${MANIFEST}`,
    );
    const target = locate({ browser }, system("win32"));
    expect(target.dataDir).toBe(`C:\\Users\\u\\AppData\\Local\\${windows}\\User Data`);
    expect(target.registryKeys).toContain(`HKCU\\Software\\${key}\\NativeMessagingHosts\\dev.xwebmcp.host`);
  });

  test("Brave also gets the folder that it reads whatever its data folder", () => {
    expect(locate({ browser: "brave" }, system("darwin")).manifests[1]).toBe(
      `/Users/u/Library/Application Support/Google/Chrome/${MANIFEST}`,
    );
    expect(locate({ browser: "brave", userDataDir: "/data" }, system("linux")).manifests).toEqual([
      `/data/${MANIFEST}`,
      `/home/u/.config/BraveSoftware/Brave-Browser/${MANIFEST}`,
    ]);
  });

  test("the environment moves the data folder as it does for the browser", () => {
    const dataDir = (platform, env) => locate({ browser: "chrome" }, system(platform, {}, env)).dataDir;
    expect(dataDir("linux", { XDG_CONFIG_HOME: "/x" })).toBe("/x/google-chrome");
    expect(dataDir("linux", { XDG_CONFIG_HOME: "/x", CHROME_CONFIG_HOME: "/c" })).toBe("/c/google-chrome");
    expect(dataDir("win32", { LOCALAPPDATA: "D:\\L" })).toBe("D:\\L\\Google\\Chrome\\User Data");
  });
});

describe("finding a browser", () => {
  test.each([
    ["linux", "/opt/bin/brave", { PATH: "/opt/bin" }, "brave"],
    ["linux", "/usr/bin/google-chrome-stable", {}, "chrome"],
    ["linux", "/x/Chromium", { CHROME_PATH: "/x/Chromium" }, "chromium"],
    ["darwin", "/Users/u/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge", {}, "edge"],
    ["win32", "C:\\P86\\Microsoft\\Edge\\Application\\msedge.exe", { "ProgramFiles(x86)": "C:\\P86" }, "edge"],
    ["win32", "C:\\Users\\u\\AppData\\Local\\Google\\Chrome SxS\\Application\\chrome.exe", {}, "canary"],
  ])("on %s at %s", (platform, program, env, browser) => {
    expect(locate({}, system(platform, { [program]: true }, env))).toMatchObject({ browser, program });
  });

  test.each([
    ["linux", "/usr/bin/google-chrome-beta", "beta"],
    ["linux", "/opt/google/chrome-unstable/chrome", "dev"],
    ["linux", "/home/dev/beta/chrome", "chrome"],
    ["darwin", "/Applications/Google Chrome Dev.app/Contents/MacOS/Google Chrome Dev", "dev"],
    ["darwin", "/Applications/Google Chrome Canary.app/Contents/MacOS/Google Chrome Canary", "canary"],
    ["win32", "C:\\P\\Google\\Chrome\\Application\\chrome.exe", "chrome"],
    ["win32", "C:\\P\\Google\\Chrome Beta\\Application\\chrome.exe", "beta"],
    ["win32", "C:\\L\\Google\\Chrome SxS\\Application\\chrome.exe", "canary"],
    ["win32", "C:\\L\\Chromium\\Application\\chrome.exe", "chromium"],
  ])("on %s, a CHROME_PATH of %s, or a link to it, is %s", (platform, program, browser) => {
    const { dataDir } = locate({ browser }, system(platform));
    for (const CHROME_PATH of [program, "/bin/browser"]) {
      const target = locate({}, system(platform, { [CHROME_PATH]: program }, { CHROME_PATH }));
      expect(target).toMatchObject({ browser, dataDir, program: CHROME_PATH });
    }
  });

  test("none, or a wrong CHROME_PATH, says what to do", () => {
    expect(() => locate({}, system("darwin"))).toThrow(/Install one, or set CHROME_PATH/);
    expect(() => locate({}, system("linux", {}, { CHROME_PATH: "/gone" }))).toThrow(/\/gone, which does not exist/);
  });

  const snap = { "/snap/bin/chromium": "/usr/bin/snap", "/usr/bin/chromium-browser": true };

  test.each([
    ["Snap", {}, snap],
    ["Snap", { browser: "chromium" }, { ...snap, "/usr/bin/google-chrome": true }],
    ["Snap", { userDataDir: "/home/u/snap/chromium/common/chromium" }, {}],
    ["Flatpak", {}, { "/var/lib/flatpak/app/com.google.Chrome": true }],
    ["Flatpak", { browser: "brave" }, { "/home/u/.local/share/flatpak/app/com.brave.Browser": true }],
    ["Flatpak", { userDataDir: "/home/u/.var/app/com.google.Chrome/config/google-chrome" }, {}],
  ])("a %s is said not to work: %j", (packaging, options, files) => {
    const attempt = () => locate(options, system("linux", files, { PATH: "/snap/bin" }));
    expect(attempt).toThrow(new RegExp(`as a ${packaging}.*cannot work`));
  });

  test("a browser that can work is chosen over a Snap", () => {
    expect(locate({}, system("linux", { ...snap, "/usr/bin/brave-browser": true })).browser).toBe("brave");
  });
});

describe("where each client keeps its servers", () => {
  const fileOf = (name, ...of) => mcpClient(name, system(...of)).file;

  test("by default", () => {
    expect(CLIENT_NAMES.map((name) => fileOf(name, "darwin"))).toEqual([
      "/Users/u/.claude.json",
      "/Users/u/.codex/config.toml",
      "/Users/u/.gemini/settings.json",
      "/Users/u/.cursor/mcp.json",
      "/Users/u/Library/Application Support/Code/User/mcp.json",
      "/Users/u/Library/Application Support/Claude/claude_desktop_config.json",
    ]);
    expect(fileOf("vscode", "win32")).toBe("C:\\Users\\u\\AppData\\Roaming\\Code\\User\\mcp.json");
  });

  test("where its own variable says", () => {
    const env = { CLAUDE_CONFIG_DIR: "/a", CODEX_HOME: "/b", GEMINI_CLI_HOME: "/c", XDG_CONFIG_HOME: "/d" };
    expect(["claude-code", "codex", "gemini", "vscode"].map((name) => fileOf(name, "linux", {}, env))).toEqual([
      "/a/.claude.json",
      "/b/config.toml",
      "/c/.gemini/settings.json",
      "/d/Code/User/mcp.json",
    ]);
  });

  test("in the private folder of Claude Desktop's packaged build", () => {
    const folder = "C:\\Users\\u\\AppData\\Local\\Packages\\Claude_pzs8sxrjxfjjc\\LocalCache\\Roaming\\Claude";
    expect(fileOf("claude-desktop", "win32", { [folder]: true })).toBe(`${folder}\\claude_desktop_config.json`);
    expect(fileOf("claude-desktop", "win32")).toContain("AppData\\Roaming\\Claude\\");
  });

  test("Windows starts the launcher through cmd", () => {
    const launcher = "C:\\Users\\a b\\xwebmcp.cmd";
    expect(serverCommand(launcher, system("win32"))).toEqual({ command: "cmd", args: ["/d", "/c", launcher, "mcp"] });
  });
});

describe("--grant", () => {
  test.each([
    ["https://Shop.example", ["https://shop.example/*"]],
    ["http://a.localhost:8080/*", ["http://a.localhost:8080/*"]],
    ["*://*.example.com/*", ["https://*.example.com/*", "http://*.example.com/*"]],
    ["<all_urls>", ["https://*/*", "http://*/*"]],
  ])("%s", (pattern, origins) => expect(grantOrigins(pattern)).toEqual(origins));

  test.each(["", "example.com", "file:///*", "https://example.com/admin/*", "https://a*b/*"])(
    "refuses %j",
    (pattern) => {
      expect(() => grantOrigins(pattern)).toThrow(/is not a site to grant/);
    },
  );
});
