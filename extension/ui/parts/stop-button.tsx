import { command } from "../connection.ts";

export function StopButton({ paused }: { paused: boolean }) {
  return (
    <button
      type="button"
      class={paused ? "primary" : "danger"}
      onClick={() => command("setPaused", { paused: !paused })}
    >
      {paused ? "Resume" : "Stop all agents"}
    </button>
  );
}
