import type { ComponentChildren } from "preact";

interface RemovableProps {
  verb: string;
  /** Completes the verb for those who hear the button without seeing its row. */
  subject: string;
  onRemove: () => void;
  children: ComponentChildren;
}

/** A row of a list with one button that takes it away. A double click takes away only one. */
export function Removable({ verb, subject, onRemove, children }: RemovableProps) {
  return (
    <li class="row">
      <div class="grow">{children}</div>
      <button
        type="button"
        class="link"
        aria-label={`${verb} ${subject}`}
        onClick={(event) => event.detail < 2 && onRemove()}
      >
        {verb}
      </button>
    </li>
  );
}
