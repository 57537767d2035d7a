import {
  CONTROL_PORT,
  type ControlApi,
  type ControlState,
  type ControlViewApi,
} from "../../shared/protocol/control.ts";
import { messageOf } from "../../shared/base/errors.ts";
import { type ParamsOf, Peer, type ResultOf, trusting } from "../../shared/protocol/rpc.ts";
import { portChannel } from "../port-channel.ts";

const RECONNECT_MS = 250;

export interface Snapshot {
  /** The last state that the service worker sent. */
  state: ControlState | null;
  /** The port has dropped since, so that state may be out of date. */
  stale: boolean;
  /** Why the user's last action failed. */
  problem: string | null;
}

let snapshot: Snapshot = { state: null, stale: false, problem: null };
let listener: ((snapshot: Snapshot) => void) | undefined;
let peer = connect();

function update(change: Partial<Snapshot>): void {
  snapshot = { ...snapshot, ...change };
  listener?.(snapshot);
}

function connect(): Peer<ControlApi> {
  const channel = portChannel(chrome.runtime.connect({ name: CONTROL_PORT }));
  const handlers = { state: (state: ControlState) => update({ state, stale: false }) };
  const connected = new Peer<ControlApi>(channel, trusting<ControlViewApi>(handlers));
  connected.onClose = () => {
    update({ stale: true });
    setTimeout(() => (peer = connect()), RECONNECT_MS);
  };
  return connected;
}

export function onSnapshot(show: (snapshot: Snapshot) => void): void {
  listener = show;
  show(snapshot);
}

export function query<M extends keyof ControlApi>(
  method: M,
  params: ParamsOf<ControlApi, M>,
): Promise<ResultOf<ControlApi, M>> {
  return peer.call(method, params);
}

export function clearProblem(): void {
  if (snapshot.problem !== null) update({ problem: null });
}

/** Follows something that the user asked for, and shows its failure. */
export function attempt(action: Promise<unknown>): void {
  clearProblem();
  action.catch((error: unknown) => update({ problem: messageOf(error) }));
}

export function command<M extends keyof ControlApi>(method: M, params: ParamsOf<ControlApi, M>): void {
  attempt(query(method, params));
}
