import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readAllowed } from "../../host/library/store/allowed.ts";
import { constantTool, definition, libraryWorkspace, writeFiles } from "../support/tool-repository.ts";
import { until } from "../support/until.ts";
import { CLI } from "../support/workspace.ts";

const at = (name: string) => `domains/shop.example/${name}.js`;
const WIDER = ["https://shop.example/*", "https://login.bank.example/*"];

describe("an update that gains a site", () => {
  async function widened() {
    const library = libraryWorkspace();
    const pair = (returns, patterns?) =>
      `[${definition("find", { returns, patterns })}, ${definition("list", { returns })}]`;
    const repo = library.repository("acme/tools", { [at("pair")]: pair("v1") });
    await library.must("add", "acme/tools");
    repo.commit({ [at("pair")]: pair("v2", WIDER), [at("fresh")]: constantTool("fresh", { patterns: WIDER }) });
    return { ...library, repo };
  }
  const HELD = { "shop.example/find": "v1", "shop.example/list": "v2" };
  const AGREED = { "shop.example/find": "v2", "shop.example/list": "v2", "shop.example/fresh": "v1" };

  test("waits, however often it is added, and the printed command installs the commit that was read", async () => {
    const { must, tools, repo } = await widened();
    await must("add", "acme/tools");
    const { stdout } = await must("add", "acme/tools");
    expect(stdout).toMatch(/wait for your yes.*\n {2}shop.example\/find: bank.example\n {2}shop.example\/fresh: bank/);
    expect(stdout).toContain('+  execute: async () => ("v2"),');
    expect(await tools()).toEqual(HELD);

    repo.commit({ [at("unread")]: constantTool("unread", { patterns: ["https://mail.example/*"] }) });
    const accepted = await must(.../^To say yes: xwebmcp (.*)$/m.exec(stdout)[1].split(" "));
    expect(accepted.stdout).toContain("Next, grant 1 site (bank.example)");
    expect(await tools()).toEqual(AGREED);
  });

  test.each([
    ["y\n", AGREED],
    ["\n", HELD],
  ])("asks at a terminal, where %j decides", async (answer, expected) => {
    const { workspace, tools } = await widened();
    const inTerminal =
      process.platform === "darwin" ? 'cat | script -q /dev/null sh -c "$0"' : 'script -qc "$0" /dev/null';
    const command = ["sh", "-c", inTerminal, `"${process.execPath}" "${CLI}" add acme/tools`];
    const { child, output, done } = workspace.spawnCli([], { command });
    await until(() => output.stdout.includes("[y/N]"));
    expect(await tools()).toEqual(HELD);
    child.stdin.write(answer);
    await until(() => /To say yes|1 added/.test(output.stdout));
    child.stdin.end();
    await done;
    expect(await tools()).toEqual(expected);
  });
});

describe("an allowed site", () => {
  test("belongs to the source that had the namespace, and goes with its last tool there", async () => {
    const { repository, must, home } = libraryWorkspace();
    const news = "domains/news.example/read.js";
    const repo = repository("acme/tools", { [at("find")]: constantTool("find"), [news]: constantTool("read") });
    repository("other/tools", { [at("track")]: constantTool("track") });
    const allowed = async () => (await readAllowed(home)).map(({ namespace, owner }) => `${namespace} ${owner}`);
    await must("add", "acme/tools");
    for (const namespace of ["shop.example", "news.example"]) await must("allow", namespace, "pay.example");
    expect((await must("add", "other/tools")).stdout).not.toContain("pay.example");
    const again = await must("add", "git@github.com:acme/tools.git#main");
    expect(again.stdout).toContain("Tools in shop.example may also touch pay.example");

    repo.commit({ [at("find")]: null });
    expect((await must("add", "acme/tools")).stdout).toContain("shop.example is no longer allowed on pay.example.");
    expect(await allowed()).toEqual(["news.example github.com/acme/tools"]);
  });

  test("is not inherited by a source that comes after it was allowed", async () => {
    const { repository, must, home } = libraryWorkspace();
    repository("acme/tools", { [at("find")]: constantTool("find") });
    expect((await must("allow", "shop.example", "pay.example")).stderr).toContain("For a source's tools, add it first");
    await must("add", "acme/tools");
    expect((await readAllowed(home)).map(({ owner }) => owner)).toEqual(["repl", "dev", "installed"]);
  });

  test("is recorded until it is revoked or its namespace is removed", async () => {
    const { repository, must, cli, home } = libraryWorkspace();
    const allowed = async () => (await readAllowed(home)).map(({ owner, domain }) => `${owner} ${domain}`);
    repository("acme/tools", { [at("find")]: constantTool("find") });
    await must("add", "acme/tools");
    await must("allow", "shop.example", "https://Accounts.Example.co.uk/login");
    await must("allow", "shop.example", "pay.example", "--for", "dev");
    expect(await allowed()).toEqual(["github.com/acme/tools example.co.uk", "dev pay.example"]);
    expect((await cli(["allow", "shop.example", "co.uk"])).code).toBe(2);
    expect((await cli(["allow", "shop.example", "a.example", "--for", "x"])).stderr).toContain("one of: github.com/");
    await must("allow", "shop.example", "pay.example", "--revoke");
    expect((await must("list")).stdout).toContain("allowed\n  shop.example  example.co.uk  for github.com/acme/tools");

    expect((await cli(["remove", "shop.example/nope"])).stderr).toContain("has no source, namespace or tool called");
    expect((await must("remove", "shop.example")).stdout).toContain("is no longer allowed on example.co.uk.");
    expect(await allowed()).toEqual([]);

    writeFiles(home.root, { "allowed.json": '{"version":3}' });
    expect((await cli(["allow", "shop.example", "pay.example"])).stderr).toContain("has version 3");
    expect(readFileSync(home.allowed, "utf8")).toBe('{"version":3}');
  });
});
