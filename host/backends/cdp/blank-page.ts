import type { Protocol } from "devtools-protocol";
import type { Session } from "./connection.ts";

/** Lends a page of our own, for work that needs the browser and no site. It is in no tab strip where Chrome allows. */
export async function inBlankPage<T>(browser: Session, work: (page: Session) => Promise<T>): Promise<T> {
  const blank = { url: "about:blank", background: true };
  const { targetId } = await browser
    .send("Target.createTarget", { ...blank, hidden: true })
    .catch(() => browser.send("Target.createTarget", blank));
  try {
    return await work(await browser.attach(targetId));
  } finally {
    browser.post("Target.closeTarget", { targetId });
  }
}

export async function evaluate(page: Session, expression: string): Promise<Protocol.Runtime.RemoteObject> {
  const { result, exceptionDetails } = await page.send("Runtime.evaluate", { expression, awaitPromise: true });
  if (exceptionDetails)
    throw new Error(exceptionDetails.exception?.description?.split("\n")[0] ?? exceptionDetails.text);
  return result;
}
