import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { median, pairedDifference, share } from "../../scripts/bench/ab/statistics.ts";

const repeat = (times, value) => Array.from({ length: times }, () => value);
const outcomes = (successes, total) => [...repeat(successes, true), ...repeat(total - successes, false)];
const pairs = (both, first, second, neither) => [
  ...repeat(both, [true, true]),
  ...repeat(first, [true, false]),
  ...repeat(second, [false, true]),
  ...repeat(neither, [false, false]),
];
const near = (...values) => values.map((value) => expect.closeTo(value, 4));
const upTo = (last) => Array.from({ length: last }, (_, index) => last - index);

describe("a share", () => {
  test.each([
    [81, 263, 0.2553, 0.3662],
    [0, 20, 0, 0.1611],
    [1, 29, 0.0061, 0.1718],
    [10, 10, 0.7225, 1],
  ])("%i of %i has Wilson's interval", (successes, total, low, high) => {
    expect(share(outcomes(successes, total))).toEqual({ value: successes / total, interval: near(low, high) });
  });
});

describe("a paired difference", () => {
  test.each([
    [[36, 12, 2, 0], 0.0569, 0.3404],
    [[20, 12, 2, 16], 0.0562, 0.3292],
  ])("%j has Newcombe's interval", (cells, low, high) => {
    expect(pairedDifference(pairs(...cells))).toEqual({ value: 0.2, interval: near(low, high) });
  });

  test("a few perfect pairs do not prove the arms equal", () => {
    expect(pairedDifference(pairs(4, 0, 0, 0)).interval).toEqual(near(-0.4899, 0.4899));
  });

  test("holds its estimate, stays in range, and mirrors when the arms swap", () => {
    const property = fc.property(
      fc.array(fc.tuple(fc.boolean(), fc.boolean()), { minLength: 1, maxLength: 60 }),
      (drawn) => {
        const { value, interval } = pairedDifference(drawn);
        const ordered = [-1 - 1e-9, interval[0], value, interval[1], 1 + 1e-9];
        expect(ordered).toEqual(ordered.toSorted((a, b) => a - b));
        expect(pairedDifference(drawn.map(([a, b]) => [b, a])).interval).toEqual(near(-interval[1], -interval[0]));
      },
    );
    fc.assert(property, { seed: 1 });
  });
});

describe("a median", () => {
  test.each([
    [5, 3, null],
    [6, 3.5, [1, 6]],
    [10, 5.5, [2, 9]],
    [20, 10.5, [6, 15]],
    [100, 50.5, [40, 61]],
    [2000, 1000.5, [956, 1045]],
  ])("of 1 to %i has the sign test's interval", (last, value, interval) => {
    expect(median(upTo(last))).toEqual({ value, interval });
  });

  test("of nothing is not a number", () => {
    expect(median([])).toEqual({ value: Number.NaN, interval: null });
  });
});
