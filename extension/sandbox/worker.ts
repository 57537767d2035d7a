import { startRunner } from "../../shared/sandbox/runner/runner.ts";
import { textChannel } from "./text-channel.ts";
import { restrictGlobals } from "./worker-globals.ts";

function start(port: MessagePort): void {
  const runner = startRunner(textChannel(port));
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    runner.reportUncaught(event.reason);
  });
  addEventListener("error", (event) => {
    event.preventDefault();
    runner.reportUncaught(event.error);
  });
  restrictGlobals();
  Object.assign(globalThis, runner.globals);
  // The default of ten would be used up by our own frames before a tool's.
  Object.assign(Error, { stackTraceLimit: 40 });
}

addEventListener("message", ({ ports: [port] }) => port && start(port), { once: true });
