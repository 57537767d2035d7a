import type { Rights } from "../../policy/sites.ts";
import type { Definition } from "../../protocol/shapes.ts";
import { ownerOf, type ToolEntry, type ToolFile } from "../../protocol/tool-files.ts";
import { registrableDomain, STARTING_SITE, siteOfPattern } from "../../tools/domains.ts";
import { matchesUrl, parsePattern, type UrlPattern } from "../../tools/patterns.ts";
import type { Client } from "../client.ts";
import type { Access } from "../user/access.ts";

/** The REPL in which a trial tool was defined. Only its client can see the tool. */
export interface TrialHost {
  readonly client: Client;
}

/** A tool from a file or a cell, as against a site's own. */
export class CustomTool {
  readonly entry: ToolEntry;
  readonly file: ToolFile;
  readonly repl: TrialHost | undefined;
  readonly patterns: UrlPattern[];
  /** `namespace/name` */
  readonly fullName: string;
  #sites: string[] | undefined;

  constructor(entry: ToolEntry, file: ToolFile, repl?: TrialHost) {
    this.entry = entry;
    this.file = file;
    this.repl = repl;
    this.patterns = entry.match.url_patterns.map(parsePattern);
    this.fullName = `${file.namespace}/${entry.tool.name}`;
  }

  /** The registrable domains of its patterns. */
  get sites(): string[] {
    return (this.#sites ??= [...new Set(this.patterns.map(siteOfPattern))]);
  }

  get definition(): Definition {
    const { id, kind, match, tool, examples, baseUrl, status, notes } = this.entry;
    return { id, namespace: this.file.namespace, kind, match, tool, examples, base_url: baseUrl, status, notes };
  }

  matches(url: URL | null): boolean {
    return url !== null && this.patterns.some((pattern) => matchesUrl(pattern, url));
  }

  rights(access: Access, startedOn: URL, calledByPage: boolean): () => Rights {
    const { namespace } = this.file;
    const owner = ownerOf(this.file);
    const start = registrableDomain(startedOn.hostname);
    const own = this.sites.map((site) => (site === STARTING_SITE ? start : site));
    return () => {
      const domains = calledByPage ? [start] : [...own, ...access.allowedFor(namespace, owner)];
      return {
        grants: access.rights.grants,
        tool: { namespace, owner, domains, patterns: this.patterns, calledByPage },
      };
    };
  }
}
