// Gitea's REST API takes a token but not the browser's login, so these tools use its pages and forms.
const textOf = (node) => node?.textContent.trim().replace(/\s+/g, " ") ?? "";
const all = (root, selector) => Array.from(root.querySelectorAll(selector));
const addressOf = (link) => new URL(link, `${baseUrl}/`).href;
const timeIn = (node) => node.querySelector("relative-time")?.getAttribute("datetime") ?? null;
const encodePath = (path) => path.split("/").map(encodeURIComponent).join("/");
const hasNextPage = (page) => page.querySelector(".pagination .active + a[href]") !== null;
const logIn = `Ask the user to log in at ${baseUrl}/user/login, then call again.`;
function need(root, selector) {
  const found = root.querySelector(selector);
  if (found) return found;
  throw new Error(`The page has no ${selector}. This version of Gitea may need the tool mended.`);
}
async function get(path, params = {}) {
  const url = new URL(addressOf(path));
  for (const [name, value] of Object.entries(params)) if (value) url.searchParams.set(name, value);
  const response = await fetch(url, { cache: "no-store" });
  if (response.url.startsWith(`${baseUrl}/user/login`)) throw new Outcome("not_logged_in", logIn);
  if (response.ok) return response;
  if (response.status !== 404) throw new Error(`Gitea answered HTTP ${response.status}.`);
  const hidden = (await response.text()).includes("/user/logout") ? "" : ` If it is private: ${logIn}`;
  throw new Outcome("not_found", `Gitea has nothing at ${url.pathname}.${hidden}`);
}
async function getPage(path, params) {
  const html = await (await get(path, params)).text();
  return new DOMParser().parseFromString(html, "text/html");
}
