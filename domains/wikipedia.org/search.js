[
  {
    kind: "page",
    match: { url_patterns: ["https://wikipedia.org/*", "https://*.wikipedia.org/*"] },
    tool: {
      name: "search",
      description: "Searches the text and titles of Wikipedia's articles.",
      inputSchema: {
        type: "object",
        properties: {
          query: { type: "string", minLength: 1, maxLength: 300 },
          limit: { type: "integer", minimum: 1, maximum: 50, description: "Default: 10." },
          language: { type: "string", pattern: "^[a-z][a-z-]{1,11}$", description: "The edition. Default: en." },
        },
        required: ["query"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { type: "string", enum: ["ok", "failed"] },
          message: { type: "string" },
          total: { type: "integer" },
          results: {
            type: "array",
            items: {
              type: "object",
              properties: { title: { type: "string" }, url: { type: "string" }, snippet: { type: "string" } },
            },
          },
        },
        required: ["status"],
      },
      annotations: { readOnlyHint: true, untrustedContentHint: true },
    },
    examples: [{ input: { query: "lighthouse" } }],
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

      const params = {
        action: "query",
        list: "search",
        srwhat: "text",
        srsearch: input.query,
        srlimit: input.limit ?? 10,
      };
      const { query, error } = await callApi({ site, params });
      if (error) return { status: "failed", message: error.info };
      const results = query.search.map(({ title, snippet }) => ({
        title,
        url: pageUrl(title),
        snippet: new DOMParser().parseFromString(snippet, "text/html").body.textContent.trim(),
      }));
      return { status: "ok", total: query.searchinfo.totalhits, results };
    },
  },
];
