import { type FunctionComponent, render } from "preact";
import type { ControlState } from "../../shared/protocol/control.ts";
import { clearProblem, onSnapshot } from "./connection.ts";
import { ignoreRepeatedPresses } from "./one-click.ts";
import { Header } from "./parts/header.tsx";
import "./styles/base.css";
import "./styles/parts.css";

export interface StateProps {
  state: ControlState;
}

/** Draws a page in the frame that all three share, and again after each change of state. */
export function mount(View: FunctionComponent<StateProps>, title?: string): void {
  ignoreRepeatedPresses();
  onSnapshot(({ state, stale, problem }) =>
    render(
      <>
        <Header state={stale ? null : state} title={title} />
        {state && <View state={state} />}
        {problem !== null && (
          <div class="toast row" role="alert">
            <p class="grow">That did not work. {problem}</p>
            <button type="button" onClick={clearProblem}>
              Close
            </button>
          </div>
        )}
      </>,
      document.body,
    ),
  );
}
