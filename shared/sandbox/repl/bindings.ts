import type { CellHooks, DeclarationKind } from "../code/compile-cell.ts";

interface Binding {
  get(): unknown;
  set(value: unknown): void;
  constant: boolean;
}

function variable(initial: unknown, constant: boolean): Binding {
  let value = initial;
  const set = (next: unknown) => {
    value = next;
  };
  return { get: () => value, set, constant };
}

/** A REPL's top-level names. There is one binding for each, so closures of any age share it. */
export class Bindings {
  /** The object that cells run `with`. A declared name hides the global of that name, and only from cells. */
  readonly scope: object;
  readonly #bindings = new Map<string, Binding>();
  /** The variables of earlier function declarations, which the code of their own cells still reads. */
  readonly #lent = new Map<string, ((value: unknown) => void)[]>();
  /** The running cell's names whose declaration has not been reached. Until it is, an older binding is only hidden. */
  readonly #undeclared = new Set<string>();

  constructor(globals: Record<string, unknown>) {
    this.scope = Object.create(Object.assign(Object.create(null), globals));
  }

  /** Hoists a cell's declarations. */
  enter(declared: Map<string, DeclarationKind>): Pick<CellHooks, "init" | "lend"> {
    const init = Object.create(null);
    for (const [name, kind] of declared) {
      this.#expose(name);
      if (kind === "var") this.#bind(name, variable(this.#bindings.get(name)?.get(), false));
      if (kind === "var" || kind === "function") continue;
      this.#undeclared.add(name);
      const declare = (value: unknown) => this.#bind(name, variable(value, kind === "const"));
      Object.defineProperty(init, name, { set: declare });
    }
    return {
      init,
      lend: (name, get, set) => {
        this.#bind(name, { get, set, constant: false });
        this.#lent.set(name, [...(this.#lent.get(name) ?? []), set]);
      },
    };
  }

  /** A declaration that a throw kept the cell from reaching changes nothing. */
  leave(): void {
    for (const name of this.#undeclared) if (!this.#bindings.has(name)) Reflect.deleteProperty(this.scope, name);
    this.#undeclared.clear();
  }

  #bind(name: string, binding: Binding): void {
    this.#bindings.set(name, binding);
    this.#undeclared.delete(name);
    this.#share(name, binding.get());
  }

  #share(name: string, value: unknown): void {
    for (const set of this.#lent.get(name) ?? []) set(value);
  }

  #expose(name: string): void {
    const current = (): Binding => {
      const binding = this.#undeclared.has(name) ? undefined : this.#bindings.get(name);
      if (!binding) throw new ReferenceError(`Cannot access '${name}' before initialization`);
      return binding;
    };
    Object.defineProperty(this.scope, name, {
      configurable: true,
      get: () => current().get(),
      set: (value) => {
        const binding = current();
        if (binding.constant) throw new TypeError(`Assignment to constant variable '${name}'.`);
        binding.set(value);
        this.#share(name, value);
      },
    });
  }
}
