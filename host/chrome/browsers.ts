export interface BrowserData {
  title: string;
  /** Of its own pages, such as `chrome://extensions`. */
  scheme: string;
  /** `dataDir` is under `~/.config`. */
  linux: { dataDir: string; commands: string[]; snap?: string; flatpak?: string };
  /** `dataDir` is under `~/Library/Application Support`. */
  darwin: { dataDir: string; app: string };
  /** `folder` holds `User Data` under `%LOCALAPPDATA%`, and `Application` there or under Program Files. */
  win32: { folder: string; program: string; registryKeys: string[] };
  /** A data folder in which it looks for native hosts, whichever data folder it runs in. */
  fixedHostFolder?: { linux: string; darwin: string };
}

/** On Windows every channel of Chrome reads this one key. */
const CHROME_KEY = "Google\\Chrome";

const table = {
  chrome: {
    title: "Google Chrome",
    scheme: "chrome",
    linux: {
      dataDir: "google-chrome",
      commands: ["google-chrome", "google-chrome-stable"],
      flatpak: "com.google.Chrome",
    },
    darwin: { dataDir: "Google/Chrome", app: "Google Chrome" },
    win32: { folder: "Google\\Chrome", program: "chrome.exe", registryKeys: [CHROME_KEY] },
  },
  beta: {
    title: "Google Chrome Beta",
    scheme: "chrome",
    linux: { dataDir: "google-chrome-beta", commands: ["google-chrome-beta"] },
    darwin: { dataDir: "Google/Chrome Beta", app: "Google Chrome Beta" },
    win32: { folder: "Google\\Chrome Beta", program: "chrome.exe", registryKeys: [CHROME_KEY] },
  },
  dev: {
    title: "Google Chrome Dev",
    scheme: "chrome",
    linux: { dataDir: "google-chrome-unstable", commands: ["google-chrome-unstable"], flatpak: "com.google.ChromeDev" },
    darwin: { dataDir: "Google/Chrome Dev", app: "Google Chrome Dev" },
    win32: { folder: "Google\\Chrome Dev", program: "chrome.exe", registryKeys: [CHROME_KEY] },
  },
  canary: {
    title: "Google Chrome Canary",
    scheme: "chrome",
    linux: { dataDir: "google-chrome-canary", commands: ["google-chrome-canary"] },
    darwin: { dataDir: "Google/Chrome Canary", app: "Google Chrome Canary" },
    win32: { folder: "Google\\Chrome SxS", program: "chrome.exe", registryKeys: [CHROME_KEY] },
  },
  chromium: {
    title: "Chromium",
    scheme: "chrome",
    linux: {
      dataDir: "chromium",
      commands: ["chromium", "chromium-browser"],
      snap: "chromium",
      flatpak: "org.chromium.Chromium",
    },
    darwin: { dataDir: "Chromium", app: "Chromium" },
    win32: { folder: "Chromium", program: "chrome.exe", registryKeys: ["Chromium"] },
  },
  edge: {
    title: "Microsoft Edge",
    scheme: "edge",
    linux: {
      dataDir: "microsoft-edge",
      commands: ["microsoft-edge", "microsoft-edge-stable"],
      flatpak: "com.microsoft.Edge",
    },
    darwin: { dataDir: "Microsoft Edge", app: "Microsoft Edge" },
    win32: { folder: "Microsoft\\Edge", program: "msedge.exe", registryKeys: ["Microsoft\\Edge"] },
  },
  brave: {
    title: "Brave",
    scheme: "brave",
    linux: {
      dataDir: "BraveSoftware/Brave-Browser",
      commands: ["brave-browser", "brave"],
      snap: "brave",
      flatpak: "com.brave.Browser",
    },
    darwin: { dataDir: "BraveSoftware/Brave-Browser", app: "Brave Browser" },
    win32: {
      folder: "BraveSoftware\\Brave-Browser",
      program: "brave.exe",
      registryKeys: ["BraveSoftware\\Brave-Browser", CHROME_KEY],
    },
    fixedHostFolder: { linux: "BraveSoftware/Brave-Browser", darwin: "Google/Chrome" },
  },
} satisfies Record<string, BrowserData>;

export type BrowserName = keyof typeof table;

export const BROWSERS: Record<BrowserName, BrowserData> = table;

/** In order of preference. */
export const BROWSER_NAMES = Object.keys(table) as BrowserName[];
