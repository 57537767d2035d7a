/** Cells use this `call` number throughout a REPL's life. It stands apart from runner.ts, so that workers load no zod. */
export const REPL_CALL = 0;
