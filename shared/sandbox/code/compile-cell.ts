import { type AnyNode, type Pattern, type Program, parse, type VariableDeclaration } from "acorn";
import { ancestor } from "acorn-walk";
import { ADVICE } from "./no-node.ts";

/** The parameter through which a compiled cell reaches its REPL: see `CellHooks`. */
const HOOKS = "__xwebmcp";

export type DeclarationKind = "var" | "let" | "const" | "function";

export interface CompiledCell {
  /** Evaluates to `(bindings) => async (hooks) => void`. The cell's lines are kept, and its functions' text. */
  source: string;
  declared: Map<string, DeclarationKind>;
}

export interface SyntaxProblem {
  problem: string;
  line: number;
}

const STRICT = '"use strict";';
const OWN_SCOPE = /Function|StaticBlock|PropertyDefinition/;

/**
 * Turns top-level declarations into assignments to the REPL's bindings, which `with` then puts in scope. Nothing inside
 * a function is changed, because `js(fn)` and `page` tools send its text to the page.
 */
class Rewriter {
  readonly declared = new Map<string, DeclarationKind>();
  readonly #edits: { start: number; end: number; text: string }[] = [];
  readonly #code: string;

  constructor(code: string, program: Program) {
    this.#code = code;
    const outsideFunctions = (path: AnyNode[]) => !path.some(({ type }) => OWN_SCOPE.test(type));
    ancestor(program, {
      VariableDeclaration: (node, _state, path) => {
        const parent = path.at(-2);
        if (node.kind === "var" && outsideFunctions(path)) this.#variables(node, parent);
        else if (parent === program && (node.kind === "let" || node.kind === "const")) this.#lexicals(node, node.kind);
      },
      ImportExpression: ({ start }, _state, path) => {
        if (outsideFunctions(path)) this.#insert(start, `${HOOKS}.`);
      },
    });
    for (const node of program.body) {
      if (node.type === "FunctionDeclaration") this.declared.set(node.id.name, "function");
      if (node.type !== "ClassDeclaration") continue;
      this.declared.set(node.id.name, "let");
      this.#insert(node.start, `void(${HOOKS}.init.${node.id.name}=`);
      this.#insert(node.end, ");", true);
    }
  }

  get text(): string {
    let done = 0;
    const pieces = this.#edits
      .sort((a, b) => a.start - b.start)
      .map(({ start, end, text }) => {
        const piece = this.#code.slice(done, start) + text;
        done = end;
        return piece;
      });
    return pieces.join("") + this.#code.slice(done);
  }

  /** Edits at one offset apply in the order they were made, unless this one `closes` what stands before them. */
  #insert(at: number, text: string, closes = false): void {
    this.#edits[closes ? "unshift" : "push"]({ start: at, end: at, text });
  }

  #replaceKeyword({ start, kind }: VariableDeclaration, text: string): void {
    this.#edits.push({ start, end: start + kind.length, text });
  }

  /** `kind a = 1, b` becomes `void(a = 1, b)`. */
  #toExpression(node: VariableDeclaration, isStatement: boolean): void {
    const end = node.declarations.at(-1)?.end ?? node.end;
    this.#replaceKeyword(node, "void(");
    this.#insert(end, isStatement && end === node.end ? ");" : ")");
  }

  #variables(node: VariableDeclaration, parent: AnyNode | undefined): void {
    for (const { id } of node.declarations) eachBinding(id, (name) => this.declared.set(name, "var"));
    const isLoop = parent?.type === "ForInStatement" || parent?.type === "ForOfStatement";
    if (isLoop && parent.left === node) this.#replaceKeyword(node, "");
    else this.#toExpression(node, !(parent?.type === "ForStatement" && parent.init === node));
  }

  #lexicals(node: VariableDeclaration, kind: DeclarationKind): void {
    for (const { id, init, end } of node.declarations) {
      // A function takes its name from a property, but not from an assignment to one.
      const named = id.type === "Identifier" && init && /Function|Class/.test(init.type) && id.name !== "__proto__";
      eachBinding(id, (name, start, isShorthand) => {
        this.declared.set(name, kind);
        this.#insert(start, `${isShorthand ? `${name}:` : ""}${HOOKS}.init.`);
      });
      if (!init) this.#insert(end, "=void 0");
      if (!named) continue;
      this.#insert(init.start, `{${id.name}:`);
      this.#insert(init.end, `}.${id.name}`);
    }
    this.#toExpression(node, true);
  }
}

function eachBinding(
  pattern: Pattern | null,
  visit: (name: string, start: number, isShorthand: boolean) => void,
  isShorthand = false,
): void {
  if (pattern?.type === "Identifier") visit(pattern.name, pattern.start, isShorthand);
  else if (pattern?.type === "AssignmentPattern") eachBinding(pattern.left, visit, isShorthand);
  else if (pattern?.type === "RestElement") eachBinding(pattern.argument, visit);
  else if (pattern?.type === "ArrayPattern") for (const element of pattern.elements) eachBinding(element, visit);
  else if (pattern?.type === "ObjectPattern") {
    for (const part of pattern.properties) {
      if (part.type === "RestElement") eachBinding(part, visit);
      else eachBinding(part.value, visit, part.shorthand);
    }
  }
}

function syntaxProblem(error: unknown): SyntaxProblem {
  if (!(error instanceof SyntaxError)) throw error;
  const { loc } = error as SyntaxError & { loc?: { line: number } };
  const line = loc?.line ?? 1;
  const words = error.message.replace(/ \(\d+:\d+\)$/, "");
  const problem = `${words} (line ${line}). Nothing ran.`;
  if (/^'import'|import\.meta/.test(words)) return { problem: `${problem} ${ADVICE.import}`, line };
  return { problem: words.startsWith("'return'") ? `${problem} Use repl.write(value) for output.` : problem, line };
}

export function compileCell(cell: string): CompiledCell | SyntaxProblem {
  const code = STRICT + cell.replace(/^\uFEFF?#!/, "//");
  let program: Program;
  try {
    program = parse(code, { ecmaVersion: "latest", allowAwaitOutsideFunction: true });
  } catch (error) {
    return syntaxProblem(error);
  }
  const { text, declared } = new Rewriter(code, program);
  // Function declarations stay where they are, to be hoisted, and lend their own variable to the binding.
  const lent = [...declared]
    .filter(([, kind]) => kind === "function")
    .map(([name]) => `${HOOKS}.lend("${name}",()=>${name},${HOOKS}=>{${name}=${HOOKS}});`);
  const body = STRICT + lent.join("") + text.slice(STRICT.length);
  return { source: `(function(){with(arguments[0])return async ${HOOKS}=>{${body}\n}})`, declared };
}
