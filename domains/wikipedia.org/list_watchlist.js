[
  {
    kind: "cdp",
    match: { url_patterns: ["https://wikipedia.org/*", "https://*.wikipedia.org/*"] },
    tool: {
      name: "list_watchlist",
      description: "Lists the pages on the logged-in user's Wikipedia watchlist.",
      inputSchema: {
        type: "object",
        properties: {
          cursor: { type: "string", description: "The next_cursor of the part before." },
          language: { type: "string", pattern: "^[a-z][a-z-]{1,11}$", description: "The edition. Default: en." },
        },
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { type: "string", enum: ["ok", "not_logged_in", "failed"] },
          message: { type: "string" },
          user: { type: "string" },
          pages: {
            type: "array",
            items: { type: "object", properties: { title: { type: "string" }, url: { type: "string" } } },
          },
          next_cursor: { type: ["string", "null"] },
        },
        required: ["status"],
      },
      annotations: { readOnlyHint: true },
    },
    examples: [{ input: {} }],
    execute: async (input) => {
      // @xwebmcp-inline lib/wikipedia-api.js
      // Runs in the page. Another edition's API is reachable too, but only without the user's login.
      async function callApi({ site, params }) {
        const query = new URLSearchParams({ format: "json", formatversion: "2", ...params });
        if (site !== location.origin) query.set("origin", "*");
        try {
          const response = await fetch(`${site}/w/api.php?${query}`);
          return response.ok ? await response.json() : { error: { info: `HTTP ${response.status}` } };
        } catch (error) {
          return { error: { info: `No answer from ${site}: ${error.message}` } };
        }
      }
      const site = `https://${input.language ?? "en"}.wikipedia.org`;
      const pageUrl = (title) => `${site}/wiki/${encodeURIComponent(title.replaceAll(" ", "_"))}`;
      // @xwebmcp-end

      // @xwebmcp-inline lib/wikipedia-session.js
      async function load(url) {
        const loaded = waitForEvent("Page.loadEventFired");
        const { errorText } = await gotoUrl(url);
        return !errorText && (await loaded) !== null;
      }
      // Asks the API as the logged-in user. Gives `{user, reply}`, or a `{failure}` to return.
      async function queryAsUser(params) {
        const onSite = (await pageInfo()).url.startsWith(`${site}/`);
        if (!onSite && !(await load(`${site}/wiki/Special:BlankPage`))) {
          return { failure: { status: "failed", message: `${site} did not load.` } };
        }
        const arg = { site, params: { action: "query", meta: "userinfo", ...params } };
        const reply = await js(callApi, { arg });
        const user = reply.query?.userinfo;
        if (reply.error?.code === "notloggedin" || user?.anon || user?.temp) {
          const login = `${site}/wiki/Special:UserLogin`;
          const message = `Nobody is logged in. Ask the user to log in at ${login}, then call again.`;
          return { failure: { status: "not_logged_in", message } };
        }
        if (reply.error) return { failure: { status: "failed", message: reply.error.info } };
        return { user: user.name, reply };
      }
      // @xwebmcp-end

      const from = input.cursor ? { wrcontinue: input.cursor } : {};
      const { failure, user, reply } = await queryAsUser({ list: "watchlistraw", wrlimit: "500", ...from });
      if (failure) return failure;
      // A talk page, in an odd namespace, is always watched along with its subject.
      const pages = reply.watchlistraw
        .filter(({ ns }) => ns % 2 === 0)
        .map(({ title }) => ({ title, url: pageUrl(title) }));
      return { status: "ok", user, pages, next_cursor: reply.continue?.wrcontinue ?? null };
    },
  },
];
