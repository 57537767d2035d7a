import * as z from "zod";
import { withFileLock } from "../../system/file-lock.ts";
import { readStoredNote, writeStoredJson } from "../../system/stored-json.ts";

const RECORD_VERSION = 1;
const KEPT_BROWSERS = 50;

const batchSchema = z.object({ namespace: z.string(), content: z.string(), ids: z.array(z.string()) });
const recordSchema = z.object({
  version: z.literal(RECORD_VERSION),
  browsers: z.array(z.object({ browser: z.string(), batches: z.array(batchSchema) })),
});

/** A namespace as we last sent it: what it held, and the ids that Kernel gave its tools. */
export type Batch = z.infer<typeof batchSchema>;

/** Only a note of what need not be sent again, so a damaged one counts as empty. */
async function readBrowsers(path: string): Promise<z.infer<typeof recordSchema>["browsers"]> {
  return (await readStoredNote(path, RECORD_VERSION, recordSchema))?.browsers ?? [];
}

export async function readBatches(path: string, browser: string): Promise<Batch[]> {
  return (await readBrowsers(path)).find((each) => each.browser === browser)?.batches ?? [];
}

export function writeBatches(path: string, browser: string, batches: Batch[]): Promise<void> {
  return withFileLock(path, async () => {
    const others = (await readBrowsers(path)).filter((each) => each.browser !== browser);
    const browsers = [{ browser, batches }, ...others].slice(0, KEPT_BROWSERS);
    await writeStoredJson(path, { version: RECORD_VERSION, browsers });
  });
}
