import type { Helper } from "../step/helper.ts";
import { choosingHelpers } from "./acting/choosing.ts";
import { dragHelpers } from "./acting/drag.ts";
import { fillHelpers } from "./acting/fill.ts";
import { keyboardHelpers } from "./acting/keyboard.ts";
import { mouseHelpers } from "./acting/mouse.ts";
import { uploadHelpers } from "./acting/upload.ts";
import { scriptHelpers } from "./js.ts";
import { navigationHelpers } from "./navigation.ts";
import { pageHelpers } from "./page.ts";
import { protocolHelpers } from "./protocol.ts";
import { readingHelpers } from "./reading.ts";
import { requestHelpers } from "./requests.ts";
import { screenshotHelpers } from "./screenshot.ts";
import { stepHelpers } from "./step.ts";
import { tabHelpers } from "./tabs.ts";
import { transferHelpers } from "./transfers.ts";
import { elementWaits } from "./wait-for-element.ts";
import { waitHelpers } from "./waits.ts";

/**
 * Every helper, in the order of the reference. The sandbox's globals, `repl.help`, the validator, docs/helpers.md and
 * types/helpers.d.ts all come from here. The host and the scripts load it too, so no helper imports a `?bundle`.
 */
export const HELPERS: Helper[] = [
  ...navigationHelpers,
  ...pageHelpers,
  ...readingHelpers,
  ...screenshotHelpers,
  ...mouseHelpers,
  ...dragHelpers,
  ...fillHelpers,
  ...choosingHelpers,
  ...uploadHelpers,
  ...keyboardHelpers,
  ...elementWaits,
  ...waitHelpers,
  ...tabHelpers,
  ...requestHelpers,
  ...transferHelpers,
  ...stepHelpers,
  ...scriptHelpers,
  ...protocolHelpers,
];
