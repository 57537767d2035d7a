import type { Arm } from "./arms.ts";

/**
 * Takes the tasks in turn, and alternates which arm leads, both along the schedule and within each task. With an even
 * number of rounds, warm caches and a drifting site favour neither.
 */
export function schedule<T>(tasks: T[], rounds: number): { task: T; order: [Arm, Arm] }[] {
  return Array.from({ length: rounds }).flatMap((_, round) =>
    tasks.map((task, index) => ({
      task,
      order: (round + index) % 2 === 0 ? ["with", "without"] : ["without", "with"],
    })),
  );
}
