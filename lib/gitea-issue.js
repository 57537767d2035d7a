const stateOf = ({ classList }) =>
  classList.contains("purple") ? "merged" : classList.contains("red") ? "closed" : "open";
function postOf(item) {
  const attachments = all(item, ".dropzone-attachments a[href]:has(strong)").map((link) => ({
    name: textOf(link),
    url: addressOf(link.getAttribute("href")),
  }));
  const author = textOf(item.querySelector(".author, .migrate"));
  return { author, time: timeIn(item), body: need(item, ".raw-content").textContent, attachments };
}
function issueOf(page) {
  const heading = need(page, "#issue-title-display h1");
  const number = Number(textOf(need(heading, ".index")).slice(1));
  const chosen = (field) => {
    const box = need(page, `input.combo-value[name=${field}]`).closest(".issue-sidebar-combo");
    return all(box, ".ui.list a.item").map(choiceName);
  };
  const written = page.querySelector("[data-old-title]")?.dataset.oldTitle;
  return {
    number,
    url: `${baseUrl}/${input.repo}/${page.querySelector("#pull-desc-display") ? "pulls" : "issues"}/${number}`,
    title: written ?? textOf(heading).replace(/ #\d+$/, ""),
    state: stateOf(need(page, ".issue-state-label")),
    labels: chosen("label_ids"),
    milestone: chosen("milestone_id")[0] ?? null,
    assignees: chosen("assignee_ids"),
  };
}
