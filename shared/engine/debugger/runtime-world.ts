import { randomId } from "../../base/ids.ts";
import earlyCode from "../../page/runtime/early.ts?bundle";

/** Another engine, perhaps of another version, may be attached to the same tab. */
export const WORLD_NAME = `xwebmcp-runtime-${randomId(6)}`;

/** The parameters of `Page.addScriptToEvaluateOnNewDocument`. The runtime itself is loaded when first needed. */
export const EARLY_SCRIPT = { source: `${earlyCode}.listen()`, worldName: WORLD_NAME };
