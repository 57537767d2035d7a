const MAX_DEPTH = 8;
const MAX_ITEMS = 1000;
const LINE_WIDTH = 100;
/** Past what any caller keeps, so that the cut is theirs to report. */
const MAX_CHARS = 300_000;

const TypedArray = Object.getPrototypeOf(Uint8Array) as abstract new () => Iterable<unknown> & { length: number };

function keyText(key: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : JSON.stringify(key);
}

function primitiveText(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, MAX_CHARS));
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function ${value.name || "(anonymous)"}]`;
  return Object.is(value, -0) ? "-0" : String(value);
}

/** The text of an object whose content is not in its properties. */
function opaqueText(value: object): string | null {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString();
  if (value instanceof Error || value instanceof RegExp) return value.toString();
  if (value instanceof URL || value instanceof URLSearchParams) return `${className(value)} ${value.toString()}`;
  if (value instanceof ArrayBuffer) return `ArrayBuffer(${value.byteLength})`;
  return value instanceof Promise ? "Promise (await it to see its value)" : null;
}

function className(value: object): string {
  const name: unknown = Object.getPrototypeOf(value)?.constructor?.name;
  return typeof name === "string" ? name : "Object";
}

class Inspector {
  readonly #ancestors: object[] = [];
  #room = MAX_CHARS;

  text(value: unknown): string {
    if (typeof value !== "object" || value === null) return this.#spend(primitiveText(value));
    if (this.#ancestors.includes(value)) return this.#spend("[Circular]");
    this.#ancestors.push(value);
    try {
      const opaque = opaqueText(value);
      if (opaque !== null) return this.#spend(opaque);
      return this.#ancestors.length > MAX_DEPTH ? this.#spend(`[${className(value)}]`) : this.#container(value);
    } catch {
      return this.#spend("[Unreadable]");
    } finally {
      this.#ancestors.pop();
    }
  }

  #spend(text: string): string {
    this.#room -= text.length + 1;
    return text;
  }

  #container(value: object): string {
    const name = className(value);
    const item = (each: unknown) => this.text(each);
    if (Array.isArray(value)) return this.#list("[]", value, value.length, item);
    if (value instanceof TypedArray) return `${name}(${value.length}) ${this.#list("[]", value, value.length, item)}`;
    if (value instanceof Set) return `Set(${value.size}) ${this.#list("{}", value, value.size, item)}`;
    if (value instanceof Map) {
      const entry = ([key, each]: [unknown, unknown]) => `${this.text(key)} => ${this.text(each)}`;
      return `Map(${value.size}) ${this.#list("{}", value, value.size, entry)}`;
    }
    const keys = Object.keys(value);
    const property = (key: string) => {
      // A getter may have effects, so printing does not run it.
      const descriptor = Object.getOwnPropertyDescriptor(value, key) ?? {};
      return `${this.#spend(keyText(key))}: ${"value" in descriptor ? this.text(descriptor.value) : "[Getter]"}`;
    };
    return `${name === "Object" ? "" : `${name} `}${this.#list("{}", keys, keys.length, property)}`;
  }

  #list<T>(brackets: "[]" | "{}", items: Iterable<T>, count: number, show: (item: T) => string): string {
    this.#spend(brackets);
    if (count === 0) return brackets;
    const texts: string[] = [];
    for (const item of items) {
      if (texts.length === MAX_ITEMS || this.#room <= 0) break;
      texts.push(show(item));
    }
    if (texts.length < count) texts.push(`… ${count - texts.length} more`);
    const line = texts.join(", ");
    const isFlat = !line.includes("\n") && (line.length <= LINE_WIDTH || texts.every((text) => text.length <= 20));
    if (isFlat) return `${brackets[0]} ${line} ${brackets[1]}`;
    return `${brackets[0]}\n  ${texts.join(",\n").replaceAll("\n", "\n  ")}\n${brackets[1]}`;
  }
}

/** Any value as text for a reader, bounded in depth, length and time. */
export function inspect(value: unknown): string {
  return new Inspector().text(value);
}
