// The one script that each document gets, in a world of our own. The engine calls what this module exports.
import type { Demand, ElementId, Outcome, TextFormat } from "../../protocol/page.ts";
import * as acting from "./acting/functions.ts";
import { changeSince } from "./changes.ts";
import { adoptListeners } from "./dom/clickable.ts";
import { adoptRoot, elementsIn, shadowOf, shadowRoots } from "./dom/tree.ts";
import { describePage, describeView, redraw } from "./measure.ts";
import { outcomeOf } from "./outcome.ts";
import { outline } from "./seeing/outline.ts";
import { libraries, read } from "./seeing/read.ts";
import { readTable } from "./seeing/text.ts";
import { durableTarget } from "./targets/durable.ts";
import { introduceAll, match, nearest } from "./targets/locate.ts";
import { isShown } from "./targets/match.ts";
import { elementOf, frameIds, heldElement, idOf, idOfNode, mention, newestId, noteUse } from "./targets/refs.ts";

/** The elements that may have a shadow root. */
const HOST = /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

const reading = { read, readTable, durableTarget, isShown };

const documentFunctions = {
  ...acting.onDocument,
  changeSince,
  describePage,
  describeView,
  introduceAll,
  match,
  nearest,
  newestId,
  outline,
  redraw,
  read: (format: TextFormat) => read(document.documentElement, format),
  countElements: () => elementsIn(document.documentElement).length,
  countClosedRoots: () => shadowRoots().filter(({ mode }) => mode === "closed").length,
  // These take nodes, which only the debugger can pass.
  idOfNode,
  adoptRoots: (...roots: ShadowRoot[]) => roots.forEach(adoptRoot),
  adoptListeners: (andTheLike: boolean, ...elements: Element[]) => adoptListeners(elements, andTheLike),
  adoptFrame: (owner: Element, frameId: string) => void frameIds.set(owner, frameId),
  idOf: (element: Element) => idOf(element),
};

function functionIn(functions: object, name: string): (...args: unknown[]) => unknown {
  if (!Object.hasOwn(functions, name)) throw new Error(`The page runtime has no function ${name}.`);
  return Reflect.get(functions, name);
}

/** As JSON text, which crosses the debugger much faster than a large object. */
export async function onDocument(name: string, ...args: unknown[]): Promise<string> {
  return JSON.stringify(await outcomeOf(() => functionIn(documentFunctions, name)(...args)));
}

async function elementOutcome(id: ElementId, demand: Demand, name: string, args: unknown[]): Promise<Outcome> {
  let element: Element | undefined;
  let isHidden = false;
  const subject = () => mention(element as Element);
  const outcome = await outcomeOf(() => {
    element = demand === "held" ? heldElement(id) : elementOf(id);
    isHidden = demand === "visible" && !isShown(element);
    if (isHidden) return undefined;
    if (Object.hasOwn(reading, name)) return functionIn(reading, name)(element, ...args);
    noteUse(id);
    return functionIn(acting.onElement, name)(element, ...args);
  }, subject);
  return isHidden ? { problem: `${subject()} is hidden`, hidden: true } : outcome;
}

export async function onElement(id: ElementId, demand: Demand, name: string, ...args: unknown[]): Promise<string> {
  return JSON.stringify(await elementOutcome(id, demand, name, args));
}

/** Those that may hold a closed root that is not yet known. The `likely` ones are custom elements and empty ones. */
export function possibleHosts(likely: boolean): Element[] {
  const isLikely = (element: Element) =>
    element.localName.includes("-") || (element.childElementCount === 0 && !element.textContent.trim());
  return elementsIn(document.documentElement).filter(
    (each) => HOST.test(each.localName) && !shadowOf(each) && isLikely(each) === likely,
  );
}

export { heldElement, libraries };
