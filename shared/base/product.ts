import manifest from "../../package.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** Raised only when an older extension and a newer host can no longer understand each other. */
export const PROTOCOL = 2;

export const NATIVE_HOST_NAME = "dev.xwebmcp.host";

/** The manifest's public key, from which Chrome derives the fixed id. */
export const EXTENSION_KEY =
  "MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAsGDMAwUQb7G1rVXUhpoEJchY9XSrnwY3TYU2Ck6by22qC2PpE8CtpJ5ErfOZvJkGO+/MjC8+qQIcFEaO7lFnXl/eZxbJYsZi1NyHpileYfyP6W2p5MvzOZnC2DhvFDVhUr1Zw3zsV8XhMx8VOyunuzE4FiEIL4vQtWXX9pbdJcxFThNIAwDssoZIIJXJJBEeIHtW2Th03I8qFIK1IVMUeXFWwXNahE1cDqB+dCxHSidDmhFwS/+rHT2qlZ6mMJKs5izqAUtCBo5tctT+KLhYOxUnrqOh2rKqR8MPVvkl/KsmszWMSDGotnPULCEHVKj7zONGInrtStefXPjgnRyp9QIDAQAB";
export const EXTENSION_ID = "cbhdjkaojbbhpjnikoiigfjoaembmjkn";

export const TAB_GROUP_TITLE = "xwebmcp";

/** The Chrome match patterns of every site that can be granted. */
export const ALL_SITES = ["https://*/*", "http://*/*"];
