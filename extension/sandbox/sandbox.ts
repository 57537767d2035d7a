import type { Order } from "./orders.ts";
import workerCode from "./worker.ts?bundle";

const workerUrl = URL.createObjectURL(new Blob([workerCode], { type: "text/javascript" }));
const workers = new Map<number, Worker>();

addEventListener("message", ({ source, data: order, ports }: MessageEvent<Order>) => {
  if (source !== parent) return;
  if (order.type === "spawn") {
    const worker = new Worker(workerUrl);
    workers.set(order.worker, worker);
    worker.postMessage(null, [...ports]);
  } else if (order.type === "terminate") {
    workers.get(order.worker)?.terminate();
    workers.delete(order.worker);
  }
});
