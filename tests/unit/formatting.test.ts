import fc from "fast-check";
import { expect, test } from "vitest";
import { keepsText } from "../../shared/page/runtime/acting/text/formatting.ts";

test.each([
  ["sw1a1aa", "SW1A 1AA"],
  ["straße", "STRASSE"],
  ["5551234567", "(555) 123-4567"],
  ["5551234567", "555.123.4567"],
  ["5551234567", "+1 (555) 123-4567"],
  ["555-123-4567", "5551234567"],
  ["0612345678", "06.12.34.56.78"],
  ["4111111111111111", "4111 1111 1111 1111"],
  ["31012030", "31.01.2030"],
  ["1/2/2030", "01/02/2030"],
  ["1230", "12/30"],
  ["123456", "123 456"],
  ["1234", "$1,234.00"],
  ["1234", "1.234 €"],
  ["1234.5", "1.234,50"],
  ["1,234.5", "1234.50"],
  ["12.50", "12.5"],
  ["-5", "-$5.00"],
  ["7", "007"],
  ["123", "INV-123"],
  ["Lond", "London"],
  ["12", "12 Mill Lane"],
  [" padded ", "padded"],
  ["", "+1 (___) ___-____"],
  ["", "dd/mm/yyyy"],
])("%j may be shown as %j", (wanted, shown) => expect(keepsText(wanted, shown)).toBe(true));

test.each([
  ["123456789", "12345"],
  ["5551234567", "(512) 345-6755"],
  ["5551234567", "(555) 123-456_"],
  ["12.5", "125"],
  ["12,5", "125"],
  ["1234", "12.34"],
  ["1.234", "1,234"],
  ["-5", "5"],
  ["5", "-5"],
  ["100", "1000"],
  ["100", "1,000"],
  ["00501", "501"],
  ["12a", "12"],
  ["Zoë", "Zoe"],
  ["hi 👋", "hi "],
  ["Flat 2", "Flat 21"],
  ["???", ""],
  ["", "old"],
  ["", "+1 (555) ___-____"],
  ["new", "oldnew"],
  ["new", "newold"],
])("%j is not kept by %j", (wanted, shown) => expect(keepsText(wanted, shown, "old")).toBe(false));

test("no text is kept by itself less one letter or digit", () => {
  const texts = fc.stringMatching(/^[a-z1-9 -]{0,6}[a-z1-9][a-z1-9 -]{0,6}$/);
  fc.assert(
    fc.property(texts, fc.nat(), (text, pick) => {
      const places = [...text.matchAll(/\w/g)].map(({ index }) => index);
      const at = places[pick % places.length];
      expect(keepsText(text, text.slice(0, at) + text.slice(at + 1))).toBe(false);
    }),
    { seed: 1, numRuns: 500 },
  );
});
