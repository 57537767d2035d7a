/**
 * Once a click has pressed a button, the rest of that double or triple click does nothing. It would land on whatever has
 * taken the button's place, which is often its opposite. The same goes for a key that is held down.
 */
export function ignoreRepeatedPresses(): void {
  let pressed = false;
  const swallow = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const onButton = ({ target }: Event) =>
    target instanceof Element && target.closest("button:not([aria-disabled=true])") !== null;
  addEventListener(
    "click",
    (event) => (pressed && event.detail > 1 ? swallow(event) : (pressed = onButton(event))),
    true,
  );
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && swallow(event), true);
}
