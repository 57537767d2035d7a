/** A CSS selector, or the node that a helper was given. */
export type Target = string | Node;

export function shadowRoots(root: Document | ShadowRoot = document, found: ShadowRoot[] = []): ShadowRoot[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const { shadowRoot } = walker.currentNode as Element;
    if (!shadowRoot) continue;
    found.push(shadowRoot);
    shadowRoots(shadowRoot, found);
  }
  return found;
}

/** The parent in the tree as it is rendered: through slots and out of shadow roots. */
export function renderedParent(node: Node): Element | null {
  const parent = node.parentNode;
  const isShadowRoot = parent?.nodeType === Node.DOCUMENT_FRAGMENT_NODE;
  return (node as Element).assignedSlot ?? (isShadowRoot ? (parent as ShadowRoot).host : node.parentElement);
}

function elementOf(node: Node): Element | null {
  if (node.nodeType === Node.DOCUMENT_NODE) return (node as Document).documentElement;
  return node.nodeType === Node.ELEMENT_NODE ? (node as Element) : renderedParent(node);
}

/** The light DOM's matches or, if it has none, those of the open shadow roots. */
export function matches(target: Target): Element[] {
  if (typeof target !== "string") {
    const element = target.isConnected ? elementOf(target) : null;
    return element ? [element] : [];
  }
  let light: Element[];
  try {
    light = [...document.querySelectorAll(target)];
  } catch {
    // Chrome's message quotes the selector, which may hold a tool's input.
    throw new Error("The selector is not valid CSS. To find an element by its text, use accessibilitySnapshot().");
  }
  return light.length > 0 ? light : shadowRoots().flatMap((root) => [...root.querySelectorAll(target)]);
}

export function firstMatch(target: Target): Element {
  const [first] = matches(target);
  if (!first) throw new Error("No element matches the target. If it comes later, use waitForElement first.");
  return first;
}
