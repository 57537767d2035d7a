import { CodedError, ignore } from "../../base/errors.ts";
import { REPL_CALL } from "../../protocol/repl-call.ts";
import type { ParamsOf, Peer } from "../../protocol/rpc.ts";
import type { CellOutcome, PortApi, RunnerApi, RunOutcome } from "../../protocol/runner.ts";
import { isReceipt } from "../helpers/navigation.ts";
import { HELPERS } from "../helpers/table.ts";
import { loadParser } from "../code/lazy-bundles.ts";
import { unavailable } from "../code/no-node.ts";
import { CELL_OUTPUT, type Printer } from "../call/output.ts";
import { bindSteps, isBriefStep, Scope } from "../call/scope.ts";
import type { Scripts } from "../code/scripts.ts";
import { letQueuedTasksRun, sleep } from "../step/clock.ts";
import { Timers } from "../call/timers.ts";
import { outcomeOf } from "../call/outcome.ts";
import type { CellHooks } from "../code/compile-cell.ts";
import { Bindings } from "./bindings.ts";
import { helpText } from "./help.ts";
import { MEMORY_STEPS, REPL_STEPS } from "./repl-api.ts";
import { replyValue } from "./value.ts";
import { type CellTools, webmcpSteps } from "./webmcp-api.ts";

type CellFactory = (scope: object) => (hooks: CellHooks) => Promise<unknown>;

const refuse = (name: "fetch" | "process" | "require") => () => {
  throw unavailable(name);
};

const overlapped = () =>
  new Error(
    "This was started while one of the REPL's own cdp tools ran, so it ended with that tool. Await webmcp.invokeTool before using other helpers.",
  );

const cancelled = () =>
  new Error("The code that started this was cancelled or ran out of time, so it went no further.");

/** One worker's cells, their lasting state, and the tools that they added. */
export class Repl {
  readonly cellScope: Scope;
  /** They outlast cells, as in any REPL. */
  readonly timers: Timers;
  readonly #scripts: Scripts;
  readonly #show: Printer["show"];
  readonly #bindings: Bindings;
  readonly #tools: CellTools = new Map();
  #toolScope: Scope | undefined;
  #id = "";
  #cells = 0;
  #wrote = false;

  constructor(peer: Peer<PortApi>, scripts: Scripts, printer: Printer) {
    this.#scripts = scripts;
    this.#show = printer.show;
    this.cellScope = new Scope(peer, scripts, REPL_CALL, CELL_OUTPUT);
    // Code that an interruption wakes may be the tool's, so it gets no way to wait until the cell's rights are back.
    const interruption = () => this.#toolScope?.interruption;
    this.timers = new Timers(printer.reportUncaught, () => interruption() ?? this.cellScope.interruption);
    const inCell = () => (interruption() ? this.currentScope : this.cellScope);
    const browser = bindSteps(HELPERS, () => this.currentScope);
    const webmcp = bindSteps(webmcpSteps(this.#tools), inCell);
    const write = (...values: unknown[]) => {
      this.#wrote = true;
      this.cellScope.output.print("write", () => values.map(printer.show).join(" "));
    };
    const repl = {
      write,
      help: (name?: unknown) => write(helpText(name)),
      ...bindSteps(REPL_STEPS, inCell),
      memory: bindSteps(MEMORY_STEPS, inCell),
    };
    Object.defineProperty(repl, "id", { enumerable: true, get: () => this.#id });
    this.#bindings = new Bindings({
      ...browser,
      ...this.timers.globals,
      browser: { ...browser, webmcp },
      console: printer.console,
      repl,
      webmcp,
      fetch: refuse("fetch"),
      require: refuse("require"),
      process: new Proxy({}, { get: refuse("process") }),
    });
  }

  /** A cell's tool closes over the REPL's helpers, so while it runs they act with its rights and its deadline. */
  get currentScope(): Scope {
    return this.#toolScope ?? this.cellScope;
  }

  async runCell({ code, replId, budgetMs }: ParamsOf<RunnerApi, "runCell">, signal: AbortSignal): Promise<CellOutcome> {
    this.#id = replId;
    this.#wrote = false;
    this.cellScope.start(budgetMs);
    const cancelTimers = this.timers.mark();
    let value: unknown;
    const run = async () => {
      const result = await this.#evaluate(code, signal);
      const tells = result.value !== undefined && !isReceipt(result.value);
      if (tells && !this.#wrote) value = replyValue(result.value, this.#show);
    };
    const outcome = await outcomeOf(run, signal, this.#scripts);
    this.#bindings.leave();
    if (signal.aborted) this.cellScope.interrupt(cancelled);
    else this.cellScope.pause();
    // Unhandled rejections are reported in a later task, and belong to this cell's output.
    await letQueuedTasksRun();
    // With its helpers failed and its timers gone, nothing is left to wake a cancelled cell's code within a later one.
    if (signal.aborted) cancelTimers();
    this.cellScope.pause();
    this.cellScope.output.reset();
    return "error" in outcome ? outcome : { ...outcome, value };
  }

  async runTool(request: ParamsOf<RunnerApi, "runCellTool">, scope: Scope, signal: AbortSignal): Promise<RunOutcome> {
    const { namespace, name, input, matches, baseUrl } = request;
    const run = () => {
      const tool = this.#tools.get(`${namespace}/${name}`);
      if (tool) return tool.execute(input, { signal, matches, baseUrl });
      throw new CodedError("tool_not_found", "This REPL no longer has that tool. Add it again.");
    };
    this.#toolScope = scope;
    const cancelTimers = this.timers.mark();
    const outcome = await outcomeOf(run, signal, this.#scripts);
    // Some of its steps may be those of a cell that went on meanwhile, and nothing tells them apart.
    if (this.cellScope.running) scope.interrupt(signal.aborted ? cancelled : overlapped);
    if (signal.aborted) cancelTimers();
    // The tool's scope stays current for the task in which its leftover code runs.
    void sleep(0).then(() => {
      if (this.#toolScope === scope) this.#toolScope = undefined;
    });
    return outcome;
  }

  /** The value is boxed, as it may be a promise that is not to be awaited. */
  async #evaluate(code: string, signal: AbortSignal): Promise<{ value: unknown }> {
    const file = `cell-${++this.#cells}`;
    const cell = loadParser().compileCell(code);
    if ("problem" in cell) {
      this.#scripts.run("", { file, indent: null });
      throw Object.assign(new SyntaxError(cell.problem), { stack: `    at ${file}:${cell.line}` });
    }
    const factory = this.#scripts.run(cell.source, { file, indent: null }) as CellFactory;
    let last: unknown;
    const returned = await factory(this.#bindings.scope)({
      ...this.#bindings.enter(cell.declared),
      import: () => Promise.reject(unavailable("import")),
      guard: (awaited) => Promise.resolve(awaited).finally(() => signal.aborted && new Promise(ignore)),
      last: (value) => (last = value),
    });
    if (returned !== undefined) return { value: returned };
    return { value: isBriefStep(last) ? await last : last };
  }
}
