// `tsx scripts/programs.ts chrome xvfb wiki gitea`: installs those that are missing, or prints the command that does.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { findBrowser } from "../host/chrome/locate.ts";
import { thisSystem } from "../host/system/platform.ts";
import { CLIENT_PACKAGES, CLIENTS_PREFIX } from "../tests/clients/packages.ts";
import { GITEA, GITEA_PREFIX, GITEA_VERSION } from "../tests/support/gitea-program.ts";
import { OLDEST_CHROMIUM, OLDEST_PREFIX, OLDEST_VERSION } from "../tests/support/oldest-chromium.ts";

type Installer = "debian" | "ubuntu" | "fedora" | "arch" | "darwin" | "win32";

interface Program {
  title: string;
  present(): boolean;
  /** `sudo` is dropped for root. */
  install: Partial<Record<Installer, string>>;
  /** For every system, and without `sudo`. */
  installAnywhere?: string;
}

const succeeds = (command: string) => spawnSync(command, { shell: true, stdio: "ignore" }).status === 0;
const apt = (names: string) =>
  `sudo apt-get update -qq && sudo apt-get install -qq -y --no-install-recommends ${names}`;
const DESKTOP_PACKAGES = "xvfb openbox xdotool x11-utils procps";
const WIKI_PACKAGES = "mediawiki php-cli php-sqlite3 openssl";

const PROGRAMS: Record<string, Program> = {
  chrome: {
    title: "Chrome or Chromium",
    present: () => findBrowser(thisSystem()) !== null,
    install: {
      debian: apt("chromium fonts-liberation"),
      // Ubuntu's own Chromium is a Snap, which cannot start a native host. This installs Google's package.
      ubuntu: "npx playwright install chrome",
      fedora: "sudo dnf install -y chromium",
      arch: "sudo pacman -S --noconfirm chromium",
      darwin: "brew install --cask google-chrome",
      win32: "winget install --exact --id Google.Chrome",
    },
  },
  "oldest-chrome": {
    title: `Debian's Chromium ${OLDEST_VERSION}`,
    present: () => existsSync(OLDEST_CHROMIUM) || !offersOldestChromium(),
    // Unpacked, not installed: the current Chromium stays, and has brought the libraries that both need.
    install: {
      debian: [
        "sudo apt-get update -qq",
        `mkdir -p "${OLDEST_PREFIX}"`,
        `cd "${OLDEST_PREFIX}"`,
        `apt-get download -qq "chromium-common=${OLDEST_VERSION}.*" "chromium=${OLDEST_VERSION}.*"`,
        "dpkg-deb -x chromium-common_*.deb .",
        "dpkg-deb -x chromium_*.deb .",
        "rm *.deb",
      ].join(" && "),
    },
  },
  xvfb: {
    title: "Xvfb, with openbox, xdotool and xev,",
    present: () =>
      process.platform !== "linux" ||
      ["Xvfb", "openbox", "xdotool", "xev", "xprop", "ps"].every((name) => succeeds(`command -v ${name}`)),
    install: {
      debian: apt(DESKTOP_PACKAGES),
      ubuntu: apt(DESKTOP_PACKAGES),
      fedora: "sudo dnf install -y xorg-x11-server-Xvfb openbox xdotool xev xprop procps-ng",
      arch: "sudo pacman -S --noconfirm xorg-server-xvfb openbox xdotool xorg-xev xorg-xprop procps-ng",
    },
  },
  wiki: {
    title: "Debian's or Ubuntu's MediaWiki, with PHP and SQLite,",
    present: () => existsSync("/usr/share/mediawiki") && succeeds("php -m | grep -q pdo_sqlite && command -v openssl"),
    install: { debian: apt(WIKI_PACKAGES), ubuntu: apt(WIKI_PACKAGES) },
  },
  clients: {
    title: "Claude Code, with Codex and Gemini CLI,",
    present: () =>
      Object.entries(CLIENT_PACKAGES).every(([name, version]) => {
        const file = `${CLIENTS_PREFIX}/node_modules/${name}/package.json`;
        return existsSync(file) && JSON.parse(readFileSync(file, "utf8")).version === version;
      }),
    install: {},
    installAnywhere: [
      `npm install --prefix "${CLIENTS_PREFIX}" --no-audit --no-fund`,
      ...Object.entries(CLIENT_PACKAGES).map((entry) => entry.join("@")),
    ].join(" "),
  },
  gitea: {
    title: `Gitea ${GITEA_VERSION} (from conda-forge with micromamba, or your own at GITEA_PATH)`,
    present: () => existsSync(GITEA),
    install: {},
    installAnywhere: `micromamba create -q -y -p "${GITEA_PREFIX}" -c conda-forge gitea=${GITEA_VERSION}`,
  },
};

function installer(): Installer | undefined {
  if (process.platform === "darwin" || process.platform === "win32") return process.platform;
  const release = existsSync("/etc/os-release") ? readFileSync("/etc/os-release", "utf8") : "";
  const family = release.match(/^ID(_LIKE)?=.*$/gm)?.join() ?? "";
  return (["ubuntu", "debian", "fedora", "arch"] as const).find((name) => family.includes(name));
}

/** Only Debian has a build of it, and only until its archive moves on. Lists that were never fetched prove nothing. */
function offersOldestChromium(): boolean {
  if (installer() !== "debian") return false;
  const versions = spawnSync("apt-cache", ["madison", "chromium"], { encoding: "utf8" }).stdout;
  return versions === "" || versions.includes(` ${OLDEST_VERSION}.`);
}

function ensure(program: Program): boolean {
  if (program.present()) return true;
  const root = process.getuid?.() === 0;
  const kind = installer();
  const command = program.installAnywhere ?? (kind && program.install[kind]?.replaceAll("sudo ", root ? "" : "sudo "));
  if (command && (root || program.installAnywhere || process.platform !== "linux" || succeeds("sudo -n true"))) {
    console.error(`${program.title} is missing. Installing it: ${command}`);
    spawnSync(command, { shell: true, stdio: "inherit", env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } });
    if (program.present()) return true;
  }
  console.error(
    `${program.title} is needed. Install it${command ? ` with:\n\n  ${command}\n` : ", and run this again."}`,
  );
  return false;
}

for (const name of process.argv.slice(2)) {
  const program = PROGRAMS[name];
  if (!program) throw new Error(`Unknown program "${name}". Known: ${Object.keys(PROGRAMS).join(", ")}.`);
  if (!ensure(program)) process.exitCode = 1;
}
