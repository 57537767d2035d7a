import { standIn, tell } from "./stand-in.ts";

const HELD_MS = 5000;

/** `print()` blocks its tab until a person answers the preview. Pages made for printing call it as they load. */
export function holdPrint(): void {
  setTimeout(
    standIn(window, "print", () => tell("print")),
    HELD_MS,
  );
}
