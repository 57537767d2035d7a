// The one script that each document gets, in a world of our own. The engine calls what this module exports.
import type { Demand, ElementId, TextFormat } from "../../protocol/page/elements.ts";
import * as acting from "./acting/functions.ts";
import { changeSince } from "./changes.ts";
import { adoptListeners } from "./dom/clickable.ts";
import { countNodes, possibleHosts } from "./dom/closed-roots.ts";
import { isPassword } from "./dom/states.ts";
import { adoptRoot } from "./dom/tree.ts";
import { describePage, describeView, redraw } from "./measure.ts";
import { NotYet, outcomeOf } from "./outcome.ts";
import { outline } from "./seeing/outline.ts";
import { libraries, read } from "./seeing/read.ts";
import { signs, typingPassword } from "./seeing/signs.ts";
import { readTable } from "./seeing/text.ts";
import { linkOf, namesOf } from "./targets/durable.ts";
import { introduceAll, match, nearest } from "./targets/locate.ts";
import { isShown } from "./targets/match.ts";
import { elementOf, frameIds, heldElement, idOf, idOfNode, mention, newestId, noteUse } from "./targets/refs.ts";

/** What helpers may call on an element without that counting as its use. */
const reading = {
  read,
  readTable,
  isShown,
  hidesText: (element: Element) => !isShown(element) && element.textContent.trim() !== "",
  linkOf,
  note: (element: Element) => ({ names: namesOf(element), password: isPassword(element) }),
};

const forHelpers = { ...acting.onDocument, changeSince, countNodes, describePage, describeView, redraw };

const forEngine = {
  countNodes,
  introduceAll,
  match,
  nearest,
  outline,
  signs,
  typingPassword,
  read: (format: TextFormat) => read(document.documentElement, format),
  /** Gives every control an id, and so remembers what it stands for. */
  rememberControls: () => (outline(null), newestId()),
  // These take nodes, which only the debugger can pass.
  idOfNode,
  adoptRoots: (...roots: ShadowRoot[]) => roots.forEach(adoptRoot),
  adoptListeners,
  adoptFrame: (frameId: string, owner: Element) => (frameIds.set(owner, frameId), idOf(owner)),
};

function functionIn(functions: object, name: string): (...args: unknown[]) => unknown {
  if (!Object.hasOwn(functions, name)) throw new Error(`The page runtime has no function ${name}.`);
  return Reflect.get(functions, name);
}

// Each gives an `Outcome` as JSON text, which crosses the debugger much faster than a large object.

export const own = async (name: string, ...args: unknown[]) =>
  JSON.stringify(await outcomeOf(() => functionIn(forEngine, name)(...args)));

export const onDocument = async (name: string, ...args: unknown[]) =>
  JSON.stringify(await outcomeOf(() => functionIn(forHelpers, name)(...args)));

export async function onElement(id: ElementId, demand: Demand, name: string, ...args: unknown[]): Promise<string> {
  let element: Element;
  const work = () => {
    element = demand === "held" ? heldElement(id) : elementOf(id);
    if (demand === "visible" && !isShown(element)) throw new NotYet("is hidden");
    if (Object.hasOwn(reading, name)) return functionIn(reading, name)(element, ...args);
    noteUse(id);
    return functionIn(acting.onElement, name)(element, ...args);
  };
  return JSON.stringify(await outcomeOf(work, () => mention(element)));
}

export { heldElement, libraries, possibleHosts };
