[
  {
    kind: "page",
    match: { url_patterns: ["https://gitea.com/*", "https://*.gitea.com/*"] },
    tool: {
      name: "write_file",
      description:
        "Commits one text file to a branch, or to a new branch. To replace a file, give the sha that read_file gave.",
      inputSchema: {
        type: "object",
        properties: {
          repo: { type: "string", pattern: "^\\w[\\w.-]*/(?!\\.\\.?$)[\\w.-]+$", description: "owner/name" },
          path: { type: "string", pattern: "^(?!.*(^|/)\\.\\.?(/|$))[^/]+(/[^/]+)*$" },
          text: {
            type: "string",
            pattern: "^[^\\r]*$",
            description: "The whole content. Gitea's editor stores LF line ends only.",
          },
          message: { type: "string", pattern: "\\S", description: "The commit's message." },
          branch: { type: "string", minLength: 1, description: "Default: the default branch." },
          new_branch: { type: "string", minLength: 1, description: "Make this branch from branch, and commit there." },
          sha: { type: "string", description: "Of the version that is replaced." },
        },
        required: ["repo", "path", "text", "message"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { enum: ["ok", "not_found", "not_logged_in", "rejected", "conflict"] },
          message: { type: "string" },
          branch: { type: "string" },
          url: { type: "string" },
          sha: { type: "string" },
        },
        required: ["status"],
      },
      annotations: { destructiveHint: true, consequentialHint: true, safeGetsHint: true },
    },
    examples: [
      { input: { repo: "acme/site", path: "docs/example.md", text: "# Example\n", message: "Add an example" } },
    ],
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
        const from = input.branch ?? (await defaultBranch());
        const fileAt = (view, branch) => `${input.repo}/${view}/${encodePath(branch)}/${encodePath(input.path)}`;
        const shaOf = (response) => /[0-9a-f]{40,}/.exec(response?.headers.get("etag"))?.[0];
        const form = await getPage(input.sha ? fileAt("_edit", from) : `${input.repo}/_new/${encodePath(from)}/`);
        const current = await get(fileAt("raw/branch", from)).catch((error) => {
          if (error.status !== "not_found") throw error;
        });
        if (shaOf(current) !== input.sha) {
          throw new Outcome("conflict", `The file ${input.sha ? "has changed" : "exists"}. Read it, and give its sha.`);
        }
        const editor = form.querySelector("form:has(textarea[name=content])");
        const [summary, ...rest] = input.message.split("\n");
        await post(form, editor?.getAttribute("action"), {
          ...(editor && Object.fromEntries(new FormData(editor))),
          tree_path: input.path,
          content: input.text,
          commit_summary: summary,
          commit_message: rest.join("\n").trim(),
          commit_choice: input.new_branch ? "commit-to-new-branch" : "direct",
          new_branch_name: input.new_branch ?? "",
        });
        const branch = input.new_branch ?? from;
        const stored = await get(fileAt("raw/branch", branch)).catch(() => null);
        const text = stored && new TextDecoder("utf-8", { ignoreBOM: true }).decode(await stored.arrayBuffer());
        if (text !== input.text)
          throw new Error(
            `Gitea took the commit, but ${branch} does not hold that text. Read the file before you call again.`,
          );
        return { branch, url: addressOf(fileAt("src/branch", branch)), sha: shaOf(stored) };
      });
    },
  },
];
