import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const SETTLE_MS = 600;

interface SteadyButtonProps {
  primary?: boolean;
  label?: string;
  onClick: () => void;
  children: ComponentChildren;
}

/**
 * For a yes. Agents decide when questions come and go, so a button can slide under a click that was aimed at another.
 * This one works only once it has been in place for a moment. A no needs no such care.
 */
export function SteadyButton({ primary, label, onClick, children }: SteadyButtonProps) {
  const button = useRef<HTMLButtonElement>(null);
  const place = useRef<number | null>(null);
  const timer = useRef<number | undefined>(undefined);
  const [settled, setSettled] = useState(false);

  useLayoutEffect(() => {
    const top = (button.current?.getBoundingClientRect().top ?? 0) + scrollY;
    if (place.current !== null && Math.abs(top - place.current) <= 2) return;
    place.current = top;
    setSettled(false);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setSettled(true), SETTLE_MS);
  });

  return (
    <button
      ref={button}
      type="button"
      class={primary ? "primary" : undefined}
      aria-label={label}
      aria-disabled={!settled}
      onClick={settled ? onClick : undefined}
    >
      {children}
    </button>
  );
}
