import { log, plain } from "./output.ts";

const CLEAR_LINE = "\r\x1b[K";

/** One line that is rewritten on a terminal, and a line now and then in a log. Short work shows nothing. */
export function startProgress(): { show: (message: string) => void; clear: () => void; stop: () => void } {
  const { isTTY, columns } = process.stderr;
  let waiting: string | undefined;
  const clear = () => {
    if (isTTY) process.stderr.write(CLEAR_LINE);
  };
  const timer = setInterval(
    () => {
      if (waiting === undefined) return;
      if (isTTY) process.stderr.write(CLEAR_LINE + plain(waiting).slice(0, (columns || 80) - 1));
      else log(waiting);
      waiting = undefined;
    },
    isTTY ? 100 : 1000,
  ).unref();
  return {
    show: (message) => {
      waiting = message;
    },
    clear,
    stop: () => {
      clearInterval(timer);
      clear();
    },
  };
}
