import type { Protocol } from "devtools-protocol";
import type { Facts } from "./facts.ts";
import { originOf, permits, type Rights, shownAddress, UNKNOWN_SITE } from "./sites.ts";

export function framePermitted(rights: Rights, facts: Facts, frameId: string): boolean {
  return permits(rights, facts.frame(frameId) ?? UNKNOWN_SITE);
}

/** Checks the address too, since it may be older or newer than what is known of the frame. */
export function documentPermitted(rights: Rights, facts: Facts, frameId: string, address: string): boolean {
  return framePermitted(rights, facts, frameId) && (!/^https?:/.test(address) || permits(rights, address));
}

/** A frame that is not permitted keeps its place in the tree and its origin. */
export function pruneFrame(rights: Rights, facts: Facts, frame: Protocol.Page.Frame): Partial<Protocol.Page.Frame> {
  const { id, parentId, loaderId, url, unreachableUrl } = frame;
  if (!documentPermitted(rights, facts, id, url)) {
    return { id, parentId, loaderId, url: originOf(url), securityOrigin: originOf(url) };
  }
  return unreachableUrl ? { ...frame, unreachableUrl: shownAddress(rights, unreachableUrl) } : frame;
}

function pruneFrameTree(rights: Rights, facts: Facts, { frame, childFrames }: Protocol.Page.FrameTree): object {
  const children = childFrames?.filter((child) => facts.frame(child.frame.id) !== undefined);
  return {
    frame: pruneFrame(rights, facts, frame),
    childFrames: children?.map((child) => pruneFrameTree(rights, facts, child)),
  };
}

/** Chrome includes a same-process frame's document in DOM replies, asked or not. */
export function pruneNode(rights: Rights, facts: Facts, node: Protocol.DOM.Node): Protocol.DOM.Node {
  const prune = (child: Protocol.DOM.Node) => pruneNode(rights, facts, child);
  const { contentDocument: inner, frameId = "", children, shadowRoots, templateContent } = node;
  return {
    ...node,
    contentDocument:
      inner && documentPermitted(rights, facts, frameId, inner.documentURL ?? "") ? prune(inner) : undefined,
    children: children?.map(prune),
    shadowRoots: shadowRoots?.map(prune),
    templateContent: templateContent && prune(templateContent),
  };
}

function pruneHistoryEntry(rights: Rights, entry: Protocol.Page.NavigationEntry): Protocol.Page.NavigationEntry {
  return {
    ...entry,
    url: shownAddress(rights, entry.url),
    userTypedURL: shownAddress(rights, entry.userTypedURL),
    title: /^https?:/.test(entry.url) && permits(rights, entry.url) ? entry.title : "",
  };
}

/** A permitted command's reply, without what it holds of other sites. */
export function pruneReply(rights: Rights, facts: Facts, method: string, reply: unknown): unknown {
  switch (method) {
    case "Page.getFrameTree":
      return { frameTree: pruneFrameTree(rights, facts, (reply as Protocol.Page.GetFrameTreeResponse).frameTree) };
    case "Page.getNavigationHistory": {
      const { currentIndex, entries } = reply as Protocol.Page.GetNavigationHistoryResponse;
      return { currentIndex, entries: entries.map((entry) => pruneHistoryEntry(rights, entry)) };
    }
    case "DOM.getDocument":
      return { root: pruneNode(rights, facts, (reply as Protocol.DOM.GetDocumentResponse).root) };
    case "DOM.describeNode":
      return { node: pruneNode(rights, facts, (reply as Protocol.DOM.DescribeNodeResponse).node) };
    default:
      return reply;
  }
}
