import { expect, test } from "vitest";
import { generatedPages } from "../../scripts/docs.ts";

test.each(generatedPages())("$page is up to date", ({ onDisk, fresh }) => {
  expect(onDisk, "Run `npm run docs`.").toBe(fresh);
});
