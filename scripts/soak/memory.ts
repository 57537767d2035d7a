import type { TestBrowser } from "../../tests/support/browser.ts";
import { until } from "../../tests/support/until.ts";
import { atMost, figure, type Findings } from "../bench/report.ts";
import { median } from "../bench/samples.ts";
import { extensionPids, footprintMb, hostPid } from "../bench/usage.ts";
import type { SoakClient } from "./client.ts";

/** A kill would hide a leak in its victim, so after this share of the run only tabs are killed. */
export const ONLY_TABS_FROM = 0.5;
/** Memory is compared over two tenths of the run: the first after a part's warm-up, and the last. */
const WINDOW = 0.1;
const MOST_GROWTH = 1.15;

async function workerHeapMb(browser: TestBrowser): Promise<number> {
  const worker = browser.page((await until(() => browser.serviceWorker())).targetId);
  await worker.send("HeapProfiler.collectGarbage");
  return (await worker.send("Runtime.getHeapUsage")).usedSize / 1e6;
}

/** Garbage would otherwise pile up in each worker for longer than the whole run. */
async function collectInWorkers(browser: TestBrowser): Promise<void> {
  const { cdp } = browser;
  const sandbox = await until(async () => (await cdp.targets()).find(({ url }) => url.endsWith("/sandbox.html")));
  await browser.page(sandbox.targetId).withSession(async (session) => {
    // A worker answers only when it is attached through its page.
    const workers: string[] = [];
    const note = ({ sessionId }: { sessionId: string }, from: string) => from === session && workers.push(sessionId);
    cdp.on("Target.attachedToTarget", note);
    await cdp.send("Target.setAutoAttach", { autoAttach: true, waitForDebuggerOnStart: false, flatten: true }, session);
    cdp.off("Target.attachedToTarget", note);
    // One that ends meanwhile has no garbage left.
    await Promise.allSettled(workers.map((worker) => cdp.send("HeapProfiler.collectGarbage", {}, worker)));
  });
}

async function extensionMb(browser: TestBrowser): Promise<number> {
  await workerHeapMb(browser);
  await collectInWorkers(browser);
  return footprintMb(extensionPids(browser));
}

export class MemoryWatch {
  readonly #parts: {
    name: string;
    warmAt: number;
    read(): number | Promise<number>;
    early: number[];
    late: number[];
  }[];

  constructor(browser: TestBrowser, clients: SoakClient[]) {
    const afterKills = ONLY_TABS_FROM + WINDOW;
    this.#parts = [
      { name: "the MCP servers", warmAt: 0.4, read: () => footprintMb(clients.map(({ mcp }) => mcp.pid)) },
      { name: "Chromium's browser process", warmAt: 0.4, read: () => footprintMb([browser.chromium.pid]) },
      { name: "the native host", warmAt: afterKills, read: () => footprintMb([hostPid(browser)]) },
      { name: "the extension's processes", warmAt: afterKills, read: () => extensionMb(browser) },
      { name: "the service worker's heap", warmAt: afterKills, read: () => workerHeapMb(browser) },
    ].map((part) => ({ ...part, early: [], late: [] }));
  }

  /** `progress` runs from 0 to 1. */
  async sample(progress: number): Promise<void> {
    for (const part of this.#parts) {
      if (progress >= 1 - WINDOW) part.late.push(await part.read());
      else if (progress >= part.warmAt && progress < part.warmAt + WINDOW) part.early.push(await part.read());
    }
  }

  findings(): Required<Findings> {
    const sizes = this.#parts.map(({ name, early, late }) => ({ name, early: median(early), late: median(late) }));
    const rows = sizes.map(({ name, early, late }) => [name, `${figure(early)} MB`, `${figure(late)} MB`]);
    return {
      tables: [[["memory", "after warm-up", "at the end"], ...rows]],
      targets: sizes.map(({ name, early, late }) => atMost(`growth of ${name}`, late / early, MOST_GROWTH)),
    };
  }
}
