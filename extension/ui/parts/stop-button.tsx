import { command } from "../connection.ts";

/** The second click of a double click is ignored: it would undo the first. */
export function StopButton({ paused }: { paused: boolean }) {
  return (
    <button
      type="button"
      class={paused ? "primary" : "danger"}
      onClick={(event) => event.detail < 2 && command("setPaused", { paused: !paused })}
    >
      {paused ? "Resume" : "Stop all agents"}
    </button>
  );
}
