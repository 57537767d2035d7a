/** The tool file that the demo installs: one tool of each kind. */
export const demoTools = (pattern: string) => `[
  {
    kind: "page",
    match: { url_patterns: ["${pattern}"] },
    tool: {
      name: "list_loans",
      description: "Lists the books that the signed-in reader has on loan.",
      inputSchema: { type: "object" },
      annotations: { readOnlyHint: true },
    },
    execute: async (input, { signal }) => {
      const response = await fetch("/api/loans", { signal });
      return response.ok ? { status: "ok", loans: await response.json() } : { status: "signed_out" };
    },
  },
  {
    kind: "cdp",
    match: { url_patterns: ["${pattern}"] },
    tool: {
      name: "reserve_book",
      description: "Reserves a book for the signed-in reader, through the site's own form.",
      inputSchema: { type: "object", properties: { title: { type: "string" } }, required: ["title"] },
      outputSchema: { type: "object", properties: { notice: { type: "string" } }, required: ["notice"] },
    },
    execute: async ({ title }) => {
      await fillInput("input[name=title]", title);
      const loaded = waitForEvent("Page.loadEventFired");
      await click("form button");
      await loaded;
      return { notice: await js(() => document.querySelector("#notice").textContent) };
    },
  },
]`;
