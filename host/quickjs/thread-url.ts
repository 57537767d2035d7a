const BUILT_NAME = "quickjs-thread.js";

/** The built `thread.ts`, beside the chunk that this module ends up in. Tests of the source build their own. */
export const THREAD_URL = new URL(BUILT_NAME, import.meta.url);
