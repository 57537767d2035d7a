import type { Helper } from "./context.ts";
import { fillInput, selectOption, uploadFile } from "./forms.ts";
import { js } from "./js.ts";
import { pressKey, typeText } from "./keyboard.ts";
import { click, scroll } from "./mouse.ts";
import { captureScreenshot, gotoUrl, handleDialog, pageInfo } from "./page.ts";
import { cdp, drainEvents, waitForEvent } from "./protocol.ts";
import { accessibilitySnapshot, pageText } from "./reading.ts";
import type { HelperName } from "./table.ts";
import { closeTab, currentTab, ensureRealTab, iframeTarget, listTabs, newTab, switchTab } from "./tabs.ts";
import { httpGet, waitForDownload } from "./transfers.ts";
import { waitForElement, waitForLoad, waitForNetworkIdle, waitMs } from "./waits.ts";

/** The type holds this to the table: a helper cannot be left undescribed, nor described and missing. */
export const helpers: Record<HelperName, Helper> = {
  accessibilitySnapshot,
  captureScreenshot,
  cdp,
  click,
  closeTab,
  currentTab,
  drainEvents,
  ensureRealTab,
  fillInput,
  gotoUrl,
  handleDialog,
  httpGet,
  iframeTarget,
  js,
  listTabs,
  newTab,
  pageInfo,
  pageText,
  pressKey,
  scroll,
  selectOption,
  switchTab,
  typeText,
  uploadFile,
  waitForDownload,
  waitForElement,
  waitForEvent,
  waitForLoad,
  waitForNetworkIdle,
  waitMs,
};
