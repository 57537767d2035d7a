import { afterAll, beforeAll } from "vitest";
import { backgroundTabTests } from "../fixtures/background-tab.ts";
import { type Harness, startHarness } from "../support/harness.ts";

let h: Harness;

beforeAll(async () => {
  h = await startHarness({ grantSites: ["a"], headed: true });
});
afterAll(() => h?.close());

backgroundTabTests(() => h);
