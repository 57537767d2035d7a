import type { Protocol } from "devtools-protocol";
import { ignore } from "../../base/errors.ts";
import type { Connection } from "../debugger/connection.ts";
import { handleEvent } from "../debugger/page-model.ts";
import type { RawEvent } from "../debugger/request-ledger.ts";

/** Chrome wraps a function's text in brackets, and code may have passed its own source to `eval`. */
function isAmong(source: string, sent: string[]): boolean {
  return sent.some((text) => source === text || source === `(${text})` || text.includes(JSON.stringify(source)));
}

/**
 * Ends the code that was sent to a page the next time that any of it runs, and spares the page's own. Extensions may not
 * terminate a script outright, but may at a breakpoint.
 */
export class ScriptStopper {
  readonly connection: Connection;
  /** Resolves to whether any of the code is still in the page. */
  readonly armed: Promise<boolean>;
  readonly #sent: string[];
  readonly #onReturn: () => void;
  readonly #sessions: string[];
  readonly #unnamed: { scriptId: string; session: string }[] = [];
  readonly #hit = new Set<string>();

  /** `onReturn` tells of code that came back after it was ended, as an interval or a listener does. */
  constructor(connection: Connection, sent: string[], onReturn: () => void) {
    this.connection = connection;
    this.#sent = sent;
    this.#onReturn = onReturn;
    this.#sessions = [...new Set([...connection.page.frames.values()].map(({ session }) => session))];
    this.armed = this.#arm();
  }

  hear({ method, params, session }: RawEvent): void {
    const handlers = {
      "Debugger.scriptParsed": ({ scriptId, url, hasSourceURL }: Protocol.Debugger.ScriptParsedEvent) => {
        if (url === "" || hasSourceURL) this.#unnamed.push({ scriptId, session });
      },
      "Debugger.paused": ({ hitBreakpoints: [breakpoint] = [] }: Protocol.Debugger.PausedEvent) => {
        this.connection.send("Debugger.resume", { terminateOnResume: breakpoint !== undefined }, session).catch(ignore);
        if (breakpoint === undefined) return;
        if (this.#hit.has(breakpoint)) this.#onReturn();
        this.#hit.add(breakpoint);
      },
    };
    handleEvent(handlers, method, params, session);
  }

  end(): void {
    for (const session of this.#sessions) this.connection.send("Debugger.disable", {}, session).catch(ignore);
  }

  async #arm(): Promise<boolean> {
    await Promise.allSettled(this.#sessions.map((session) => this.connection.send("Debugger.enable", {}, session)));
    const trapped = this.#unnamed.splice(0).map(({ scriptId, session }) => this.#trap(scriptId, session).catch(ignore));
    return (await Promise.all(trapped)).includes(true);
  }

  async #trap(scriptId: string, session: string): Promise<boolean> {
    const send = <Reply>(method: string, params: object) => this.connection.send<Reply>(method, params, session);
    const { scriptSource } = await send<Protocol.Debugger.GetScriptSourceResponse>("Debugger.getScriptSource", {
      scriptId,
    });
    if (!isAmong(scriptSource, this.#sent)) return false;
    const start = { scriptId, lineNumber: 0, columnNumber: 0 };
    const { locations } = await send<Protocol.Debugger.GetPossibleBreakpointsResponse>(
      "Debugger.getPossibleBreakpoints",
      { start },
    );
    await Promise.allSettled(locations.map((location) => send("Debugger.setBreakpoint", { location })));
    return true;
  }
}
