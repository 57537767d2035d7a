[
  {
    kind: "page",
    match: { url_patterns: ["https://gitea.com/*", "https://*.gitea.com/*"] },
    tool: {
      name: "read_pull_diff",
      description: "Reads a pull request's changes as a unified diff. A long one comes in parts.",
      inputSchema: {
        type: "object",
        properties: {
          repo: { type: "string", pattern: "^\\w[\\w.-]*/(?!\\.\\.?$)[\\w.-]+$", description: "owner/name" },
          number: { type: "integer", minimum: 1, description: "The pull request's." },
          offset: { type: "integer", minimum: 0, description: "The next_offset of the part before." },
          max_chars: { type: "integer", minimum: 1, maximum: 200000, description: "Default: 20000." },
        },
        required: ["repo", "number"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { enum: ["ok", "not_found", "not_logged_in"] },
          message: { type: "string" },
          head_sha: { type: "string" },
          text: { type: "string" },
          next_offset: { type: ["integer", "null"] },
        },
        required: ["status"],
      },
      annotations: { readOnlyHint: true, untrustedContentHint: true },
    },
    examples: [{ input: { repo: "acme/site", number: 37 } }],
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

      // @xwebmcp-inline lib/gitea-pages.js
      // Gitea's REST API takes a token but not the browser's login, so these tools use its pages and forms.
      const textOf = (node) => node?.textContent.trim().replace(/\s+/g, " ") ?? "";
      const all = (root, selector) => Array.from(root.querySelectorAll(selector));
      const addressOf = (link) => new URL(link, `${baseUrl}/`).href;
      const timeIn = (node) => node.querySelector("relative-time")?.getAttribute("datetime") ?? null;
      const encodePath = (path) => path.split("/").map(encodeURIComponent).join("/");
      const hasNextPage = (page) => page.querySelector(".pagination .active + a[href]") !== null;
      const logIn = `Ask the user to log in at ${baseUrl}/user/login, then call again.`;
      function need(root, selector) {
        const found = root.querySelector(selector);
        if (found) return found;
        throw new Error(`The page has no ${selector}. This version of Gitea may need the tool mended.`);
      }
      async function get(path, params = {}) {
        const url = new URL(addressOf(path));
        for (const [name, value] of Object.entries(params)) if (value) url.searchParams.set(name, value);
        const response = await fetch(url, { cache: "no-store" });
        if (response.url.startsWith(`${baseUrl}/user/login`)) throw new Outcome("not_logged_in", logIn);
        if (response.ok) return response;
        if (response.status !== 404) throw new Error(`Gitea answered HTTP ${response.status}.`);
        const hidden = (await response.text()).includes("/user/logout") ? "" : ` If it is private: ${logIn}`;
        throw new Outcome("not_found", `Gitea has nothing at ${url.pathname}.${hidden}`);
      }
      async function getPage(path, params) {
        const html = await (await get(path, params)).text();
        return new DOMParser().parseFromString(html, "text/html");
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
        const path = `${input.repo}/pulls/${input.number}`;
        // The commit first: a push in between then makes a review or a merge refuse, not accept unread code.
        const commits = await getPage(`${path}/commits`);
        const head_sha = commits.querySelector(".commit-list .sha a")?.getAttribute("href").split("/").at(-1);
        return { head_sha, ...partOf(await (await get(`${path}.diff`)).text()) };
      });
    },
  },
];
