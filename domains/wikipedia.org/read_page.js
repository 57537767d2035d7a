[
  {
    kind: "page",
    match: { url_patterns: ["https://wikipedia.org/*", "https://*.wikipedia.org/*"] },
    tool: {
      name: "read_page",
      description: "Reads a Wikipedia page as plain text or wikitext, following redirects. A long page comes in parts.",
      inputSchema: {
        type: "object",
        properties: {
          title: { type: "string", minLength: 1, maxLength: 255, pattern: "^[^|]+$" },
          format: { type: "string", enum: ["text", "wikitext"], description: "Default: text." },
          offset: { type: "integer", minimum: 0, description: "The next_offset of the part before." },
          max_chars: { type: "integer", minimum: 1, maximum: 200000, description: "Default: 20000." },
          language: { type: "string", pattern: "^[a-z][a-z-]{1,11}$", description: "The edition. Default: en." },
        },
        required: ["title"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { type: "string", enum: ["ok", "not_found", "failed"] },
          message: { type: "string" },
          title: { type: "string" },
          url: { type: "string" },
          revision_id: { type: "integer" },
          text: { type: "string" },
          next_offset: { type: ["integer", "null"] },
        },
        required: ["status"],
      },
      annotations: { readOnlyHint: true, untrustedContentHint: true },
    },
    examples: [{ input: { title: "Lighthouse" } }],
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

      function plainText(html) {
        const { body } = new DOMParser().parseFromString(html, "text/html");
        for (const clutter of body.querySelectorAll("style, .mw-editsection, .reference, .toc, .navbox"))
          clutter.remove();
        for (const block of body.querySelectorAll("h2, h3, h4, p, li, tr, br")) block.after("\n");
        for (const cell of body.querySelectorAll("th, td")) cell.after(" ");
        return body.textContent.replace(/\s*\n\s*/g, "\n").trim();
      }

      const format = input.format ?? "text";
      const params = { action: "parse", page: input.title, prop: `${format}|revid`, redirects: "1" };
      const { parse, error } = await callApi({ site, params });
      if (error?.code === "missingtitle")
        return { status: "not_found", message: "No page has that title. Try search." };
      if (error) return { status: "failed", message: error.info };
      const characters = Array.from(format === "text" ? plainText(parse.text) : parse.wikitext);
      const start = input.offset ?? 0;
      const end = start + (input.max_chars ?? 20000);
      return {
        status: "ok",
        title: parse.title,
        url: pageUrl(parse.title),
        revision_id: parse.revid,
        text: characters.slice(start, end).join(""),
        next_offset: end < characters.length ? end : null,
      };
    },
  },
];
