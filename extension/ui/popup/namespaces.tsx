import { count } from "../../../shared/base/text.ts";
import type { NamespaceSites } from "../../../shared/protocol/control.ts";
import type { StateProps } from "../mount.tsx";
import { Fold } from "../parts/card.tsx";
import { LongList } from "../parts/long-list.tsx";
import { Name } from "../parts/name.tsx";
import { someOf } from "../wording.ts";

function Namespace({ namespace, toolCount, own, allowed }: NamespaceSites) {
  const sites = [...own, ...allowed].map((domain) => (domain === "*" ? "any granted site" : domain));
  return (
    <li>
      <div class="row">
        <p class="grow strong">
          <Name text={namespace} />
        </p>
        <p class="muted small fixed">{count(toolCount, "tool")}</p>
      </div>
      <p class="muted small">
        On <Name text={someOf(sites)} />
      </p>
    </li>
  );
}

export function Namespaces({ state: { namespaces, libraryWarnings, bridge } }: StateProps) {
  const sets = namespaces.filter(({ toolCount }) => toolCount > 0);
  // The library comes over the bridge, so without it an empty list means nothing.
  if (!bridge.connected && sets.length === 0) return null;
  const tools = sets.reduce((sum, { toolCount }) => sum + toolCount, 0);
  const problems = libraryWarnings.length > 0 && (
    <span class="tag warn">{count(libraryWarnings.length, "problem")}</span>
  );
  return (
    <Fold title="Installed tools" summary={problems || (tools === 0 ? "None" : tools.toLocaleString("en"))}>
      <LongList label="library warnings" items={libraryWarnings} first={2}>
        {({ message }) => (
          <li>
            <p class="note small">{message}</p>
          </li>
        )}
      </LongList>
      {sets.length === 0 && (
        <p class="muted">
          Add some with <code>xwebmcp add</code>, or ask your agent to save a task as one.
        </p>
      )}
      <LongList label="tool sets" items={sets} first={8} textOf={({ namespace }) => namespace}>
        {(set) => <Namespace key={set.namespace} {...set} />}
      </LongList>
    </Fold>
  );
}
