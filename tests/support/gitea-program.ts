import { homedir } from "node:os";
import { join } from "node:path";

export const GITEA_VERSION = "1.25.5";

export const AS_ROOT = process.getuid?.() === 0;

/** Shared by all checkouts. Gitea does not run as root, so root's copy lies where `nobody` can read it. */
const CACHE = AS_ROOT ? "/var/cache" : (process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"));

export const GITEA_PREFIX = join(CACHE, "xwebmcp-tests", `gitea-${GITEA_VERSION}`);
export const GITEA = process.env.GITEA_PATH ?? join(GITEA_PREFIX, "bin", "gitea");
