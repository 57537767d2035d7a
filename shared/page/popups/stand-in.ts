/** What `window.open` returns in place of a window that opens a moment later, and passes everything on to it then. */
export class StandIn {
  readonly window: Window;
  /** Where the window is to go. The page may change it before the window opens. */
  url: string;
  /** The page has cut the window's link to it. */
  disowned = false;
  #real: Window | null | undefined;
  #draft: Document | undefined;
  readonly #queued: ((real: Window) => unknown)[] = [];

  constructor(url: string) {
    this.url = url;
    this.window = new Proxy({} as Window, {
      get: (_, name) => this.#get(name),
      set: (_, name, value) => (this.#set(name, value), true),
    });
  }

  /** `null` if the window never opened. */
  become(real: Window | null): void {
    this.#real = real;
    if (!real) return;
    // Pages check that a message comes from the window that they opened.
    const { get: source } = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "source") as { get: () => unknown };
    const standIn = this.window;
    Object.defineProperty(MessageEvent.prototype, "source", {
      get(this: MessageEvent) {
        const found = source.call(this);
        return found === real ? standIn : found;
      },
    });
    for (const work of this.#queued.splice(0)) work(real);
  }

  #whenOpen(work: (real: Window) => unknown): void {
    if (this.#real) work(this.#real);
    else this.#queued.push(work);
  }

  #go = (url: unknown): void => {
    this.url = new URL(String(url), document.baseURI).href;
    if (this.#real) this.#real.location.href = this.url;
  };

  #get(name: PropertyKey): unknown {
    if (name === "focus") return () => {};
    if (this.#real) {
      const value: unknown = Reflect.get(this.#real, name);
      return typeof value === "function" ? Function.prototype.bind.call(value, this.#real) : value;
    }
    if (name === "closed") return this.#real === null;
    if (name === "opener") return this.disowned ? null : window;
    if (name === "window" || name === "self") return this.window;
    if (name === "document") return (this.#draft ??= this.#draftDocument());
    if (name === "location") {
      const location = { assign: this.#go, replace: this.#go };
      return Object.defineProperty(location, "href", { get: () => "about:blank", set: this.#go });
    }
    if (typeof Reflect.get(window, name) !== "function") return undefined;
    return (...args: unknown[]) => this.#whenOpen((real) => Reflect.apply(Reflect.get(real, name), real, args));
  }

  #set(name: PropertyKey, value: unknown): void {
    if (name === "location") return this.#go(value);
    if (name === "opener") this.disowned = value === null;
    this.#whenOpen((real) => Reflect.set(real, name, value));
  }

  #draftDocument(): Document {
    const draft = document.implementation.createHTMLDocument();
    // Writing to a window that is already on its way somewhere would stop it.
    const whileBlank = (work: (page: Document) => unknown) =>
      this.#whenOpen((real) => this.url === "about:blank" && work(real.document));
    whileBlank(({ head, body }) => {
      head.append(...draft.head.childNodes);
      body.append(...draft.body.childNodes);
    });
    for (const name of ["open", "write", "writeln", "close"])
      Reflect.set(draft, name, (...args: unknown[]) =>
        whileBlank((page) => Reflect.apply(Reflect.get(page, name), page, args)),
      );
    return draft;
  }
}
