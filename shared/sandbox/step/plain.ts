/** JSON gives `{}` for a Set, a Map or an Error. This gives their content, and any other value as it is. */
export function plain(value: unknown): unknown {
  if (value instanceof Set) return [...value];
  if (value instanceof Error)
    return { ...Object.fromEntries(Object.entries(value)), name: value.name, message: value.message };
  if (!(value instanceof Map)) return value;
  return [...value.keys()].every((key) => typeof key === "string") ? Object.fromEntries(value) : [...value];
}

export const toJson = (value: unknown): string | undefined => JSON.stringify(value, (_key, each) => plain(each));
