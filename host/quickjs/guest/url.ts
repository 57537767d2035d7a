import type { UrlPart, UrlParts } from "../host-calls.ts";
import type { Host } from "./host.ts";

type Pair = [string, string];

const text = (value: unknown) => String(value).toWellFormed();

export function urlGlobals(host: Host) {
  const queryOwners = new WeakMap<URLSearchParams, (query: string) => void>();
  let refill: (params: URLSearchParams, query: string) => void;

  class URLSearchParams {
    #pairs: Pair[];

    static {
      refill = (params, query) => {
        params.#pairs = host("parseQuery", query);
      };
    }

    constructor(init: unknown = "") {
      if (typeof init !== "object" || init === null) {
        this.#pairs = host("parseQuery", text(init));
        return;
      }
      const pairs = Symbol.iterator in init ? [...(init as Iterable<Iterable<unknown>>)] : Object.entries(init);
      this.#pairs = pairs.map(([...pair]) => {
        if (pair.length !== 2) throw new TypeError("Each query pair must have exactly two items.");
        return [text(pair[0]), text(pair[1])];
      });
    }

    #change(pairs: Pair[]): void {
      this.#pairs = pairs;
      queryOwners.get(this)?.(this.toString());
    }

    #matcher(name: unknown, value?: unknown): (pair: Pair) => boolean {
      return (pair) => pair[0] === text(name) && (value === undefined || pair[1] === text(value));
    }

    get size(): number {
      return this.#pairs.length;
    }

    append(name: unknown, value: unknown): void {
      this.#change([...this.#pairs, [text(name), text(value)]]);
    }

    delete(name: unknown, value?: unknown): void {
      const matches = this.#matcher(name, value);
      this.#change(this.#pairs.filter((pair) => !matches(pair)));
    }

    get(name: unknown): string | null {
      return this.getAll(name)[0] ?? null;
    }

    getAll(name: unknown): string[] {
      return this.#pairs.filter(this.#matcher(name)).map(([, value]) => value);
    }

    has(name: unknown, value?: unknown): boolean {
      return this.#pairs.some(this.#matcher(name, value));
    }

    set(name: unknown, value: unknown): void {
      const matches = this.#matcher(name);
      const first = this.#pairs.findIndex(matches);
      const others = this.#pairs.filter((pair) => !matches(pair));
      this.#change(others.toSpliced(first < 0 ? others.length : first, 0, [text(name), text(value)]));
    }

    sort(): void {
      this.#change(this.#pairs.toSorted(([a], [b]) => (a < b ? -1 : Number(a > b))));
    }

    forEach(callback: (value: string, name: string, params: this) => void, self?: unknown): void {
      for (const [name, value] of this) callback.call(self, value, name, this);
    }

    *entries(): Generator<Pair> {
      for (let index = 0, pair = this.#pairs[0]; pair; pair = this.#pairs[++index]) yield [...pair];
    }

    *keys(): Generator<string> {
      for (const [name] of this) yield name;
    }

    *values(): Generator<string> {
      for (const [, value] of this) yield value;
    }

    [Symbol.iterator](): Generator<Pair> {
      return this.entries();
    }

    toString(): string {
      return host("formatQuery", this.#pairs);
    }
  }

  const parse = (input: unknown, base?: unknown) =>
    host("parseUrl", { input: text(input), base: base === undefined ? base : text(base) });

  class URL {
    #parts: UrlParts;
    #params?: URLSearchParams;

    static {
      for (const part of Object.keys(parse("about:blank") ?? {}) as UrlPart[]) {
        Object.defineProperty(URL.prototype, part, {
          enumerable: true,
          get(this: URL) {
            return this.#parts[part];
          },
          set(this: URL, value: unknown) {
            this.#change(part, text(value));
            if (this.#params) refill(this.#params, this.#parts.search);
          },
        });
      }
    }

    static canParse(input: unknown, base?: unknown): boolean {
      return parse(input, base) !== null;
    }

    static parse(input: unknown, base?: unknown): URL | null {
      return URL.canParse(input, base) ? new URL(input, base) : null;
    }

    constructor(input: unknown, base?: unknown) {
      const parts = parse(input, base);
      if (!parts) throw new TypeError("Failed to construct 'URL': Invalid URL");
      this.#parts = parts;
    }

    #change(part: UrlPart, value: string): void {
      this.#parts = host("changeUrl", { href: this.#parts.href, part, value });
    }

    get searchParams(): URLSearchParams {
      if (!this.#params) {
        this.#params = new URLSearchParams(this.#parts.search);
        queryOwners.set(this.#params, (query) => this.#change("search", query));
      }
      return this.#params;
    }

    toString(): string {
      return this.#parts.href;
    }

    toJSON(): string {
      return this.#parts.href;
    }
  }

  return { URL, URLSearchParams };
}
