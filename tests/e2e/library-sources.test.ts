import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readLock } from "../../host/library/store/lock.ts";
import { isAlive } from "../support/processes.ts";
import { startSite } from "../support/site.ts";
import { constantTool, libraryWorkspace, writeFiles } from "../support/tool-repository.ts";
import { until } from "../support/until.ts";

const FIND = "domains/shop.example/find.js";
const READ = "domains/news.example/read.js";
const TWO_SITES = { [FIND]: constantTool("find"), [READ]: constantTool("read"), "lib/shared.js": "const helper = 1;" };
const registry = (tools, rest = {}) => JSON.stringify({ spec_version: 1, tools, ...rest });

describe("forms of source", () => {
  test("every spelling of a ref reads that commit, and updates the same source", async () => {
    const { repository, must, tools, home } = libraryWorkspace();
    const repo = repository("acme/tools", { [FIND]: constantTool("find", { returns: "first" }) });
    repo.commit({ [FIND]: constantTool("find", { returns: "tagged" }) });
    repo.git("tag", "--annotate", "--message", "Release", "v1.0");
    repo.git("switch", "--quiet", "--create", "fix/cart");
    repo.commit({ [FIND]: constantTool("find", { returns: "branch" }) });
    repo.git("switch", "--quiet", "main");
    const latest = repo.commit({ [FIND]: constantTool("find", { returns: "latest" }) });

    for (const [spec, version] of [
      ["acme/tools@v1.0", "tagged"],
      [`acme/tools@${repo.first}`, "first"],
      ["https://github.com/acme/tools/tree/fix/cart", "branch"],
      [`git@github.com:acme/tools.git#${repo.first.slice(0, 8)}`, "first"],
      ["github.com/acme/tools.git", "latest"],
    ]) {
      await must("add", spec);
      expect(await tools(), spec).toEqual({ "shop.example/find": version });
    }
    const { sources } = (await must("list", "--json")).json();
    expect(sources).toMatchObject([{ owner: "acme", repo: "tools", ref: "main", commit: latest }]);
    expect(await readLock(home)).toMatchObject({ version: 1, sources });
  });

  test("a path narrows the selection, and each path is a source of its own", async () => {
    const { repository, must, tools } = libraryWorkspace();
    repository("acme/tools", TWO_SITES);
    await must("add", "acme/tools/domains/shop.example");
    expect(await tools()).toEqual({ "shop.example/find": "v1" });
    await must("add", `https://github.com/acme/tools/blob/main/${READ}#L3`);
    expect(await tools()).toEqual({ "shop.example/find": "v1", "news.example/read": "v1" });
    await must("remove", "acme/tools/domains/shop.example");
    expect(await tools()).toEqual({ "news.example/read": "v1" });
    await must("remove", "acme/tools");
    expect(await tools()).toEqual({});
  });

  test("without a registry, the folder is the namespace, or the stem at the root", async () => {
    const { repository, must, tools } = libraryWorkspace();
    const { url } = repository("a b/outils é", {
      "solo.js": constantTool("one"),
      "sites/shop.example/trouvé là.js": constantTool("find"),
      "sites/news.example/linked.js": { link: "../../shared/read.txt" },
      "shared/read.txt": constantTool("read"),
      "node_modules/x/index.js": "module.exports = 1;",
    });
    expect((await must("add", url)).stderr).not.toContain("warning");
    expect(await tools()).toEqual({ "solo/one": "v1", "shop.example/find": "v1", "news.example/read": "v1" });
  });

  test("a local folder or file is read as it is, within its repository's registry", async () => {
    const { workspace, must, tools } = libraryWorkspace();
    writeFiles(workspace.dir, {
      [`my répo/${FIND}`]: constantTool("find"),
      "my répo/domains/shop.example/unlisted.js": constantTool("unlisted"),
      "my répo/registry.json": registry([{ file: FIND, namespace: "shop", status: "broken" }]),
      "news.example/read.js": constantTool("read"),
      "loose/one.js": constantTool("one"),
    });
    expect((await must("add", "my répo/domains/shop.example")).stdout).toContain("+ shop/find  (page, broken)");
    await must("add", "./news.example");
    await must("add", "loose/one.js");
    expect(await tools()).toEqual({ "shop/find": "v1", "news.example/read": "v1", "loose/one": "v1" });
    await must("remove", "./loose/one.js");
    expect(await tools()).not.toHaveProperty("loose/one");
  });

  test("files read the same however they were saved", async () => {
    const { repository, must, tools } = libraryWorkspace();
    const windows = (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");
    repository("acme/tools", {
      "registry.json": windows(`${registry([{ file: FIND.replaceAll("/", "\\") }, { file: `./${READ}` }])};\n// end`),
      [FIND]: windows(constantTool("find", { returns: "Zoë 東京" })),
      [READ]: `\uFEFF// Reads.\n${constantTool("read")};; // end`,
    });
    await must("add", "acme/tools");
    expect(await tools()).toEqual({ "shop.example/find": "Zoë 東京", "news.example/read": "v1" });
  });
});

describe("a source that cannot be added", () => {
  test("is refused with the cause, and the library stays as it was", async () => {
    const { repository, must, cli, home, workspace } = libraryWorkspace();
    repository("acme/tools", TWO_SITES);
    await must("add", "acme/tools");
    const before = readFileSync(home.lock, "utf8");
    const secret = workspace.write("secret.js", constantTool("secret"));
    const closed = await startSite();
    await closed.close();

    repository("acme/later", { "registry.json": registry([], { spec_version: 2 }) });
    repository("acme/garbled", { "registry.json": '{\n"tools": [\n}' });
    repository("acme/climbs", { "registry.json": registry([{ file: "../../../secret.js" }]) });
    const links = repository("acme/links", {
      "registry.json": registry([{ file: "a/x.js" }]),
      "a/x.js": { link: secret },
    });
    repository("acme/unlisted", { ...TWO_SITES, "registry.json": registry([{ file: FIND }]) });
    repository("acme/broken", { "a/x.js": "[{" });
    repository("rival/tools", { [FIND]: constantTool("find"), "domains/a/b.js": constantTool("b") });
    const causes = {
      "acme/nothing": "There is no repository at https://github.com/acme/nothing",
      "acme/tools@nope": 'has no branch, tag or commit "nope". Its refs include: main',
      "acme/tools@0123456789abcdef": "has no branch, tag or commit",
      "acme/tools/domains/nope": "has no path domains/nope",
      "acme/unlisted/domains/news.example": "lists no tool under domains/news.example",
      "./nope": "There is no folder or file",
      [`http://127.0.0.1:${closed.port}/tools.git`]: "Cannot reach",
      "acme/later": "spec_version 2, and this xwebmcp reads version 1",
      "acme/garbled": "registry.json:3:1",
      "acme/climbs": "a path that leaves the repository",
      "acme/links": "is a link that leaves the repository",
      [links.dir]: "is a link that leaves the repository",
      "acme/broken": "a/x.js:1:3: Syntax error",
      "rival/tools": "Two sources claim shop.example/find: this one, and acme/tools",
    };
    for (const [spec, cause] of Object.entries(causes)) {
      expect(await cli(["add", spec]), spec).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    }
    expect((await cli(["add", "acme/tools"], { env: { PATH: workspace.dir } })).stderr).toContain(
      "git is not installed",
    );
    expect(readFileSync(home.lock, "utf8")).toBe(before);
  });
});

describe("a server that wants a password", () => {
  async function privateServer({ repository, workspace }) {
    const repo = repository("acme/private", TWO_SITES);
    repo.git("update-server-info");
    const site = await startSite({
      "*": ({ headers, path }) => {
        if (headers.authorization !== `Basic ${btoa("me:s3cret/word")}`) {
          return { status: 401, headers: { "www-authenticate": "Basic" } };
        }
        const file = join(repo.dir, ".git", path);
        return existsSync(file) ? { body: readFileSync(file) } : { status: 404 };
      },
    });
    workspace.onClose(() => site.close());
    return site;
  }

  test("gets the one in the URL, which is then stored and printed nowhere", async () => {
    const library = libraryWorkspace();
    const { workspace, cli, tools } = library;
    const { port } = await privateServer(library);
    execFileSync("git", ["config", "--global", "credential.helper", "store"], { env: workspace.env });
    const env = { GIT_TRACE: join(workspace.dir, "arguments.log") };

    const refused = await cli(["add", `http://me:wr0ng@127.0.0.1:${port}/`], { env });
    expect(refused.stderr).toContain("or you have no access");
    const added = await cli(["add", `http://me:s3cret%2Fword@127.0.0.1:${port}/`], { env });
    expect(await tools()).toHaveProperty(["shop.example/find"]);

    const files = readdirSync(workspace.dir, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
    const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join();
    expect(stored).toContain("git ls-remote");
    expect(stored + JSON.stringify([refused, added])).not.toMatch(/s3cret|wr0ng/);
  });

  test("gets no GitHub token and causes no prompt, but the user's own helper applies", async () => {
    const library = libraryWorkspace();
    const { workspace, cli, must } = library;
    const { port, requests } = await privateServer(library);
    const refused = await cli(["add", `http://127.0.0.1:${port}/`], { env: { GITHUB_TOKEN: "token" } });
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("or you have no access") });
    expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));

    const helper = "!printf 'username=me\\npassword=s3cret/word\\n'; :";
    execFileSync("git", ["config", "--global", "credential.helper", helper], { env: workspace.env });
    await must("add", `http://127.0.0.1:${port}/`);
  });
});

