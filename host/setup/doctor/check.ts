/** The state of one link between an MCP client and a site. */
export interface Check {
  link:
    | "home"
    | "installed tools"
    | "browser"
    | "flag"
    | "native host"
    | "node"
    | "extension"
    | "bridge"
    | "site access"
    | "client";
  state: "ok" | "warning" | "broken";
  detail: string;
  /** With a warning or a broken link: a stable name for the fault, and what mends it. */
  code?: string;
  repair?: string;
}

export const fine = (link: Check["link"], detail: string): Check => ({ link, state: "ok", detail });

const fault = (state: Check["state"]) => (link: Check["link"], code: string, detail: string, repair: string) =>
  ({ link, state, detail, code, repair }) satisfies Check;

export const warning = fault("warning");
export const broken = fault("broken");
