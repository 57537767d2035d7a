// Every page of a wiki names its Action API, wherever that was installed.
async function findApi() {
  const linkIn = (page) => page.querySelector("link[rel=EditURI]")?.getAttribute("href");
  const home = async () => (await fetch(`${baseUrl}/`)).text();
  const link = linkIn(document) ?? linkIn(new DOMParser().parseFromString(await home(), "text/html"));
  if (link) return location.origin + new URL(link, location.href).pathname;
  throw new Error(`${baseUrl} shows no page of a MediaWiki.`);
}
const apiUrl = await findApi();
const scriptUrl = apiUrl.replace(/api\.php$/, "index.php");
const pageUrl = (title) => `${scriptUrl}?title=${encodeURIComponent(title.replaceAll(" ", "_"))}`;
const notLoggedIn = () =>
  new Outcome("not_logged_in", `Ask the user to log in at ${pageUrl("Special:UserLogin")}, then call again.`);
function fieldsOf(params) {
  const fields = Object.entries({ format: "json", formatversion: 2, errorformat: "plaintext", ...params });
  return fields.filter(([, value]) => value !== undefined && value !== false);
}
async function resultOf(response) {
  if (!response.ok) throw new Error(`The wiki answered HTTP ${response.status}.`);
  const { errors, ...result } = await response.json();
  if (!errors) return result;
  const [{ code, text }] = errors;
  if (/^(notloggedin|readapidenied|assertuserfailed)$/.test(code)) throw notLoggedIn();
  if (code.startsWith("internal_api_error")) throw new Error(text);
  if (/^(missingtitle|nosuchrevid|nosuchsection)$/.test(code)) throw new Outcome("not_found", text);
  throw new Outcome(/^(editconflict|articleexists|undofailure)$/.test(code) ? "conflict" : "rejected", text);
}
const read = async (params) => resultOf(await fetch(`${apiUrl}?${new URLSearchParams(fieldsOf(params))}`));
// `cursor` carries the API's own continuation from one call to the next.
async function query(params) {
  const from = Object.fromEntries(new URLSearchParams(input.cursor));
  const reply = await read({ ...from, action: "query", ...params });
  return { ...reply.query, cursor: reply.continue ? String(new URLSearchParams(reply.continue)) : null };
}
function existing({ pages: [page] = [] }) {
  if (page && !page.missing && !page.invalid && !page.special) return page;
  throw new Outcome("not_found", page?.invalidreason?.text ?? "No page has that title. Try search_pages.");
}
