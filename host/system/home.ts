import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const FOLDER_MODE = 0o700;
export const FILE_MODE = 0o600;

export const DEFAULT_HOME_NAME = ".xwebmcp";

/** Set for a browser that we launch: it shares the library, but other servers do not see its profile. */
export const RUN_OVERRIDE = "XWEBMCP_RUN";

/** Where everything of ours lives on this machine. */
export function homeAt(root: string, run = join(root, "run")) {
  return {
    root,
    /** The unpacked extension that Chrome loads. */
    extension: join(root, "extension"),
    /** Set-up's copy of the built host, and its launchers. */
    app: join(root, "app"),
    lock: join(root, "lock.json"),
    /** The lock as we last wrote it, and one that `repair` replaced. */
    goodLock: join(root, "lock.good.json"),
    damagedLock: join(root, "lock.damaged.json"),
    tools: join(root, "tools"),
    /** The tools that were saved from source text, as files for the user to edit. */
    myTools: join(root, "my-tools"),
    allowed: join(root, "allowed.json"),
    memory: join(root, "memory.json"),
    /** What was last attached to each Kernel browser. */
    kernel: join(root, "kernel.json"),
    /** Which tabs of `--cdp` browsers xwebmcp opened. */
    remoteTabs: join(root, "remote-tabs.json"),
    /** The tools of each running `dev --cdp` or `dev --kernel`. */
    remoteDev: join(root, "remote-dev"),
    scratch: join(root, "scratch"),
    /** One record, and where it fits one socket, for each connected profile. */
    run,
  };
}

export type Home = ReturnType<typeof homeAt>;

export function currentHome(): Home {
  const root = resolve(process.env.XWEBMCP_HOME || join(homedir(), DEFAULT_HOME_NAME));
  return homeAt(root, process.env[RUN_OVERRIDE] || undefined);
}
