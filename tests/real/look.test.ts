import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inCell, onPage } from "../support/cells.ts";
import { type Gitea, GITEA_REPO, startGitea } from "../support/gitea.ts";
import { type Harness, type Mcp, startHarness } from "../support/harness.ts";
import { openAllFolds } from "../support/look-crawl.ts";
import { type MediaWiki, startMediaWiki } from "../support/wiki.ts";

const inRepo =
  "/ /issues /issues/9 /issues/new /pulls/37/files /labels /milestones/new /src/branch/main/src/cart.js /settings";
const GITEA_PAGES = ["/", "/user/settings", ...inRepo.split(" ").map((path) => `/${GITEA_REPO}${path}`)];
const WIKI_PAGES = [
  "Long_Sand_Light",
  "Long_Sand_Light&action=edit",
  "Long_Sand_Light&action=history",
  "List_of_lighthouses",
  "Category:Lighthouses",
  "Special:Search&search=light&fulltext=1",
  "Special:Upload",
  "Special:Preferences",
  "Special:SpecialPages",
];
const PAGES = [...GITEA_PAGES.map((page) => ["Gitea", page]), ...WIKI_PAGES.map((page) => ["MediaWiki", page])];
const budgets = fc.sample(fc.integer({ min: 600, max: 4000 }), { seed: 14, numRuns: PAGES.length });

let [gitea, wiki, h, mcp] = [] as unknown as [Gitea, MediaWiki, Harness, Mcp];

beforeAll(async () => {
  [gitea, wiki] = await Promise.all([startGitea(), startMediaWiki()]);
  h = await startHarness({ grants: [gitea.pattern, wiki.pattern] });
  await gitea.logIn(h.browser.cdp);
  await wiki.logIn(h.browser.cdp);
  mcp = await h.mcp();
});
afterAll(() => Promise.all([h?.close(), gitea?.close(), wiki?.close()]));

/** Judged without the product: a control is visible if it is opaque and a click on its middle would reach it. */
function markVisibleControls() {
  const roles = "button link checkbox radio tab menuitem combobox textbox switch option".split(" ");
  const all = document.querySelectorAll(
    `a[href], button, input, select, textarea, summary, ${roles.map((role) => `[role=${role}]`).join()}`,
  );
  const visible = [...all].filter((control) => {
    if (!control.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    control.scrollIntoView({ block: "center", behavior: "instant" });
    const [box] = control.getClientRects();
    return (
      box?.width > 1 &&
      box.height > 1 &&
      control.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))
    );
  });
  scrollTo({ top: 0, behavior: "instant" });
  return visible.map((control, at) => (control.setAttribute("data-control", at), control.outerHTML.slice(0, 80)));
}

test.each(PAGES.map((page, at) => [...page, budgets[at]]))(
  "%s %s: every visible control is reached through folds and through find",
  async (app, page, maxChars) => {
    const url = app === "Gitea" ? gitea.url(page) : wiki.url(`/index.php?title=${page}`);
    await onPage(mcp, url, () => waitForNetworkIdle(0.2));
    const controls = await inCell(
      mcp,
      async (mark) => {
        const controls = [];
        for (const [at, html] of (await js(mark)).entries()) {
          const [, ref, name = ""] =
            /^(@e\d+) \w+ ?(.*?)( [=[(|].*)?$/m.exec(await look({ within: `[data-control="${at}"]` })) ?? [];
          controls.push({ html, ref, name });
        }
        return controls;
      },
      `(${markVisibleControls.toString()})()`,
    );
    expect(controls.length).toBeGreaterThan(15);

    for (const budget of [undefined, maxChars]) {
      const { lines, longest } = await openAllFolds(mcp, { maxChars: budget });
      expect(longest).toBeLessThanOrEqual(budget ?? 6000);
      expect(controls.filter(({ ref }) => !lines[ref])).toEqual([]);
    }

    const unfound = await inCell(
      mcp,
      async (controls) => {
        const found = new Set();
        for (const { ref, name } of controls) {
          if (!found.has(ref)) for (const each of (await look({ find: name })).match(/@e\d+/g) ?? []) found.add(each);
        }
        return controls.filter(({ ref }) => !found.has(ref));
      },
      controls.filter(({ name }) => name),
    );
    expect(unfound).toEqual([]);
  },
);
