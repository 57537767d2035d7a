import type { HostCalls, HostLink } from "../host-calls.ts";

type Returned<Name extends keyof HostCalls> = ReturnType<HostCalls[Name]>;

export type Host = <Name extends keyof HostCalls>(
  name: Name,
  argument: Parameters<HostCalls[Name]>[0],
  bytes?: Uint8Array,
) => Returned<Name>;

export function hostOver(link: HostLink): Host {
  return <Name extends keyof HostCalls>(name: Name, argument: unknown, bytes?: Uint8Array) => {
    const json = JSON.stringify(argument);
    const reply = bytes ? link.call(name, json, bytes.slice().buffer) : link.call(name, json);
    if (typeof reply !== "string") return new Uint8Array(reply) as Returned<Name>;
    const { value, error } = JSON.parse(reply) as { value: Returned<Name>; error?: { name: string; message: string } };
    if (!error) return value;
    if (error.name === "TypeError") throw new TypeError(error.message);
    throw error.name === "RangeError" ? new RangeError(error.message) : new DOMException(error.message, error.name);
  };
}
