import fc from "fast-check";
import { expect, test } from "vitest";
import { cutBytes, cutChars } from "../../shared/base/text.ts";
import { redactor, withoutSecrets } from "../../shared/tools/redact.ts";

const text = fc.string({ unit: fc.constantFrom("a", "é", "😀", "\ud83d", "\ude00", "&", " ", '"'), maxLength: 40 });

test("cut text is well-formed, within its limit, and says so exactly when it was cut", () => {
  fc.assert(
    fc.property(text, fc.integer({ min: 10, max: 60 }), (whole, limit) => {
      for (const [cut, size] of [
        [cutBytes(whole, limit), (each) => Buffer.byteLength(each)],
        [cutChars(whole, limit), (each) => each.length],
      ] as const) {
        expect([cut.isWellFormed(), size(cut) <= limit, cut.endsWith("[cut]")]).toEqual([
          true,
          true,
          size(whole) > limit,
        ]);
        expect(whole.toWellFormed().startsWith(cut.replace("… [cut]", ""))).toBe(true);
      }
    }),
    { seed: 5, numRuns: 1000 },
  );
});

test("an input's strings are taken out of a text however it spells them", () => {
  fc.assert(
    fc.property(text, (tail) => {
      const secret = `secret${tail}`.toWellFormed();
      const said = [
        secret,
        JSON.stringify(secret),
        encodeURIComponent(secret),
        new URLSearchParams({ q: secret }),
      ].join("|");
      expect(redactor([{ value: { list: [{ secret }] } }])(said)).toBe('[input]|"[input]"|[input]|q=[input]');
    }),
    { seed: 5, numRuns: 300 },
  );
});

test("the beginning of an input is taken out of a text that was cut inside it", () => {
  const note = "a private note ".repeat(500);
  expect(redactor([{ value: { note } }])(cutChars(`saving ${note}`, 4000))).toBe("saving [input]… [cut]");
});

test("an output loses only what the input names as a secret", () => {
  const input = { query: "Paris", login: { password: "hunter2", pin: 4711 } };
  const output = { title: "Paris", error: "bad hunter2", tried: [4711, 12] };
  expect(withoutSecrets(output, [{ value: input }])).toEqual({
    title: "Paris",
    error: "bad [input]",
    tried: ["[input]", 12],
  });
});
