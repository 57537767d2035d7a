function partOf(text) {
  const characters = Array.from(text);
  const start = input.offset ?? 0;
  const end = start + (input.max_chars ?? 20000);
  const next_offset = end < characters.length ? end : null;
  return { text: characters.slice(start, end).join(""), next_offset };
}
