function issueList(page) {
  const issues = all(need(page, "#issue-list"), ":scope > .flex-item").map((row) => {
    const link = need(row, "a.issue-title");
    const [owner, name, , number] = link.getAttribute("href").split("/").slice(-4);
    const { classList } = need(row, "svg");
    return {
      repo: `${owner}/${name}`,
      number: Number(number),
      title: textOf(link),
      state: classList.contains("purple") ? "merged" : classList.contains("red") ? "closed" : "open",
      labels: all(row, ".labels-list > a").map(choiceName),
      milestone: textOf(row.querySelector("a.milestone")) || null,
      time: timeIn(row),
    };
  });
  return { issues, next_page: hasNextPage(page) ? (input.page ?? 1) + 1 : null };
}
