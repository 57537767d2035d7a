import { CodedError, messageOf } from "../../base/errors.ts";
import { Emitter } from "../../base/waiting.ts";
import type { Grants } from "../../policy/grants.ts";
import type { LibraryFeed, LibrarySnapshot } from "../../protocol/library-feed.ts";
import type { Warning } from "../../protocol/shapes.ts";
import { LAYERS, type ToolFile } from "../../protocol/tool-files.ts";
import { originsOf } from "../../tools/patterns.ts";
import type { Client } from "../client.ts";
import { CustomTool, type TrialHost } from "./custom-tool.ts";

const CACHED_SOURCES = 32;

function toolsOf(files: ToolFile[]): CustomTool[] {
  return files.flatMap((file) => file.tools.map((entry) => new CustomTool(entry, file)));
}

/** The custom tools of every layer, and which of them wins each name. */
export class Catalog {
  readonly changed = new Emitter();
  warnings: Warning[] = [];
  feed: LibraryFeed | undefined;
  #library: CustomTool[] = [];
  /** For each client, the tools of each file. */
  readonly #dev = new Map<Client, CustomTool[][]>();
  readonly #repls = new Map<TrialHost, CustomTool[]>();
  #byName = new Map<string, CustomTool>();
  #byHost = new Map<string, CustomTool[]>();
  #origins: string[] = [];
  #missing: { grants: Grants; origins: string[] } | undefined;
  readonly #sources = new Map<string, string>();

  /** The Chrome match patterns that the lasting and `dev` tools need, and `grants` lacks. */
  missingOrigins(grants: Grants): string[] {
    if (this.#missing?.grants !== grants)
      this.#missing = { grants, origins: this.#origins.filter((origin) => !grants.include(origin)) };
    return this.#missing.origins;
  }

  requireFeed(): LibraryFeed {
    if (this.feed) return this.feed;
    throw new CodedError("browser_not_connected", "The native host is not running. Run `xwebmcp status`.");
  }

  setLibrary({ files, warnings }: LibrarySnapshot): void {
    this.#library = toolsOf(files);
    this.warnings = warnings;
    this.#index();
  }

  setDev(client: Client, files: ToolFile[], keep: number[] = []): void {
    const kept = keep.map((position) => this.#dev.get(client)?.[position] ?? []);
    const layer = [...kept, ...files.map((file) => toolsOf([{ ...file, layer: "dev" }]))];
    if (layer.length > 0) this.#dev.set(client, layer);
    else if (!this.#dev.delete(client)) return;
    this.#index();
  }

  setReplTools(repl: TrialHost, tools: CustomTool[]): void {
    if (tools.length > 0) this.#repls.set(repl, tools);
    else if (!this.#repls.delete(repl)) return;
    this.changed.emit();
  }

  /** For `null`, which stands for the user, every REPL's tools are included. */
  all(client: Client | null): CustomTool[] {
    return this.#withReplTools(client, [...this.#byName.values()], () => true);
  }

  named(client: Client, fullName: string): CustomTool | undefined {
    return this.#replTools(client).findLast((tool) => tool.fullName === fullName) ?? this.#byName.get(fullName);
  }

  matching(client: Client | null, url: URL): CustomTool[] {
    return this.#withReplTools(client, this.lastingFor(url), (tool) => tool.matches(url));
  }

  /** Without any REPL's trial tools. */
  lastingFor(url: URL): CustomTool[] {
    const labels = url.hostname.split(".");
    const hosts = ["*", ...labels.map((_, index) => labels.slice(index).join("."))];
    return [...new Set(hosts.flatMap((host) => this.#byHost.get(host) ?? []))].filter((tool) => tool.matches(url));
  }

  async sourceOf({ file }: CustomTool): Promise<string> {
    const source = file.source ?? this.#sources.get(file.hash) ?? (await this.#read(file));
    if (file.source !== undefined) return source;
    this.#sources.delete(file.hash);
    this.#sources.set(file.hash, source);
    for (const hash of this.#sources.keys()) if (this.#sources.size > CACHED_SOURCES) this.#sources.delete(hash);
    return source;
  }

  async #read({ file, hash }: ToolFile): Promise<string> {
    const feed = this.requireFeed();
    try {
      return (await feed.readSource({ hash })).source;
    } catch (error) {
      throw new CodedError("invalid_tool", `${file} could not be read. ${messageOf(error)}`);
    }
  }

  #replTools(client: Client | null): CustomTool[] {
    return [...this.#repls].flatMap(([repl, tools]) => (client === null || repl.client === client ? tools : []));
  }

  #withReplTools(client: Client | null, lasting: CustomTool[], wanted: (tool: CustomTool) => boolean): CustomTool[] {
    const own = new Map(this.#replTools(client).map((tool) => [tool.fullName, tool]));
    if (own.size === 0) return lasting;
    return [...[...own.values()].filter(wanted), ...lasting.filter((tool) => !own.has(tool.fullName))];
  }

  #index(): void {
    const layer = (tool: CustomTool) => LAYERS.indexOf(tool.file.layer);
    const byLayer = [...[...this.#dev.values()].reverse().flat(2), ...this.#library].sort(
      (a, b) => layer(a) - layer(b),
    );
    this.#byName = new Map();
    this.#byHost = new Map();
    const origins = new Set<string>();
    for (const tool of byLayer) {
      if (this.#byName.has(tool.fullName)) continue;
      this.#byName.set(tool.fullName, tool);
      for (const pattern of tool.patterns) {
        const sameHost = this.#byHost.get(pattern.host) ?? [];
        sameHost.push(tool);
        this.#byHost.set(pattern.host, sameHost);
        for (const origin of originsOf(pattern)) origins.add(origin);
      }
    }
    this.#origins = [...origins];
    this.#missing = undefined;
    this.changed.emit();
  }
}
