[
  {
    kind: "cdp",
    match: { url_patterns: ["https://wikipedia.org/*", "https://*.wikipedia.org/*"] },
    tool: {
      name: "edit_page",
      description:
        "Publishes an edit to a Wikipedia page under the logged-in user's name. It never edits while logged out.",
      inputSchema: {
        type: "object",
        properties: {
          title: { type: "string", minLength: 1, maxLength: 255, pattern: "^[^|]+$" },
          mode: {
            type: "string",
            enum: ["append", "replace"],
            description: "Add a paragraph, or replace the whole page.",
          },
          text: { type: "string", pattern: "\\S", description: "Wikitext." },
          summary: { type: "string", minLength: 1, maxLength: 500 },
          base_revision_id: { type: "integer", description: "From read_page: refuse if the page has changed since." },
          create: { type: "boolean", description: "Create the page if it is missing. Default: false." },
          language: { type: "string", pattern: "^[a-z][a-z-]{1,11}$", description: "The edition. Default: en." },
        },
        required: ["title", "mode", "text", "summary"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: {
            type: "string",
            enum: ["saved", "unchanged", "not_logged_in", "not_found", "conflict", "rejected", "unconfirmed", "failed"],
          },
          message: { type: "string" },
          user: { type: "string" },
          title: { type: "string" },
          url: { type: "string" },
          revision_id: { type: "integer" },
        },
        required: ["status"],
      },
      annotations: { destructiveHint: true, consequentialHint: true },
    },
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

      const pageQuery = { titles: input.title, prop: "info|revisions", rvprop: "ids|user", intestactions: "edit" };
      const { failure, user, reply } = await queryAsUser(pageQuery);
      if (failure) return failure;
      const page = reply.query.pages?.[0];
      if (!page || page.invalid || page.special) return { status: "failed", message: "That title cannot be edited." };
      if (page.missing && !input.create)
        return { status: "not_found", message: "No page has that title. Pass create to make it." };
      if (!page.actions.edit) return { status: "rejected", message: `The page is protected, or ${user} is blocked.` };
      if (page.redirect && input.mode === "append")
        return { status: "rejected", message: "That title is a redirect. read_page gives the page that it leads to." };
      const base = page.lastrevid ?? 0;
      const conflict = { status: "conflict", message: "The page has changed. Read it again; nothing was saved." };
      if ((input.base_revision_id ?? base) !== base) return conflict;

      // `submit` gives the plain form whichever editor the user prefers, and `safemode` keeps gadgets out of it.
      const form = new URLSearchParams({ title: page.title, action: "submit", safemode: "1" });
      if (!(await load(`${site}/w/index.php?${form}`)) || !(await waitForElement("#wpTextbox1"))) {
        return { status: "failed", message: "The plain edit form did not appear; nothing was saved." };
      }
      const opened = await js(() => {
        const { wpTextbox1, editRevId } = document.forms.editform;
        return { text: wpTextbox1.value.trimEnd(), revision: Number(editRevId.value) };
      });
      if (opened.revision !== base) return conflict;
      const text = input.mode === "append" && opened.text ? `${opened.text}\n\n${input.text}` : input.text;
      await fillInput("#wpTextbox1", text, { keys: false });
      await fillInput("#wpSummary", input.summary, { keys: false });

      const answered = waitForEvent("Page.loadEventFired", { timeoutSec: 60 });
      await click("#wpSave");
      const unconfirmed = {
        status: "unconfirmed",
        message: "The edit was sent and may be saved. Read the page before trying again.",
      };
      if (!(await answered)) return unconfirmed;
      const objection = await js(() => {
        const refusal = document.querySelector("#spamprotected, .permissions-errors");
        if (refusal) return refusal.innerText.trim();
        const box = document.querySelector(".mw-message-box-error, .cdx-message--error, .mw-explainconflict, .error");
        return document.forms.editform && (box?.innerText.trim() || "The wiki showed the form again.");
      });
      if (objection) return { status: "rejected", message: objection };

      const after = await queryAsUser(pageQuery);
      if (after.failure) return unconfirmed;
      const latest = after.reply.query.pages[0].revisions?.[0];
      const found = { user, title: page.title, url: pageUrl(page.title), revision_id: latest?.revid };
      if (latest?.user === user && latest.revid !== base) return { status: "saved", ...found };
      return text.trimEnd() === opened.text ? { status: "unchanged", ...found } : unconfirmed;
    },
  },
];
