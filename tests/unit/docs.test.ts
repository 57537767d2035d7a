import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { manifest } from "../../extension/manifest.ts";
import { program } from "../../host/cli/program.ts";
import { REPL_GUIDE } from "../../host/mcp/guide.ts";
import { generatedPages } from "../../scripts/docs.ts";
import { HELPERS } from "../../shared/sandbox/helpers/table.ts";
import { REPL_API } from "../../shared/sandbox/repl/help.ts";
import { PAGES, proseOf, textOf } from "../support/manual.ts";
import { ROOT } from "../support/workspace.ts";

test.each(generatedPages())("$page is up to date", ({ onDisk, fresh }) => {
  expect(onDisk, "Run `npm run docs`.").toBe(fresh);
});

test("every call that the guide to cells teaches exists", () => {
  const names = [...HELPERS, ...REPL_API].map(({ name }) => name);
  expect(REPL_GUIDE.match(/[\w.]+(?=\()/g).filter((name) => !names.includes(name))).toEqual([]);
});

const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES)("every link of %s leads somewhere", (page) => {
  const broken = [...proseOf(page).matchAll(/\]\(([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const target = path ? posix.join(posix.dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("every page that the code points to exists", () => {
  const search = [
    "grep",
    "-ohE",
    "docs/[a-z-]+\\.md",
    "--",
    "extension",
    "host",
    "shared",
    "scripts",
    "skills",
    "types",
  ];
  const named = execFileSync("git", search, { cwd: ROOT, encoding: "utf8" }).trim().split("\n");
  expect(named.filter((page) => !PAGES.includes(page))).toEqual([]);
});

test("the security page gives a reason for each of the extension's permissions, and for no other", () => {
  const [, table] = textOf("docs/security.md").split("## The extension's permissions");
  expect(table.match(/(?<=^\| `)\w+/gm).toSorted()).toEqual(manifest.permissions.toSorted());
});

test.each(PAGES)("every command that %s names exists, with its options", (page) => {
  const { scripts } = JSON.parse(textOf("package.json"));
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(textOf(page).match(/(?<=npm run )[\w:]+/g) ?? []));
  for (const [, line] of proseOf(page).matchAll(/`xwebmcp ([a-z][^`]*)`/g)) {
    const words = line.split(" ");
    const named = (parent, name) => parent?.commands.find((each) => each.name() === name);
    const command = named(named(program, words[0]), words[1]) ?? named(program, words[0]);
    const flags = words.filter((word) => word.startsWith("--"));
    expect(
      command?.options.map(({ long }) => long),
      line,
    ).toEqual(expect.arrayContaining(flags));
    expect(command, line).toBeDefined();
  }
});
