import { ignore } from "../../base/errors.ts";
import { type ControlResults, controlRequests } from "../../protocol/control.ts";
import type { Dispatch } from "../../protocol/rpc.ts";
import { validating } from "../../protocol/validate.ts";
import { STOPPED } from "../call/endings.ts";
import { type Controls, describeTab } from "./control-state.ts";

/** The user's own actions. Only the extension's pages are given this. */
export function controlDispatch(controls: Controls): Dispatch {
  const { access, calls, log, ownership, questions, settings } = controls;
  return validating<typeof controlRequests, ControlResults>(controlRequests, {
    describeTab: ({ tabId }) => describeTab(controls, tabId),
    diagnostics: ({ id }) => log.get(id)?.invocation.diagnostics ?? null,
    setAllowed: (change) => access.saveAllowed(change),
    dismissRequest: (request) => access.dismiss(request),
    setAskBeforeChanges({ domain, ask }) {
      const others = settings.values.askSites.filter((site) => site !== domain);
      const remembered = settings.values.remembered.filter(({ site }) => ask || site !== domain);
      return settings.change({ askSites: ask ? [...others, domain] : others, remembered });
    },
    answerApproval: ({ id, ...answer }) => questions.answer(id, answer),
    forgetApproval: ({ key }) =>
      settings.change({ remembered: settings.values.remembered.filter((entry) => entry.key !== key) }),
    finishHandover: ({ id }) => questions.answer(id, { approved: true }),
    takeBackTab: ({ tabId }) => ownership.tabs.driver.user?.takeBack(tabId),
    stopCall: ({ id }) => calls.open.get(id)?.end(STOPPED),
    setPaused: ({ paused }) => settings.change({ paused }),
    closeAgentTabs() {
      for (const { id, info, driver } of ownership.agentTabs())
        (info.lent ? driver.user?.takeBack(id) : driver.closeTab(id))?.catch(ignore);
    },
    renameProfile: ({ name }) => settings.change({ profile: { ...settings.values.profile, name } }),
  });
}
