import type { Protocol } from "devtools-protocol";
import type * as z from "zod";
import type { PageResults, pageRequests } from "../../protocol/page/requests.ts";
import type { HandlersOf } from "../../protocol/validate.ts";
import type { Caller } from "../gate/caller.ts";
import { PageAccess } from "./access.ts";
import { learnClosedRoots } from "./learn.ts";
import { look, lookWithin } from "./look/look.ts";
import { frameOwner, nearestTo, reach, stateOf } from "./resolve.ts";
import { ownText, withFrames } from "./text.ts";
import { revisit, visit } from "./world.ts";

type Requests = typeof pageRequests;

const HANDLERS: {
  [M in keyof Requests]: (access: PageAccess, params: z.output<Requests[M]>) => Promise<PageResults[M]>;
} = {
  onTarget(access, { name, args, ...wanted }) {
    const demand = wanted.pick === "visible" ? "visible" : "same";
    return reach(access, wanted, (world, id) => world.run("onElement", id, demand, name, ...args));
  },

  async onElement(access, { ref, demand, name, args }) {
    const held = access.refs.elementOf(ref, access.reader);
    return revisit(access, held, (world) => world.run("onElement", held.id, demand, name, ...args));
  },

  onDocument: (access, { frameId, name, args, patienceMs }) =>
    visit(access, frameId, (world) => world.run("onDocument", name, ...args), patienceMs),

  targetState: (access, { target, patienceMs }) => stateOf(access, target, patienceMs),

  nearestTo: (access, { target }) => nearestTo(access, target),

  async backendNodeId(access, { ref }) {
    const held = access.refs.elementOf(ref, access.reader);
    return revisit(access, held, async (world) => {
      const { objectId } = await world.call("heldElement", [held.id], { objectGroup: world.objectGroup });
      return (await world.send<Protocol.DOM.DescribeNodeResponse>("DOM.describeNode", { objectId })).node.backendNodeId;
    });
  },

  async frameOwner(access, { frameId }) {
    const owner = await frameOwner(access, frameId);
    return owner && revisit(access, owner, async (world) => world.locate(owner.id));
  },

  stamp: (access, { frameId }) =>
    visit(access, frameId, async (world) => {
      await learnClosedRoots(world);
      return {
        frameId: world.realm.frameId,
        document: world.realm.key,
        newestId: await world.ask<number>("rememberControls"),
      };
    }),

  pageText: async (access, { format }) =>
    withFrames(access, await visit(access, undefined, (world) => ownText(world, null, format)), format),

  async targetText(access, { format, ...wanted }) {
    const reading = await reach(access, { ...wanted, pick: "firstVisible" }, async (world, id) => {
      const value = await ownText(world, id, format);
      if (value === "" && (await world.askElement(id, "hidesText")))
        access.warn("The text is empty because the target is hidden.");
      return { value };
    });
    return "problem" in reading ? reading : { ...reading, value: await withFrames(access, reading.value, format) };
  },

  look: (access, options) => look(access, options),

  lookWithin: (access, { target, noting, ...options }) =>
    lookWithin(access, { target, pick: "firstVisible", noting }, options),

  warnOfPart: async (access, { message }) => access.warn(message),
};

/** Answers what a worker may ask of a page. `asCaller` runs each answer for the call that asked. */
export function pageHandlers(
  asCaller: (work: (caller: Caller, params: never) => Promise<unknown>) => unknown,
): HandlersOf<Requests, PageResults> {
  const handlers = Object.entries(HANDLERS).map(([method, handle]) => [
    method,
    asCaller(async (caller, params) => handle(await PageAccess.of(caller), params)),
  ]);
  return Object.fromEntries(handlers);
}
