import { afterAll, beforeAll } from "vitest";
import { appRoutes } from "./bundle-app.ts";
import { onPage } from "./cells.ts";
import { type Harness, type HarnessOptions, type Mcp, startHarness } from "./harness.ts";
import { libraryFiles } from "./libraries.ts";

const LOG = `<script>log = []; addEventListener("click", (e) => log.push(e.composedPath()[0].id), true)</script>`;

/** One browser for a file of tests that act on small pages. Each page has `log`, which gets the id of what is clicked. */
export function actingStage(apps: string[], options: HarnessOptions = {}) {
  let pages = 0;
  const stage = {
    h: undefined as unknown as Harness,
    mcp: undefined as unknown as Mcp,
    serve: (html: string, site = "a") => {
      const path = `/page-${++pages}`;
      stage.h.site.routes[path] = `<!doctype html>${LOG}${html}`;
      return stage.h.site.url(path, site);
    },
    on: (html: string, code, ...args) => onPage(stage.mcp, stage.serve(html), code, ...args),
    onApp: (path: string, code, ...args) => onPage(stage.mcp, stage.h.site.url(path), code, ...args),
  };
  beforeAll(async () => {
    const routes = Object.assign({ "*": libraryFiles }, ...(await Promise.all(apps.map(appRoutes))));
    stage.h = await startHarness({ routes, grantSites: ["a", "sub.a", "b"], ...options });
    stage.mcp = await stage.h.mcp();
  });
  afterAll(() => stage.h?.close());
  return stage;
}
