// The tree as it is rendered: through slots, and into open and closed shadow roots.

type RootFinder = (host: Element) => ShadowRoot | null | undefined;

const closedRoots = new WeakMap<Element, ShadowRoot>();
let findClosedRoot: RootFinder = (host) => closedRoots.get(host);

/** No script can find a closed root by itself: the debugger hands each one over. */
export function adoptRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
}

/** For a content script, which can ask the browser. */
export function findClosedRootsBy(finder: RootFinder): void {
  findClosedRoot = finder;
}

export function shadowOf(element: Element): ShadowRoot | null {
  return element.shadowRoot ?? findClosedRoot(element) ?? null;
}

export const isElement = (node: Node): node is Element => node.nodeType === Node.ELEMENT_NODE;

/** In place of `instanceof`: an element that came from another frame has that frame's prototypes. */
export function isTag<Tag extends keyof HTMLElementTagNameMap>(
  element: Element | null | undefined,
  ...tags: Tag[]
): element is HTMLElementTagNameMap[Tag] {
  return tags.includes(element?.localName as Tag);
}

export const isFrame = ({ localName }: Element) => /^(i?frame|embed|object)$/.test(localName);

/** A form's fields hide its own properties by their names, such as `<input name="childNodes">`. */
function own<Key extends keyof Node>(node: Node, key: Key): Node[Key] {
  return node instanceof HTMLFormElement ? Reflect.get(Node.prototype, key, node) : node[key];
}

export function parentOf(node: Node): Element | null {
  const parent = own(node, "parentNode");
  if (!parent || !isElement(parent)) return parent instanceof ShadowRoot ? parent.host : null;
  const root = shadowOf(parent);
  if (root?.mode !== "closed") return (node as Element).assignedSlot ?? parent;
  return [...root.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

export function childrenOf(element: Element): Node[] {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length > 0) return assigned;
  const children: Node[] = [];
  for (let at = own(shadowOf(element) ?? element, "firstChild"); at; at = own(at, "nextSibling")) children.push(at);
  return children;
}

/** The element and what it is rendered inside, innermost first. */
export function lineage(element: Element | null): Element[] {
  const line: Element[] = [];
  for (let at = element; at; at = parentOf(at)) line.push(at);
  return line;
}

/** The element and all that is rendered inside it, in the order of the page. */
export function elementsIn(element: Element | null, found: Element[] = []): Element[] {
  if (!element) return found;
  found.push(element);
  for (const child of childrenOf(element)) if (isElement(child)) elementsIn(child, found);
  return found;
}

export function shadowRoots(root: Node = document, found: ShadowRoot[] = []): ShadowRoot[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let at: Node | null = root; at; at = walker.nextNode()) {
    const inner = isElement(at) && shadowOf(at);
    if (!inner) continue;
    found.push(inner);
    shadowRoots(inner, found);
  }
  return found;
}

function innermost(first: Element | null, next: (root: ShadowRoot) => Element | null): Element | null {
  const root = first && shadowOf(first);
  const inner = root && next(root);
  return inner && inner.getRootNode() === root ? innermost(inner, next) : first;
}

export function activeElement(): Element | null {
  return innermost(document.activeElement, (root) => root.activeElement);
}

export function elementAt(x: number, y: number): Element | null {
  return innermost(document.elementFromPoint(x, y), (root) => root.elementFromPoint(x, y));
}

/** Remembers `compute`'s answers until the running script ends, before which the page cannot change. */
export function forNow<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (known.has(key)) return known.get(key) as Value;
    if (known.size === 0) queueMicrotask(() => known.clear());
    const value = compute(key);
    known.set(key, value);
    return value;
  };
}
