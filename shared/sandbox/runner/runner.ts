import { REPL_CALL } from "../../protocol/repl-call.ts";
import { type Channel, Peer, trusting } from "../../protocol/rpc.ts";
import type { PortApi, RunnerApi, RunOutcome, ToolRun } from "../../protocol/runner.ts";
import { HELPERS } from "../helpers/table.ts";
import { loadValidator } from "../code/lazy-bundles.ts";
import { createPrinter, TOOL_OUTPUT } from "../call/output.ts";
import { bindSteps, Scope } from "../call/scope.ts";
import { type Evaluate, evaluateWithSourceUrl, Scripts } from "../code/scripts.ts";
import { letQueuedTasksRun } from "../step/clock.ts";
import { type TimerGlobals, Timers } from "../call/timers.ts";
import { outcomeOf } from "../call/outcome.ts";
import { ToolFiles } from "../code/tool-files.ts";
import { Repl } from "../repl/repl.ts";

/** What the realm around a runner should wire up. */
export interface Runner {
  /** Timers and `console` for the global object, which act for the call or REPL that is running. */
  globals: Record<string, unknown>;
  /** Takes an unhandled rejection or exception, and shows it in that call's or cell's output. */
  reportUncaught(thrown: unknown): void;
}

/** Serves `RunnerApi`. An engine that ignores `sourceURL` passes its own `evaluate`, so that stacks name their files. */
export function startRunner(channel: Channel, evaluate: Evaluate = evaluateWithSourceUrl): Runner {
  const scripts = new Scripts(evaluate);
  const files = new ToolFiles(scripts);
  const scopes = new Map<number, Scope>();
  let repl: Repl | undefined;
  let current: { scope: () => Scope; timers: Timers } | undefined;
  const printer = createPrinter((level, text) => current?.scope().output.print(level, text), scripts);

  async function runCall({ call, budgetMs, check }: ToolRun, run: (scope: Scope) => Promise<RunOutcome>) {
    const scope = new Scope(peer, scripts, call, TOOL_OUTPUT);
    scopes.set(call, scope);
    scope.start(budgetMs, check);
    const outcome = await run(scope);
    scope.end();
    scopes.delete(call);
    // Code that the call left behind runs now. If it never yields, there is no reply and the worker is not reused.
    await letQueuedTasksRun();
    scope.output.close();
    return outcome;
  }

  function theRepl(): Repl {
    if (repl) return repl;
    const started = new Repl(peer, scripts, printer);
    scopes.set(REPL_CALL, started.cellScope);
    current = { scope: () => started.currentScope, timers: started.timers };
    repl = started;
    return started;
  }

  const peer: Peer<PortApi> = new Peer(
    channel,
    trusting<RunnerApi>({
      runTool: (request, { signal }) =>
        runCall(request, async (scope) => {
          const { console, reportUncaught } = createPrinter(scope.output.print, scripts);
          const timers = new Timers(reportUncaught);
          const browser = bindSteps(HELPERS, () => scope);
          current = { scope: () => scope, timers };
          const run = async () => {
            const execute = await files.load(request, { ...browser, browser, ...timers.globals, console });
            return execute(request.input, { signal, matches: request.matches, baseUrl: request.baseUrl });
          };
          const outcome = await outcomeOf(run, signal, scripts);
          timers.stop();
          return outcome;
        }),
      runCell: (request, { signal }) => theRepl().runCell(request, signal),
      runCellTool: (request, { signal }) => runCall(request, (scope) => theRepl().runTool(request, scope, signal)),
      clock: ({ call, stopped }) => scopes.get(call)?.setClockStopped(stopped),
      judgeValue: ({ schema, value }) => loadValidator().judgeValue(schema, value),
      event: ({ call, attached, ...event }) => scopes.get(call)?.events.add(event, attached),
    }),
  );

  const timers: TimerGlobals = {
    setTimeout: (...args) => current?.timers.globals.setTimeout(...args) ?? 0,
    setInterval: (...args) => current?.timers.globals.setInterval(...args) ?? 0,
    clearTimeout: (id) => current?.timers.globals.clearTimeout(id),
    clearInterval: (id) => current?.timers.globals.clearInterval(id),
  };
  return { globals: { ...timers, console: printer.console }, reportUncaught: printer.reportUncaught };
}
