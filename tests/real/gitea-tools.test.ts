import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { GITEA_REPO as repo, type Gitea, startGitea } from "../support/gitea.ts";
import { until } from "../support/until.ts";
import { installFor } from "./own-host.ts";

const TEXT = "Größe & <b>\n\n- one\n  - two 🙂\n\n```js\nif (a) {\n\tb();\n}\n```";

let gitea: Gitea;
let h: Awaited<ReturnType<typeof installFor>>;

const use = (name: string, input = {}) => h.use(name, { repo, ...input });
const api = (path: string) => gitea.api(`/repos/${repo}${path}`);
const numbers = ({ issues }) => issues.map(({ number }) => number);
const names = (list) => (list ?? []).map(({ name, login }) => name ?? login).sort();

beforeAll(async () => {
  gitea = await startGitea({ subPath: "/git" });
  h = await installFor(gitea, "gitea.com");
});
afterAll(() => Promise.all([h?.close(), gitea?.close()]));

test("logged out, what is public can be read, and nothing is written", async () => {
  expect(await use("read_issue", { number: 6 })).toMatchObject({ labels: ["bug"], assignees: ["contributor"] });
  expect((await h.use("search_repos")).repos).toMatchObject([{ repo, description: "The shop's web site" }]);
  expect((await use("list_issues", { repo: "acme/handbook" })).message).toContain("If it is private: Ask the user");
  for (const [name, input] of Object.entries({
    create_issue: { title: "No" },
    comment_on_issue: { number: 6, body: "No" },
    update_issue: { number: 6, state: "closed" },
    write_file: { path: "a.txt", text: "No", message: "No" },
    review_pull_request: { number: 37, verdict: "approve" },
    merge_pull_request: { number: 37 },
  })) {
    expect((await use(name, input)).status, name).toBe("not_logged_in");
  }
  expect((await h.use("list_my_work")).status).toBe("not_logged_in");
  expect(gitea.writes()).toEqual([]);
});

