import type { Helper } from "../step/helper.ts";
import { fromBase64, toBase64 } from "../../base/base64.ts";
import { CodedError } from "../../base/errors.ts";
import { LIMITS } from "../../base/limits.ts";
import { isRecord } from "../../base/text.ts";
import { bytesOf, optionsArg, secondsArg, textArg } from "../step/arguments.ts";
import { Deadline } from "../step/deadline.ts";

export const transferHelpers: Helper[] = [
  {
    name: "httpGet",
    parameters: "url, headers?, timeoutSec = 20",
    types: ["url: string, headers?: Record<string, string> | null, timeoutSec?: number", "string"],
    description:
      "Fetches an address from outside the page, without cookies, and returns the body as text. A status outside 200–299 throws.",
    effect: "none",
    run(context, url: unknown, headers?: unknown, timeoutSec?: unknown): Promise<string> {
      const given = headers ?? {};
      if (!isRecord(given)) throw new TypeError("headers must be an object.");
      return context.ask("httpGet", {
        url: textArg(url, "url"),
        headers: Object.fromEntries(
          Object.entries(given).map(([name, value]) => [name, textArg(value, "Each header")]),
        ),
        timeoutMs: context.waitBudget(secondsArg(timeoutSec, "timeoutSec", 20)),
      });
    },
  },
  {
    name: "waitForDownload",
    parameters: "{timeoutSec = 30}",
    types: ["options?: { timeoutSec?: number }", "{ path: string; url: string; bytes: number }"],
    description:
      "Gives `{path, url, bytes}` of the next finished download, copied to the scratch folder. Call it before or after the click. It throws if time runs out.",
    effect: "waits",
    oursOnly: true,
    async run(context, options?: unknown) {
      const deadline = new Deadline(
        context,
        secondsArg(optionsArg(options, ["timeoutSec"]).timeoutSec, "timeoutSec", 30),
      );
      const download = await context.ask("waitForDownload", { timeoutMs: deadline.leftMs });
      if (!download) throw deadline.timedOut("a download", "none finished");
      return download;
    },
  },
  {
    name: "readFile",
    parameters: 'path, {encoding = "utf-8"}',
    types: ["path: string, options?: { encoding?: string }", "$Data"],
    description:
      'The text of a file in the scratch folder or an allowed one, such as a download. `encoding` is a label such as `"windows-1252"`, or `"bytes"` for a `Uint8Array`.',
    effect: "none",
    oursOnly: true,
    async run(context, path: unknown, options?: unknown): Promise<string | Uint8Array> {
      const encoding = textArg(optionsArg(options, ["encoding"]).encoding ?? "utf-8", "encoding");
      const decoder = encoding === "bytes" ? undefined : new TextDecoder(encoding, { fatal: true });
      const bytes = fromBase64((await context.ask("readFile", { path: textArg(path, "path") })).base64);
      try {
        return decoder?.decode(bytes) ?? bytes;
      } catch {
        const advice = 'Pass its {encoding}, such as "windows-1252" or "utf-16le", or "bytes" if it is no text.';
        throw new CodedError("invalid_input", `The file is not valid ${decoder?.encoding}. ${advice}`);
      }
    },
  },
  {
    name: "writeFile",
    parameters: "path, textOrBytes",
    types: ["path: string, textOrBytes: string | ArrayBuffer | ArrayBufferView", "string"],
    description:
      "Writes a file, text as UTF-8, and returns its full path, which `uploadFile` takes. A relative path is in the scratch folder, unless the working folder is an allowed one.",
    effect: "none",
    oursOnly: true,
    async run(context, path: unknown, content: unknown): Promise<string> {
      const bytes = typeof content === "string" ? new TextEncoder().encode(content) : bytesOf(content);
      if (!bytes) throw new TypeError("The content must be a string or bytes. For data, pass JSON.stringify(data).");
      if (bytes.length > LIMITS.transferBytes) throw new CodedError("too_large", "A file may be 32 MiB at most.");
      const file = { path: textArg(path, "path"), extension: "", base64: toBase64(bytes) };
      return (await context.ask("writeFile", file)).path;
    },
  },
];
