// Posts as `page` would, and gives the page that Gitea then leads to, if any.
async function post(page, action, fields) {
  if (!page.querySelector("[data-url$='/user/logout'], [href$='/user/logout']")) {
    throw new Outcome("not_logged_in", logIn);
  }
  if (!action) throw new Outcome("rejected", "Gitea does not offer this user that action here.");
  const headers = { "x-csrf-token": /csrfToken: '(.*?)'/.exec(page.head.textContent)?.[1] ?? "" };
  const body = fields instanceof FormData ? fields : new URLSearchParams(fields);
  const unknown = "It may have taken effect: look before you call again.";
  const response = await fetch(addressOf(action), { method: "POST", headers, body }).catch(() => null);
  if (!response || response.status >= 500) throw new Error(`Gitea gave no proper answer. ${unknown}`);
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  const reply = isJson ? JSON.parse(text) : {};
  const parse = (html) => new DOMParser().parseFromString(html, "text/html");
  const next = reply.redirect ? await getPage(reply.redirect).catch(() => null) : parse(isJson ? "" : text);
  if (!next) throw new Error(`Gitea took it, but the next page did not load. ${unknown}`);
  const objection = textOf(next.querySelector(".flash-error"));
  if (response.ok && !objection) return { ...reply, page: next };
  const said = reply.errorMessage ? textOf(parse(reply.errorMessage).body) : text.slice(0, 200);
  const isPage = next.querySelector("nav") !== null;
  throw new Outcome("rejected", objection || (!isPage && said) || `HTTP ${response.status}`);
}
const actionOf = (page, selector) => page.querySelector(selector)?.getAttribute("action");
