import type { FormValues } from "../fixtures.ts";

/** One way to drive a browser. Each starts on the fixture's home page, and does each job as fast as it knows how. */
export interface Contestant {
  /** Calls the site's `add` tool, and gives its output. */
  add(input: { a: number; b: number }): Promise<unknown>;
  readTitle(): Promise<unknown>;
  /** Opens the form, fills it with trusted input, clicks Send, and reads the receipt. */
  order(values: FormValues, typed: boolean): Promise<unknown>;
  /** Opens the home page, calls its `latest` tool, loads each link, and reads its article. */
  readLinks(): Promise<unknown>;
}

export const READ_RECEIPT = 'document.querySelector("#receipt").textContent';
export const READ_ARTICLE = 'document.querySelector("article").textContent';
