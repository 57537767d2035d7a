import Turndown from "turndown";

const converter = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-", hr: "---" });

converter.addRule("strikethrough", { filter: ["del", "s"], replacement: (content) => `~~${content}~~` });
converter.addRule("checkbox", { filter: "kbd", replacement: (_, node) => node.textContent.trim() });
converter.addRule("link", {
  filter: (node) => node.localName === "a" && node.hasAttribute("href"),
  replacement: (content, node) => {
    const text = content.replace(/\s*\n\s*/g, " ").trim();
    return text && `[${text}](${node.getAttribute("href")?.replace(/[()]/g, "\\$&")})`;
  },
});
// Turndown's own would indent by four, and its plugin for tables gives up on one without headings.
converter.addRule("item", {
  filter: "li",
  replacement: (content, node) => {
    const list = node.parentElement;
    const number = () => Number(list?.getAttribute("start") ?? 1) + [...(list?.children ?? [])].indexOf(node);
    const marker = list?.localName === "ol" ? `${number()}. ` : "- ";
    return content.trim() && `${marker}${content.trim().replace(/\n(?=.)/g, `\n${" ".repeat(marker.length)}`)}\n`;
  },
});
converter.addRule("table", {
  filter: "table",
  replacement: (_, table) => {
    const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
    const cellText = (cell: Element) =>
      toMarkdown(cell as HTMLElement)
        .replace(/\s*\n\s*/g, " ")
        .replaceAll("|", "\\|");
    const [headings = [], ...rows] = [...table.children].map((row) => [...row.children].map(cellText));
    return `\n\n${[headings, headings.map(() => "---"), ...rows].map(line).join("\n")}\n\n`;
  },
});

export function toMarkdown(html: HTMLElement): string {
  return converter.turndown(html);
}
