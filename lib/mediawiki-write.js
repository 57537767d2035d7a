// Never without a login, which would publish the user's network address.
async function write(params, type = "csrf") {
  const { userinfo, tokens } = await query({ meta: "userinfo|tokens", type });
  if (userinfo.anon || userinfo.temp) throw notLoggedIn();
  const fields = fieldsOf({ ...params, assert: "user", token: tokens[`${type}token`] });
  const body = params.file ? new FormData() : new URLSearchParams();
  for (const [name, value] of fields) body.append(name, value);
  const response = await fetch(apiUrl, { method: "POST", body }).catch(() => null);
  if (response && response.status < 500) return (await resultOf(response))[params.action];
  throw new Error("The wiki gave no proper answer. It may have taken effect: look before you call again.");
}
async function edit(params) {
  const { result, title, newrevid, captcha } = await write({ action: "edit", ...params });
  if (result === "Success") return { title, url: pageUrl(title), revision_id: newrevid ?? null };
  throw new Outcome("rejected", captcha ? "The wiki asks for a CAPTCHA." : "A filter refused the edit.");
}
