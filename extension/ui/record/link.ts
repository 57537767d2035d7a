import { useEffect, useState } from "preact/hooks";
import {
  RECORDING_PORT,
  type RecordingApi,
  type RecordingState,
  type RecordingViewApi,
} from "../../../shared/protocol/page/recording.ts";
import { type ParamsOf, Peer, type ResultOf, trusting } from "../../../shared/protocol/rpc.ts";
import { portChannel } from "../../port-channel.ts";

const RECONNECT_MS = 250;

let desk: Peer<RecordingApi> | undefined;

function connect(onState: (state: RecordingState) => void): void {
  desk = new Peer(
    portChannel(chrome.runtime.connect({ name: RECORDING_PORT })),
    trusting<RecordingViewApi>({ state: onState }),
  );
  desk.onClose = () => setTimeout(() => connect(onState), RECONNECT_MS);
}

/** For the one component that shows Record, which lasts as long as its page. */
export function useRecording(): RecordingState | undefined {
  const [state, setState] = useState<RecordingState>();
  useEffect(() => connect(setState), []);
  return state;
}

export async function ask<M extends keyof RecordingApi>(
  method: M,
  params: ParamsOf<RecordingApi, M>,
): Promise<ResultOf<RecordingApi, M>> {
  if (!desk) throw new Error("The extension is not running.");
  return desk.call(method, params);
}
