// Gitea's forms and filters take ids. `choices` is a list of `{name, id}`.
function idOf(choices, name, what) {
  const loosely = choices.filter((each) => each.name.toLowerCase() === name.toLowerCase());
  const found = loosely.length > 1 ? loosely.filter((each) => each.name === name) : loosely;
  if (new Set(found.map(({ id }) => id)).size === 1) return found[0].id;
  const known = choices.map((each) => each.name).join(", ") || "none";
  throw new Outcome("not_found", `No single ${what} is called "${name}". There are: ${known}.`);
}
// A user's entry is the account's name, then the full name.
const choiceName = (item) => {
  const label = item.querySelector(".ui.label");
  if (label) return label.children.length > 1 ? Array.from(label.children, textOf).join("/") : textOf(label);
  return item.querySelector("img") ? textOf(item).split(" ")[0] : textOf(item);
};
