[
  {
    kind: "page",
    match: { url_patterns: ["https://gitea.com/*", "https://*.gitea.com/*"] },
    tool: {
      name: "review_pull_request",
      description: "Approves a pull request, asks for changes, or comments on it, under the user's name.",
      inputSchema: {
        type: "object",
        properties: {
          repo: { type: "string", pattern: "^\\w[\\w.-]*/(?!\\.\\.?$)[\\w.-]+$", description: "owner/name" },
          number: { type: "integer", minimum: 1, description: "The pull request's." },
          verdict: { enum: ["approve", "request_changes", "comment"] },
          body: { type: "string", description: "Markdown." },
          head_sha: {
            type: "string",
            minLength: 1,
            description: "From read_pull_diff. Nothing happens if there are newer commits.",
          },
        },
        required: ["repo", "number", "verdict"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { enum: ["ok", "not_found", "not_logged_in", "rejected", "conflict"] },
          message: { type: "string" },
          url: { type: "string" },
        },
        required: ["status"],
      },
      annotations: { destructiveHint: false, consequentialHint: true, safeGetsHint: true },
    },
    examples: [{ input: { repo: "acme/site", number: 37, verdict: "comment", body: "This reads well." } }],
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

      // @xwebmcp-inline lib/gitea-forms.js
      // Posts as `page` would, and gives the page that Gitea then leads to, if any.
      async function post(page, action, fields) {
        if (!page.querySelector("[data-url$='/user/logout'], [href$='/user/logout']")) {
          throw new Outcome("not_logged_in", logIn);
        }
        if (!action) throw new Outcome("rejected", "Gitea does not offer this user that action here.");
        const headers = { "x-csrf-token": /csrfToken: '(.*?)'/.exec(page.head.textContent)?.[1] ?? "" };
        const body = fields instanceof FormData ? fields : new URLSearchParams(fields);
        const unknown = "It may have taken effect: look before you call again.";
        const response = await fetch(addressOf(action), { method: "POST", headers, body }).catch(() => null);
        if (!response || response.status >= 500) throw new Error(`Gitea gave no proper answer. ${unknown}`);
        const text = await response.text();
        const isJson = response.headers.get("content-type")?.includes("json");
        const reply = isJson ? JSON.parse(text) : {};
        const parse = (html) => new DOMParser().parseFromString(html, "text/html");
        const next = reply.redirect ? await getPage(reply.redirect).catch(() => null) : parse(isJson ? "" : text);
        if (!next) throw new Error(`Gitea took it, but the next page did not load. ${unknown}`);
        const objection = textOf(next.querySelector(".flash-error"));
        if (response.ok && !objection) return { ...reply, page: next };
        const said = reply.errorMessage ? textOf(parse(reply.errorMessage).body) : text.slice(0, 200);
        const isPage = next.querySelector("nav") !== null;
        throw new Outcome("rejected", objection || (!isPage && said) || `HTTP ${response.status}`);
      }
      const actionOf = (page, selector) => page.querySelector(selector)?.getAttribute("action");
      // @xwebmcp-end

      return answer(async () => {
        const page = await getPage(`${input.repo}/pulls/${input.number}/files`);
        const form = page.querySelector("form[action$='/reviews/submit']");
        const commit_id = form?.elements.commit_id.value;
        if (form && (input.head_sha ?? commit_id) !== commit_id)
          throw new Outcome("conflict", "There are newer commits. Read the diff again.");
        const type = input.verdict === "request_changes" ? "reject" : input.verdict;
        const { redirect } = await post(page, form?.getAttribute("action"), {
          commit_id,
          type,
          content: input.body ?? "",
        });
        if (redirect?.includes("#issuecomment-")) return { url: addressOf(redirect) };
        throw new Error("Gitea did not name the review. Read the pull request before you call again.");
      });
    },
  },
];
