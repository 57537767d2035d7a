import fc from "fast-check";
import { expect, test } from "vitest";
import { runnerHere } from "../support/runner.ts";

/** The rules of cells, with no parser: one table of names, and each cell's names that are not declared yet. */
class Model {
  names = new Map();
  undeclared = new Set();
  out: string[] = [];

  binding(name) {
    if (this.undeclared.has(name) || !this.names.has(name)) throw new ReferenceError();
    return this.names.get(name);
  }
  get(name) {
    return this.binding(name).value;
  }
  set(name, value) {
    if (this.binding(name).constant) throw new TypeError();
    this.binding(name).value = value;
  }
  declare(kind, name, value) {
    if (kind === "var") return this.set(name, value);
    this.names.set(name, { value, constant: kind === "const" });
    this.undeclared.delete(name);
  }

  /** Gives the name of the error that ends the cell, if any. */
  run(cell: Statement[]) {
    this.out = [];
    const declared = cell.flatMap(({ declares = [] }) => declares);
    const lexical = declared.filter(([kind]) => kind === "let" || kind === "const").map(([, name]) => name);
    const clash = lexical.some((name) => declared.filter(([, other]) => other === name).length > 1);
    if (clash || cell.some(({ broken }) => broken)) return "SyntaxError";
    this.undeclared = new Set(lexical);
    for (const [kind, name] of declared) if (kind === "var") this.declare("let", name, this.names.get(name)?.value);
    for (const statement of cell) statement.hoist?.(this);
    try {
      for (const statement of cell) statement.run?.(this);
    } catch (error) {
      return error.name;
    } finally {
      this.undeclared.clear();
    }
  }
}

interface Statement {
  code: string;
  declares?: string[][];
  broken?: boolean;
  hoist?(model: Model): void;
  run?(model: Model): void;
}

// `click` and `name` are also a helper and, in a worker, a global.
const name = fc.constantFrom("a", "b", "click", "name");
const kind = fc.constantFrom("var", "let", "const");
const number = fc.nat(9);
const build = (parts, make) => fc.tuple(...parts).map((values) => make(...values));

const value = fc.oneof(
  number.map((n) => ({ code: `${n}`, run: () => n })),
  build([name], (x) => ({ code: `${x} + 1`, run: (m) => m.get(x) + 1 })),
  build([fc.constantFrom("f", "g")], (f) => ({ code: `${f}()`, run: (m) => m.get(f)(m) })),
);
const body = fc.oneof(
  build([name], (x) => ({ code: `return ${x}`, run: (m) => m.get(x) })),
  build([name], (x) => ({ code: `${x} = ${x} + 2; return ${x}`, run: (m) => (m.set(x, m.get(x) + 2), m.get(x)) })),
);
const callsG = fc.constant({ code: "return g()", run: (m) => m.get("g")(m) });

/** The statement's error is printed, and the cell goes on. */
const caught = (code, run) => ({
  code: `try { ${code} } catch (error) { repl.write(error.name) }`,
  run(m) {
    try {
      run(m);
    } catch (error) {
      m.out.push(error.name);
    }
  },
});
const printing = value.map((v) => caught(`repl.write(String(${v.code}))`, (m) => m.out.push(String(v.run(m)))));
const declaration = (k, names, code, values) => ({
  code: `${k} ${code}`,
  declares: names.map((x) => [k, x]),
  run: (m) => values(m).forEach((each, index) => m.declare(k, names[index], each)),
});
const hoisted = (f, { code, run }) => ({
  code: `function ${f}() { ${code} }`,
  declares: [["function", f]],
  hoist: (m) => m.declare("let", f, run),
});

const statement = fc.oneof(
  { weight: 6, arbitrary: printing },
  build([kind, name, value], (k, x, v) => declaration(k, [x], `${x} = ${v.code}`, (m) => [v.run(m)])),
  build([kind, name, number], (k, x, n) => declaration(k, [x], `${x} = await ${n}`, () => [n])),
  build([name], (x) => declaration("let", [x], x, () => [undefined])),
  build([name], (x) => ({ code: `var ${x}`, declares: [["var", x]] })),
  build([kind, name, name, number], (k, x, y, n) =>
    declaration(k, [x, y], `[${x}, , ${y} = 4] = [${n}, 0]`, () => [n, 4]),
  ),
  build([kind, name, name, number], (k, x, y, n) =>
    declaration(k, [x, y], `{ ${x} = 3, p: { q: ${y} } } = { p: { q: ${n} } }`, () => [3, n]),
  ),
  build([kind, name, body], (k, x, b) =>
    declaration(k, [x, "f"], `${x} = 1, f = () => { ${b.code} }`, () => [1, b.run]),
  ),
  build([fc.oneof(body, callsG)], (b) => hoisted("f", b)),
  build([body], (b) => hoisted("g", b)),
  build([body], (b) => caught(`g = function () { ${b.code} }`, (m) => m.set("g", b.run))),
  build([name, value], (x, v) => caught(`${x} = ${v.code}`, (m) => m.set(x, v.run(m)))),
  build([name, number], (x, n) => ({ code: `${x} = ${n}`, run: (m) => m.set(x, n) })),
  build([name, number], (x, n) => ({
    code: `for (var ${x} = 0; ${x} < ${n}; ${x}++) {}`,
    declares: [["var", x]],
    run: (m) => m.set(x, n),
  })),
  build([name, number], (x, n) => ({
    code: `for (var { ${x} } of [{ ${x}: 0 }, { ${x}: ${n} }]) {}`,
    declares: [["var", x]],
    run: (m) => m.set(x, n),
  })),
  build([name], (x) => ({ code: `if (false) { var ${x} = 1 }`, declares: [["var", x]] })),
  build([name, number], (x, n) => ({
    code: `for (const ${x} of [${n}]) { repl.write(String(${x})) }`,
    run: (m) => m.out.push(String(n)),
  })),
  fc.constantFrom(
    {
      code: "if (true) throw new RangeError()",
      run() {
        throw new RangeError();
      },
    },
    { code: "await null" },
    { code: "let 1", broken: true },
  ),
);

const cells = fc.array(fc.tuple(fc.array(statement, { maxLength: 6 }), fc.constantFrom("\n", ";", ";\n")), {
  minLength: 4,
  maxLength: 10,
});

test("sequences of cells behave as the model says", async () => {
  const endings = new Set();
  const property = fc.asyncProperty(cells, async (sequence) => {
    const runner = runnerHere();
    const model = new Model();
    // Enough for most cells to run to their end. `name` and `f` stay undeclared until a cell declares them.
    await runner.cell("var a = 0, b = 0, click = 0, g = () => 0");
    for (const each of ["a", "b", "click"]) model.declare("let", each, 0);
    model.declare("let", "g", () => 0);
    for (const [cell, separator] of sequence) {
      const code = cell.map((each) => each.code).join(separator);
      const ending = model.run(cell);
      const { error, out } = await runner.cell(code);
      expect({ code, out, ending: error?.name }).toEqual({ code, out: model.out, ending });
      endings.add(ending);
    }
  });
  await fc.assert(property, { seed: 20_240_611, numRuns: 200 });
  expect(endings).toEqual(new Set([undefined, "SyntaxError", "ReferenceError", "TypeError", "RangeError"]));
});
