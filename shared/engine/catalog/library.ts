import { ignore, messageOf } from "../../base/errors.ts";
import { Sequence } from "../../base/waiting.ts";
import type { LibraryFeed } from "../../protocol/library-feed.ts";
import type { Access } from "../user/access.ts";
import type { LiveTools } from "./live-tools.ts";

/** Keeps the catalog and the allowances in step with the library on disk. */
export class Library {
  /** Set while a read is under way. Clients wait for it, so that what was just added is there. */
  loading: Promise<void> | undefined;
  readonly #live: LiveTools;
  readonly #access: Access;
  readonly #reads = new Sequence();

  constructor(live: LiveTools, access: Access) {
    this.#live = live;
    this.#access = access;
  }

  /** Without a feed, the tools last read stay. */
  use(feed: LibraryFeed | undefined): void {
    this.#live.catalog.feed = feed;
    if (feed) this.read().catch(ignore);
  }

  /** On return its tools are live in open tabs. */
  async read(): Promise<void> {
    const read = this.#reads.run(() => this.#apply());
    const loading = read.catch(ignore).then(() => {
      if (this.loading === loading) this.loading = undefined;
    });
    this.loading = loading;
    await read;
    await this.#live.updateStubs();
  }

  async #apply(): Promise<void> {
    const { catalog } = this.#live;
    try {
      const snapshot = await catalog.feed?.readLibrary({});
      if (!snapshot) return;
      catalog.setLibrary(snapshot);
      this.#access.setAllowed(snapshot.allowed);
    } catch (error) {
      catalog.warnings = [{ code: "invalid_tool", message: `The library could not be read: ${messageOf(error)}` }];
      throw error;
    }
  }
}
