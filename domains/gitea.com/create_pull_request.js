[
  {
    kind: "page",
    match: { url_patterns: ["https://gitea.com/*", "https://*.gitea.com/*"] },
    tool: {
      name: "create_pull_request",
      description: "Opens a pull request from a branch under the user's name.",
      inputSchema: {
        type: "object",
        properties: {
          repo: { type: "string", pattern: "^\\w[\\w.-]*/(?!\\.\\.?$)[\\w.-]+$", description: "owner/name" },
          head: {
            type: "string",
            minLength: 1,
            description: "The branch with the changes; owner:branch for a fork's.",
          },
          base: { type: "string", minLength: 1, description: "Default: the default branch." },
          title: { type: "string", pattern: "\\S", maxLength: 255 },
          body: { type: "string", description: "Markdown." },
          labels: { type: "array", items: { type: "string" } },
          milestone: { type: "string" },
          assignees: { type: "array", items: { type: "string" }, description: "Accounts' names." },
        },
        required: ["repo", "head", "title"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { enum: ["ok", "not_found", "not_logged_in", "rejected", "conflict"] },
          message: { type: "string" },
          number: { type: "integer" },
          url: { type: "string" },
          title: { type: "string" },
          state: { enum: ["open", "closed", "merged"] },
          labels: { type: "array", items: { type: "string" } },
          milestone: { type: ["string", "null"] },
          assignees: { type: "array", items: { type: "string" } },
        },
        required: ["status"],
      },
      annotations: { destructiveHint: false, consequentialHint: true, safeGetsHint: true },
    },
    examples: [{ input: { repo: "acme/site", head: "dark-theme", title: "Add a dark theme" } }],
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

      // @xwebmcp-inline lib/gitea-choices.js
      // Gitea's forms and filters take ids. `choices` is a list of `{name, id}`.
      function idOf(choices, name, what) {
        const loosely = choices.filter((each) => each.name.toLowerCase() === name.toLowerCase());
        const found = loosely.length > 1 ? loosely.filter((each) => each.name === name) : loosely;
        if (new Set(found.map(({ id }) => id)).size === 1) return found[0].id;
        const known = choices.map((each) => each.name).join(", ") || "none";
        throw new Outcome("not_found", `No single ${what} is called "${name}". There are: ${known}.`);
      }
      // A user's entry is the account's name, then the full name.
      const choiceName = (item) => {
        const label = item.querySelector(".ui.label");
        if (label) return label.children.length > 1 ? Array.from(label.children, textOf).join("/") : textOf(label);
        return item.querySelector("img") ? textOf(item).split(" ")[0] : textOf(item);
      };
      // @xwebmcp-end

      // @xwebmcp-inline lib/gitea-sidebar.js
      // One box beside an issue: what it offers, what is chosen, and where a change goes.
      function sidebar(page, field) {
        const input = need(page, `input.combo-value[name=${field}]`);
        const box = input.closest(".issue-sidebar-combo");
        const choices = all(box, ".menu [data-value]").map((item) => ({
          name: choiceName(item),
          id: item.dataset.value,
        }));
        const mayChange = box.querySelector(".dropdown:not(.disabled)") !== null;
        const idsOf = (names, what) => {
          if (names.length === 0 || mayChange) return names.map((name) => idOf(choices, name, what));
          throw new Outcome("rejected", `This user may not set the ${what} here. Nothing was changed.`);
        };
        return { choices, idsOf, chosen: input.value.split(","), action: box.dataset.updateUrl };
      }
      // @xwebmcp-end

      // @xwebmcp-inline lib/gitea-issue.js
      const stateOf = ({ classList }) =>
        classList.contains("purple") ? "merged" : classList.contains("red") ? "closed" : "open";
      function postOf(item) {
        const attachments = all(item, ".dropzone-attachments a[href]:has(strong)").map((link) => ({
          name: textOf(link),
          url: addressOf(link.getAttribute("href")),
        }));
        const author = textOf(item.querySelector(".author, .migrate"));
        return { author, time: timeIn(item), body: need(item, ".raw-content").textContent, attachments };
      }
      function issueOf(page) {
        const heading = need(page, "#issue-title-display h1");
        const number = Number(textOf(need(heading, ".index")).slice(1));
        const chosen = (field) => {
          const box = need(page, `input.combo-value[name=${field}]`).closest(".issue-sidebar-combo");
          return all(box, ".ui.list a.item").map(choiceName);
        };
        const written = page.querySelector("[data-old-title]")?.dataset.oldTitle;
        return {
          number,
          url: `${baseUrl}/${input.repo}/${page.querySelector("#pull-desc-display") ? "pulls" : "issues"}/${number}`,
          title: written ?? textOf(heading).replace(/ #\d+$/, ""),
          state: stateOf(need(page, ".issue-state-label")),
          labels: chosen("label_ids"),
          milestone: chosen("milestone_id")[0] ?? null,
          assignees: chosen("assignee_ids"),
        };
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
        const path = `${input.repo}/compare/${encodePath(input.base ?? (await defaultBranch()))}...${encodePath(input.head)}`;
        const form = await getPage(path);
        if (!form.querySelector("#new-issue")) {
          if (!form.querySelector("a[href*='/user/login']")) {
            throw new Outcome(
              "rejected",
              `Gitea offers no new pull request: one is open already, or nothing differs. See ${addressOf(path)}.`,
            );
          }
          throw new Outcome("not_logged_in", logIn);
        }
        const { page } = await post(form, path, {
          title: input.title,
          content: input.body ?? "",
          label_ids: sidebar(form, "label_ids").idsOf(input.labels ?? [], "label"),
          milestone_id: sidebar(form, "milestone_id").idsOf(input.milestone ? [input.milestone] : [], "milestone"),
          assignee_ids: sidebar(form, "assignee_ids").idsOf(input.assignees ?? [], "assignee"),
        });
        return issueOf(page);
      });
    },
  },
];
