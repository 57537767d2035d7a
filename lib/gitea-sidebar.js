// One box beside an issue: what it offers, what is chosen, and where a change goes.
function sidebar(page, field) {
  const input = need(page, `input.combo-value[name=${field}]`);
  const box = input.closest(".issue-sidebar-combo");
  const choices = all(box, ".menu [data-value]").map((item) => ({
    name: choiceName(item),
    id: item.dataset.value,
  }));
  const mayChange = box.querySelector(".dropdown:not(.disabled)") !== null;
  const idsOf = (names, what) => {
    if (names.length === 0 || mayChange) return names.map((name) => idOf(choices, name, what));
    throw new Outcome("rejected", `This user may not set the ${what} here. Nothing was changed.`);
  };
  return { choices, idsOf, chosen: input.value.split(","), action: box.dataset.updateUrl };
}
