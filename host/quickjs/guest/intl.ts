import { INTL_METHODS, type IntlCall } from "../intl-methods.ts";
import type { Host } from "./host.ts";

/** JSON has no dates, bigints or NaN; `Intl` reads numbers from text as well. */
function portable(value: unknown): unknown {
  if (value instanceof Date) return value.getTime();
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  return value instanceof Object && !Array.isArray(value) ? value.valueOf() : value;
}

export function intlGlobal(host: Host): Record<string, unknown> {
  const constructorOf = (kind: IntlCall["kind"]) =>
    function (locales: unknown = [], options: unknown = {}) {
      const settings = JSON.stringify([locales, options]);
      const bind =
        (method: string) =>
        (...args: unknown[]) =>
          host("intl", { kind, settings, method, args: args.filter((each) => each !== undefined).map(portable) });
      return Object.fromEntries([...INTL_METHODS[kind], "resolvedOptions"].map((method) => [method, bind(method)]));
    };
  return Object.fromEntries(Object.keys(INTL_METHODS).map((kind) => [kind, constructorOf(kind as IntlCall["kind"])]));
}
