const KiB = 1024;
const MiB = 1024 * KiB;

export const LIMITS = {
  valueBytes: MiB,
  valueDepth: 100,
  namespaceSourceBytes: 8_000_000,
  queuedCallsPerTab: 100,
  pageCallsAtOnce: 8,
  pageCallsPerMinute: 120,
  errorTextBytes: 64 * KiB,
  consoleEntries: 200,
  consoleEntryChars: 4000,
  steps: 200,
  bufferedEvents: 500,
  replTextBytes: 256 * KiB,
  replItems: 10_000,
  replImageBytes: 8 * MiB,
  replImageBytesPerCell: 16 * MiB,
  replImageSide: 2000,
  loggedCalls: 200,
  logBytes: 8 * MiB,
  /** One file or HTTP body on its way through the bridge. */
  transferBytes: 32 * MiB,
} as const;

export const TIMING = {
  callSec: 120,
  cellSec: 60,
  maxSec: 300,
  commandMs: 30_000,
  loadMs: 15_000,
  schemaCheckMs: 3000,
  /** Waits end this long before the call's deadline, so that the caller sees the helper's own result. */
  waitMarginMs: 500,
  idleDetachMs: 30_000,
  /** How long a page that is not navigating gets to answer before it is taken for busy. */
  answerMs: 1000,
  /** How long a page that calls `waitForToolsUntil` is waited for, and how often it is asked meanwhile. */
  registeringMs: 10_000,
  registeringPollMs: 50,
  /** A question lapses before clients give up on its call, which most do at 60 s. */
  questionMs: 45_000,
  /** A site that lapsed or was denied is not asked about again for this long. */
  declinedMs: 600_000,
} as const;
