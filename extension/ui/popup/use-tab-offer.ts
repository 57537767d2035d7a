import { useEffect, useRef, useState } from "preact/hooks";
import type { ControlState, TabOffer } from "../../../shared/protocol/control.ts";
import { messageOf } from "../../../shared/base/errors.ts";
import type { ActiveTab } from "../browser.ts";
import { query } from "../connection.ts";

/** What the tab offers, or why that could not be read. Asks again after each change, one question at a time. */
export function useTabOffer(tab: ActiveTab, state: ControlState): TabOffer | string | null {
  const [offer, setOffer] = useState<TabOffer | string | null>(null);
  const refresh = useRef({ wanted: false, running: false }).current;
  useEffect(() => {
    refresh.wanted = true;
    if (refresh.running) return;
    refresh.running = true;
    void (async () => {
      while (refresh.wanted) {
        refresh.wanted = false;
        setOffer(await query("describeTab", { tabId: tab.id }).catch(messageOf));
      }
      refresh.running = false;
    })();
  }, [tab, state]);
  return offer;
}
