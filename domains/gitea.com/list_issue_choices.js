[
  {
    kind: "page",
    match: { url_patterns: ["https://gitea.com/*", "https://*.gitea.com/*"] },
    tool: {
      name: "list_issue_choices",
      description: "Lists the labels, milestones and assignees that a repository's issues can have.",
      inputSchema: {
        type: "object",
        properties: {
          repo: { type: "string", pattern: "^\\w[\\w.-]*/(?!\\.\\.?$)[\\w.-]+$", description: "owner/name" },
        },
        required: ["repo"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { enum: ["ok", "not_found", "not_logged_in"] },
          message: { type: "string" },
          labels: { type: "array", items: { type: "string" } },
          milestones: { type: "array", items: { type: "string" } },
          assignees: { type: "array", items: { type: "string" } },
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

      return answer(async () => {
        const page = await getPage(`${input.repo}/issues/new`);
        const namesIn = (field) => sidebar(page, field).choices.map(({ name }) => name);
        return {
          labels: namesIn("label_ids"),
          milestones: namesIn("milestone_id"),
          assignees: namesIn("assignee_ids"),
        };
      });
    },
  },
];
