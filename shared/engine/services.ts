import type { Access } from "./access.ts";
import type { CallLog } from "./calls/log.ts";
import type { Turns } from "./calls/turns.ts";
import type { Workers } from "./calls/workers.ts";
import type { Catalog } from "./catalog.ts";
import type { Debuggers } from "./debugger/debuggers.ts";
import type { Frames } from "./frames.ts";
import type { Ownership } from "./ownership.ts";
import type { Popups } from "./popups.ts";
import type { Driver } from "./ports.ts";
import type { Supervisor } from "./supervisor.ts";
import type { Emitter } from "../base/waiting.ts";

/** The parts of one engine. */
export interface Services {
  driver: Driver;
  /** Fires after any change to tabs, frames, grants, tools, calls or settings. */
  changes: Emitter;
  access: Access;
  catalog: Catalog;
  debuggers: Debuggers;
  frames: Frames;
  log: CallLog;
  ownership: Ownership;
  popups: Popups;
  supervisor: Supervisor;
  turns: Turns;
  workers: Workers;
}
