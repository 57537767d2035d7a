import type { Browser, EngineApi, EngineResults } from "../../../shared/protocol/browser.ts";
import { CodedError } from "../../../shared/base/errors.ts";
import { TIMING } from "../../../shared/base/limits.ts";
import { type CallOptions, type Channel, ChannelClosed, type ParamsOf, Stalled } from "../../../shared/protocol/rpc.ts";
import { requireFittingInput } from "../../../shared/tools/values.ts";
import { EngineLink, type LinkOptions } from "./engine-link.ts";
import { lostCell, lostInvocation, lostMessage } from "./lost-calls.ts";

const DROPPED = "The connection to the browser was lost after the call was sent.";
const STALLED = "The browser or its native host stopped answering; `xwebmcp status` tells which.";

const REPL_RENEWED = {
  code: "repl_terminated",
  message: "The browser or its extension restarted after your last cell. This is a new REPL, without its variables.",
};

/** For a request that has no timeout of its own. */
const ANSWER_SEC = 20;

type Method = keyof EngineResults;
type Call<M extends Method> = (params: ParamsOf<EngineApi, M>, options?: CallOptions) => Promise<EngineResults[M]>;

function wasLost(error: unknown): boolean {
  return error instanceof ChannelClosed && error.sent;
}

const causeOf = (error: unknown) => (error instanceof Stalled ? STALLED : DROPPED);

/** An engine across a channel. It connects at the first call, and never sends an action twice. */
export class EngineClient implements Browser {
  readonly #link: EngineLink;
  /** By `session_id`, the REPLs that were alive after their last cell. */
  readonly #repls = new Map<string | undefined, { id: string; connection: number }>();

  constructor(connect: () => Promise<Channel>, options: LinkOptions = {}) {
    this.#link = new EngineLink(connect, options);
  }

  readonly listTools = this.#repeatable("listTools");
  readonly getInvocation = this.#repeatable("getInvocation");
  readonly listInvocations = this.#repeatable("listInvocations");
  readonly listCustomTools = this.#repeatable("listCustomTools");
  readonly syncLibrary = this.#repeatable("syncLibrary");
  readonly listTabs = this.#repeatable("listTabs");
  readonly journal = this.#repeatable("journal");
  readonly checkTool = this.#action("checkTool", TIMING.callSec);
  readonly openTab = this.#action("openTab");
  readonly navigateTab = this.#action("navigateTab");
  readonly requestTab = this.#action("requestTab");
  readonly showTab = this.#action("showTab");
  readonly closeTab = this.#action("closeTab");

  /** Even when this is refused, the files are kept and applied once the browser is there. */
  readonly setDevTools: Browser["setDevTools"] = (request, options) => {
    this.#link.dev.files = request.files;
    return this.#repeatable("setDevTools")(request, options);
  };

  readonly invoke: Browser["invoke"] = async (request, options) => {
    // The engine checks too, but what is far too large or deep could not even be carried there.
    requireFittingInput(request.input ?? {});
    const startedAt = Date.now();
    try {
      return await this.#send("invoke", request, options, request.timeout_sec ?? TIMING.callSec);
    } catch (error) {
      if (wasLost(error)) return lostInvocation(causeOf(error), startedAt, request.tab_id);
      throw error;
    }
  };

  readonly repl: Browser["repl"] = async (request, options) => {
    const startedAt = Date.now();
    const { session_id: name, timeout_sec: seconds = TIMING.cellSec } = request;
    try {
      const result = await this.#send("repl", request, options, seconds);
      const before = this.#repls.get(name);
      const connection = this.#link.connections;
      if (result.repl_terminated) this.#repls.delete(name);
      else this.#repls.set(name, { id: result.repl_id, connection });
      const renewed = before && before.connection !== connection && !request.reset;
      return renewed ? { ...result, warnings: [REPL_RENEWED, ...(result.warnings ?? [])] } : result;
    } catch (error) {
      if (!wasLost(error)) throw error;
      const lost = lostCell(causeOf(error), startedAt, this.#repls.get(name)?.id);
      if (error instanceof Stalled) return lost;
      this.#repls.delete(name);
      return { ...lost, repl_terminated: true };
    }
  };

  status(): Promise<EngineResults["status"]> {
    return this.#repeatable("status")({});
  }

  async reload(): Promise<void> {
    await this.#action("reload")({});
  }

  async close(): Promise<void> {
    this.#link.close();
  }

  async #send<M extends Method>(
    method: M,
    params: ParamsOf<EngineApi, M>,
    { signal, onProgress }: CallOptions = {},
    seconds = ANSWER_SEC,
  ): Promise<EngineResults[M]> {
    const options = { signal, onProgress, deadlineMs: seconds * 1000 };
    for (;;) {
      const peer = await this.#link.peer();
      if (peer.closed) continue;
      const reply =
        method === "setDevTools" ? this.#link.dev.applyTo(peer, options) : peer.call(method, params, options);
      return reply as Promise<EngineResults[M]>;
    }
  }

  #action<M extends Method>(method: M, seconds?: number): Call<M> {
    return (params, options) =>
      this.#send(method, params, options, seconds).catch((error: unknown) => {
        throw wasLost(error) ? new CodedError("outcome_unknown", lostMessage(causeOf(error))) : error;
      });
  }

  /** For a request that does no harm twice: if it is lost, it is asked once more. */
  #repeatable<M extends Method>(method: M): Call<M> {
    return async (params, options) => {
      for (let attempts = 2; attempts > 0; attempts--) {
        try {
          return await this.#send(method, params, options);
        } catch (error) {
          if (error instanceof Stalled) throw new CodedError("browser_not_connected", STALLED);
          if (!wasLost(error)) throw error;
        }
      }
      throw new CodedError(
        "browser_not_connected",
        "The connection to the browser keeps dropping. Run `xwebmcp status`.",
      );
    };
  }
}