describe("logged in", () => {
  beforeAll(() => gitea.logIn(h.browser.cdp));

  test("repositories, notifications and the user's own work are listed", async () => {
    expect((await h.use("search_repos", { query: "hand" })).repos).toMatchObject([{ repo: "acme/handbook" }]);
    const { notifications } = await h.use("list_notifications");
    expect(notifications).toContainEqual(expect.objectContaining({ url: gitea.url(`/${repo}/issues/19`) }));
    await gitea.api(`PATCH /repos/${repo}/issues/8`, { assignees: ["maintainer"] });
    expect((await h.use("list_my_work")).issues).toMatchObject([{ repo, number: 8, title: "Add a dark theme" }]);
    await gitea.api(`POST /repos/${repo}/pulls/37/requested_reviewers`, { reviewers: ["maintainer"] }, "contributor");
    expect(numbers(await h.use("list_my_work", { role: "review_requested" }))).toEqual([37]);
  });

  test("issues are listed as Gitea's own API lists them, in parts and by every filter", async () => {
    const byApi = async (query: string) => (await api(`/issues?type=issues&limit=50&${query}`)).map((i) => i.number);
    const first = await use("list_issues");
    const second = await use("list_issues", { page: first.next_page });
    expect([[...numbers(first), ...numbers(second)], second.next_page]).toEqual([await byApi(""), null]);
    const filtered = await use("list_issues", { labels: ["Bug"], milestone: "1.1", assignee: "contributor" });
    expect(numbers(filtered)).toEqual(await byApi("labels=bug&milestones=1.1&assigned_by=contributor"));
    expect((await use("list_issues", { query: "Crash", state: "all" })).issues).toMatchObject([
      { number: 19, state: "open", labels: ["bug"], milestone: "1.1" },
      { number: 3, state: "closed" },
    ]);
    expect((await use("list_issues", { query: "no such words" })).issues).toEqual([]);
    expect((await use("list_issues", { labels: ["bugs"] })).message).toMatch(/No single label.*accessibility, bug/);
  });

  test("every tool passes its check, which sends no write", async () => {
    await gitea.api(`POST /repos/${repo}/contents/dark.css`, { content: btoa("*{}"), new_branch: "dark-theme" });
    const before = gitea.writes().length;
    const { found, wanted } = await h.check();
    expect(found).toEqual(wanted);
    expect([Object.keys(found).length, gitea.writes().length]).toEqual([18, before]);
  }, 300_000);

  test("an issue is filed, discussed, changed and closed, with the exact text", async () => {
    await gitea.api(`POST /repos/${repo}/labels`, { name: "Priority/High", color: "ff0000", exclusive: true });
    await gitea.api("PATCH /user/settings", { full_name: "Con Tributor" }, "contributor");
    const choices = await use("list_issue_choices");
    expect(choices).toMatchObject({ milestones: ["1.0", "1.1", "2.0"], assignees: ["maintainer", "contributor"] });
    expect(choices.labels).toContain("Priority/High");
    const wanted = { title: "Fix `a` <b>", body: TEXT, milestone: "2.0", assignees: ["contributor"] };
    const { number } = await use("create_issue", { ...wanted, labels: ["übersetzung", "Priority/High"] });
    const filed = await api(`/issues/${number}`);
    expect([filed.title, filed.body, names(filed.labels)]).toEqual([
      wanted.title,
      TEXT,
      ["Priority/High", "übersetzung"],
    ]);

    await use("comment_on_issue", { number, body: TEXT });
    const path = h.workspace.write("home/scratch/shot.png", Buffer.from([0x89, 0x50, 0, 0xff]));
    const { attachment_url } = await use("attach_file", { number, path, name: "screen.png" });
    expect([...(await gitea.download(attachment_url))]).toEqual([0x89, 0x50, 0, 0xff]);
    expect(await use("read_issue", { number })).toMatchObject({
      ...wanted,
      author: "maintainer",
      comments: [{ body: TEXT }, { attachments: [{ name: "screen.png", url: attachment_url }] }],
    });

    const people = { add_assignees: ["maintainer"], remove_assignees: ["contributor"] };
    const labels = { add_labels: ["bug", "Priority/High"], remove_labels: ["übersetzung"] };
    await use("update_issue", {
      number,
      title: "New",
      body: "",
      state: "closed",
      milestone: null,
      ...labels,
      ...people,
    });
    const changed = await api(`/issues/${number}`);
    expect(changed).toMatchObject({ title: "New", body: "", state: "closed", milestone: null });
    expect([names(changed.labels), names(changed.assignees)]).toEqual([["Priority/High", "bug"], ["maintainer"]]);
  });

  test("a check that never reaches the write says so", async () => {
    gitea.intercept(({ url }, response) => url.endsWith("/issues/new") && response.writeHead(404).end());
    onTestFinished(() => gitea.intercept(null));
    const { stdout } = await h.cli(["check", `${h.namespace}/create_issue`]);
    expect(stdout).toMatch(/unchecked +Its example ended before any write.*not_found/);
  });

  test("a name that Gitea does not know changes nothing, and its refusals are passed on", async () => {
    const before = gitea.writes().length;
    expect((await use("create_issue", { title: "No", labels: ["nope"] })).status).toBe("not_found");
    expect((await use("update_issue", { number: 6, title: "No", milestone: "9" })).status).toBe("not_found");
    expect((await use("comment_on_issue", { number: 999, body: "No" })).status).toBe("not_found");
    expect(gitea.writes()).toHaveLength(before);
    const refused = await use("attach_file", { number: 6, name: "run.exe", text: "No" });
    expect(refused).toMatchObject({ status: "rejected", message: expect.stringMatching(/forbidden file extension/) });
  });

  test("a write that gets no proper answer is an error that warns against sending it again", async () => {
    gitea.intercept(({ method }, response) => method === "POST" && response.writeHead(502).end());
    onTestFinished(() => gitea.intercept(null));
    expect((await h.call("comment_on_issue", { repo, number: 6, body: "Lost" })).error_text).toContain(
      "may have taken effect",
    );
  });

  test("a file is read, changed on a branch, proposed and merged, and nobody's version is overwritten", async () => {
    expect((await use("list_files")).paths).toEqual(expect.arrayContaining(["src/", "README.md"]));
    expect((await use("list_files", { path: "docs", ref: "release-guide" })).paths).toEqual([
      "docs/deploy.md",
      "docs/release.md",
    ]);
    const path = "config/shop.toml";
    const { text, sha } = await use("read_file", { path });
    expect([text, sha]).toEqual([atob((await api(`/contents/${path}`)).content), (await api(`/contents/${path}`)).sha]);
    const change = { path, text: `${TEXT}\n`, message: "Change the shop\n\nAs agreed." };
    for (const stale of [{}, { sha: "0".repeat(40) }])
      expect((await use("write_file", { ...change, ...stale })).status).toBe("conflict");
    expect((await use("write_file", { ...change, sha, new_branch: "fix/shop" })).status).toBe("ok");
    expect((await use("write_file", { ...change, path: "a b/ü#.md", branch: "fix/shop" })).status).toBe("ok");

    const { number } = await use("create_pull_request", {
      head: "fix/shop",
      title: "Change the shop",
      labels: ["bug"],
    });
    expect((await use("create_pull_request", { head: "fix/shop", title: "Again" })).status).toBe("rejected");
    expect((await use("review_pull_request", { number, verdict: "approve" })).message).toMatch(/your own/);
    const { head_sha, text: diff } = await use("read_pull_diff", { number });
    expect([head_sha, diff]).toEqual([
      (await api(`/pulls/${number}`)).head.sha,
      expect.stringContaining('-currency = "EUR"'),
    ]);
    expect((await use("merge_pull_request", { number, head_sha: "0".repeat(40) })).status).toBe("conflict");
    await until(async () => (await api(`/pulls/${number}`)).mergeable);
    expect(await use("merge_pull_request", { number, head_sha, style: "rebase" })).toMatchObject({ state: "merged" });
    expect(Buffer.from((await api(`/contents/${path}`)).content, "base64").toString()).toBe(change.text);
    const { commits } = await use("list_commits", { path });
    expect(commits).toMatchObject([
      { summary: "Change the shop", author: "maintainer" },
      { summary: "Start the shop" },
    ]);
    expect((await use("read_file", { path, ref: commits[1].sha })).text).toBe(text);
  });

  test("a pull request is reviewed, and the review can be read", async () => {
    await use("review_pull_request", { number: 37, verdict: "request_changes", body: TEXT });
    expect(await api("/pulls/37/reviews")).toContainEqual(
      expect.objectContaining({ state: "REQUEST_CHANGES", body: TEXT }),
    );
    const read = await use("read_issue", { number: 37 });
    expect(read).toMatchObject({
      url: gitea.url(`/${repo}/pulls/37`),
      comments: [{ author: "maintainer", body: TEXT }],
    });
  });
});
