[
  {
    kind: "cdp",
    match: { url_patterns: ["https://gitea.com/*", "https://*.gitea.com/*"] },
    tool: {
      name: "attach_file",
      description: "Attaches a file to an issue or a pull request, in a new comment.",
      inputSchema: {
        type: "object",
        properties: {
          repo: { type: "string", pattern: "^\\w[\\w.-]*/(?!\\.\\.?$)[\\w.-]+$", description: "owner/name" },
          number: { type: "integer", minimum: 1, description: "Of an issue or a pull request." },
          name: { type: "string", minLength: 1, description: "The file's name there." },
          path: { type: "string", description: "A file on the user's machine." },
          text: { type: "string", minLength: 1, description: "In place of path: the file's content." },
          body: { type: "string", description: "The comment, in Markdown." },
        },
        required: ["repo", "number", "name"],
        additionalProperties: false,
      },
      outputSchema: {
        type: "object",
        properties: {
          status: { enum: ["ok", "not_found", "not_logged_in", "rejected", "conflict"] },
          message: { type: "string" },
          url: { type: "string" },
          attachment_url: { type: "string" },
        },
        required: ["status"],
      },
      annotations: { destructiveHint: false, consequentialHint: true, safeGetsHint: true },
    },
    examples: [{ input: { repo: "acme/site", number: 6, name: "log.txt", text: "It failed." } }],
    execute: async (input, { baseUrl }) => {
      // @xwebmcp-inline lib/choose-file.js
      if ((input.path === undefined) === (input.text === undefined)) throw new Error("Give either path or text.");
      if (input.path !== undefined) {
        await js(() => {
          document.getElementById("xwebmcp-file")?.remove();
          const chooser = { id: "xwebmcp-file", type: "file", hidden: true };
          document.body.append(Object.assign(document.createElement("input"), chooser));
        });
        await uploadFile("#xwebmcp-file", input.path);
      }
      // @xwebmcp-end

      const inPage = async ({ input, baseUrl }) => {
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

        // @xwebmcp-inline lib/chosen-file.js
        // The file that the tool's body put into a hidden input, or one made of the input's text.
        function chosenFile() {
          const chooser = document.getElementById("xwebmcp-file");
          chooser?.remove();
          const content = input.path === undefined ? input.text : chooser.files[0];
          return new File([content], input.name);
        }
        // @xwebmcp-end

        return answer(async () => {
          const upload = new FormData();
          upload.set("file", chosenFile());
          const page = await getPage(`${input.repo}/issues/${input.number}`);
          const { uuid } = await post(
            page,
            page.querySelector("#comment-form [data-upload-url]")?.dataset.uploadUrl,
            upload,
          );
          const { redirect } = await post(page, actionOf(page, "#comment-form"), {
            content: input.body ?? "",
            files: uuid,
          });
          if (!redirect?.includes("#issuecomment-"))
            throw new Error("Gitea did not name the new comment. Read the issue before you call again.");
          return { url: addressOf(redirect), attachment_url: `${baseUrl}/attachments/${uuid}` };
        });
      };
      return js(inPage, { arg: { input, baseUrl } });
    },
  },
];
