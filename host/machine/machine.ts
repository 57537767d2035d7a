import { type MachineResults, machineRequests } from "../../shared/protocol/machine.ts";
import type { Dispatch } from "../../shared/protocol/rpc.ts";
import { validating } from "../../shared/protocol/validate.ts";
import { AllowedFiles, type Folders } from "./files.ts";

/** What this process does for the engine. The network and memory are loaded when code first uses them. */
export function createMachine(folders: Folders): Dispatch {
  const files = new AllowedFiles(folders);
  const memory = async () => new (await import("./memory.ts")).Memory(folders.home.memory);
  return validating<typeof machineRequests, MachineResults>(machineRequests, {
    resolveFile: async ({ path, fromRepl, approved }) => ({ path: await files.resolve(path, fromRepl, approved) }),
    locateFile: async ({ path, write }) => ({ path: await files.askable(path, write) }),
    async readFile({ path, fromRepl, approved }) {
      const { name, bytes } = await files.read(path, fromRepl, approved);
      return { name, base64: bytes.toString("base64") };
    },
    writeFile: async ({ path, extension, base64, approved }) => ({
      path: await files.write(path, extension, Buffer.from(base64, "base64"), approved),
    }),
    keepDownload: ({ path }) => files.keepDownload(path),
    fetchOnce: async (request, { signal }) => (await import("./fetch-once.ts")).fetchOnce(request, signal),
    memoryGet: async ({ key }) => ({ value: (await (await memory()).read()).get(key) }),
    memorySet: async ({ key, value }) => (await memory()).set(key, value).then(() => null),
    memoryDelete: async ({ key }) => ({ deleted: await (await memory()).delete(key) }),
    memoryKeys: async () => ({ keys: [...(await (await memory()).read()).keys()].sort() }),
  });
}
