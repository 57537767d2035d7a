const ECMASCRIPT = `AggregateError Array ArrayBuffer AsyncDisposableStack Atomics BigInt BigInt64Array BigUint64Array
  Boolean DataView Date DisposableStack Error EvalError FinalizationRegistry Float16Array Float32Array Float64Array
  Function Infinity Int16Array Int32Array Int8Array Intl Iterator JSON Map Math NaN Number Object Promise Proxy
  RangeError ReferenceError Reflect RegExp Set String SuppressedError Symbol SyntaxError Temporal TypeError URIError
  Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet decodeURI decodeURIComponent encodeURI
  encodeURIComponent escape eval globalThis isFinite isNaN parseFloat parseInt undefined unescape`;
const WEB = "AbortController AbortSignal TextDecoder TextEncoder URL URLSearchParams";

function randomUUID(): string {
  const digits = crypto.getRandomValues(new Uint8Array(36));
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (place, index: number) => {
    const digit = (digits[index] ?? 0) & 15;
    return (place === "x" ? digit : (digit & 3) | 8).toString(16);
  });
}

/** Leaves the documented globals only. The workers share an origin, so others would let them reach one another. */
export function restrictGlobals(): void {
  const inherited = {
    atob: atob.bind(globalThis),
    btoa: btoa.bind(globalThis),
    queueMicrotask: queueMicrotask.bind(globalThis),
    structuredClone: structuredClone.bind(globalThis),
    // Chrome has `randomUUID` only in a secure context, which the sandbox is not.
    crypto: Object.assign(crypto, { randomUUID }),
  };
  const kept = new Set(`${ECMASCRIPT} ${WEB}`.split(/\s+/));
  // `EventTarget.prototype`, the last of the chain, also serves `AbortSignal`.
  const end = EventTarget.prototype;
  for (let holder: object = globalThis; holder !== end; holder = Object.getPrototypeOf(holder)) {
    for (const name of Object.getOwnPropertyNames(holder)) {
      if (!kept.has(name)) Reflect.deleteProperty(holder, name);
    }
  }
  Reflect.deleteProperty(URL, "createObjectURL");
  Object.assign(globalThis, inherited);
}
