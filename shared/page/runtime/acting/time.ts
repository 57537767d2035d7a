const NO_FRAME_MS = 500;

/** Timers that the page has set for no longer than this run first, however slow the machine. */
export const pause = (ms = 0) => new Promise<void>((resolve) => setTimeout(resolve, ms));

/** Ends with the next frame, or with `false` if the document is not being painted. */
export function nextFrame(): Promise<boolean> {
  return new Promise((resolve) => {
    setTimeout(resolve, NO_FRAME_MS, false);
    requestAnimationFrame(() => resolve(true));
  });
}

/** Whether `holds` comes true within `ms`. For state such as `value` and `checked`, which changes with no event. */
export async function soon(ms: number, holds: () => boolean | Promise<boolean>): Promise<boolean> {
  const end = performance.now() + ms;
  while (!(await holds())) {
    if (performance.now() >= end) return false;
    await pause(20);
  }
  return true;
}
