[
  {
    kind: "page",
    match: { url_patterns: ["https://mediawiki.org/*", "https://*.mediawiki.org/*"] },
    tool: {
      name: "list_watchlist",
      description: "Lists the latest change to each page that the user watches, the newest first.",
      inputSchema: {
        type: "object",
        properties: {
          since: { type: "string", description: "Only changes from this time on, as 2026-01-31T00:00:00Z." },
          limit: { type: "integer", minimum: 1, maximum: 500, description: "Default: 20." },
          cursor: { type: "string", description: "The cursor of the part before." },
        },
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { enum: ["ok", "not_found", "not_logged_in", "rejected"] },
          message: { type: "string" },
          changes: {
            type: "array",
            items: {
              type: "object",
              properties: {
                type: { type: "string" },
                title: { type: "string" },
                revision_id: { type: ["integer", "null"] },
                user: { type: "string" },
                time: { type: "string" },
                summary: { type: "string" },
                bytes_added: { type: "integer" },
              },
            },
          },
          cursor: { type: ["string", "null"] },
        },
        required: ["status"],
      },
      annotations: { readOnlyHint: true, untrustedContentHint: true },
    },
    examples: [{ input: {} }],
    execute: async (input, { baseUrl = location.origin }) => {
      // @xwebmcp-inline lib/outcomes.js
      // An expected way for a call to end, such as a missing page. Anything else that is thrown is an error.
      class Outcome extends Error {
        constructor(status, message) {
          super(message);
          this.status = status;
        }
      }
      async function answer(work) {
        try {
          return { status: "ok", ...(await work()) };
        } catch (error) {
          if (error instanceof Outcome) return { status: error.status, message: error.message };
          throw error;
        }
      }
      // @xwebmcp-end

      // @xwebmcp-inline lib/mediawiki-api.js
      // Every page of a wiki names its Action API, wherever that was installed.
      async function findApi() {
        const linkIn = (page) => page.querySelector("link[rel=EditURI]")?.getAttribute("href");
        const home = async () => (await fetch(`${baseUrl}/`)).text();
        const link = linkIn(document) ?? linkIn(new DOMParser().parseFromString(await home(), "text/html"));
        if (link) return location.origin + new URL(link, location.href).pathname;
        throw new Error(`${baseUrl} shows no page of a MediaWiki.`);
      }
      const apiUrl = await findApi();
      const scriptUrl = apiUrl.replace(/api\.php$/, "index.php");
      const pageUrl = (title) => `${scriptUrl}?title=${encodeURIComponent(title.replaceAll(" ", "_"))}`;
      const notLoggedIn = () =>
        new Outcome("not_logged_in", `Ask the user to log in at ${pageUrl("Special:UserLogin")}, then call again.`);
      function fieldsOf(params) {
        const fields = Object.entries({ format: "json", formatversion: 2, errorformat: "plaintext", ...params });
        return fields.filter(([, value]) => value !== undefined && value !== false);
      }
      async function resultOf(response) {
        if (!response.ok) throw new Error(`The wiki answered HTTP ${response.status}.`);
        const { errors, ...result } = await response.json();
        if (!errors) return result;
        const [{ code, text }] = errors;
        if (/^(notloggedin|readapidenied|assertuserfailed)$/.test(code)) throw notLoggedIn();
        if (code.startsWith("internal_api_error")) throw new Error(text);
        if (/^(missingtitle|nosuchrevid|nosuchsection)$/.test(code)) throw new Outcome("not_found", text);
        throw new Outcome(/^(editconflict|articleexists|undofailure)$/.test(code) ? "conflict" : "rejected", text);
      }
      const read = async (params) => resultOf(await fetch(`${apiUrl}?${new URLSearchParams(fieldsOf(params))}`));
      // `cursor` carries the API's own continuation from one call to the next.
      async function query(params) {
        const from = Object.fromEntries(new URLSearchParams(input.cursor));
        const reply = await read({ ...from, action: "query", ...params });
        return { ...reply.query, cursor: reply.continue ? String(new URLSearchParams(reply.continue)) : null };
      }
      function existing({ pages: [page] = [] }) {
        if (page && !page.missing && !page.invalid && !page.special) return page;
        throw new Outcome("not_found", page?.invalidreason?.text ?? "No page has that title. Try search_pages.");
      }
      // @xwebmcp-end

      // @xwebmcp-inline lib/mediawiki-changes.js
      const changeOf = (change) => ({
        type: change.type,
        title: change.title ?? "",
        revision_id: change.revid || null,
        user: change.user ?? "",
        time: change.timestamp,
        summary: change.comment ?? "",
        bytes_added: (change.newlen ?? 0) - (change.oldlen ?? 0),
      });
      // @xwebmcp-end

      return answer(async () => {
        const { watchlist, cursor } = await query({
          list: "watchlist",
          wltype: "edit|new|log",
          wlprop: "title|ids|user|timestamp|comment|sizes",
          wlend: input.since,
          wllimit: input.limit ?? 20,
        });
        return { changes: watchlist.map(changeOf), cursor };
      });
    },
  },
];
