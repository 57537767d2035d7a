[
  {
    kind: "page",
    match: { url_patterns: ["https://gitea.com/*", "https://*.gitea.com/*"] },
    tool: {
      name: "read_issue",
      description:
        "Reads an issue or a pull request with its comments and reviews, as Markdown. As in the browser, that marks its notification as read.",
      inputSchema: {
        type: "object",
        properties: {
          repo: { type: "string", pattern: "^\\w[\\w.-]*/(?!\\.\\.?$)[\\w.-]+$", description: "owner/name" },
          number: { type: "integer", minimum: 1, description: "Of an issue or a pull request." },
        },
        required: ["repo", "number"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { enum: ["ok", "not_found", "not_logged_in"] },
          message: { type: "string" },
          number: { type: "integer" },
          url: { type: "string" },
          title: { type: "string" },
          state: { enum: ["open", "closed", "merged"] },
          labels: { type: "array", items: { type: "string" } },
          milestone: { type: ["string", "null"] },
          assignees: { type: "array", items: { type: "string" } },
          author: { type: "string" },
          time: { type: ["string", "null"] },
          body: { type: "string" },
          attachments: {
            type: "array",
            items: { type: "object", properties: { name: { type: "string" }, url: { type: "string" } } },
          },
          comments: {
            type: "array",
            items: {
              type: "object",
              properties: {
                author: { type: "string" },
                time: { type: ["string", "null"] },
                body: { type: "string" },
                attachments: {
                  type: "array",
                  items: { type: "object", properties: { name: { type: "string" }, url: { type: "string" } } },
                },
              },
            },
          },
        },
        required: ["status"],
      },
      annotations: { readOnlyHint: true, untrustedContentHint: true },
    },
    examples: [{ input: { repo: "acme/site", number: 1 } }],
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

      return answer(async () => {
        const page = await getPage(`${input.repo}/issues/${input.number}`);
        const [first, ...comments] = all(page, ".raw-content").map((raw) => postOf(raw.closest(".comment")));
        return { ...issueOf(page), ...first, comments };
      });
    },
  },
];
