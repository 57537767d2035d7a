import type { Protocol } from "devtools-protocol";
import { ignore } from "../../../base/errors.ts";
import type { Params } from "../../../policy/decide.ts";
import { guardScript, siteTest } from "../../../policy/script-guard.ts";
import type { Connection } from "../../debugger/connection.ts";
import type { Caller, Place } from "../caller.ts";

interface Script {
  session: string;
  /** As the caller gave them. */
  params: Params;
  /** The caller knows it by its first identifier; Chrome, by its latest. */
  first: string;
  latest: string;
  test: string;
}

const added = new WeakMap<Caller, WeakMap<Connection, Script[]>>();

function scriptsOf(caller: Caller, connection: Connection): Script[] {
  const byConnection = added.get(caller) ?? new WeakMap<Connection, Script[]>();
  const scripts = byConnection.get(connection) ?? [];
  added.set(caller, byConnection.set(connection, scripts));
  return scripts;
}

const testFor = (caller: Caller) => siteTest(caller.rights(), caller.gate.unapprovedDomains(caller.running));

async function register(connection: Connection, session: string, params: Params, test: string): Promise<string> {
  const guarded = { ...params, source: guardScript(test, String(params.source)) };
  type Reply = Protocol.Page.AddScriptToEvaluateOnNewDocumentResponse;
  return (await connection.send<Reply>("Page.addScriptToEvaluateOnNewDocument", guarded, session)).identifier;
}

/** Adds a new-document script that runs only on the sites that the caller may use now. */
export async function addScript(caller: Caller, { connection, session }: Place, params: Params) {
  const test = testFor(caller);
  const identifier = await register(connection, session, params, test);
  scriptsOf(caller, connection).push({ session, params, first: identifier, latest: identifier, test });
  return { identifier };
}

/** Only the caller's own: ours are numbered among them. */
export async function removeScript(caller: Caller, { connection, session }: Place, identifier: unknown) {
  const scripts = scriptsOf(caller, connection);
  const index = scripts.findIndex((script) => script.first === identifier && script.session === session);
  const [script] = index < 0 ? [] : scripts.splice(index, 1);
  return connection.send("Page.removeScriptToEvaluateOnNewDocument", { identifier: script?.latest ?? "" }, session);
}

/** A script's test is fixed when it is added, so after a grant, a yes or the start of a cell it is added anew. */
export async function refreshScripts(caller: Caller, { connection }: Place): Promise<void> {
  const scripts = scriptsOf(caller, connection);
  const test = scripts.length > 0 ? testFor(caller) : "";
  const renew = async (script: Script) => {
    const { session, latest: identifier, params } = script;
    script.test = test;
    connection.send("Page.removeScriptToEvaluateOnNewDocument", { identifier }, session).catch(ignore);
    script.latest = await register(connection, session, { ...params, runImmediately: false }, test);
  };
  await Promise.all(scripts.filter((script) => script.test !== test).map((script) => renew(script).catch(ignore)));
}
