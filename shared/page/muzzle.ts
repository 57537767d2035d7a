// For the page's own world during a check: shuts the ways to write that the debugger cannot intercept.

const ELSEWHERE = /^(?!_(self|top|parent)$)./i;

/** Another tab would be outside the block. */
function keepInThisTab(event: Event): void {
  const kind = event.type === "submit" ? HTMLFormElement : HTMLAnchorElement;
  const source = event.composedPath().find((each): each is Element => each instanceof kind);
  const target = source?.getAttribute("target") ?? "";
  if (ELSEWHERE.test(target) && !document.getElementsByName(target)[0]) event.preventDefault();
}

export function muzzle(): void {
  WebSocket.prototype.send = () => {};
  for (const name of ["SharedWorker", "WebSocketStream", "WebTransport", "fetchLater"])
    Reflect.deleteProperty(globalThis, name);
  if (typeof window === "undefined") return;
  window.open = () => null;
  for (const type of ["click", "submit"]) addEventListener(type, keepInThisTab, true);
  // A document outlives the debugger's hold on it, by as long as it takes to say goodbye.
  for (const type of ["beforeunload", "visibilitychange", "pagehide", "freeze", "unload"]) {
    addEventListener(type, (event) => event.stopImmediatePropagation(), true);
  }
}

/** For a document that is about to go: from now on its own browser refuses what it sends. */
export function seal(): void {
  const policy = document.createElement("meta");
  policy.httpEquiv = "Content-Security-Policy";
  policy.content = "default-src 'none'; form-action 'none'";
  document.head?.append(policy);
}
