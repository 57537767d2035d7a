import { type ControlResults, controlRequests } from "../protocol/control.ts";
import { ignore } from "../base/errors.ts";
import type { Dispatch } from "../protocol/rpc.ts";
import { validating } from "../protocol/validate.ts";
import { describeTab } from "./control-state.ts";
import type { Services } from "./services.ts";

/** The user's own actions. Only the extension's pages are given this. */
export function controlDispatch(services: Services): Dispatch {
  const { access, changes, driver, log, ownership, supervisor } = services;
  const settings = () => supervisor.settings.values;
  return validating<typeof controlRequests, ControlResults>(controlRequests, {
    describeTab: ({ tabId }) => describeTab(services, tabId),
    diagnostics: ({ id }) => log.get(id)?.invocation.diagnostics ?? null,
    setAllowed: (change) => access.saveAllowed(change),
    acceptRequest: ({ origin, namespace }) => access.accept(origin, namespace),
    dismissRequest: ({ origin, namespace }) => access.dismiss(origin, namespace),
    setAskBeforeChanges({ domain, ask }) {
      const others = settings().askSites.filter((site) => site !== domain);
      const remembered = settings().remembered.filter(({ site }) => ask || site !== domain);
      return supervisor.change({ askSites: ask ? [...others, domain] : others, remembered });
    },
    answerApproval: ({ id, ...answer }) => supervisor.approvals.get(id)?.answer(answer),
    forgetApproval: ({ key }) =>
      supervisor.change({ remembered: settings().remembered.filter((entry) => entry.key !== key) }),
    finishHandover({ id }) {
      const handover = supervisor.handovers.get(id);
      if (handover) handover.done = true;
      supervisor.handovers.delete(id);
      changes.emit();
    },
    stopCall: ({ id }) => supervisor.stop(id),
    setPaused: ({ paused }) => supervisor.change({ paused }),
    closeAgentTabs() {
      for (const { id } of ownership.agentTabs()) driver.closeTab(id).catch(ignore);
    },
    renameProfile: ({ name }) => supervisor.change({ profile: { ...settings().profile, name } }),
  });
}
