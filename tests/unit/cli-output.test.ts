import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { plain, printJson, table } from "../../host/cli/output.ts";

const hostile = fc.string({
  unit: fc.constantFrom("\x1b", "[", "]", "2J", "\x07", "\x9b", "\r", "\b", "\x7f", "\u202e", "\n", "a", "👩‍💻"),
});
const OBEYED = /(?!\n)[\p{Cc}\u202e]/u;

test("plain keeps text and drops whatever a terminal would obey", () => {
  expect(plain("\x1b[31mred\x1b[0m\tZoë 👩‍💻 שלום\r\n")).toBe("red\tZoë 👩‍💻 שלום\n");
  fc.assert(
    fc.property(hostile, (text) => !OBEYED.test(plain(text))),
    { seed: 1 },
  );
});

test("JSON output is harmless in a terminal and exact for a program", () => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  const texts = fc.sample(hostile, { seed: 2, numRuns: 100 });
  printJson(texts);
  const [[printed]] = write.mock.calls;
  write.mockRestore();
  expect(printed).not.toMatch(OBEYED);
  expect(JSON.parse(printed)).toEqual(texts);
});

test("a cell cannot start a row of its own", () => {
  expect(
    table([
      ["a", "b"],
      ["long\nfake", "c"],
    ]),
  ).toBe("a          b\nlong fake  c");
});
