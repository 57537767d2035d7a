import type { ClientName } from "../../install/record.ts";
import { pathsOf, type System } from "../../system/platform.ts";

/** Above the longest call, with time for the user's answers. */
const TIMEOUT_SEC = 600;

/** One MCP client, and where it keeps its user's settings on this system. */
export interface McpClient {
  name: ClientName;
  title: string;
  file: string;
  /** The key of its table of servers. */
  section: string;
  /** What an entry needs beside its command. */
  fixed?: Record<string, string>;
  /** An entry's setting for how long a call may take, and the least that it should be. */
  timeout?: [key: string, least: number];
  skills?: string;
  /** It is installed if this folder exists, or `program` is on the PATH. */
  folder: string;
  program?: string;
}

function settingsFolder({ platform, userHome, env }: System): string {
  const { join } = pathsOf(platform);
  if (platform === "win32") return env.APPDATA || join(userHome, "AppData", "Roaming");
  if (platform === "darwin") return join(userHome, "Library", "Application Support");
  return env.XDG_CONFIG_HOME || join(userHome, ".config");
}

/** Windows gives the packaged build a private copy of the roaming folder, and it reads no other. */
function claudeDesktopFolder(system: System): string {
  const { platform, userHome, env } = system;
  const { join } = pathsOf(platform);
  const packaged = join(env.LOCALAPPDATA || join(userHome, "AppData", "Local"), "Packages", "Claude_pzs8sxrjxfjjc");
  const own = join(packaged, "LocalCache", "Roaming", "Claude");
  return platform === "win32" && system.realPath(own) ? own : join(settingsFolder(system), "Claude");
}

export function mcpClient(name: ClientName, system: System): McpClient {
  const { userHome, env } = system;
  const { join, resolve } = pathsOf(system.platform);
  const keeping = (folder: string, file: string) => ({
    name,
    folder: resolve(folder),
    file: resolve(folder, file),
    skills: resolve(folder, "skills"),
    section: "mcpServers",
  });
  switch (name) {
    case "claude-code":
      return {
        ...keeping(env.CLAUDE_CONFIG_DIR || join(userHome, ".claude"), ".claude.json"),
        ...(!env.CLAUDE_CONFIG_DIR && { file: join(userHome, ".claude.json") }),
        title: "Claude Code",
        program: "claude",
        fixed: { type: "stdio" },
      };
    case "codex":
      return {
        ...keeping(env.CODEX_HOME || join(userHome, ".codex"), "config.toml"),
        title: "Codex",
        program: "codex",
        section: "mcp_servers",
        timeout: ["tool_timeout_sec", TIMEOUT_SEC],
      };
    case "gemini":
      return {
        ...keeping(join(env.GEMINI_CLI_HOME || userHome, ".gemini"), "settings.json"),
        title: "Gemini CLI",
        program: "gemini",
        timeout: ["timeout", TIMEOUT_SEC * 1000],
      };
    case "cursor":
      return { ...keeping(join(userHome, ".cursor"), "mcp.json"), title: "Cursor", program: "cursor" };
    case "vscode":
      return {
        ...keeping(join(settingsFolder(system), "Code", "User"), "mcp.json"),
        title: "VS Code",
        program: "code",
        section: "servers",
        fixed: { type: "stdio" },
        skills: join(userHome, ".copilot", "skills"),
      };
    case "claude-desktop":
      return {
        ...keeping(claudeDesktopFolder(system), "claude_desktop_config.json"),
        title: "Claude Desktop",
        skills: undefined,
      };
  }
}

export function isOnPath(program: string, { platform, env, realPath }: System): boolean {
  const windows = platform === "win32";
  const names = windows ? [`${program}.cmd`, `${program}.exe`] : [program];
  const folders = (env.PATH ?? "").split(windows ? ";" : ":").filter(Boolean);
  return folders.some((folder) => names.some((name) => realPath(pathsOf(platform).join(folder, name))));
}

export function isInstalled({ folder, file, program }: McpClient, system: System): boolean {
  return [folder, file].some((path) => system.realPath(path)) || (program !== undefined && isOnPath(program, system));
}

/** With an absolute path, since a desktop program does not have the shell's PATH. */
export function serverCommand(launcher: string, { platform }: System): { command: string; args: string[] } {
  // Windows starts a batch file only through cmd.
  return platform === "win32"
    ? { command: "cmd", args: ["/d", "/c", launcher, "mcp"] }
    : { command: launcher, args: ["mcp"] };
}
