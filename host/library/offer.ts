import { namespaceFor } from "../../shared/protocol/tool-files.ts";
import type { Home } from "../system/home.ts";
import { type ReadOptions, readSourceContent, type SourceContent } from "./sources/read.ts";
import { UNREAD_TEXT } from "./sources/tree.ts";
import { describeFiles, isBroken } from "./store/describe.ts";
import { lockEntries } from "./store/entries.ts";
import { fullName, type LockedTool } from "./store/lock.ts";
import { atOwnHost, parseBaseUrl } from "./store/own-host.ts";
import type { DescribedFile } from "./store/store.ts";

export interface Skipped {
  file: string;
  message: string;
}

/** What a source would put in the library. Nothing is stored yet. */
export interface Offer {
  origin: SourceContent["origin"] & { only?: string; base_url?: string };
  files: DescribedFile[];
  tools: LockedTool[];
  skipped: Skipped[];
}

export interface Choice {
  /** The one namespace to take. */
  only?: string;
  /** Where the user's own copy of that namespace's application is. */
  at?: string;
  /** The namespace for that copy, in place of its host's name. */
  as?: string;
}

type Files = SourceContent["files"];

const namespacesOf = (files: Files) => [...new Set(files.map(({ namespace }) => namespace))];

function inNamespace({ origin, files }: SourceContent, only: string | undefined): Files {
  const chosen = files.filter(({ namespace }) => (only ?? namespace) === namespace);
  if (chosen.length > 0) return chosen;
  throw new Error(`${origin.spec} has no namespace ${only}. It has ${namespacesOf(files).join(", ")}.`);
}

/** One application's files. Without a registry none is marked, and the user's word counts. */
function selfHosted(content: SourceContent, only: string | undefined): Files {
  const files = inNamespace(content, only).filter((file) => file.selfHosted !== false);
  const namespaces = namespacesOf(files);
  if (namespaces.length === 1) return files;
  throw new Error(
    namespaces.length === 0
      ? `The registry of ${content.origin.spec} marks no tool${only ? ` of ${only}` : ""} as self_hosted, so none would work at another address. Leave out --at.`
      : `--at is for one application. Choose it with --only: ${namespaces.join(", ")}.`,
  );
}

function choose(content: SourceContent, only?: string, base_url?: string, as?: string) {
  if (base_url === undefined) return { origin: { ...content.origin, only }, files: inNamespace(content, only) };
  const files = selfHosted(content, only);
  const namespace = as ?? namespaceFor(new URL(base_url).host);
  return {
    origin: { ...content.origin, only: files[0]?.namespace, base_url },
    files: files.map((file) => ({ ...file, namespace })),
  };
}

/** Fetches a source, and separates the files that can be installed from those that cannot. */
export async function readOffer(home: Home, text: string, choice: Choice, options: ReadOptions): Promise<Offer> {
  const baseUrl = choice.at === undefined ? undefined : parseBaseUrl(choice.at);
  const { origin, files } = choose(await readSourceContent(text, options), choice.only, baseUrl, choice.as);
  const skipped: Skipped[] = [];
  const skip = (file: string, message: string) => skipped.push({ file, message });
  const readable = files.flatMap(({ content, ...selected }) => {
    if (typeof content !== "string") return [{ ...selected, bytes: content }];
    skip(selected.file, `${selected.file} ${UNREAD_TEXT[content]}.`);
    return [];
  });
  const results = await describeFiles(readable, {
    home,
    onProgress: (done, total) => {
      options.signal?.throwIfAborted();
      options.onProgress(`Checking tool files: ${done} of ${total}`);
    },
  });
  const good: DescribedFile[] = [];
  const tools = new Map<string, LockedTool>();
  for (const [index, result] of results.entries()) {
    if (isBroken(result)) {
      skip(result.file, result.error.message);
      continue;
    }
    const { status, notes } = readable[index] ?? {};
    const entries = lockEntries({ ...result, tools: result.tools.map((tool) => atOwnHost(tool, origin)) });
    const rival = entries.map((entry) => tools.get(fullName(entry))).find(Boolean);
    if (rival) {
      skip(result.file, `${result.file} defines ${fullName(rival)}, as ${rival.file} does. Rename one of them.`);
      continue;
    }
    good.push(result);
    for (const entry of entries) tools.set(fullName(entry), { ...entry, status, notes });
  }
  if (good.length > 0) return { origin, files: good, tools: [...tools.values()], skipped };
  throw new Error([`No tool file of ${origin.spec} can be installed.`, ...skipped.map((s) => s.message)].join("\n"));
}
