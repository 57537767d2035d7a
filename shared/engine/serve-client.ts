import { type EngineResults, engineRequests } from "../protocol/browser.ts";
import { CodedError } from "../base/errors.ts";
import type { MachineApi } from "../protocol/machine.ts";
import { PROTOCOL, VERSION } from "../base/product.ts";
import { type Channel, Peer } from "../protocol/rpc.ts";
import type { Invocation } from "../protocol/shapes.ts";
import { type HandlersOf, validating } from "../protocol/validate.ts";
import { invoke } from "./calls/invoke.ts";
import type { LogEntry } from "./calls/log.ts";
import { Client } from "./client.ts";
import { listCustomTools, listTools, pendingOrigins } from "./listing.ts";
import { Cells } from "./repl/cells.ts";
import type { Services } from "./services.ts";
import { updateAllStubs } from "./stubs.ts";
import { TabActions } from "./tab-actions.ts";
import { describeTabs } from "./tab-view.ts";

const LISTED_INVOCATIONS = 20;

export interface Lifecycle {
  /** Settles once the library has been read for the first time. */
  libraryLoaded(): Promise<void> | undefined;
  readLibrary(): Promise<void>;
  reload(): void;
}

/** A record outlasts a grant, but what it holds of the site does not. */
function shownInvocation({ access }: Services, { invocation, site }: LogEntry): Invocation {
  return access.granted(site)
    ? invocation
    : { ...invocation, output: undefined, error_text: undefined, diagnostics: null };
}

function handlersFor(services: Services, lifecycle: Lifecycle, client: Client, cells: Cells) {
  const { access, catalog, driver, frames, log, ownership, supervisor } = services;
  const tabs = new TabActions(services, client);
  const pending = () => pendingOrigins(services, client);
  const mayList = ({ clientKey, invocation }: LogEntry) => {
    const tab = driver.tabs.get(invocation.tab_id);
    return clientKey === client.key || client.allTabs || (tab !== undefined && ownership.canSee(client, tab));
  };
  const handlers: HandlersOf<typeof engineRequests, EngineResults> = {
    hello: () => ({ version: VERSION, profile: supervisor.settings.values.profile }),
    status: () => ({
      version: VERSION,
      profile: supervisor.settings.values.profile,
      granted_origins: [...driver.grants],
      pending_origins: pending(),
      tool_count: catalog.all(client).length,
      paused: supervisor.settings.values.paused,
      webmcp: frames.webmcp(),
    }),
    reload: () => (lifecycle.reload(), null),
    listTools: (request) => listTools(services, client, request),
    invoke: (request, context) => invoke(services, client, request, context),
    getInvocation({ invocation_id: id }) {
      const entry = log.get(id);
      if (entry) return shownInvocation(services, entry);
      throw new CodedError(
        "invalid_input",
        "No call has that invocation_id; only the last 200 are kept. Leave it out to see them.",
      );
    },
    listInvocations() {
      const recent = log.recent().filter(mayList).slice(0, LISTED_INVOCATIONS);
      const brief = ({ output: _output, diagnostics: _diagnostics, ...rest }: Invocation) => ({
        ...rest,
        error_text: rest.error_text?.split("\n", 1)[0]?.slice(0, 200).toWellFormed(),
      });
      return { invocations: recent.map((entry) => brief(shownInvocation(services, entry))) };
    },
    listCustomTools: (request) => listCustomTools(services, client, request),
    async syncLibrary({ namespace }) {
      await lifecycle.readLibrary();
      return listCustomTools(services, client, { namespace, limit: Number.MAX_SAFE_INTEGER });
    },
    async setDevTools({ files, keep }) {
      catalog.setDev(client, files, keep);
      await updateAllStubs(services);
      return { pending_origins: pending() };
    },
    openTab: (request, context) => tabs.open(request, context),
    navigateTab: (request, context) => tabs.navigate(request, context),
    showTab: (request, context) => tabs.show(request, context),
    closeTab: (request, context) => tabs.close(request, context),
    listTabs: async () => ({
      tabs: await describeTabs(
        services,
        client,
        access.rights,
        ownership.visibleTo(client).map(({ id }) => id),
      ),
    }),
    repl: (request, context) => cells.run(request, context),
  };
  return validating<typeof engineRequests, EngineResults>(engineRequests, handlers);
}

/** Serves one client until its channel closes. Who it is comes from that channel alone. */
export function serveClient(services: Services, lifecycle: Lifecycle, channel: Channel): Peer<MachineApi> {
  const { catalog, changes, debuggers, ownership } = services;
  let dispatch: ReturnType<typeof handlersFor> | undefined;

  function greet(params: unknown): ReturnType<typeof handlersFor> {
    const hello = engineRequests.hello.safeParse(params).data;
    if (hello?.protocol !== PROTOCOL) {
      throw new CodedError(
        "unsupported",
        `The extension is version ${VERSION}, which cannot talk to this xwebmcp. Run \`xwebmcp setup chrome\`.`,
      );
    }
    const client = new Client(hello, peer);
    const cells = new Cells(services, client);
    ownership.connect(client);
    peer.onClose = () => {
      ownership.clients.delete(client);
      cells.stop();
      catalog.setDev(client, []);
      for (const tab of debuggers.all()) tab.letGo(client);
      changes.emit();
    };
    changes.emit();
    return handlersFor(services, lifecycle, client, cells);
  }

  const peer = new Peer<MachineApi>(channel, (method, params, context) => {
    // Set-up must be able to replace an extension of any protocol.
    if (method === "reload") return (lifecycle.reload(), null);
    if (method === "hello") dispatch ??= greet(params);
    const handle = dispatch;
    if (!handle) throw new CodedError("invalid_input", "Say hello first.");
    const loading = method === "hello" ? undefined : lifecycle.libraryLoaded();
    return loading ? loading.then(() => handle(method, params, context)) : handle(method, params, context);
  });
  return peer;
}
