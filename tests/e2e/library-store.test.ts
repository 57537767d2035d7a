import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sha256Of } from "../../host/system/hash.ts";
import { readAllowed } from "../../host/library/store/allowed.ts";
import { storedPath } from "../../host/library/store/store.ts";
import { constantTool, definition, libraryWorkspace, writeFiles, writeGoHome } from "../support/tool-repository.ts";
import { CLI, ROOT } from "../support/workspace.ts";

const at = (name: string) => `domains/shop.example/${name}.js`;
const version = (returns: string, ...names: string[]) =>
  Object.fromEntries(names.map((name) => [at(name), constantTool(name, { returns })]));
const returning = (returns: string, ...names: string[]) =>
  Object.fromEntries(names.map((name) => [`shop.example/${name}`, returns]));

describe("an update", () => {
  test("shows each change, its diff, and any widening of sites", async () => {
    const { repository, must } = libraryWorkspace();
    const registry = (...names: string[]) =>
      JSON.stringify({
        tools: names.map((name) => ({ file: at(name), status: "draft", notes: "Needs\n\x1b[2Ja login." })),
      });
    const repo = repository("acme/tools", {
      ...version("v1", "find", "gone", "same"),
      "registry.json": registry("find", "gone", "same"),
    });
    const first = await must("add", "acme/tools");
    expect(first.stdout).toContain(
      "+ shop.example/find  (page, draft)  sites: shop.example\n    notes: Needs a login.",
    );
    expect(first.stdout).toContain(`Added acme/tools at main ${repo.first.slice(0, 12)}, 3 tools.`);
    expect(first.stderr).toContain("has no spec_version");
    expect(first.stdout).toContain("Next, grant 1 site (shop.example)");
    expect((await must("add", "acme/tools")).stdout).toMatch(/^Nothing changed: acme\/tools at main \w+, 3 tools.\n$/);

    const patterns = ["https://shop.example/*", "https://login.bank.example/*"];
    repo.commit({
      [at("find")]: constantTool("find", { returns: "v2\u202e", patterns }),
      [at("fresh")]: constantTool("fresh", { patterns: ["https://*/*"] }),
      "registry.json": registry("find", "fresh", "same"),
    });
    const { stdout } = await must("add", "acme/tools", "--yes");
    expect(stdout.match(/^[-+~] shop\S+/gm)).toEqual([
      "~ shop.example/find",
      "+ shop.example/fresh",
      "- shop.example/gone",
    ]);
    expect(stdout).toContain(`--- a/${at("find")}\n+++ b/${at("find")}\n@@ `);
    expect(stdout).toContain('-  execute: async () => ("v1"),\n+  execute: async () => ("v2<U+202e>"),');
    expect(stdout).toContain(
      "widens the sites that tools may touch:\n  shop.example/find: bank.example\n  shop.example/fresh: any site",
    );

    const back = await must("add", `acme/tools@${repo.first}`, "--no-diff");
    expect(back.stdout).toContain("1 added, 1 changed, 1 removed.");
    expect(back.stdout).not.toMatch(/@@|widens|WIDENED/);
  });

  test.each(["acme/tools/domains/shop.example", "git@github.com:acme/tools.git#main", "a file URL"])(
    "of %s prints the command that goes back",
    async (form) => {
      const { repository, must, tools } = libraryWorkspace();
      const repo = repository("acme/tools", version("v1", "find"));
      const spec = form === "a file URL" ? repo.url : form;
      expect((await must("add", spec)).stdout).not.toContain("To go back");
      repo.commit(version("v2", "find"));
      const [, earlier] = /^To go back: xwebmcp add (\S+)$/m.exec((await must("add", spec)).stdout) ?? [];
      expect(earlier).toContain(repo.first);
      await must("add", earlier);
      expect(await tools()).toEqual(returning("v1", "find"));
    },
  );

  test("skips a broken file, and keeps the version that worked", async () => {
    const { repository, must, tools } = libraryWorkspace();
    const repo = repository("acme/tools", version("v1", "find", "list"));
    await must("add", "acme/tools");
    repo.commit({
      ...version("v2", "list"),
      [at("find")]: "[\n{ kind: }]",
      [at("twin")]: constantTool("list"),
      [at("latin")]: Buffer.from(constantTool("latin", { returns: "Zoë" }), "latin1"),
    });
    const { stdout, stderr } = await must("add", "acme/tools");
    expect(stderr).toMatch(/find\.js:2:9: Syntax error.*The earlier version of shop\.example\/find stays/);
    expect(stderr).toContain(`${at("twin")} defines shop.example/list, as ${at("list")} does`);
    expect(stderr).toContain(`${at("latin")} is not UTF-8 text`);
    expect(stdout).toContain("Skipped 3 files.");
    expect(await tools()).toEqual({ ...returning("v1", "find"), ...returning("v2", "list") });
  });

  test("that is killed at any write leaves the old library or the new one, and blocks no later command", async () => {
    const { repository, must, cli, tools, home } = libraryWorkspace();
    const repo = repository("acme/tools", version("old", "find", "gone"));
    await must("add", repo.dir);
    cpSync(home.root, `${home.root}.old`, { recursive: true });
    repo.commit({ ...version("new", "find", "fresh"), [at("gone")]: null });
    const libraries = [returning("old", "find", "gone"), returning("new", "find", "fresh")];

    const command = [process.execPath, "--require", join(ROOT, "tests/fixtures/kill-at-write.cjs"), CLI];
    const seen = [];
    for (let write = 1, code = null; code === null; write++) {
      // The killed command's ticket stays, for the next one to deal with.
      rmSync(home.tools, { recursive: true });
      cpSync(`${home.root}.old`, home.root, { recursive: true });
      ({ code } = await cli(["add", repo.dir], { command, env: { KILL_AT_WRITE: String(write) } }));
      if (code === null) seen.push(await tools());
      else expect(code).toBe(0);
    }
    expect(seen.length).toBeGreaterThan(6);
    for (const library of seen) expect(libraries).toContainEqual(library);
    for (const library of libraries) expect(seen).toContainEqual(library);
  });

  test("keeps a replaced file for readers of the old lock, and deletes it an hour later", async () => {
    const { repository, must, feed, home, tools } = libraryWorkspace();
    const repo = repository("acme/tools", version("v1", "find", "same"));
    await must("add", "acme/tools");
    const store = join(storedPath(home, "x"), "..");
    const age = () => readdirSync(store).forEach((name) => utimesSync(join(store, name), 1000, 1000));
    const hash = sha256Of(constantTool("find"));
    age();
    repo.commit(version("v2", "find"));
    await must("add", "acme/tools");
    expect(await feed.readSource({ hash })).toEqual({ source: constantTool("find") });
    age();
    await must("add", "acme/tools");
    expect(readdirSync(store).filter((name) => name.startsWith(hash))).toEqual([]);
    expect(await tools()).toEqual({ ...returning("v2", "find"), ...returning("v1", "same") });
  });
});

