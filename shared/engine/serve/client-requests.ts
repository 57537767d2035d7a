import { CodedError } from "../../base/errors.ts";
import { PROTOCOL, VERSION } from "../../base/product.ts";
import { type EngineResults, engineRequests } from "../../protocol/browser.ts";
import type { MachineApi } from "../../protocol/machine.ts";
import { type Channel, type Dispatch, Peer } from "../../protocol/rpc.ts";
import type { Invocation } from "../../protocol/shapes.ts";
import { validating } from "../../protocol/validate.ts";
import type { Calls } from "../call/pipeline.ts";
import type { Library } from "../catalog/library.ts";
import type { Listing } from "../catalog/listing.ts";
import type { LiveTools } from "../catalog/live-tools.ts";
import { Client } from "../client.ts";
import type { Cells } from "../repl/cells.ts";
import type { Checks } from "../run/checks.ts";
import type { TabActions } from "../run/tab-actions.ts";
import type { ToolCalls } from "../run/tool-calls.ts";
import type { Ownership } from "../tab/ownership.ts";
import { describeTabs } from "../tab/view.ts";
import type { Access } from "../user/access.ts";
import type { CallLog, LogEntry } from "../user/log.ts";
import type { Settings } from "../user/settings.ts";

const LISTED_INVOCATIONS = 20;

/** The parts that answer a client's requests. */
export interface Answerers {
  access: Access;
  calls: Calls;
  cells: Cells;
  checks: Checks;
  library: Library;
  listing: Listing;
  live: LiveTools;
  log: CallLog;
  ownership: Ownership;
  settings: Settings;
  tabActions: TabActions;
  toolCalls: ToolCalls;
  reload: () => void;
}

function dispatchFor(client: Client, parts: Answerers): Dispatch {
  const { access, cells, library, listing, live, log, ownership, settings, tabActions, toolCalls } = parts;
  const mayList = ({ clientKey, invocation, tabAction }: LogEntry) =>
    !tabAction &&
    (clientKey === client.key || client.allTabs || ownership.canSee(client, ownership.tabs.get(invocation.tab_id)));
  /** A record outlasts a grant, but what it holds of the site does not. */
  const shown = ({ invocation, site }: LogEntry): Invocation =>
    access.granted(site) ? invocation : { ...invocation, output: undefined, error_text: undefined, diagnostics: null };
  return validating<typeof engineRequests, EngineResults>(engineRequests, {
    hello: () => ({ version: VERSION, profile: settings.values.profile }),
    status: () => ({
      version: VERSION,
      profile: settings.values.profile,
      granted_origins: access.grants,
      pending_origins: listing.pendingOrigins(client),
      tool_count: live.catalog.all(client).length,
      paused: settings.values.paused,
      open_calls: parts.calls.open.size,
      webmcp: ownership.tabs.webmcp(),
    }),
    reload: () => (parts.reload(), null),
    listTools: (request) => listing.tools(client, request),
    invoke: (request, context) => toolCalls.invoke(client, request, context),
    getInvocation({ invocation_id: id }) {
      const entry = log.get(id);
      if (entry) return shown(entry);
      const message = "No call has that invocation_id; only the last 200 are kept. Leave it out to see them.";
      throw new CodedError("invalid_input", message);
    },
    listInvocations() {
      const brief = ({ output: _output, diagnostics: _diagnostics, ...rest }: Invocation) => ({
        ...rest,
        error_text: rest.error_text?.split("\n", 1)[0]?.slice(0, 200).toWellFormed(),
      });
      return { invocations: log.recent().filter(mayList).slice(0, LISTED_INVOCATIONS).map(shown).map(brief) };
    },
    listCustomTools: (request) => listing.customTools(client, request),
    async syncLibrary({ namespace }) {
      await library.read();
      return listing.customTools(client, { namespace, limit: Number.MAX_SAFE_INTEGER });
    },
    async setDevTools({ files, keep }) {
      live.catalog.setDev(client, files, keep);
      await live.updateStubs();
      return { pending_origins: listing.pendingOrigins(client) };
    },
    openTab: (request, context) => tabActions.open(client, request, context),
    navigateTab: (request, context) => tabActions.navigate(client, request, context),
    showTab: (request, context) => tabActions.show(client, request, context),
    requestTab: (request, context) => tabActions.request(client, request, context),
    closeTab: (request, context) => tabActions.close(client, request, context),
    listTabs: async () => ({ tabs: await describeTabs(client, access.rights, ownership.visibleTo(client)) }),
    async journal({ session_id }, { signal }) {
      const { journal } = cells.session(client, session_id);
      await journal.answered(signal);
      return { steps: journal.steps() };
    },
    checkTool: (request, context) => parts.checks.run(client, request, context),
    repl: (request, context) => cells.run(client, request, context),
  });
}

/** Serves one client until its channel closes. Who it is comes from that channel alone. */
export function serveClient(parts: Answerers, channel: Channel): Peer<MachineApi> {
  const { cells, library, live, ownership } = parts;
  let dispatch: Dispatch | undefined;

  function greet(params: unknown): Dispatch {
    const hello = engineRequests.hello.safeParse(params).data;
    if (hello?.protocol !== PROTOCOL) {
      const message = `The extension is version ${VERSION}, which cannot talk to this xwebmcp. Run \`xwebmcp setup chrome\`.`;
      throw new CodedError("unsupported", message);
    }
    const client = new Client(hello, peer);
    ownership.connect(client);
    peer.onClose = () => {
      cells.end(client);
      live.catalog.setDev(client, []);
      ownership.disconnect(client);
    };
    return dispatchFor(client, parts);
  }

  const peer = new Peer<MachineApi>(channel, (method, params, context) => {
    // Set-up must be able to replace an extension of any protocol.
    if (method === "reload") return (parts.reload(), null);
    if (method === "hello") dispatch ??= greet(params);
    const handle = dispatch;
    if (!handle) throw new CodedError("invalid_input", "Say hello first.");
    const loading = method === "hello" ? undefined : library.loading;
    return loading ? loading.then(() => handle(method, params, context)) : handle(method, params, context);
  });
  return peer;
}
