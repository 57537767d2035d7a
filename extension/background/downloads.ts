import type { FinishedDownload } from "../../shared/engine/ports.ts";
import { Emitter, until } from "../../shared/base/waiting.ts";

const KEPT = 50;
/** The debugger and the downloads API report one download at nearly the same time. */
const SAME_MOMENT_MS = 2000;

interface Download {
  urls: string[];
  seenAt: number;
  state: string;
}

/** Chrome does not say which tab a download came from, so it is found by address and time. */
export class Downloads {
  readonly #unclaimed = new Map<number, Download>();
  readonly #changes = new Emitter();

  constructor() {
    chrome.downloads.onCreated.addListener(({ id, url, finalUrl, state }) => {
      if (state === "in_progress") this.#unclaimed.set(id, { urls: [url, finalUrl], seenAt: Date.now(), state });
      for (const oldest of this.#unclaimed.keys()) if (this.#unclaimed.size > KEPT) this.#unclaimed.delete(oldest);
      this.#changes.emit();
    });
    chrome.downloads.onChanged.addListener(({ id, state }) => {
      const download = this.#unclaimed.get(id);
      if (download && state?.current) download.state = state.current;
      this.#changes.emit();
    });
  }

  async finished(url: string, startedAt: number, signal: AbortSignal): Promise<FinishedDownload> {
    const distance = ({ seenAt }: Download) => Math.abs(seenAt - startedAt);
    const ended = () => {
      const [nearest] = [...this.#unclaimed]
        .filter(([, download]) => download.urls.includes(url) && download.seenAt > startedAt - SAME_MOMENT_MS)
        .sort(([, a], [, b]) => distance(a) - distance(b));
      return nearest?.[1].state === "in_progress" ? undefined : nearest;
    };
    const [id = -1] = (await until(this.#changes, ended, { signal })) ?? [];
    this.#unclaimed.delete(id);
    const [item] = await chrome.downloads.search({ id });
    if (item?.state !== "complete") throw new Error(`The download failed: ${item?.error ?? "it was removed"}.`);
    return { path: item.filename, finalUrl: item.finalUrl };
  }
}
