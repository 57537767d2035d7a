import { OURS, type Total } from "./results.ts";

const [LABELS, PANEL, BAR, ROW, GROUP, TOP] = [190, 220, 150, 22, 30, 34];
const MEASURES = ["tokens", "calls", "seconds"] as const;
const GROUPS = {
  reading: "First visit, reading each page",
  searching: "First visit, searching each page",
  "saved tool": "With the saved tool",
};

const text = (x: number, y: number, words: string, bold = false) =>
  `<text x="${x}" y="${y}"${bold ? ' font-weight="600"' : ""}>${words}</text>`;

/** A bar for each contestant and measure, on a scale that starts at zero. */
export function chart(totals: Total[]): string {
  const left = (column: number) => LABELS + column * PANEL;
  const parts = MEASURES.map((measure, column) => text(left(column), TOP - 10, measure, true));
  let y = TOP;
  for (const [group, title] of Object.entries(GROUPS)) {
    const rows = totals.filter(({ style }) => style === group);
    if (rows.length === 0) continue;
    parts.push(text(12, y + 18, title, true));
    y += GROUP;
    for (const total of rows) {
      parts.push(text(24, y + 12, total.player));
      for (const [column, measure] of MEASURES.entries()) {
        const width = Math.ceil((BAR * total[measure]) / Math.max(...totals.map((each) => each[measure])));
        const fill = total.player === OURS ? "#0969da" : "#8c959f";
        const value = measure === "seconds" ? total.seconds.toFixed(1) : total[measure].toLocaleString("en-US");
        parts.push(`<rect x="${left(column)}" y="${y}" width="${width}" height="15" fill="${fill}"/>`);
        parts.push(text(left(column) + width + 6, y + 12, value));
      }
      y += ROW;
    }
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${left(MEASURES.length)} ${y + 10}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">
<title>Tokens, calls and seconds, summed over ${totals[0]?.runs.length} tasks. Less is better.</title>
<rect width="100%" height="100%" fill="#fff"/>
${parts.join("\n")}
</svg>
`;
}
