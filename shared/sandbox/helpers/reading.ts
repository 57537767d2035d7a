import type { Helper } from "../step/helper.ts";
import type { Protocol } from "devtools-protocol";
import { CodedError } from "../../base/errors.ts";
import { TIMING } from "../../base/limits.ts";
import type { PageState } from "../../protocol/runner.ts";
import { type HelperContext, send } from "../step/context.ts";
import { evaluate } from "../step/evaluate.ts";
import { Target } from "./target.ts";
import { Deadline, isSiteRefusal } from "../step/deadline.ts";

type Frame = PageState["frames"][number];
type AxNode = Protocol.Accessibility.AXNode;

const STATES = ["checked", "pressed", "selected", "expanded", "disabled"];

/** The permitted frames inside the attached document, parents first. */
function innerFrames({ frames, sessionId }: PageState): Frame[] {
  const root = frames.find((frame) => frame.sessionId === sessionId);
  const inside = new Set<string | null | undefined>([root?.frameId]);
  for (const { frameId, parentId } of frames) if (inside.has(parentId)) inside.add(frameId);
  return frames.filter((frame) => frame !== root && inside.has(frame.frameId) && frame.contextId !== null);
}

/** A frame may go, or move to another site, while the page is read. It then has no part in the answer. */
function unlessFrameLeft(error: unknown): null {
  if (error instanceof CodedError && !isSiteRefusal(error)) throw error;
  return null;
}

/** Reads again if the page navigates meanwhile, but does not wait for a site that is not permitted. */
async function readPage<T>(context: HelperContext, read: (state: PageState) => Promise<T>): Promise<T> {
  const outcome = await new Deadline(context, TIMING.commandMs).persist(true, async () => {
    try {
      return { value: await read(await context.ask("pageState", {})) };
    } catch (refusal) {
      if (!isSiteRefusal(refusal)) throw refusal;
      return { refusal };
    }
  });
  if ("refusal" in outcome) throw outcome.refusal;
  return outcome.value;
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

function describeNode({ backendDOMNodeId, role, name, value, properties = [] }: AxNode): Record<string, unknown> {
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

async function frameNodes(context: HelperContext, frame?: Frame): Promise<Record<string, unknown>[]> {
  const params = { frameId: frame?.frameId };
  const route = { sessionId: frame?.sessionId };
  const { nodes } = await send<{ nodes: AxNode[] }>(context, "Accessibility.getFullAXTree", params, route);
  return inDocumentOrder(nodes)
    .filter((node) => !node.ignored && node.backendDOMNodeId !== undefined && node.role?.value !== "InlineTextBox")
    .map(describeNode);
}

export const readingHelpers: Helper[] = [
  {
    name: "pageText",
    parameters: "target?",
    types: ["target?: $Target", "string"],
    description:
      "The text that a reader sees, in the whole page or in the target's first match. It covers open shadow roots and permitted frames; frames of another origin come last.",
    effect: "reads",
    oursOnly: true,
    async run(context, what?: unknown): Promise<string> {
      if (what !== undefined && what !== null)
        return (await new Target(context, what).call([context.pageCode.text, "targetText"])).value;
      return readPage(context, async (state) => {
        const inner = innerFrames(state).map(({ sessionId, contextId }) => {
          const options = { sessionId, contextId: contextId ?? undefined };
          return evaluate(context, `${context.pageCode.text}.crossOriginFrameText()`, options).catch(unlessFrameLeft);
        });
        const texts = await Promise.all([evaluate(context, `${context.pageCode.text}.documentText()`), ...inner]);
        return texts.flatMap((text) => text?.value || []).join("\n\n");
      });
    },
  },
  {
    name: "accessibilitySnapshot",
    parameters: "",
    types: ["", "{ url: string; title: string; nodes: $AccessibilityNode[] }"],
    description:
      "Gives `{url, title, nodes}`: a flat list of the page's nodes, then its permitted frames'. Each has `backendNodeId`, `role` and `name`, may have `value`, `checked`, `pressed`, `selected`, `expanded` and `disabled`, and is a target. Passwords are masked.",
    effect: "reads",
    run(context) {
      return readPage(context, async (state) => {
        const inner = innerFrames(state).map(async (frame) => {
          const nodes = (await frameNodes(context, frame).catch(unlessFrameLeft)) ?? [];
          if (frame.sessionId === state.sessionId) return nodes;
          // Node ids are unique only within a process, so a node of another one says whose it is.
          const targetId = state.frames.find(({ sessionId }) => sessionId === frame.sessionId)?.frameId;
          return nodes.map((node) => ({ ...node, targetId }));
        });
        const [{ value: page }, ...nodes] = await Promise.all([
          evaluate(context, "({url:location.href,title:document.title})"),
          frameNodes(context),
          ...inner,
        ]);
        return { url: page.url, title: page.title, nodes: nodes.flat() };
      });
    },
  },
];
