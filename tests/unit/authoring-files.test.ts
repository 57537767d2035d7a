import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { authoringFiles } from "../../scripts/authoring-files.ts";
import { judgeValue } from "../../shared/tools/schema.ts";
import { ROOT } from "../support/workspace.ts";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

test.each(Object.entries(authoringFiles()))("%s is current (if not, run `npm run types`)", (path, text) => {
  expect(read(path)).toBe(text);
});

test("the registry's schema accepts our registry, and refuses a wrong entry", () => {
  const schema = JSON.parse(read("schemas/registry.schema.json"));
  const registry = JSON.parse(read("registry.json"));
  expect(judgeValue(schema, registry).outcome).toBe("fits");
  registry.tools[0].status = "works";
  expect(judgeValue(schema, registry).problem).toContain("status");
});
