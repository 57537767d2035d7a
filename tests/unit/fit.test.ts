import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { fitCell } from "../../host/mcp/fit/cell.ts";
import { fitListing } from "../../host/mcp/fit/listing.ts";
import { sizeOf } from "../../host/mcp/fit/room.ts";
import { Workspace } from "../support/workspace.ts";

const workspace = new Workspace();
afterAll(() => workspace.close());

/** With characters that JSON writes as two or six. */
const text = (most: number) =>
  fc.tuple(fc.constantFrom("a", '"', "\u0001", "🙂", "a b. "), fc.nat(most)).map(([unit, times]) => unit.repeat(times));
const optional = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined });
const warnings = fc.array(fc.record({ code: fc.constant("w"), message: text(2000) }), { maxLength: 5 });
const limit = fc.integer({ min: 3000, max: 40_000 });

test("any cell fits its limit, and what was cut is in the file", async () => {
  const item = text(30_000).map((each) => ({ index: 0, type: "text", channel: "write", text: each }));
  const cell = fc.record({
    success: fc.boolean(),
    content: fc.array(item, { maxLength: 8 }),
    value: optional(fc.oneof(text(30_000), fc.array(text(9000), { maxLength: 4 }))),
    page: optional(text(6000)),
    error: optional(text(20_000)),
    warnings,
  });
  const property = fc.asyncProperty(cell, limit, async (whole, maxChars) => {
    const fitted = await fitCell(whole, workspace.home, maxChars);
    expect(sizeOf(fitted)).toBeLessThan(maxChars);
    const written = whole.content.map((each) => each.text).join("\n");
    if (fitted.content_file) expect(readFileSync(fitted.content_file, "utf8").startsWith(written)).toBe(true);
    else expect(fitted).toEqual(whole);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("any listing fits its limit, and counts what it left out", () => {
  const tool = fc.record({
    name: fc.uuid(),
    description: text(1500),
    inputSchema: fc.record({ description: text(1500) }),
  });
  const listing = fc.record({
    tools: fc.array(fc.record({ namespace: fc.constantFrom("a", "b", "__proto__"), tool }), {
      maxLength: 200,
      size: "max",
    }),
    pending_origins: fc.array(fc.webUrl(), { maxLength: 50 }),
    page: optional(text(6000)),
    warnings,
  });
  const property = fc.property(listing, limit, (whole, maxChars) => {
    const fitted = fitListing(whole, "query", maxChars);
    expect(sizeOf(fitted)).toBeLessThan(maxChars);
    const leftOut = Number(/Left out: (\d+)/.exec(fitted.warnings.at(-1)?.message)?.[1] ?? 0);
    expect(fitted.tools.length + leftOut).toBe(whole.tools.length);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
