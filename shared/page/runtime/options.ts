const tidy = (text: string) => text.replace(/\s+/g, " ").trim();

/** An option's value counts before another's label. */
export function findOption(select: HTMLSelectElement, choice: string): HTMLOptionElement | undefined {
  const all = [...select.options];
  return all.find(({ value }) => value === choice) ?? all.find(({ label }) => tidy(label) === tidy(choice));
}
