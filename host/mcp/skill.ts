import { HELPERS } from "../../shared/sandbox/helpers/table.ts";
import { signatureOf } from "../../shared/sandbox/step/helper.ts";
import { REPL_GUIDE, RULES } from "./guide.ts";

/** The skill, for agents that work through a shell. `command` is how that shell reaches xwebmcp. */
export function skillText(command = "xwebmcp"): string {
  const others = HELPERS.filter(({ name }) => !new RegExp(`\\b${name}\\(`).test(REPL_GUIDE));
  return `---
name: xwebmcp
description: Work in the user's own logged-in Chrome. Use it to read a page, fill in a form or do any task on a website that needs their login, and to keep a task as a reusable tool.
---

# xwebmcp

You work in background tabs of the user's Chrome, on the sites that they grant. If you have xwebmcp's MCP tools, use those: \`browser_repl\` takes the same cells.

## 1. Tools first

\`\`\`sh
${command} list
${command} invoke wikipedia.org/search --input '{"query": "Ada Lovelace"}'
\`\`\`

A tool opens its own tab. A wrong input is refused with the schema that it must fit.

## 2. Else look and act

\`\`\`sh
${command} repl 'await gotoUrl("https://shop.example/orders")'
${command} repl - <<'JS'
await fillInput({label: "Order"}, "1042");
await click({role: "button", name: "Search"});
await readTable();
JS
\`\`\`

Each command runs one cell of JavaScript, and prints what it wrote or its value, then \`page\`. Variables and the tab last between commands. A failure exits 1; a picture is saved, and its path printed. Parallel workers must each pass their own \`--session NAME\`. For files, add \`--allow-dir DIR\`.

## 3. Then save

Once a task that may come again has worked, make it one call. Give each input as the value that you used, and add \`--read-only\` if the task changes nothing.

\`\`\`sh
${command} save find_order --description "Finds an order by its number." --input number=1042
\`\`\`

## Cells

\`\`\`text
${REPL_GUIDE}
\`\`\`

Also: ${others.map((helper) => `\`${signatureOf(helper)}\``).join(", ")}.

## Rules

${[...RULES, `If the browser is not connected, \`${command} status\` names the repair.`].map((rule) => `- ${rule}`).join("\n")}
`;
}
