[
  {
    kind: "page",
    match: { url_patterns: ["https://mediawiki.org/*", "https://*.mediawiki.org/*"] },
    tool: {
      name: "read_page",
      description:
        "Reads a page or one of its sections as wikitext or plain text, following redirects. A long page comes in parts.",
      inputSchema: {
        type: "object",
        properties: {
          title: { type: "string", pattern: "^[^|]+$", maxLength: 255 },
          format: { enum: ["wikitext", "text"], description: "Default: wikitext, which edit_page takes." },
          section: { type: "integer", minimum: 0, description: "From sections; 0 is the lead." },
          offset: { type: "integer", minimum: 0, description: "The next_offset of the part before." },
          max_chars: { type: "integer", minimum: 1, maximum: 200000, description: "Default: 20000." },
        },
        required: ["title"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { enum: ["ok", "not_found", "not_logged_in", "rejected"] },
          message: { type: "string" },
          title: { type: "string" },
          url: { type: "string" },
          revision_id: { type: "integer" },
          sections: {
            type: "array",
            items: { type: "object", properties: { section: { type: "integer" }, heading: { type: "string" } } },
          },
          text: { type: "string" },
          next_offset: { type: ["integer", "null"] },
        },
        required: ["status"],
      },
      annotations: { readOnlyHint: true, untrustedContentHint: true },
    },
    examples: [{ input: { title: "Main Page" } }],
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

      // @xwebmcp-inline lib/text-part.js
      function partOf(text) {
        const characters = Array.from(text);
        const start = input.offset ?? 0;
        const end = start + (input.max_chars ?? 20000);
        const next_offset = end < characters.length ? end : null;
        return { text: characters.slice(start, end).join(""), next_offset };
      }
      // @xwebmcp-end

      return answer(async () => {
        function plain(html) {
          const { body } = new DOMParser().parseFromString(html, "text/html");
          for (const clutter of body.querySelectorAll("style, .mw-editsection, .toc")) clutter.remove();
          for (const row of body.querySelectorAll("tr")) {
            row.textContent = Array.from(row.cells, (cell) => cell.textContent.trim()).join(" | ");
          }
          for (const block of body.querySelectorAll("h2, h3, h4, p, li, tr, br")) block.after("\n");
          return body.textContent.replace(/\n\s*\n/g, "\n").trim();
        }
        const { format = "wikitext", section } = input;
        const { parse } = await read({
          action: "parse",
          page: input.title,
          redirects: 1,
          section,
          prop: `${format}|revid|sections`,
        });
        // A section that a template brings cannot be edited here, and has no plain number.
        const own = section === undefined ? parse.sections.filter(({ index }) => /^\d+$/.test(index)) : undefined;
        return {
          title: parse.title,
          url: pageUrl(parse.title),
          revision_id: parse.revid,
          sections: own?.map(({ index, line }) => ({ section: Number(index), heading: plain(line) })),
          ...partOf(format === "text" ? plain(parse.text) : parse.wikitext),
        };
      });
    },
  },
];
