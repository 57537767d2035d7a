import { setFlagsFromString } from "node:v8";

// The native host. Chrome starts one for each profile, and closes its stdin when the extension goes.

// A relay keeps nothing, yet V8 would hold on to the heap that a burst of calls or a large library made it grow.
setFlagsFromString("--semi-space-growth-factor=1");
setFlagsFromString("--optimize-for-size");
// The optimizing compiler would take 5 MB, and there is no hot loop here for it to speed up.
setFlagsFromString("--no-opt");
setFlagsFromString("--expose-gc");

// Only now, since loading it would already wake that compiler.
await import("./native-host.ts");
