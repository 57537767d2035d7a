// Runs in the page. Another edition's API is reachable too, but only without the user's login.
async function callApi({ site, params }) {
  const query = new URLSearchParams({ format: "json", formatversion: "2", ...params });
  if (site !== location.origin) query.set("origin", "*");
  try {
    const response = await fetch(`${site}/w/api.php?${query}`);
    return response.ok ? await response.json() : { error: { info: `HTTP ${response.status}` } };
  } catch (error) {
    return { error: { info: `No answer from ${site}: ${error.message}` } };
  }
}
const site = `https://${input.language ?? "en"}.wikipedia.org`;
const pageUrl = (title) => `${site}/wiki/${encodeURIComponent(title.replaceAll(" ", "_"))}`;
