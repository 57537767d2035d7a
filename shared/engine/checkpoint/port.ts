import { CodedError } from "../../base/errors.ts";
import type { PortResults, portRequests } from "../../protocol/runner.ts";
import type { HandlersOf } from "../../protocol/validate.ts";
import type { Repl } from "../repl/repl.ts";
import type { Caller } from "./caller.ts";
import { passCheckpoint } from "./checkpoint.ts";
import { httpGet } from "./http-get.ts";
import { closeTarget, findTarget, newTab, pageState, sessionFor, tabInfos } from "./tabs.ts";
import { waitForDownload, waitForLoad, waitForNetworkIdle } from "./waits.ts";

/** Everything that code in a worker can ask for. `callerOf` knows only the calls that we started in that worker. */
export function portHandlers(
  callerOf: (call: number) => Caller,
  listen: () => void,
): HandlersOf<typeof portRequests, PortResults> {
  /** Needs a running call, and puts any refusal among its warnings. */
  const acting =
    <Params extends { call: number }, Reply>(work: (caller: Caller, params: Params) => Reply | Promise<Reply>) =>
    async (params: Params): Promise<Reply> => {
      const caller = callerOf(params.call);
      const call = caller.running;
      try {
        return await work(caller, params);
      } catch (error) {
        if (error instanceof CodedError && !call.ending) call.trace.warn(error.code, error.message);
        throw error;
      }
    };

  const inCell = <Params extends { call: number }, Reply>(
    work: (repl: Repl, params: Params) => Reply | Promise<Reply>,
  ) =>
    acting(({ repl }, params: Params) => {
      if (!repl) throw new CodedError("command_not_allowed", "Only a REPL cell can do this, not a tool.");
      return work(repl, params);
    });

  return {
    cdp: acting((caller, command) => passCheckpoint(caller, command)),
    listen,
    pageState: acting(pageState),
    waitForLoad: acting((caller, { timeoutMs }) => waitForLoad(caller, timeoutMs)),
    waitForNetworkIdle: acting((caller, { idleMs, timeoutMs }) => waitForNetworkIdle(caller, idleMs, timeoutMs)),
    waitForDownload: acting((caller, { timeoutMs }) => waitForDownload(caller, timeoutMs)),
    listTabs: acting((caller) => tabInfos(caller)),
    attachedTab: acting((caller) => caller.attached?.tabId ?? null),
    session: acting((caller, { target, attach }) => sessionFor(caller, target, attach)),
    newTab: acting((caller, { url }) => newTab(caller, url, true)),
    closeTab: acting(async (caller, { target }) =>
      closeTarget(caller, target === undefined ? undefined : await findTarget(caller, target)),
    ),
    httpGet: acting((caller, { url, headers, timeoutMs }) => httpGet(caller, url, headers, timeoutMs)),
    writeFile: acting((caller, { path, extension, base64 }) =>
      caller.requireClient("path_not_allowed", "files").machine.call("writeFile", { path, extension, base64 }),
    ),

    stepStarted: ({ call, step, helper, line }) => callerOf(call).call?.trace.startStep(step, helper, line),
    stepEnded: ({ call, step, ok }) => callerOf(call).call?.trace.endStep(step, ok),
    print: ({ call, level, text }) => {
      const caller = callerOf(call);
      (caller.repl?.output ?? caller.call?.trace)?.print(level, text);
    },

    emitImage: inCell((repl, { image }) => repl.emitImage(image)),
    memory: inCell((repl, params) => repl.memory(params)),
    listTools: inCell((repl, { excludeCustom }) => repl.webmcp.listTools(excludeCustom)),
    invokeTool: inCell((repl, params) => repl.webmcp.invokeTool(params)),
    addCustomTools: inCell((repl, { namespace, definitions, overwrite }) =>
      repl.webmcp.add(namespace, definitions, overwrite),
    ),
    listCustomTools: inCell((repl) => repl.webmcp.listCustomTools()),
    removeCustomTool: inCell((repl, { id }) => repl.webmcp.remove(id)),
  };
}
