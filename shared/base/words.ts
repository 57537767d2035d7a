/** Scripts that put spaces between words. */
const LETTER = /[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{M}]/u;

/** Whether a cut at this place falls inside a word or a number. */
export function splits(text: string, at: number): boolean {
  const [before, after] = [text.slice(Math.max(0, at - 2), at), text.slice(at, at + 2)];
  if (LETTER.test(before.at(-1) ?? "") && LETTER.test(after[0] ?? "")) return true;
  return (/\d$/.test(before) && /^\.?\d/.test(after)) || (/\d\.$/.test(before) && /^\d/.test(after));
}

/** Where `words` stand whole in a text: "Bug 1" is in "Bug 1: crash", but not in "Bug 12". */
export function placesOf(words: string, text: string): number[] {
  const places: number[] = [];
  for (let at = words ? text.indexOf(words) : -1; at >= 0; at = text.indexOf(words, at + 1)) {
    if (!splits(text, at) && !splits(text, at + words.length)) places.push(at);
  }
  return places;
}

const TROUBLE =
  /\b(errors?|fail\w*|invalid|required|must|cannot|can't|couldn't|unable|not|already|taken|wrong|denied|declined|rejected|expired|too)\b/i;

/** English only, so it may add to other evidence but never stand in for it. */
export const tellsOfTrouble = (text: string) => TROUBLE.test(text);
