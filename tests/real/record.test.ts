// Tasks done by hand in a headed browser, recorded through the real side panel, and then called by a client.
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { GITEA_REPO, startGitea } from "../support/gitea.ts";
import { handsOn } from "../support/hands.ts";
import { startHarness, until } from "../support/harness.ts";
import { attachTo, button, card, clickToClose, endRecording, expectPresentable, textOf } from "../support/ui.ts";
import { startMediaWiki } from "../support/wiki.ts";

describe.runIf(process.platform === "linux")("a task recorded in the side panel", () => {
  let gitea, wiki, h, mcp, hands, panel, page;

  beforeAll(async () => {
    [gitea, wiki] = await Promise.all([startGitea(), startMediaWiki()]);
    h = await startHarness({ headed: true, grants: [`${gitea.origin}/*`, `${wiki.origin}/*`] });
    await gitea.logIn(h.browser.cdp);
    await h.browser.openTab(gitea.url("/"));
    await h.browser.inExtension(() => chrome.action.openPopup());
    await clickToClose(button(await attachTo(h.browser, "popup"), "Activity"));
    panel = await attachTo(h.browser, "panel");
    page = panel
      .context()
      .pages()
      .find((each) => each.url() === gitea.url("/"));
    hands = handsOn(h.browser);
    mcp = await h.mcp();
  });
  afterEach(() => endRecording(panel));
  afterAll(() => Promise.all([h?.close(), gitea?.close(), wiki?.close()]));

  async function record(url: string, task: () => Promise<unknown>) {
    await page.goto(url);
    await page.bringToFront();
    await hands.click(button(panel, "Record"));
    await page.locator("[data-xwebmcp]").waitFor({ state: "attached" });
    await task();
    await hands.click(button(panel, "Stop recording"));
    await card(panel, "Your recording").waitFor();
  }

  /** Gives the tool's full name. */
  async function save(name: string, proof: string) {
    await hands.fill(panel.getByLabel("Name", { exact: true }), name);
    await hands.fill(panel.getByLabel("What it does"), "A task that was shown once.");
    await hands.click(button(panel, "Save tool"));
    await textOf(panel.locator("body")).toContain("Tool saved");
    await textOf(card(panel, "Tool saved")).toContain(proof);
    return card(panel, "Tool saved").locator("p.name").innerText();
  }

  test("opens an issue with a label in Gitea", async () => {
    const issues = () => gitea.api(`/repos/${GITEA_REPO}/issues?type=issues&limit=5`);
    await record(gitea.url(`/${GITEA_REPO}/issues`), async () => {
      await hands.click(page.getByRole("link", { name: "New Issue" }));
      await hands.fill(page.getByPlaceholder("Title"), "Footer is cut offf");
      await hands.press("BackSpace");
      await hands.fill(page.getByPlaceholder("Leave a comment"), "On small screens.\nSince Monday.");
      await hands.click(page.locator(".dropdown", { hasText: "Labels" }).first());
      await hands.click(page.locator(".menu .item", { hasText: "performance" }));
      await hands.click(page.getByPlaceholder("Title"));
      await hands.click(button(page, "Create Issue"));
      await page.waitForURL(/issues\/38$/);
    });
    await hands.click(panel.getByLabel(/^Ask for “performance/));
    await expectPresentable(panel, "record-gitea-review");
    const tool = await save("open issue", "up to the step that may change something");
    expect((await issues())[0].number).toBe(38);

    await hands.fill(panel.getByRole("textbox", { name: "title" }), "Tried from the panel");
    await hands.click(button(panel, "Run it"));
    await textOf(card(panel, "Tool saved")).toContain("It worked.");

    const input = { title: `Größe "XL" fehlt`, leave_a_comment: "- eins\n- zwei\n\n日本語 `x`", item: "accessibility" };
    expect(await mcp.must("invoke_tool", { tool, input })).toMatchObject({
      output: { url: expect.stringMatching(/40$/) },
    });
    const seen = (await issues()).map(({ title, body, labels }) => [
      title,
      body.replaceAll("\r", ""),
      labels.map(({ name }) => name),
    ]);
    expect(seen.slice(0, 3)).toEqual([
      [input.title, input.leave_a_comment, ["accessibility"]],
      ["Tried from the panel", "On small screens.\nSince Monday.", ["performance"]],
      ["Footer is cut off", "On small screens.\nSince Monday.", ["performance"]],
    ]);
  });

  test("searches Gitea's issues, and returns the list that was picked", async () => {
    await record(gitea.url(`/${GITEA_REPO}/issues`), async () => {
      await hands.fill(page.getByPlaceholder(/^Search/).first(), "checkout\n");
      await page.waitForURL(/q=checkout/);
    });
    await hands.click(button(panel, "Pick in the page"));
    await page.locator("[data-xwebmcp]").waitFor({ state: "attached" });
    await hands.click(page.getByRole("link", { name: "Translate the checkout" }));
    const picked = panel.getByRole("group", { name: "What was picked" });
    while (!(await picked.innerText()).includes("Checkout forgets")) {
      const before = await picked.innerText();
      await hands.click(button(panel, "Wider"));
      await until(async () => (await picked.innerText()) !== before);
    }
    await hands.click(panel.getByLabel("It only reads"));
    const name = await panel.getByLabel("Name of the input").inputValue();
    const tool = await save("find issues", "it ran to its end");
    const { output } = await mcp.must("invoke_tool", { tool, input: { [name]: "thumbnails" } });
    expect(output.result).toContain("Resize thumbnails on the server");
    expect(output.result).not.toMatch(/checkout|Milestones/i);
  });

  test("adds to a page of the wiki, and on another page leaves that page's own text", async () => {
    const textIn = async (title: string) => (await wiki.history(title))[0];
    const [foghorn, lens] = [await textIn("Foghorn"), await textIn("Fresnel lens")];
    await record(wiki.pageUrl("Foghorn"), async () => {
      await hands.click(page.getByRole("link", { name: "Edit", exact: true }));
      await hands.click(page.locator("#wpTextbox1"));
      await hands.press("ctrl+End");
      await hands.type("Few are left.");
      await hands.fill(page.locator("#wpSummary"), "Say how rare");
      await hands.click(button(page, "Save changes"));
      await page.getByText("Few are left.").and(page.locator("p")).waitFor();
    });
    const names = panel.getByLabel("Name of the input");
    await hands.fill(names.first(), "text");
    await hands.click(button(panel, "Ask for a part of an address or text"));
    await hands.fill(panel.getByPlaceholder("Value in the steps"), "Foghorn");
    await hands.fill(panel.getByLabel("Name of that input"), "page");
    const tool = await save("add to page", "up to the step that may change something");
    const input = { page: "Fresnel lens", text: `\n== Größe ==\n"Erste" Ordnung`, summary: "Ergänzt" };
    await mcp.must("invoke_tool", { tool, input });
    expect((await wiki.history("Foghorn")).map(({ text }) => text)).toEqual([
      `${foghorn.text}\nFew are left.`,
      foghorn.text,
    ]);
    expect(await textIn("Fresnel lens")).toMatchObject({ text: `${lens.text}\n${input.text}`, comment: input.summary });
  });
});
