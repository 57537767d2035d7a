import { DOMException } from "./abort.ts";

type ViewConstructor = new (buffer: unknown, offset: number, length: number) => object;

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
const UNCLONEABLE = [Function, Promise, WeakMap, WeakSet, WeakRef];

/** A copy of what is built into `value`, before its contents. */
function shellOf(value: object, clone: (value: unknown) => unknown): object {
  if (Array.isArray(value)) return Object.assign([], { length: value.length });
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof Date) return new Date(value);
  if (value instanceof RegExp) return new RegExp(value);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (ArrayBuffer.isView(value)) {
    const length = "length" in value ? Number(value.length) : value.byteLength;
    return new (value.constructor as ViewConstructor)(clone(value.buffer), value.byteOffset, length);
  }
  if (value instanceof Error) {
    const Kind = ERRORS.find(({ name }) => name === value.name) ?? Error;
    const copy = new Kind(value.message, "cause" in value ? { cause: value.cause } : {});
    return Object.assign(copy, { stack: value.stack });
  }
  return [Boolean, Number, String, BigInt].some((Box) => value instanceof Box) ? Object(value.valueOf()) : {};
}

export function structuredClone(root: unknown): unknown {
  const copies = new Map<object, object>();
  function clone(value: unknown): unknown {
    if (typeof value === "symbol" || UNCLONEABLE.some((Kind) => value instanceof Kind)) {
      throw new DOMException(`A value of type ${typeof value} could not be cloned.`, "DataCloneError");
    }
    if (typeof value !== "object" || value === null) return value;
    const known = copies.get(value);
    if (known) return known;
    const copy = shellOf(value, clone);
    copies.set(value, copy);
    if (value instanceof Map && copy instanceof Map) {
      for (const [key, item] of value) copy.set(clone(key), clone(item));
    } else if (value instanceof Set && copy instanceof Set) {
      for (const item of value) copy.add(clone(item));
    } else if (Array.isArray(copy) || Object.getPrototypeOf(copy) === Object.prototype) {
      for (const [key, item] of Object.entries(value)) {
        Object.defineProperty(copy, key, { value: clone(item), writable: true, enumerable: true, configurable: true });
      }
    }
    return copy;
  }
  return clone(root);
}
