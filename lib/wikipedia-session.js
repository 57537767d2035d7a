async function load(url) {
  const loaded = waitForEvent("Page.loadEventFired");
  const { errorText } = await gotoUrl(url);
  return !errorText && (await loaded) !== null;
}
// Asks the API as the logged-in user. Gives `{user, reply}`, or a `{failure}` to return.
async function queryAsUser(params) {
  const onSite = (await pageInfo()).url.startsWith(`${site}/`);
  if (!onSite && !(await load(`${site}/wiki/Special:BlankPage`))) {
    return { failure: { status: "failed", message: `${site} did not load.` } };
  }
  const arg = { site, params: { action: "query", meta: "userinfo", ...params } };
  const reply = await js(callApi, { arg });
  const user = reply.query?.userinfo;
  if (reply.error?.code === "notloggedin" || user?.anon || user?.temp) {
    const login = `${site}/wiki/Special:UserLogin`;
    const message = `Nobody is logged in. Ask the user to log in at ${login}, then call again.`;
    return { failure: { status: "not_logged_in", message } };
  }
  if (reply.error) return { failure: { status: "failed", message: reply.error.info } };
  return { user: user.name, reply };
}
