import { CodedError } from "../../base/errors.ts";
import type { PortResults, portRequests } from "../../protocol/runner.ts";
import type { HandlersOf } from "../../protocol/validate.ts";
import type { Effects } from "../effects/effects.ts";
import { historyPlace } from "../effects/history.ts";
import { listRequests, requestDetails } from "../effects/requests.ts";
import { waitForLoad, waitForNetworkIdle } from "../effects/waits.ts";
import type { Caller } from "../gate/caller.ts";
import { passCheckpoint } from "../gate/checkpoint.ts";
import { openFile, writeFile } from "../gate/files.ts";
import { httpGet } from "../gate/http-get.ts";
import { closeTarget, findTarget, newTab, pageState, sessionFor, tabInfos } from "../gate/targets.ts";
import { taskHandlers } from "../journal/handlers.ts";
import type { Journal } from "../journal/journal.ts";
import { keepingWriteBlock } from "../journal/write-block.ts";
import { pageHandlers } from "../page/handlers.ts";

/** Code often catches these and tries another way, so they are no news to its caller. */
const TARGET_ERRORS = ["ambiguous_target", "target_not_found", "stale_target", "input_mismatch"];

type Handlers = HandlersOf<typeof portRequests, PortResults>;

type CellMethod =
  "emitImage" | "memory" | "listTools" | "invokeTool" | "addCustomTools" | "listCustomTools" | "removeCustomTool";

/** What only a REPL answers. Its `print` also works between cells. */
export type CellPort = {
  [M in CellMethod | "print"]: (params: Parameters<Handlers[M]>[0]) => ReturnType<Handlers[M]>;
};

/** Code that we started in a worker. */
export interface Admitted {
  caller: Caller;
  effects: Effects;
  cell?: CellPort;
  journal?: Journal;
}

/** Everything that code in a worker can ask for. `admitted` knows only the calls that we started in that worker. */
export function portHandlers(admitted: (call: number) => Admitted): Handlers {
  /** Needs a running call, and puts any refusal among its warnings. */
  const acting =
    <Params extends { call: number }, Reply>(work: (caller: Caller, params: Params) => Reply | Promise<Reply>) =>
    async (params: Params): Promise<Reply> => {
      const { caller, effects } = admitted(params.call);
      const call = caller.running;
      try {
        if (effects.hold) await effects.hold.then(() => call.signal.throwIfAborted());
        return await work(caller, params);
      } catch (error) {
        const isRefusal = error instanceof CodedError && !TARGET_ERRORS.includes(error.code);
        if (isRefusal && !call.ending) call.trace.warn(error.code, error.message);
        throw error;
      }
    };

  const cellOf = ({ call }: { call: number }) => {
    const { cell } = admitted(call);
    if (cell) return cell;
    throw new CodedError("command_not_allowed", "Only a REPL cell can do this, not a tool.");
  };

  return {
    ...pageHandlers(acting),
    ...taskHandlers(admitted),
    cdp: acting((caller, command) => passCheckpoint(caller, keepingWriteBlock(caller.running, command))),
    pageState: acting(pageState),
    historyPlace: acting(historyPlace),
    waitForLoad: acting((caller, { timeoutMs }) => waitForLoad(caller, timeoutMs)),
    waitForNetworkIdle: acting((caller, { idleMs, timeoutMs }) => waitForNetworkIdle(caller, idleMs, timeoutMs)),
    waitForDownload: acting((_, { call, timeoutMs }) => admitted(call).effects.downloads.next(timeoutMs)),
    requests: acting(listRequests),
    requestDetails: acting((caller, { id }) => requestDetails(caller, id)),
    listTabs: acting((caller) => tabInfos(caller)),
    attachedTab: acting((caller) => caller.attached?.tabId ?? null),
    session: acting((caller, { target, attach }) => sessionFor(caller, target, attach)),
    newTab: acting((caller, { url }) => newTab(caller, url, true)),
    closeTab: acting(async (caller, { target }) =>
      closeTarget(caller, target === undefined ? undefined : await findTarget(caller, target)),
    ),
    httpGet: acting((caller, { url, headers, timeoutMs }) => httpGet(caller, url, headers, timeoutMs)),
    readFile: acting((caller, { path }) => openFile(caller, "readFile", path)),
    writeFile: acting((caller, { path, extension, base64 }) => writeFile(caller, { path, extension, base64 })),

    stepStarted: (step) => admitted(step.call).effects.stepStarted(step),
    stepEnded: ({ call, step, ok, ranOut }) => admitted(call).effects.stepEnded(step, ok, ranOut),
    print(params) {
      const { caller, cell } = admitted(params.call);
      return cell ? cell.print(params) : caller.call?.trace.print(params.level, params.text);
    },

    emitImage: acting((_, params) => cellOf(params).emitImage(params)),
    memory: acting((_, params) => cellOf(params).memory(params)),
    listTools: acting((_, params) => cellOf(params).listTools(params)),
    invokeTool: acting((_, params) => cellOf(params).invokeTool(params)),
    addCustomTools: acting((_, params) => cellOf(params).addCustomTools(params)),
    listCustomTools: acting((_, params) => cellOf(params).listCustomTools(params)),
    removeCustomTool: acting((_, params) => cellOf(params).removeCustomTool(params)),
  };
}
