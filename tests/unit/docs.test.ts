import { expect, test } from "vitest";
import { REPL_GUIDE } from "../../host/mcp/guide.ts";
import { generatedPages } from "../../scripts/docs.ts";
import { HELPERS } from "../../shared/sandbox/helpers/table.ts";
import { REPL_API } from "../../shared/sandbox/repl/help.ts";

test.each(generatedPages())("$page is up to date", ({ onDisk, fresh }) => {
  expect(onDisk, "Run `npm run docs`.").toBe(fresh);
});

test("every call that the guide to cells teaches exists", () => {
  const names = [...HELPERS, ...REPL_API].map(({ name }) => name);
  expect(REPL_GUIDE.match(/[\w.]+(?=\()/g).filter((name) => !names.includes(name))).toEqual([]);
});
