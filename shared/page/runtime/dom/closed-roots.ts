// No script can see a closed shadow root. The debugger can, but slowly, so these narrow down when and where it looks.
import { elementsIn, shadowOf, shadowRoots } from "./tree.ts";

/** The elements that may have a shadow root. */
const HOST = /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

/** The nodes that the runtime can reach. If the debugger counts more, some are in a root that it does not know. */
export function countNodes(): number {
  const root = document.documentElement;
  let nodes = root ? 1 : 0;
  for (const each of root ? [root, ...shadowRoots()] : []) {
    for (const walker = document.createTreeWalker(each); walker.nextNode(); ) nodes++;
  }
  return nodes;
}

/** Those that may hold a closed root that is not yet known. The `likely` ones are custom elements and empty ones. */
export function possibleHosts(likely: boolean): Element[] {
  const isLikely = (element: Element) =>
    element.localName.includes("-") || (element.childElementCount === 0 && !element.textContent.trim());
  return elementsIn(document.documentElement).filter(
    (each) => HOST.test(each.localName) && !shadowOf(each) && isLikely(each) === likely,
  );
}
