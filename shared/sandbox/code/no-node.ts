const NO_NODE = "This code runs in a sandbox on the user's machine, without Node.";
const NO_MODULES = `${NO_NODE} There are no modules: the helpers are globals, and repl.help() lists them.`;
const IN_PAGE = "This code runs beside the page, not in it. Use js(() => …) to run code in the page.";

/** What to use in place of each thing that code written for Node or for a page expects. */
export const ADVICE = {
  import: NO_MODULES,
  require: NO_MODULES,
  process: `${NO_NODE} Use repl.write() for output and repl.memory for lasting values.`,
  fetch: `${NO_NODE} Use httpGet(url), or js(() => fetch(…)) to send the page's cookies.`,
  Buffer: `${NO_NODE} Use Uint8Array, TextEncoder, atob and btoa.`,
  document: IN_PAGE,
  window: IN_PAGE,
  location: IN_PAGE,
};

export function unavailable(name: keyof typeof ADVICE): Error {
  return new Error(`${name === "import" ? "import()" : name} is not available. ${ADVICE[name]}`);
}

/** Adds the advice to the engine's own message for a missing global or module. */
export function withAdvice(message: string): string {
  if (/dynamically imported module|resolve module specifier|could not load module/i.test(message)) {
    return `${message.replace(/\.$/, "")}. ${ADVICE.import}`;
  }
  const name = /^'?(\w+)'? is not defined$/.exec(message)?.[1] ?? "";
  return Object.hasOwn(ADVICE, name) ? `${message}. ${ADVICE[name as keyof typeof ADVICE]}` : message;
}
