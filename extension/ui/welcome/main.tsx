import type { ComponentChildren } from "preact";
import { ALL_SITES } from "../../../shared/base/product.ts";
import { count } from "../../../shared/base/text.ts";
import { grant, openWebmcpFlag } from "../browser.ts";
import { attempt } from "../connection.ts";
import { mount, type StateProps } from "../mount.tsx";
import { BridgeAdvice, versionsDiffer } from "../parts/bridge-advice.tsx";
import { siteRows } from "../sites/site-rows.ts";
import { ToolNeeds } from "../sites/tool-needs.tsx";
import "../styles/welcome.css";

interface StepProps {
  title: string;
  /** What was found, once the step is done. */
  done: string | false;
  optional?: boolean;
  children: ComponentChildren;
}

function Step({ title, done, optional, children }: StepProps) {
  const [tone, text] = done ? ["good", "Done"] : optional ? ["", "Optional"] : ["warn", "To do"];
  return (
    <li class={`card step ${done ? "done" : ""}`}>
      <div class="row">
        <h3 class="grow">{title}</h3>
        <p class={`tag ${tone}`}>{text}</p>
      </div>
      {done ? <p class="muted">{done}</p> : children}
    </li>
  );
}

function Welcome({ state }: StateProps) {
  const { bridge, grants, lastClient } = state;
  const sites = siteRows(state).filter(({ origins }) => origins.length > 0);
  const granted = state.allSitesGranted ? "All sites are granted" : `You have granted ${count(sites.length, "site")}`;
  const done = {
    bridge: bridge.connected && !versionsDiffer(state) && `Connected as the profile “${state.profile.name}”.`,
    sites: grants.length > 0 && `${granted}. Grant or revoke sites in the toolbar popup.`,
    client: lastClient !== null && `${lastClient} has connected.`,
  };
  const left = Object.values(done).filter((found) => !found).length;
  const webmcp = state.webmcp === true || "modelContext" in document;
  return (
    <main>
      <div class="stack">
        <h2 aria-live="polite">{left === 0 ? "You are all set" : `${count(left, "step")} to go`}</h2>
        <p class="muted">
          xwebmcp lets your MCP client work in this browser, with your logins, on the sites that you grant. This page
          follows along as you set it up.
        </p>
      </div>
      <ol class="steps">
        <Step title="Connect the bridge" done={done.bridge}>
          <BridgeAdvice state={state} />
        </Step>
        <Step title="Grant sites" done={done.sites}>
          <p>
            Agents can read and run nothing on a site until you grant it. There is nothing to do now: when an agent
            needs a site, a notification asks you. You can also grant one from the xwebmcp icon in the toolbar.
          </p>
          <ToolNeeds state={state} />
          <button type="button" class="start" onClick={() => attempt(grant(ALL_SITES))}>
            Grant access to all sites
          </button>
        </Step>
        <Step title="Connect an MCP client" done={done.client}>
          <p>In a terminal, name your client: claude-code, codex, gemini, cursor, vscode or claude-desktop.</p>
          <code class="command">xwebmcp setup client claude-code</code>
          <p>Then start it, and ask the agent:</p>
          <code class="command">List my xwebmcp tabs.</code>
        </Step>
        <Step title="Turn on WebMCP" optional done={webmcp && "Sites can offer their own tools."}>
          <p>
            Installed tools work without it. For the tools that sites offer themselves, enable Chrome’s WebMCP flag and
            restart Chrome.
          </p>
          <button type="button" class="start" onClick={() => attempt(openWebmcpFlag())}>
            Open the flag
          </button>
        </Step>
      </ol>
      <section class="stack">
        <h3>You stay in charge</h3>
        <ul class="stack muted points">
          <li>An agent’s question comes as a notification. Pin xwebmcp, and its badge shows it too.</li>
          <li>
            Agents work in the background, in a tab group of their own. To lend them one of your tabs or take it back,
            right-click its page.
          </li>
          <li>Turn on “Ask before changes” in the popup for sites such as your bank.</li>
          <li>Activity, in the popup, opens a side panel where you can watch and stop every call.</li>
        </ul>
      </section>
    </main>
  );
}

mount(Welcome);
