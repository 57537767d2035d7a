/** What a parameter can reach, and so how it is checked. */
export type Check =
  /** An execution context's id or unique id: a permitted page's own, or a world that this caller made. */
  | "context"
  /** A remote object, or call arguments that hold some: judged as their context. */
  | "object"
  | "arguments"
  /** Node ids are guessable: the node must resolve inside a permitted context. */
  | "node"
  | "backendNode"
  | "frame"
  /** Addresses whose site must be permitted. */
  | "site"
  | "cookieDomain"
  | "cookies"
  /** Any http(s) address. */
  | "destination"
  /** A request whose body, or whose posted data, this caller may see. */
  | "response"
  | "request"
  /** A paused request that this caller may see in full. */
  | "paused"
  /** Paths inside the allowed folders. */
  | "files"
  /** Refused when it carries files. */
  | "dragData"
  /** Rewritten to a name of this caller's own, so that it can enter no existing world. */
  | "world"
  /** Wrapped, so that it runs only on permitted sites. */
  | "newDocumentScript"
  /** Left out, as if it had not been sent. */
  | "dropped"
  /** Refused unless absent or false. */
  | "refused";

export interface MethodRule {
  /**
   * Whose permission it needs, before it is sent and again before its reply is handed over.
   * - `page`: the session's own document.
   * - `subject`: what its checked parameters name; if they name nothing, the page.
   * - `process`: every frame that shares the page's process.
   * - `tab`: every frame of the tab.
   * - `input`: the page, and the frame that the engine finds under the pointer or with the focus.
   * - `dialog`: the dialog's site, though any dialog may be dismissed.
   * - `nothing`: it leaves the site, or its reply is pruned to what is permitted.
   */
  needs: "page" | "subject" | "process" | "tab" | "input" | "dialog" | "nothing";
  /** Parameters that reach nothing further, separated by spaces. One that is in neither list is refused. */
  plain?: string;
  checked?: Record<string, Check>;
  /** Sets debugger state, which is reset before anyone else uses the tab. */
  lasting?: true;
  /** The browser answers it without the page, so it works while a dialog is open. */
  pageless?: true;
  /** The engine answers it, and Chrome never sees it. */
  local?: true;
}
