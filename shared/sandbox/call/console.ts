import { inspect } from "../code/inspect.ts";

const PRINTING = ["log", "info", "debug", "warn", "error", "trace", "dir", "table", "group", "groupCollapsed"] as const;
const SILENT = ["clear", "count", "countReset", "groupEnd", "time", "timeEnd", "timeLog"] as const;

type ConsoleMethod = (...values: unknown[]) => void;
export type Console = Record<(typeof PRINTING | typeof SILENT)[number] | "assert", ConsoleMethod>;

/** Takes the text lazily, since none is wanted once the output is past its limit. */
export type Print = (level: string, text: () => string) => void;

function format(values: unknown[], show: (value: unknown) => string): string {
  const [first, ...rest] = values;
  if (typeof first !== "string") return values.map(show).join(" ");
  const head = first.replace(/%[sdifoOjc]/g, (directive) => {
    if (rest.length === 0) return directive;
    const value = rest.shift();
    if (directive === "%c") return "";
    return "%o%O%j".includes(directive) ? inspect(value) : show(value);
  });
  return [head, ...rest.map(show)].join(" ");
}

export function createConsole(print: Print, show: (value: unknown) => string): Console {
  const printer =
    (level: string): ConsoleMethod =>
    (...values) =>
      print(level, () => format(values, show));
  return {
    ...Object.fromEntries(SILENT.map((name) => [name, () => {}])),
    ...Object.fromEntries(
      PRINTING.map((name, index) => [name, printer(index < PRINTING.indexOf("dir") ? name : "log")]),
    ),
    assert: (holds, ...values) => {
      if (!holds) printer("error")("Assertion failed", ...values);
    },
  } as Console;
}
