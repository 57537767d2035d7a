import type { Protocol } from "devtools-protocol";
import { lookup } from "mrmime";
import { ignore } from "../../base/errors.ts";
import setFilesModule from "../../page/set-files.ts?bundle";
import type { Params } from "../../policy/decide.ts";
import type { MethodRule } from "../../policy/method-rule.ts";
import { decideSite, notAllowed, permits, UNKNOWN_SITE } from "../../policy/sites.ts";
import { CdpFailure } from "../ports.ts";
import type { Caller, Place } from "./caller.ts";
import { openFile } from "./files.ts";
import { guardedScreenshot } from "./guards/screenshot.ts";
import { addScript, removeScript } from "./guards/scripts.ts";

type NodeRef = { nodeId: unknown } | { backendNodeId: unknown };

/**
 * Chrome resolves a node into a context only if that context's origin may touch it. Even a page of one site needs the
 * check: an id may be of another tab in the process, or be guessed for the next document.
 */
async function requireReachable(caller: Caller, place: Place, node: NodeRef): Promise<void> {
  const { connection, session } = place;
  const facts = caller.facts(place);
  for (const { description, isDefault } of connection.page.contextsIn(session)) {
    if (!isDefault || !permits(caller.rights(), facts.context(description.id) ?? UNKNOWN_SITE)) continue;
    const params = { ...node, executionContextId: description.id };
    const { object } = await connection.send<Protocol.DOM.ResolveNodeResponse>("DOM.resolveNode", params, session);
    if (!object.objectId) continue;
    connection.send("Runtime.releaseObject", { objectId: object.objectId }, session).catch(ignore);
    return;
  }
  const [refusal] = facts.frames("process").flatMap((site) => decideSite(caller.rights(), site) ?? []);
  throw caller.gate.refuse(caller.running, refusal ?? notAllowed("That node is not in this page."));
}

async function uploadBytes(caller: Caller, { connection, session }: Place, { files, ...node }: Params) {
  const read = (files as string[]).map((path) => openFile(caller, "readFile", path));
  const value = (await Promise.all(read)).map((file) => ({ ...file, type: lookup(file.name) ?? "" }));
  const objectId =
    node.objectId ??
    (await connection.send<Protocol.DOM.ResolveNodeResponse>("DOM.resolveNode", node, session)).object.objectId;
  const functionDeclaration = `function (files) { ${setFilesModule}.setFiles(this, files) }`;
  return async () => {
    const params = { objectId, functionDeclaration, arguments: [{ value }] };
    const reply = await connection.send<Protocol.Runtime.CallFunctionOnResponse>(
      "Runtime.callFunctionOn",
      params,
      session,
    );
    if (reply.exceptionDetails) throw new CdpFailure("Node is not a file input element", -32000);
    return {};
  };
}

/** Does the checks that need the browser or the disk, and gives the function that sends what is left. */
export async function prepare(caller: Caller, place: Place, method: string, rule: MethodRule, given: Params) {
  const params = { ...given };
  for (const [name, check] of Object.entries(rule.checked ?? {})) {
    const value = params[name];
    // Even a world without a name gets one, or it could not be told from another caller's.
    if (check === "world" && (value !== undefined || method === "Page.createIsolatedWorld")) {
      params[name] = caller.worldPrefix + (typeof value === "string" ? value : "");
    }
    if (value === undefined) continue;
    if (check === "dropped" || check === "refused") delete params[name];
    if (check === "node") await requireReachable(caller, place, { nodeId: value });
    if (check === "backendNode") {
      await Promise.all([value].flat().map((backendNodeId) => requireReachable(caller, place, { backendNodeId })));
    }
    if (check === "files") {
      const resolved = (value as string[]).map(async (path) => (await openFile(caller, "resolveFile", path)).path);
      params[name] = await Promise.all(resolved);
    }
  }
  if (method === "DOM.setFileInputFiles" && params.files && place.tab.driver.remote)
    return { params, send: await uploadBytes(caller, place, params) };
  const plain = () => place.connection.send(method, params, place.session);
  const guarded: Record<string, () => Promise<unknown>> = {
    "Page.captureScreenshot": () => guardedScreenshot(caller, place, plain),
    "Page.addScriptToEvaluateOnNewDocument": () => addScript(caller, place, params),
    "Page.removeScriptToEvaluateOnNewDocument": () => removeScript(caller, place, params.identifier),
  };
  return { params, send: guarded[method] ?? plain };
}

/** Whether the command is an evaluation in the session's own document, which we must name for it. */
export function needsPin(method: string, params: Params): boolean {
  return method === "Runtime.evaluate" && params.contextId === undefined && params.uniqueContextId === undefined;
}

/** Names what Chrome would otherwise pick by itself, or by a number that the next site's process reuses. */
export function pin(caller: Caller, place: Place, method: string, params: Params): Params {
  const { page } = place.connection;
  if (needsPin(method, params)) {
    return { ...params, uniqueContextId: page.defaultContext(page.mainFrame(place.session))?.description.uniqueId };
  }
  if (method === "Network.getCookies" && params.urls === undefined) {
    const own = page.mainFrame(place.session)?.url;
    const embedded = page.framesIn(place.session).map(({ url }) => url);
    return { urls: [own, ...embedded.filter((url) => url !== own && permits(caller.rights(), url))] };
  }
  const numbered = { "Runtime.evaluate": "contextId", "Runtime.callFunctionOn": "executionContextId" }[method];
  const id = numbered && params[numbered];
  const context = typeof id === "number" ? page.context(place.session, id) : undefined;
  return numbered && context
    ? { ...params, [numbered]: undefined, uniqueContextId: context.description.uniqueId }
    : params;
}
