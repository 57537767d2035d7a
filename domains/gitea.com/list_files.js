[
  {
    kind: "page",
    match: { url_patterns: ["https://gitea.com/*", "https://*.gitea.com/*"] },
    tool: {
      name: "list_files",
      description: "Lists one folder of a repository. A folder's path ends in a slash.",
      inputSchema: {
        type: "object",
        properties: {
          repo: { type: "string", pattern: "^\\w[\\w.-]*/(?!\\.\\.?$)[\\w.-]+$", description: "owner/name" },
          path: {
            type: "string",
            pattern: "^(?!.*(^|/)\\.\\.?(/|$))[^/]+(/[^/]+)*$",
            description: "Default: the root.",
          },
          ref: {
            type: "string",
            minLength: 1,
            description: "A branch, refs/tags/<tag> or a commit's full id. Default: the default branch.",
          },
        },
        required: ["repo"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { enum: ["ok", "not_found", "not_logged_in"] },
          message: { type: "string" },
          paths: { type: "array", items: { type: "string" } },
        },
        required: ["status"],
      },
      annotations: { readOnlyHint: true, untrustedContentHint: true },
    },
    examples: [{ input: { repo: "acme/site" } }],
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

      // @xwebmcp-inline lib/gitea-refs.js
      // The part of an address that names a branch, a tag or a commit.
      async function refPath(ref) {
        if (/^[0-9a-f]{40}([0-9a-f]{24})?$/.test(ref)) return `commit/${ref}`;
        if (ref?.startsWith("refs/tags/")) return `tag/${encodePath(ref.slice("refs/tags/".length))}`;
        return `branch/${encodePath(ref ?? (await defaultBranch()))}`;
      }
      async function defaultBranch() {
        const selector = (await getPage(input.repo)).querySelector("[data-current-repo-default-branch]");
        if (selector) return selector.dataset.currentRepoDefaultBranch;
        throw new Outcome("not_found", "The repository is empty, or does not show its code.");
      }
      // @xwebmcp-end

      return answer(async () => {
        const page = await getPage(`${input.repo}/src/${await refPath(input.ref)}/${encodePath(input.path ?? "")}`);
        if (page.querySelector(".file-view") && !page.querySelector("#repo-files-table"))
          return { paths: [input.path] };
        const paths = all(need(page, "#repo-files-table"), ".repo-file-cell.name").map((cell) => {
          const name = need(cell, ".entry-name").title;
          const isFolder = cell.querySelector("[class*=octicon-file-directory]") !== null;
          return `${input.path ? `${input.path}/` : ""}${name}${isFolder ? "/" : ""}`;
        });
        return { paths };
      });
    },
  },
];
