// Types for xwebmcp's tool files. Put `/** @satisfies {xwebmcp.ToolFile} */` before the file's expression, and that
// expression in parentheses.

declare namespace xwebmcp {
  /** What a tool file's one expression gives. */
  type ToolFile = Definition[] | Promise<Definition[]>;

  type Definition = PageDefinition | CdpDefinition;

  /** A value that only the tool's schemas or the page can describe. */
  type Data = ReturnType<typeof JSON.parse>;

  interface Described {
    /** Each `<scheme>://<host><path>`, such as `https://*.example.com/*`. They also bound the sites it may touch. */
    match: { url_patterns: string[] };
    tool: {
      name: string;
      title?: string;
      /** A model chooses by the first sentence. Say so here if the tool buys, pays or enters personal data. */
      description?: string;
      /** A JSON Schema. Input that does not fit is refused before `execute` runs. */
      inputSchema: object;
      outputSchema?: object;
      annotations?: Annotations;
    };
    /** Inputs that `xwebmcp check` runs the tool with. Each must fit `inputSchema`; leave secrets out. */
    examples?: { input: Record<string, Data> }[];
  }

  interface Context {
    signal: AbortSignal;
    /** The address given to `xwebmcp add --at`, else the origin of the page where the call starts. No closing slash. */
    baseUrl: string;
  }

  interface Annotations {
    readOnlyHint?: boolean;
    destructiveHint?: boolean;
    idempotentHint?: boolean;
    openWorldHint?: boolean;
    consequentialHint?: boolean;
    /** It writes only by requests other than GET and HEAD, so a check may run it up to the first, which is blocked. */
    safeGetsHint?: boolean;
    untrustedContentHint?: boolean;
    autosubmit?: boolean;
  }

  interface PageDefinition extends Described {
    kind: "page";
    /** Rebuilt from its text in the page: it sees the site's globals, but no helper and nothing else of this file. */
    execute: (input: Data, context: Context) => unknown;
  }

  interface CdpDefinition extends Described {
    kind: "cdp";
    /** It begins by going to an address, so a call by name loads no page for it first. */
    navigates?: boolean;
    /** Runs in a sandbox with the helpers, and goes on across navigations. Only `js` reaches the page's globals. */
    execute: (input: Data, context: Context & { matches: FrameMatch[] }) => unknown;
  }

  interface FrameMatch {
    frame_id: string;
    session_id: string;
    target_id: string;
    top_target_id: string;
    url: string;
  }

  /** A ref from `look`, `"text=Save"`, a CSS selector, a name, or a node such as those of `accessibilitySnapshot`. */
  type Target = string | NamedTarget | { backendNodeId: number };

  /** By what a person sees. Space and case are ignored, and a whole match beats a part. */
  type NamedTarget = (
    | { role: string; name?: string }
    | { label: string }
    | { placeholder: string }
    | { text: string }
    | { css: string }
  ) & {
    within?: Target;
    /** Which of the matches, from 0. */
    nth?: number;
    /** A part of a name is no match. */
    exact?: boolean | "words";
  };

  /** In CSS pixels from the corner of the viewport. */
  interface Point {
    x: number;
    y: number;
  }

  /** What a `step` must bring about. In a path, `:id` stands for a part with a digit, and `*` for anything. */
  interface Expectation {
    /** Such as `POST /issues/:id 303`; `true` if it may write in a way that cannot be seen. A check stops here. */
    writes?: true | string | string[];
    goesTo?: string;
    /** Fetches that fill the page, such as `GET /api/search`. They are waited for, and must not fail. */
    loads?: string | string[];
    /** Messages that are no trouble. */
    says?: string | string[];
    /** Requests whose failure is no trouble. */
    ignores?: string | string[];
    /** A field that is gone once the form has been accepted. */
    closes?: string;
    opens?: "tab" | "dialog";
    /** The page then rightly shows a password field. */
    asksPassword?: boolean;
  }

  type TabRef = string | number | { targetId: string };

  /** Bits are Alt 1, Control 2, Meta 4 and Shift 8. */
  type Modifiers = number | string[] | { alt?: boolean; ctrl?: boolean; meta?: boolean; shift?: boolean };

  interface Tab {
    targetId: string;
    tabId: number;
    title: string;
    url: string;
    /** The site is not permitted, so `url` is only its origin. */
    withheld?: true;
  }

  interface Dialog {
    type: string;
    message: string;
    url: string;
    defaultPrompt: string;
  }

  /** The optional parts are absent while a dialog is open or the site is withheld. */
  interface PageInfo {
    url: string;
    title: string;
    dialog: Dialog | null;
    viewport?: { width: number; height: number };
    scroll?: { x: number; y: number };
    page?: { width: number; height: number };
    ready_state?: "loading" | "interactive" | "complete";
    withheld?: true;
  }

  interface AccessibilityNode {
    backendNodeId: number;
    role: string;
    name: string;
    value?: string | number;
    checked?: boolean | "mixed";
    pressed?: boolean | "mixed";
    selected?: boolean;
    expanded?: boolean;
    disabled?: boolean;
  }

  interface DebuggerEvent {
    method: string;
    params: Data;
    sessionId?: string;
    time: number;
  }
}
