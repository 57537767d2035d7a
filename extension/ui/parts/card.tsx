import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface CardProps {
  title: string;
  tone?: "attention" | "warn" | "bad";
  /** Shown at the end of the title's line. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, tone, aside, children }: CardProps) {
  const titleId = useId();
  return (
    <section class={`card ${tone ?? ""}`} aria-labelledby={titleId}>
      <div class="row">
        <h2 id={titleId} class="grow">
          {title}
        </h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** A section that shows one line until it is opened. Put several in a `.folds`. */
export function Fold({
  title,
  summary,
  children,
}: Pick<CardProps, "title" | "children"> & { summary: ComponentChildren }) {
  return (
    <section aria-label={title}>
      <details>
        <summary class="row">
          <h2 class="fixed">{title}</h2>
          <span class="grow muted small one-line">{summary}</span>
        </summary>
        <div class="stack">{children}</div>
      </details>
    </section>
  );
}

/** Text that may be long and that the user may have to read to its end, so the keyboard can scroll it. */
export function TextBlock({ label, text }: { label: string; text: string }) {
  return (
    <pre role="group" aria-label={label} tabIndex={0}>
      {text}
    </pre>
  );
}
