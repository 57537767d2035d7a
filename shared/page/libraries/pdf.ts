import { getDocument } from "unpdf/pdfjs";

/** The text of each page. */
export async function pdfPages(data: Uint8Array): Promise<string[]> {
  const task = getDocument({ data, useSystemFonts: true, useWasm: false, verbosity: 0 });
  try {
    const pdf = await task.promise;
    const pages: string[] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const { items } = await (await pdf.getPage(number)).getTextContent();
      pages.push(items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join(""));
    }
    return pages;
  } finally {
    await task.destroy();
  }
}
