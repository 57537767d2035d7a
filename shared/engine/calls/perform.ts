import { type CodedError, hasCode } from "../../base/errors.ts";
import type { Result } from "../../protocol/shapes.ts";
import { dialogRefusal } from "../dialogs.ts";
import { type LiveTool, nameOf } from "../live-tools.ts";
import type { Services } from "../services.ts";
import type { Consent } from "../supervisor.ts";
import { viewOf } from "../tab-view.ts";
import type { Call, Ending } from "./call.ts";
import { failed, NotStarted } from "./endings.ts";
import { CallRecord, cutErrorText } from "./record.ts";
import { runInPage } from "./run-in-page.ts";
import { prepareInWorker } from "./run-in-worker.ts";
import { inputProblem, withOutputChecked } from "./validation.ts";

export interface Performance {
  live: LiveTool;
  input: unknown;
  timeoutSec: number;
  /** Whether whoever made the call is still there to get its result. */
  listening(): boolean;
}

/** An agent could mark any tool that it writes as read-only, so there the mark counts for nothing. */
function consentFor(live: LiveTool, input: unknown): Consent | undefined {
  const byAgent = live.custom?.file.layer === "installed" || live.custom?.file.layer === "repl";
  if (live.spec.annotations?.readOnlyHint === true && !byAgent) return undefined;
  // A REPL's tool can close over anything, so its text does not fix what it does.
  const contentKey = live.custom?.repl ? undefined : live.id;
  return { tool: nameOf(live), arguments: () => JSON.stringify(input, null, 2), contentKey, answers: new Map() };
}

/** The life of a tool call that holds its tab's turn: check, ask, run, record, answer. */
export async function perform(services: Services, call: Call, performance: Performance): Promise<Result> {
  const { access, popups, supervisor } = services;
  const { live, input, timeoutSec } = performance;
  const { frame, custom, spec } = live;
  const { tabId } = frame;
  const rights = custom ? access.toolRights(custom, frame.url, call.client === null) : () => access.rights;
  let tabUrl = frame.address;
  const finish = (ending: Ending, delivered: boolean) => {
    if (services.driver.tabs.has(tabId)) tabUrl = viewOf(services, rights(), tabId).url;
    return record.finish(ending, tabUrl, delivered);
  };
  const checked = (ending: Ending) => withOutputChecked(services, call, live, ending);

  async function prepare(): Promise<(input: unknown) => Promise<Ending>> {
    call.consent = consentFor(live, input);
    await supervisor.question(call, frame.url.href);
    access.requireGrant(frame.url.href);
    if (custom?.entry.kind === "cdp") return prepareInWorker(services, call, live, custom, rights);
    const dialog = call.client ? (await call.tryAttach(tabId))?.page.dialog : undefined;
    if (dialog) throw call.refuse(dialogRefusal(rights(), dialog));
    const onLater = (ending: Ending) => void checked(ending).then((late) => finish(late, false));
    return (given) => runInPage(services, call, { live, input: given, rights, onLater });
  }

  const problem = await inputProblem(services, call, live, input);
  let refusal: CodedError | undefined;
  // The user's no is a refusal like any other, but one that they should find in the list of activity.
  const keepDenial = (error: unknown) => {
    if (!hasCode(error, "denied_by_user")) throw error;
    refusal = error;
    return undefined;
  };
  const start = problem === null ? await prepare().catch(keepDenial) : undefined;
  for (const { inputs } of new Set([call, call.root])) inputs.push(input);
  const record = new CallRecord(services, call, {
    tool: nameOf(live),
    definitionId: custom?.entry.id,
    address: tabUrl,
  });
  if (refusal) call.end(failed(refusal));
  else if (start) {
    call.startClock(timeoutSec);
    start(input).then(
      (ending) => call.end(ending),
      (error: unknown) => {
        if (error instanceof NotStarted && !call.ending) refusal = error;
        call.end(failed(error));
      },
    );
  } else call.end({ status: "error", code: "invalid_input", text: `input failed JSON Schema validation: ${problem}` });

  const ending = await checked(await call.ended);
  const diagnostics = finish(ending, performance.listening());
  if (refusal) throw refusal;
  const { warnings } = call.trace;
  return {
    invocation_id: call.id,
    status: ending.status,
    output: ending.output,
    error_text: ending.text && cutErrorText(ending.text),
    code: ending.code,
    input_schema: start ? undefined : spec.inputSchema,
    tab_id: tabId,
    tab_url: tabUrl,
    opened_tabs: await popups.openedBy(services, call, rights()),
    warnings: warnings.length > 0 ? warnings : undefined,
    diagnostics: ending.status === "error" || ending.status === "canceled" ? diagnostics : undefined,
  };
}
