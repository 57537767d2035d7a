/** What a QuickJS thread is for: describing files one after another, or running one program for its whole life. */
export type ThreadJob = { kind: "describe" } | { kind: "run"; main: string };

export const DESCRIBE_LIMITS = { ms: 3000, memoryMiB: 256 };
export const RUN_MEMORY_MIB = 512;

/** A describing thread answers each message with one of these. `report` is the guest's JSON, and not trusted. */
export type FileOutcome = { report: string } | { stuck: "time" | "promise"; stack: string };

/** A thread's first message. */
export const READY = "ready";
