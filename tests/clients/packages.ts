import { homedir } from "node:os";
import { join } from "node:path";

/** The real clients are no dependencies of ours. They are installed here, at the versions that were last tried. */
export const CLIENTS_PREFIX = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "xwebmcp-tests", "clients");

export const CLIENT_PACKAGES = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@openai/codex": "0.177.3",
  "@google/gemini-cli": "0.72.0",
};

export const clientProgram = (name: string) => join(CLIENTS_PREFIX, "node_modules", ".bin", name);
