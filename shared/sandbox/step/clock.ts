type Handle = ReturnType<typeof setTimeout>;

/** Taken before any code runs: a worker's global timers are replaced by those of the running call. */
export const clock = {
  setTimeout: setTimeout.bind(globalThis) as (callback: () => void, ms: number) => Handle,
  clearTimeout: clearTimeout.bind(globalThis) as (handle: Handle | undefined) => void,
  setInterval: setInterval.bind(globalThis) as (callback: () => void, ms: number) => Handle,
  clearInterval: clearInterval.bind(globalThis) as (handle: Handle) => void,
};

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => clock.setTimeout(resolve, ms));
}

/** Lets what the code left queued run. Chrome queues its report of an unhandled rejection behind the first timer. */
export async function letQueuedTasksRun(): Promise<void> {
  await sleep(0);
  await sleep(0);
}