test("commands at once lose no one's work, and all that they write is private", async () => {
  const { repository, must, tools, home } = libraryWorkspace();
  const names = ["a", "b", "c", "d"];
  for (const name of names) repository(`acme/${name}`, version("v1", name));
  repository("acme/old", { "old.js": constantTool("old") });
  await must("add", "acme/old");
  await Promise.all([
    ...names.flatMap((name) => [must("add", `acme/${name}`), must("allow", "shop.example", `${name}.example`)]),
    must("remove", "acme/old"),
  ]);
  expect(await tools()).toEqual(returning("v1", ...names));
  expect(new Set((await readAllowed(home)).map(({ domain }) => domain)).size).toBe(4);
  for (const name of ["", ...readdirSync(home.root, { recursive: true, encoding: "utf8" })]) {
    const stats = statSync(join(home.root, name));
    expect(stats.mode & 0o777, name).toBe(stats.isDirectory() ? 0o700 : 0o600);
  }
});

describe("damage", () => {
  test.each([
    ['{"version": 1, "sources": [', "is damaged (it is not JSON) and was left as it is. Run `xwebmcp repair`"],
    ['{"version": 1, "sources": [{"spec": 3}]}', "is damaged (sources.0.spec"],
    ['{"version": 2}', "has version 2, and this xwebmcp reads version 1"],
  ])("the lock %s is reported and never overwritten", async (text, cause) => {
    const { workspace, cli, home, feed } = libraryWorkspace();
    writeFiles(home.root, { "lock.json": text });
    for (const args of [["add", workspace.write("a/b.js", constantTool("b"))], ["remove", "a"], ["list"]]) {
      expect(await cli(args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    }
    expect(await feed.readLibrary({})).toMatchObject({
      files: [],
      warnings: [{ message: expect.stringContaining(cause) }],
    });
    expect(readFileSync(home.lock, "utf8")).toBe(text);
  });

  test("repair brings back the lock as it was last written, and keeps the damaged one", async () => {
    const { repository, must, home, tools } = libraryWorkspace();
    repository("acme/tools", version("v1", "find", "list"));
    await must("add", "acme/tools");
    await must("remove", "shop.example/list");
    expect((await must("repair")).stdout).toContain("not damaged");
    writeFiles(home.root, { "lock.json": "\0\0\0" });
    expect((await must("repair")).stdout).toContain("Restored 1 tool from the last good copy");
    expect(await tools()).toEqual(returning("v1", "find"));
    expect(readFileSync(home.damagedLock, "utf8")).toBe("\0\0\0");
  });

  test("a name in the lock that its file does not define is reported, and add restores the tool", async () => {
    const { repository, must, home, tools } = libraryWorkspace();
    repository("acme/tools", version("v1", "find"));
    await must("add", "acme/tools");
    writeFiles(home.root, { "lock.json": readFileSync(home.lock, "utf8").replace('"find"', '"seek"') });
    expect((await must("list")).stderr).toContain("its file defines no tool called seek");
    await must("add", "acme/tools");
    expect(await tools()).toEqual(returning("v1", "find"));
  });

  test("a file that no longer matches its hash is reported and not loaded, until add restores it", async () => {
    const { repository, must, home, feed, tools } = libraryWorkspace();
    repository("acme/tools", version("v1", "find", "list"));
    await must("add", "acme/tools");
    expect(await tools()).toEqual(returning("v1", "find", "list"));
    const hash = sha256Of(constantTool("find"));
    appendFileSync(storedPath(home, hash), "// changed");

    expect(await tools()).toEqual(returning("v1", "list"));
    await expect(feed.readSource({ hash })).rejects.toMatchObject({ code: "invalid_tool" });
    const { stdout, stderr } = await must("list");
    expect(stdout).toMatch(/shop\.example\/find +page +NOT LOADED/);
    expect(stderr).toContain("no longer matches its hash. Run `xwebmcp add acme/tools`");
    expect((await must("add", "acme/tools")).stdout).toContain("Restored shop.example/find");
    expect(await tools()).toEqual(returning("v1", "find", "list"));
  });
});

describe("a home of the Go program", () => {
  const files = { ...version("go", "find"), [at("pair")]: `[${definition("left")}, ${definition("right")}]` };

  test("opens with all its tools, untouched, and can be changed", async () => {
    const { home, must, tools, repository } = libraryWorkspace();
    writeGoHome(home, files);
    const lock = readFileSync(home.lock, "utf8");
    expect((await must("list")).stdout).toMatch(/shop\.example\/right +page +verified/);
    expect(await tools()).toEqual({ ...returning("go", "find"), ...returning("v1", "left", "right") });
    expect(readFileSync(home.lock, "utf8")).toBe(lock);

    await must("remove", "shop.example/left");
    expect(await tools()).toEqual({ ...returning("go", "find"), ...returning("v1", "right") });

    repository("acme/tools", { ...files, ...version("next", "find") });
    expect((await must("add", "acme/tools")).stdout).toContain('-  execute: async () => ("go"),');
    expect(await tools()).toEqual({ ...returning("next", "find"), ...returning("v1", "left", "right") });
    expect(readFileSync(join(home.tools, "Acme/Tools", at("find")), "utf8")).toBe(files[at("find")]);
  });

  test("may have null for its sources", async () => {
    const { home, must } = libraryWorkspace();
    writeFiles(home.root, { "lock.json": '{"version":1,"sources":null}' });
    expect((await must("list")).stdout).toContain("The library is empty");
  });
});
