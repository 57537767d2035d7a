import type { VNode } from "preact";
import { useState } from "preact/hooks";

const MORE_AT_ONCE = 50;
const FILTER_FROM = 13;

interface LongListProps<T> {
  /** What the items are, in the plural. */
  label: string;
  items: T[];
  /** How many to show at first. */
  first: number;
  /** The text that a filter looks in. Without it there is no filter. */
  textOf?: (item: T) => string;
  children: (item: T) => VNode;
}

/** Stays short and quick with thousands of items. */
export function LongList<T>({ label, items, first, textOf, children }: LongListProps<T>) {
  const [shown, setShown] = useState(first);
  const [filter, setFilter] = useState("");
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const matching = textOf
    ? items.filter((item) => words.every((word) => textOf(item).toLowerCase().includes(word)))
    : items;
  const hidden = matching.length - shown;
  return (
    <>
      {textOf && (items.length >= FILTER_FROM || filter !== "") && (
        <input
          type="search"
          aria-label={`Filter ${label}`}
          placeholder={`Filter ${items.length.toLocaleString("en")} ${label}`}
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      {matching.length > 0 && (
        <ul class="list" aria-label={label}>
          {matching.slice(0, shown).map(children)}
        </ul>
      )}
      {matching.length === 0 && filter !== "" && <p class="muted">No {label} match.</p>}
      {hidden > 0 && (
        <button type="button" class="link start" onClick={() => setShown(shown + MORE_AT_ONCE)}>
          Show {Math.min(hidden, MORE_AT_ONCE)} more{hidden > MORE_AT_ONCE && ` of ${hidden.toLocaleString("en")}`}
        </button>
      )}
    </>
  );
}
