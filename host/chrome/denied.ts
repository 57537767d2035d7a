import { isRecord } from "../../shared/base/text.ts";

/** A refusal is not an absence: macOS hides a browser's data folder from programs that lack leave to read it. */
export const isDenied = (error: unknown) => isRecord(error) && (error.code === "EPERM" || error.code === "EACCES");

export const GET_ACCESS =
  "On a Mac, give your terminal Full Disk Access (System Settings > Privacy & Security) and restart it. Elsewhere, check who owns it.";

export const deniedMessage = (path: string) => `The system does not permit access to ${path}. ${GET_ACCESS}`;

/** For `.catch()`. */
export const explainDenied = (path: string) => (error: unknown) => {
  throw isDenied(error) ? new Error(deniedMessage(path), { cause: error }) : error;
};
