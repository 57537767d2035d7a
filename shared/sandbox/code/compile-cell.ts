import { type AnyNode, type Pattern, type Program, parse, type VariableDeclaration } from "acorn";
import { ancestor } from "acorn-walk";
import MagicString from "magic-string";
import { ADVICE } from "./no-node.ts";

/** The parameter through which a compiled cell reaches its REPL: see `CellHooks`. */
const HOOKS = "__xwebmcp";

export type DeclarationKind = "var" | "let" | "const" | "function";

/** What a compiled cell calls on its REPL. */
export interface CellHooks {
  /** Assigning to `init.name` is the declaration of a `let`, `const` or class. */
  init: object;
  /** Makes a declared function's own variable the home of the binding. */
  lend(name: string, get: () => unknown, set: (value: unknown) => void): void;
  import(): Promise<never>;
  /** Takes what the cell awaits outside its functions, and never settles once the cell is cancelled. */
  guard(awaited: unknown): Promise<unknown>;
  /** Takes the value of the last statement, if that is an expression. */
  last(value: unknown): void;
}

export interface CompiledCell {
  /** Evaluates to `(bindings) => async (hooks) => unknown`. The cell's lines are kept, and its functions' text. */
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
  readonly code: MagicString;

  constructor(code: string, program: Program) {
    this.code = new MagicString(code);
    const outsideFunctions = (path: AnyNode[]) => !path.some(({ type }) => OWN_SCOPE.test(type));
    // The walk meets inner nodes first, so each later edit goes round the earlier ones.
    ancestor(program, {
      AwaitExpression: ({ start, end }, _state, path) => {
        if (outsideFunctions(path)) this.#wrap({ start: start + "await".length, end }, ` ${HOOKS}.guard(`, ")");
      },
      VariableDeclaration: (node, _state, path) => {
        const parent = path.at(-2);
        if (node.kind === "var" && outsideFunctions(path)) this.#variables(node, parent);
        else if (parent === program && (node.kind === "let" || node.kind === "const")) this.#lexicals(node, node.kind);
      },
      ImportExpression: ({ start }, _state, path) => {
        if (outsideFunctions(path)) this.code.prependRight(start, `${HOOKS}.`);
      },
    });
    for (const node of program.body) {
      if (node.type === "FunctionDeclaration") this.declared.set(node.id.name, "function");
      if (node.type !== "ClassDeclaration") continue;
      this.declared.set(node.id.name, "let");
      this.#wrap(node, `void(${HOOKS}.init.${node.id.name}=`, ");");
    }
    const last = program.body.findLast(({ type, start }) => type !== "EmptyStatement" && start >= STRICT.length);
    if (last?.type === "ExpressionStatement") {
      this.#wrap({ start: last.start, end: last.end - Number(code[last.end - 1] === ";") }, `${HOOKS}.last((`, "))");
    }
  }

  #wrap({ start, end }: { start: number; end: number }, before: string, after: string): void {
    this.code.prependRight(start, before).appendLeft(end, after);
  }

  #replaceKeyword({ start, kind }: VariableDeclaration, text: string): void {
    this.code.update(start, start + kind.length, text);
  }

  /** `kind a = 1, b` becomes `void(a = 1, b)`. */
  #toExpression(node: VariableDeclaration, isStatement: boolean): void {
    const end = node.declarations.at(-1)?.end ?? node.end;
    this.#replaceKeyword(node, "void(");
    this.code.appendLeft(end, isStatement && end === node.end ? ");" : ")");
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
        this.code.prependRight(start, `${isShorthand ? `${name}:` : ""}${HOOKS}.init.`);
      });
      if (!init) this.code.appendLeft(end, "=void 0");
      if (named) this.#wrap(init, `{${id.name}:`, `}.${id.name}`);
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
  return { problem, line };
}

export function compileCell(cell: string): CompiledCell | SyntaxProblem {
  const code = STRICT + cell.replace(/^\uFEFF?#!/, "//");
  let program: Program;
  try {
    program = parse(code, { ecmaVersion: "latest", allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true });
  } catch (error) {
    return syntaxProblem(error);
  }
  const { code: rewritten, declared } = new Rewriter(code, program);
  // Function declarations stay where they are, to be hoisted, and lend their own variable to the binding.
  const lent = [...declared]
    .filter(([, kind]) => kind === "function")
    .map(([name]) => `${HOOKS}.lend("${name}",()=>${name},${HOOKS}=>{${name}=${HOOKS}});`);
  const body = STRICT + lent.join("") + rewritten.toString().slice(STRICT.length);
  return { source: `(function(){with(arguments[0])return async ${HOOKS}=>{${body}\n}})`, declared };
}
