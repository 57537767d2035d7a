// Whether what a one-line field shows is the text that it was given, only formatted.

const SIGNIFICANT = /[\p{L}\p{N}\p{M}\p{Extended_Pictographic}]/gu;
/** A sign or currency, digits with their separators, and a unit. */
const NUMBER = /^([^\d.,]*)([.,]?\d(?:[\d.,'’\s]*\d)?)[.,]?(\D*)$/;

/** What a mask shows when it is empty, such as `+1 (___) ___-____` or `dd/mm/yyyy`. */
const EMPTY_MASK = /^(\+\d{1,3})?\W*_[\W_]*$|^[dmyhs]{2,4}(\W+[dmyhs]{2,4})+$/i;

const essence = (text: string) => (text.normalize().toUpperCase().match(SIGNIFICANT) ?? []).join("");
const lettersOf = (text: string) => essence(text).replace(/\d/g, "");

/** The number that a text stands for, as digits, or `undefined` if it is none. `1,234` and `1.234` can be either. */
function numberIn(text: string, thousands: RegExp): string | undefined {
  const [, before = "", digits = ""] = NUMBER.exec(text.trim()) ?? [];
  const sign = /^\P{L}*[-−]\P{L}*$/u.test(before) ? "-" : "";
  const grouped = /^([1-9]\d{0,2}([.,'’\s])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?$/.exec(digits);
  const isGrouped = grouped && (thousands.test(grouped[2] ?? "") || !/^\d+[.,]\d+$/.test(digits));
  const plain = /^(\d*)(?:[.,](\d+))?$/.exec(digits);
  if (!digits || !(isGrouped || plain)) return undefined;
  const [whole = "", fraction = ""] = isGrouped ? [grouped[1]?.replace(/\D/g, ""), grouped[3]] : (plain ?? []).slice(1);
  return `${sign}${whole || "0"}.${fraction.replace(/0+$/, "")}`;
}

/** `undefined` unless both are numbers. */
function sameNumber(wanted: string, shown: string): boolean | undefined {
  const value = numberIn(wanted, /,/);
  // A whole number may be grouped by either mark. In any other, a lone comma is taken for what it is in the text.
  const readings = (value?.endsWith(".") ? [/[.,]/, /,/] : [/,/]).map((thousands) => numberIn(shown, thousands));
  if (value === undefined || readings[0] === undefined) return undefined;
  const padded = (reading?: string) => reading?.endsWith(value) && /^0*$/.test(reading.slice(0, -value.length));
  return readings.some(padded) && lettersOf(shown).includes(lettersOf(wanted));
}

/** `old` is what the field held before, which must not pass for a mask's prefix or a completion. */
export function keepsText(wanted: string, shown: string, old = ""): boolean {
  if (shown === wanted || (wanted === "" && EMPTY_MASK.test(shown))) return true;
  const needed = essence(wanted);
  if (needed === "") return essence(shown) === "" && shown.includes(wanted.trim());
  const numbers = sameNumber(wanted, shown);
  if (numbers !== undefined) return numbers;
  // A mask may add a country's code, or pad a day and a month.
  const forms = [shown, shown.replace(/^\s*\+\d{1,3}\b/, ""), shown.replace(/\b0(?=\d\b)/g, "")].map(essence);
  return forms.some((form) => {
    if (form === needed) return true;
    const [before = "", ...rest] = form.split(needed);
    const after = rest.join(needed);
    if (rest.length === 0 || [before, after].some((extra) => extra && extra === essence(old))) return false;
    const isMasked = after === "" && /^\p{L}{1,4}$/u.test(before) && /^\d/.test(needed);
    const isCompleted = before === "" && !(/\d$/.test(needed) && /^\d/.test(after));
    return isMasked || isCompleted;
  });
}
