import { afterAll, beforeAll, expect, test } from "vitest";
import { CONTROL_PORT } from "../../shared/protocol/control.ts";
import { counterRoutes, installCounter, post } from "../support/counter-site.ts";
import { type Harness, type Mcp, startHarness, TestBrowser, until } from "../support/harness.ts";

let h: Harness;
let work: TestBrowser;
let personal: TestBrowser;
let workClient: Mcp;

/** Signs in, and names the profile with the request that the popup sends. */
async function inhabit(browser: TestBrowser, name: string) {
  await browser.openTab(h.site.url(`/sign-in?user=${name}`));
  await browser.inExtension(
    (portName, name) =>
      new Promise((resolve) => {
        const port = chrome.runtime.connect({ name: portName });
        port.onMessage.addListener((message) => message.id === 1 && resolve(null));
        port.postMessage({ id: 1, method: "renameProfile", params: { name } });
      }),
    CONTROL_PORT,
    name,
  );
  await until(async () => (await browser.connected()).name === name);
}

const cookieOf = (mcp: Mcp) => post(mcp).then((reply) => reply.output?.cookie ?? reply);

beforeAll(async () => {
  h = await startHarness({ routes: counterRoutes, grantSites: ["a"] });
  work = h.browser;
  personal = await TestBrowser.start(h.workspace, { profile: "personal", grants: [h.site.pattern()] });
  await inhabit(work, "Work");
  await inhabit(personal, "Personal");
  workClient = await h.mcp(["--profile", "Work"]);
  await installCounter(workClient, h.site);
});
afterAll(() => h?.close());

test("both are listed, and none is guessed", async () => {
  const { profiles } = (await h.cli(["status", "--json"])).json();
  expect(profiles.map(({ profile }) => profile.name)).toEqual(["Personal", "Work"]);
  const refusal = await post(await h.mcp());
  expect(refusal).toEqual({ code: "ambiguous_profile", message: expect.stringMatching(/Personal.*Work.*--profile/) });
  expect(h.site.count("POST /write")).toBe(0);
});

test("each client keeps its profile's login, whichever browser comes back first", async () => {
  const personalClient = await h.mcp(["--profile", "personal"]);
  const cookies = () => Promise.all([workClient, personalClient].map(cookieOf));
  expect(await cookies()).toEqual(["user=Work", "user=Personal"]);
  for (const order of [
    [personal, work],
    [work, personal],
  ]) {
    await Promise.all([work.quit(), personal.quit()]);
    for (const browser of order) await browser.launch();
    expect(await cookies()).toEqual(["user=Work", "user=Personal"]);
  }
});

test("a client whose profile has closed does not fall back on the other", async () => {
  await work.quit();
  expect(await post(workClient)).toMatchObject({ code: "browser_not_connected" });
});
