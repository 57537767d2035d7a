import { dirname, resolve } from "node:path";
import * as z from "zod";
import { readTextFile } from "../../../host/system/files.ts";
import { messageOf } from "../../../shared/base/errors.ts";

const VERSION = 1;

const task = z
  .strictObject({
    id: z.string().min(1),
    prompt: z.string().min(1),
    answer: z.union([z.string(), z.array(z.string()).min(1)]).optional(),
    reset: z.string().optional(),
    check: z.string().optional(),
  })
  .refine(({ answer, check }) => answer !== undefined || check !== undefined, "Give an `answer`, a `check`, or both");

const taskFile = z.strictObject({
  version: z.literal(VERSION, `This release reads version ${VERSION} of the format`),
  tasks: z
    .array(task)
    .min(1)
    .refine((tasks) => new Set(tasks.map(({ id }) => id)).size === tasks.length, "Each task needs its own `id`"),
});

/** `folder` is where its `reset` and `check` commands run. */
export type Task = z.infer<typeof task> & { folder: string };

export async function readTasks(path: string): Promise<Task[]> {
  try {
    const { tasks } = taskFile.parse(JSON.parse(await readTextFile(path)));
    return tasks.map((each) => ({ ...each, folder: dirname(resolve(path)) }));
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new Error(`${path} is not a task file (see docs/ab-testing.md):\n${problem}`);
  }
}

export function promptFor({ prompt, answer }: Task): string {
  return answer === undefined
    ? prompt
    : `${prompt}\n\nEnd your reply with one line: "ANSWER: " and then only the answer.`;
}

/** What follows the last `ANSWER:` that starts a line, Markdown emphasis aside. */
export function answerIn(output: string): string | null {
  return [...output.matchAll(/^[ \t*_`]*ANSWER[*_]*:(.*)$/gim)].at(-1)?.[1]?.trim() ?? null;
}

function normalised(text: string): string {
  const bare = text.replace(/^[\s*_`"]+|[\s*_`".]+$/g, "");
  return bare.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
}

/** Whole answers are compared, so that naming every candidate does not count. */
export function isRightAnswer({ answer }: Task, given: string | null): boolean {
  if (answer === undefined) return true;
  return given !== null && [answer].flat().some((right) => normalised(right) === normalised(given));
}
