import { homedir } from "node:os";
import { join } from "node:path";

/** The oldest Chrome that we support. Debian's packages of it are unpacked beside the installed browser. */
export const OLDEST_VERSION = 150;

const CACHE = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");

export const OLDEST_PREFIX = join(CACHE, "xwebmcp-tests", `chromium-${OLDEST_VERSION}`);
export const OLDEST_CHROMIUM = join(OLDEST_PREFIX, "usr", "lib", "chromium", "chromium");
