import { type Attempt, TOLD } from "../../protocol/page/stand-ins.ts";

type Original = (...args: unknown[]) => unknown;

export const tell = (kind: Attempt, text = "") => console.debug(`${TOLD}${kind} ${text}`);

/** Puts `instead` in place of one of the page's built-in functions. Returns the function that undoes that. */
export function standIn(
  holder: object | undefined,
  name: string,
  instead: (args: unknown[], real: Original) => unknown,
) {
  const original: unknown = holder && Reflect.get(holder, name);
  if (!holder || typeof original !== "function") return () => {};
  let undone = false;
  const proxy = new Proxy(original, {
    apply(target, self, args) {
      const real: Original = (...given) => Reflect.apply(target, self, given);
      return undone ? real(...args) : instead(args, real);
    },
  });
  Reflect.set(holder, name, proxy);
  return () => {
    undone = true;
    if (Reflect.get(holder, name) === proxy) Reflect.set(holder, name, original);
  };
}
