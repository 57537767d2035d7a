import { CodedError, messageOf } from "../../../base/errors.ts";
import { LIMITS } from "../../../base/limits.ts";
import type { Reading, TextFormat } from "../../../protocol/page/elements.ts";
import type * as Markdown from "../../libraries/markdown.ts";
import type * as Pdf from "../../libraries/pdf.ts";
import { copyOf } from "./copy.ts";
import { textOf, withoutMarks } from "./text.ts";

/** Too heavy for every document, so the engine adds each when a reading asks for it. */
export const libraries: { markdown?: typeof Markdown; pdf?: typeof Pdf } = {};

/** Chrome's viewer shows the file to no script, so it is fetched again, from the cache if it is there. */
async function pdfText({ pdfPages }: typeof Pdf): Promise<string> {
  const failure = (why: string) =>
    new Error(`The PDF could not be read: ${why}. captureScreenshot() shows its first page.`);
  const response = await fetch(location.href, { cache: "force-cache" }).catch(() => undefined);
  if (!response?.ok)
    throw failure(`its address ${response ? `now answers ${response.status}` : "cannot be fetched again"}`);
  const bytes = await response.blob();
  if (bytes.size > LIMITS.transferBytes)
    throw new CodedError("too_large", "The PDF is larger than 32 MiB, so it is not read.");
  const pages = await pdfPages(new Uint8Array(await bytes.arrayBuffer())).catch((error: unknown) => {
    throw failure(messageOf(error).replace(/\.$/, ""));
  });
  if (!pages.some((page) => page.trim())) throw failure("it holds no text, as a scan does not");
  return withoutMarks(pages.join("\n\n"));
}

export async function read(element: Element | null, format: TextFormat): Promise<Reading> {
  if (document.contentType === "application/pdf")
    return libraries.pdf ? { text: await pdfText(libraries.pdf) } : { needs: "pdf" };
  if (!element) return { text: "" };
  if (format === "text") return { text: textOf(element) };
  return libraries.markdown ? { text: libraries.markdown.toMarkdown(copyOf(element)) } : { needs: "markdown" };
}
