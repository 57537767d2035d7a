import { shellWord } from "../install/launchers.ts";
import { pathsOf, type System } from "../system/platform.ts";

export interface ClientSetup {
  client: string;
  /** The file that `text` goes into. Without one, `text` is a command to run. */
  file?: string;
  text: string;
}

/** What each MCP client needs, with an absolute path: a desktop program does not have the shell's PATH. */
export function clientSetups(launcher: string, { platform, userHome, env }: System): ClientSetup[] {
  const { join } = pathsOf(platform);
  // Windows starts a batch file only through cmd.
  const server =
    platform === "win32"
      ? { command: "cmd", args: ["/d", "/c", launcher, "mcp"] }
      : { command: launcher, args: ["mcp"] };
  const line = [server.command, ...server.args].map((word) => shellWord(word, platform)).join(" ");
  const common = JSON.stringify({ mcpServers: { xwebmcp: server } });
  const settings = {
    linux: env.XDG_CONFIG_HOME || join(userHome, ".config"),
    darwin: join(userHome, "Library", "Application Support"),
    win32: env.APPDATA || join(userHome, "AppData", "Roaming"),
  }[platform];
  return [
    { client: "Claude Code", text: `claude mcp add --scope user xwebmcp -- ${line}` },
    { client: "Codex", text: `codex mcp add xwebmcp -- ${line}` },
    { client: "Cursor", file: join(userHome, ".cursor", "mcp.json"), text: common },
    {
      client: "VS Code",
      file: join(settings, "Code", "User", "mcp.json"),
      text: JSON.stringify({ servers: { xwebmcp: { type: "stdio", ...server } } }),
    },
    { client: "Claude Desktop", file: join(settings, "Claude", "claude_desktop_config.json"), text: common },
  ];
}
