// `step`: a helper's call that must have the effects that it had when it was shown.
import { CodedError, hasCode, isErrorCode, messageOf } from "../../base/errors.ts";
import { cutChars, isRecord } from "../../base/text.ts";
import type { Expectation } from "../../protocol/journal.ts";
import { isAction, isByAddress, isTyping } from "../../saving/steps.ts";
import { Target } from "./targets/target.ts";
import { numberArg, optionsArg } from "../step/arguments.ts";
import type { HelperContext, Replaying } from "../step/context.ts";
import { Deadline } from "../step/deadline.ts";
import { type Helper, type StepFunction, targetsOf } from "../step/helper.ts";

/** The step before has already waited for what it set off. */
const TARGET_MS = 5000;
const LOOK_CHARS = 2500;
const EXPECTATIONS = ["writes", "goesTo", "loads", "says", "ignores", "closes", "opens", "asksPassword"] as const;
/** Other refusals are the user's or the browser's, and no fault of the step. */
const OWN_FAULTS = ["ambiguous_target", "target_not_found", "stale_target", "input_mismatch", "dialog_open"];

const IMPATIENT = ["uploadFile", "pageText", "readTable", "look"];

const never = () => new Promise<never>(() => {});

/** The engine ends the call, so that no `catch` can go on from here. */
function endCheck(context: HelperContext, status: "passed_to_write" | "unchecked", message?: string): Promise<never> {
  return context.ask("endCheck", { status, message }).then(never, never);
}

/** These helpers do not wait for their target, which was there when a slower caller got to it. */
async function patiently<T>(
  context: HelperContext,
  name: string,
  args: unknown[],
  attempt: () => Promise<T>,
): Promise<T> {
  const [first] = args;
  const given =
    name === "look" && isRecord(first) ? first.within : name === "readTable" ? (first ?? { role: "table" }) : first;
  return attempt().catch(async (error: unknown) => {
    if (!IMPATIENT.includes(name) || !hasCode(error, "target_not_found")) throw error;
    await new Target(context, given).reaches(new Deadline(context, TARGET_MS), ["visible", "hidden"]);
    return attempt();
  });
}

/** The step that writes is not done: it is enough that its targets are there. */
async function stopAtWrite(context: HelperContext, n: number, helper: StepFunction, args: unknown[]): Promise<never> {
  const { name } = helper;
  const targets = args.slice(0, targetsOf(helper)).map((given) => new Target(context, given));
  for (const target of targets) {
    await (name === "uploadFile"
      ? patiently(context, name, args, () => target.once("isShown"))
      : target.until(new Deadline(context, TARGET_MS), "its target", "isShown"));
  }
  if (n > 1 || targets.length > 0) return endCheck(context, "passed_to_write");
  return endCheck(context, "unchecked", "Its first step may write. If the task only reads, save it with read_only.");
}

/** Runs a helper inside a step, or anywhere in a check. */
export async function runReplayed(helper: StepFunction, context: HelperContext, args: unknown[]): Promise<unknown> {
  const { check, step } = context.replaying;
  const { name, effect } = helper;
  const changes = ["acts", "navigates", "runs"].includes(effect) || name === "httpGet";
  if (!step) {
    if (check === "to_write" && changes)
      await endCheck(context, "unchecked", `It calls ${name} outside a step, and is not read-only.`);
    return helper.run(context, ...args);
  }
  step.deed = { action: name, args, targets: targetsOf(helper) };
  const exact = { ...context, exactTargets: true, literalText: true };
  if (check && step.expected.writes) return stopAtWrite(exact, step.n, helper, args);
  try {
    return await patiently(exact, name, args, async () => helper.run(exact, ...args));
  } catch (error) {
    // The step's end deals with a page that objects to being left.
    if (name === "gotoUrl" && hasCode(error, "dialog_open")) return undefined;
    if (check && name === "uploadFile" && !hasCode(error, "target_not_found", "ambiguous_target")) {
      await endCheck(context, "unchecked", `The example's file cannot be attached: ${messageOf(error)}`);
    }
    throw error;
  }
}

async function failure(
  context: HelperContext,
  { n, deed }: NonNullable<Replaying["step"]>,
  problem: string,
): Promise<Error> {
  const targets = deed?.args.slice(0, deed.targets).filter(Boolean) ?? [];
  const what = cutChars([deed?.action, ...targets.map((target) => JSON.stringify(target))].join(" "), 300);
  const { written } = context.replaying;
  const sent =
    written.length > 0 ? ` A write was sent in step ${written.join(", ")}: see what it did before you call again.` : "";
  const seen = async () =>
    (await context.ask("pageState", {})).withheldOrigin
      ? ""
      : context.ask("look", { maxChars: LOOK_CHARS, brief: true });
  const page = await seen().catch(() => "");
  return new CodedError(
    "step_failed",
    `Step ${n} (${what}) failed: ${problem.replace(/\.?$/, ".")}${sent}${page && `\n\n${page}`}`,
  );
}

async function runStep(
  context: HelperContext,
  step: NonNullable<Replaying["step"]>,
  run: () => unknown,
): Promise<unknown> {
  const { replaying } = context;
  const { n, expected } = step;
  await context.ask("beginStep", { n });
  if (replaying.check && expected.opens === "tab" && !expected.writes) {
    await endCheck(context, "unchecked", `Step ${n} opens a tab, in which writes could not be blocked from the start.`);
  }
  replaying.step = step;
  let value: unknown;
  try {
    value = await run();
  } catch (error) {
    const code = isRecord(error) && isErrorCode(error.code) ? error.code : undefined;
    throw code && !OWN_FAULTS.includes(code) ? error : await failure(context, step, messageOf(error));
  } finally {
    replaying.step = undefined;
  }
  const { action = "", args = [] } = step.deed ?? {};
  if (!isAction({ action })) return value;
  const address = isByAddress({ action }) ? String(args[0]) : undefined;
  const types = isTyping({ action });
  const { problem, again, wrote, opened } = await context.ask("endStep", { expected, address, types });
  if (again) return runStep(context, step, run);
  if (wrote && replaying.check === "to_write") await endCheck(context, "passed_to_write");
  if (wrote && replaying.check) throw await failure(context, step, "it tried to write, which the check blocked");
  if (wrote) replaying.written.push(n);
  if (problem) throw await failure(context, step, problem);
  return expected.opens === "tab" ? opened : value;
}

export const stepHelpers: Helper[] = [
  {
    name: "step",
    parameters: "n, () => helper(…), {writes?, goesTo?, loads?, says?, ignores?, closes?, opens?, asksPassword?}",
    types: ["n: number, action: () => unknown, expected?: $Expectation", "$Data"],
    description:
      'One step of a saved tool. Names in its target must match whole, and a line break never presses Enter. It waits for the effects that are listed, such as `{writes: "POST /issues/new 303", goesTo: "/issues/:id"}`, and gives the helper\'s value, or the tab that it opened. A missing target or effect, a refused write, a new error message or a sign-in page throws `step_failed`. A check stops at the first step with `writes`.',
    effect: "none",
    oursOnly: true,
    run(context, n: unknown, action: unknown, expected: unknown): Promise<unknown> {
      if (typeof action !== "function")
        throw new TypeError("A step's action must be a function, such as () => click(target).");
      if (context.replaying.step)
        throw new Error("Another step is still running. Await each step, and put none inside another.");
      const step = {
        n: numberArg(n, "A step's number"),
        expected: optionsArg(expected, [...EXPECTATIONS]) as Expectation,
      };
      return runStep(context, step, () => action());
    },
  },
];
