import type { Signs } from "../../protocol/page/elements.ts";
import type { PageAccess } from "./access.ts";
import { visitInner } from "./world.ts";

const MOST_FRAMES = 8;

/** From each permitted frame that answers. It asks the user for no site. */
async function askEach<Value>(access: PageAccess, name: string): Promise<Value[]> {
  const frames = [...access.page.frames.keys()].filter((frameId) => access.mayRead(frameId)).slice(0, MOST_FRAMES);
  const answers = frames.map((frameId) =>
    visitInner(access, frameId, async (world) => ({ value: await world.ask<Value>(name) })),
  );
  return (await Promise.all(answers)).flatMap((answer) => (typeof answer === "string" ? [] : [answer.value]));
}

export async function signsOf(access: PageAccess): Promise<Signs | undefined> {
  const all = await askEach<Signs>(access, "signs");
  if (all.length === 0) return undefined;
  return {
    asksPassword: all.some((each) => each.asksPassword),
    fields: all.flatMap((each) => each.fields),
    messages: all.flatMap((each) => each.messages),
  };
}

/** In doubt, yes. */
export async function isTypingPassword(access: PageAccess): Promise<boolean> {
  const all = await askEach<boolean>(access, "typingPassword");
  return all.length === 0 || all.includes(true);
}
