[
  {
    kind: "page",
    match: { url_patterns: ["https://mediawiki.org/*", "https://*.mediawiki.org/*"] },
    tool: {
      name: "create_page",
      description: "Publishes a new page under the user's name. It never replaces one.",
      inputSchema: {
        type: "object",
        properties: {
          title: { type: "string", pattern: "^[^|]+$", maxLength: 255 },
          text: { type: "string", pattern: "\\S", description: "Wikitext." },
          summary: { type: "string", minLength: 1, maxLength: 500, description: "The edit summary." },
        },
        required: ["title", "text", "summary"],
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
      annotations: { destructiveHint: false, consequentialHint: true, safeGetsHint: true },
    },
    examples: [{ input: { title: "Sandbox", text: "A place to try things.", summary: "Start a sandbox" } }],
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
        return edit({ title: input.title, text: input.text, summary: input.summary, createonly: true });
      });
    },
  },
];
