import type { Cdp } from "./cdp.ts";
import { Page } from "./page.ts";
import { until } from "./until.ts";

interface SignInForm {
  url: string;
  /** What to type, by selector. */
  fields: Record<string, string>;
  /** What to click then, in order. */
  clicks: string[];
  /** Is there once it has worked. */
  proof: string;
}

/** As a person does: in a tab of their own, by typing into the application's form. */
export async function signIn(cdp: Cdp, { url, fields, clicks, proof }: SignInForm): Promise<void> {
  const element = (selector: string) => `document.querySelector(${JSON.stringify(selector)})`;
  const page = await Page.open(cdp, url);
  for (const [field, text] of Object.entries(fields)) {
    await page.evaluate(`${element(field)}.focus(), ${element(field)}.select()`);
    await page.send("Input.insertText", { text });
  }
  await page.evaluate(clicks.map((selector) => `${element(selector)}.click()`).join());
  await until(() => page.evaluate(`${element(proof)} !== null`), { what: "the sign-in" });
  await page.close();
}
