export function describePage() {
  const root = document.scrollingElement ?? document.documentElement;
  return {
    url: location.href,
    title: document.title,
    viewport: { width: innerWidth, height: innerHeight },
    scroll: { x: scrollX, y: scrollY },
    // A document that has only just committed has no root yet.
    page: { width: root?.scrollWidth ?? 0, height: root?.scrollHeight ?? 0 },
    ready_state: document.readyState,
  };
}

export function describeView() {
  return { width: innerWidth, height: innerHeight, pixelRatio: devicePixelRatio };
}

/** Makes Chrome draw a frame, with no change that shows. */
export function redraw(): void {
  const root = document.documentElement;
  const { opacity } = getComputedStyle(root);
  root.animate({ opacity: [opacity, opacity] }, 50);
}