test("a slow fetch shows progress, and Ctrl-C ends git and leaves nothing behind", async () => {
  const { workspace, home } = libraryWorkspace();
  const site = await startSite({ "*": () => {} });
  workspace.onClose(() => site.close());
  const temporary = join(workspace.write("tmp/.keep", ""), "..");
  const env = { TMPDIR: temporary, GIT_TRACE2_EVENT: join(workspace.dir, "trace") };
  const { child, output, done } = workspace.spawnCli(["add", `http://127.0.0.1:${site.port}/`], { env });
  await until(() => site.requests.length > 0 && output.stderr.includes("Fetching http://127.0.0.1"));
  const gitPid = Number.parseInt(/-P([0-9a-f]+)"/.exec(readFileSync(env.GIT_TRACE2_EVENT, "utf8"))[1], 16);
  expect(isAlive(gitPid)).toBe(true);
  child.kill("SIGINT");
  expect(await done).toMatchObject({ code: 1, stderr: expect.stringContaining("The library is as it was") });
  await until(() => !isAlive(gitPid));
  expect(readdirSync(temporary)).toEqual([".keep"]);
  expect(existsSync(home.lock)).toBe(false);
});

test("--only and --at refuse what cannot work, and an update keeps to the same copy", async () => {
  const { repository, must, cli, tools } = libraryWorkspace();
  const files = ["git.example/find.js", "wiki.example/read.js", "shop.example/buy.js"];
  const listed = files.map((file) => ({ file, self_hosted: !file.startsWith("shop") }));
  const repo = repository("acme/apps", {
    "registry.json": JSON.stringify({ spec_version: 1, tools: listed }),
    ...Object.fromEntries(files.map((file) => [file, constantTool(file.split(/[/.]/)[2])])),
  });
  const git = ["add", "acme/apps", "--only", "git.example", "--at"];
  expect((await must(...git, "Code.example.com/a/")).stdout).toContain("for https://code.example.com/a, 1 tool");
  for (const [args, cause] of [
    [["add", "acme/apps", "--at", "https://a.example"], "Choose it with --only: git.example, wiki.example."],
    [["add", "acme/apps", "--only", "shop.example", "--at", "https://a.example"], "marks no tool of shop.example"],
    [["add", "acme/apps", "--only", "nope"], "has no namespace nope. It has git.example"],
    [[...git, "https://me:secret@a.example"], "with no password"],
    [[...git, "https://code.example.com/b"], "give this one another namespace with --as"],
  ]) {
    expect(await cli(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  }
  await must(...git, "https://code.example.com/b", "--as", "second");
  repo.commit({ [files[0]]: constantTool("find", { returns: "v2" }) });
  const { stdout } = await must(...git, "https://code.example.com/b", "--as", "second");
  expect(stdout).toContain(`#${repo.first} --only git.example --at https://code.example.com/b --as second`);
  expect(await tools()).toEqual({ "code.example.com/find": "v1", "second/find": "v2" });
});
