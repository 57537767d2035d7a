[
  {
    kind: "page",
    match: { url_patterns: ["https://mediawiki.org/*", "https://*.mediawiki.org/*"] },
    tool: {
      name: "edit_page",
      description: "Publishes an edit to a page or one of its sections under the user's name.",
      inputSchema: {
        type: "object",
        properties: {
          title: { type: "string", pattern: "^[^|]+$", maxLength: 255 },
          mode: {
            enum: ["append", "replace_text", "replace"],
            description:
              "append adds a paragraph. replace_text replaces old_text, which must occur once. replace replaces all, and needs base_revision_id.",
          },
          text: { type: "string", description: "Wikitext." },
          old_text: { type: "string", minLength: 1 },
          section: {
            type: "integer",
            minimum: 0,
            description: "From read_page; needs base_revision_id. Default: the whole page.",
          },
          base_revision_id: {
            type: "integer",
            minimum: 1,
            description: "From read_page: refuse if the page has changed since.",
          },
          summary: { type: "string", minLength: 1, maxLength: 500, description: "The edit summary." },
        },
        required: ["title", "mode", "text", "summary"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { enum: ["ok", "not_found", "not_logged_in", "rejected", "conflict"] },
          message: { type: "string" },
          title: { type: "string" },
          url: { type: "string" },
          revision_id: { type: ["integer", "null"], description: "null if the page was already so." },
        },
        required: ["status"],
      },
      annotations: { destructiveHint: true, consequentialHint: true, safeGetsHint: true },
    },
    examples: [{ input: { title: "Main Page", mode: "append", text: "Welcome.", summary: "Add a greeting" } }],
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

      // @xwebmcp-inline lib/mediawiki-write.js
      // Never without a login, which would publish the user's network address.
      async function write(params, type = "csrf") {
        const { userinfo, tokens } = await query({ meta: "userinfo|tokens", type });
        if (userinfo.anon || userinfo.temp) throw notLoggedIn();
        const fields = fieldsOf({ ...params, assert: "user", token: tokens[`${type}token`] });
        const body = params.file ? new FormData() : new URLSearchParams();
        for (const [name, value] of fields) body.append(name, value);
        const response = await fetch(apiUrl, { method: "POST", body }).catch(() => null);
        if (response && response.status < 500) return (await resultOf(response))[params.action];
        throw new Error("The wiki gave no proper answer. It may have taken effect: look before you call again.");
      }
      async function edit(params) {
        const { result, title, newrevid, captcha } = await write({ action: "edit", ...params });
        if (result === "Success") return { title, url: pageUrl(title), revision_id: newrevid ?? null };
        throw new Outcome("rejected", captcha ? "The wiki asks for a CAPTCHA." : "A filter refused the edit.");
      }
      // @xwebmcp-end

      return answer(async () => {
        const { title, mode, text, old_text, section, base_revision_id, summary } = input;
        if ((mode === "replace_text") !== (old_text !== undefined))
          throw new Outcome("rejected", "old_text and the mode replace_text go together.");
        if ((mode === "replace" || section !== undefined) && base_revision_id === undefined) {
          throw new Outcome("rejected", "Give the base_revision_id of read_page, so that nobody's later edit is lost.");
        }
        const page = existing(
          await query({
            titles: title,
            prop: "info|revisions",
            rvprop: "ids|timestamp|content",
            rvslots: "main",
            rvsection: section,
          }),
        );
        const [{ revid, timestamp, slots }] = page.revisions;
        if (page.redirect && mode === "append")
          throw new Outcome("rejected", "That title is a redirect. read_page gives the page that it leads to.");
        if ((base_revision_id ?? revid) !== revid)
          throw new Outcome("conflict", "The page has changed. Read it again.");
        if (slots.main.nosuchsection) throw new Outcome("not_found", `The page has no section ${section}.`);
        const pieces = mode === "replace_text" ? slots.main.content.split(old_text) : [];
        if (mode === "replace_text" && pieces.length !== 2)
          throw new Outcome("rejected", `old_text occurs ${pieces.length - 1} times. It must occur once.`);
        const change =
          mode === "append" ? { appendtext: `\n\n${text}` } : { text: mode === "replace" ? text : pieces.join(text) };
        return edit({ title, section, summary, ...change, baserevid: revid, basetimestamp: timestamp, nocreate: true });
      });
    },
  },
];
