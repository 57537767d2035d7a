// Chrome's own accessibility tree, as a flat list.
import type { Protocol } from "devtools-protocol";
import { CodedError, ignore } from "../../base/errors.ts";
import { count } from "../../base/text.ts";
import type { PageState } from "../../protocol/runner.ts";
import { type HelperContext, send } from "../step/context.ts";
import { isSiteRefusal } from "../step/deadline.ts";
import { onDocument } from "./targets/element.ts";
import { keepSnapshot, type SnapshotNode, stampNodes } from "./targets/stamps.ts";

type Frame = PageState["frames"][number];
type AxNode = Protocol.Accessibility.AXNode;

const STATES = ["checked", "pressed", "selected", "expanded", "disabled"];
/** For many more, Chrome takes minutes and gigabytes, and the tab is dead meanwhile. */
const MAX_NODES = 40_000;
/** The other frames are given up when none has answered for so long. */
const FRAME_SILENCE_MS = 2000;

/** The permitted frames inside the attached document, parents first. */
function innerFrames({ frames, sessionId }: PageState): Frame[] {
  const root = frames.find((frame) => frame.sessionId === sessionId);
  const inside = new Set<string | null | undefined>([root?.frameId]);
  for (const { frameId, parentId } of frames) if (inside.has(parentId)) inside.add(frameId);
  return frames.filter((frame) => frame !== root && inside.has(frame.frameId) && frame.contextId !== null);
}

function inDocumentOrder(nodes: AxNode[]): AxNode[] {
  const unvisited = new Map(nodes.map((node) => [node.nodeId, node]));
  const ordered: AxNode[] = [];
  const stack = nodes.filter(({ parentId = "" }) => !unvisited.has(parentId)).map(({ nodeId }) => nodeId);
  for (let id = stack.pop(); id !== undefined; id = stack.pop()) {
    const node = unvisited.get(id);
    if (!node) continue;
    unvisited.delete(id);
    ordered.push(node);
    for (const child of node.childIds?.toReversed() ?? []) stack.push(child);
  }
  return ordered;
}

function describeNode({ backendDOMNodeId, role, name, value, properties = [] }: AxNode): SnapshotNode {
  const states = properties
    .filter((property) => STATES.includes(property.name))
    .map((state) => [state.name, state.value.value === "mixed" ? "mixed" : String(state.value.value) === "true"]);
  return {
    backendNodeId: backendDOMNodeId,
    role: role?.value ?? "",
    name: name?.value ?? "",
    // Chrome gives a password field's value as bullets.
    ...(value?.value === undefined ? {} : { value: value.value }),
    ...Object.fromEntries(states),
  };
}

async function nodesOf(context: HelperContext, state: PageState, frame?: Frame): Promise<SnapshotNode[]> {
  const frameId = frame?.frameId;
  const size = await onDocument<number>(context, frameId, "countNodes");
  if (size > MAX_NODES) {
    const limit = `accessibilitySnapshot() takes at most ${count(MAX_NODES, "node")}, and this page has ${size.toLocaleString("en")}.`;
    throw new CodedError("too_large", `${limit} Use look(), look({find}) or readTable().`);
  }
  const stamp = await context.ask("stamp", { frameId });
  const route = { sessionId: frame?.sessionId };
  const tree = await send<{ nodes: AxNode[] }>(context, "Accessibility.getFullAXTree", { frameId }, route);
  // Node ids are unique only within a process, so a node of another one says whose it is.
  const process =
    frame && frame.sessionId !== state.sessionId && state.frames.find((each) => each.sessionId === frame.sessionId);
  const nodes = inDocumentOrder(tree.nodes)
    .filter((node) => !node.ignored && node.backendDOMNodeId !== undefined && node.role?.value !== "InlineTextBox")
    .map((node) => ({ ...describeNode(node), ...(process && { targetId: process.frameId }) }));
  stampNodes(nodes, stamp);
  return nodes;
}

/** Chrome never answers for a frame of another site that is out of view, so those are named in a warning. */
async function innerNodes(context: HelperContext, state: PageState): Promise<SnapshotNode[]> {
  const frames = innerFrames(state);
  const answers = new Map<Frame, SnapshotNode[]>();
  let stopTimer = ignore;
  await new Promise<unknown>((resolve, reject) => {
    const waitOn = () => {
      stopTimer();
      stopTimer = context.clock.after(FRAME_SILENCE_MS, () => resolve(null));
    };
    const read = async (frame: Frame) => {
      answers.set(frame, await nodesOf(context, state, frame));
      waitOn();
    };
    // A frame may go, or move to another site, while the page is read.
    const unlessLeft = (error: unknown) => {
      if (error instanceof CodedError && error.code !== "stale_target" && !isSiteRefusal(error)) throw error;
    };
    waitOn();
    Promise.all(frames.map((frame) => read(frame).catch(unlessLeft))).then(resolve, reject);
  }).finally(() => stopTimer());
  const missing = frames.filter((frame) => !answers.has(frame)).map(({ url }) => url.split(/[?#]/)[0]);
  if (missing.length > 0) {
    const what = `The snapshot lacks ${count(missing.length, "frame")}, which did not answer, as those out of view do not. look() shows them.`;
    await context.ask("warnOfPart", { message: `${what} They are: ${[...new Set(missing)].join(", ")}` });
  }
  return frames.flatMap((frame) => answers.get(frame) ?? []);
}

export async function accessibilitySnapshot(context: HelperContext) {
  const state = await context.ask("pageState", {});
  const { url, title } = await onDocument<{ url: string; title: string }>(context, undefined, "describePage");
  const nodes = [...(await nodesOf(context, state)), ...(await innerNodes(context, state))];
  keepSnapshot(context, nodes);
  return { url, title, nodes };
}
