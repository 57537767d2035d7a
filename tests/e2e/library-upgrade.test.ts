import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readAllowed } from "../../host/library/store/allowed.ts";
import { Memory } from "../../host/machine/memory.ts";
import { constantTool, libraryWorkspace, writeFiles } from "../support/tool-repository.ts";
import { ROOT } from "../support/workspace.ts";

/** Every file of a home in which 0.1.0 ran add, install_tool, allow and repl.memory.set. */
const FILES = JSON.parse(readFileSync(join(ROOT, "tests/fixtures/home-0.1.0.json"), "utf8"));
const TOOLS = { "shop.example/find": "v1", "shop.example/list": "v1", "notes/save": "mine" };

function oldHome(changes = {}) {
  const library = libraryWorkspace();
  writeFiles(library.home.root, { ...FILES, ...changes });
  return library;
}

test("a home of 0.1.0 opens whole, with its ids, and with the examples that it had not read", async () => {
  const { home, feed, tools } = oldHome();
  const { files, warnings } = await feed.readLibrary({});
  const { sources, installed } = JSON.parse(FILES["lock.json"]);
  const entries = files.flatMap((file) => file.tools);
  expect([await tools(), warnings]).toEqual([TOOLS, []]);
  expect(entries.map(({ id }) => id)).toEqual([...installed, ...sources[0].tools].map(({ id }) => id));
  expect(entries.flatMap(({ examples = [] }) => examples)).toEqual([{ input: { order: 7 } }]);
  expect(await new Memory(home.memory).read()).toEqual(new Map([["seen", { orders: [7] }]]));
  expect(readFileSync(home.lock, "utf8")).toBe(FILES["lock.json"]);
});

test("its allowed sites stay with those who had them, when another source comes", async () => {
  const { home, must, repository } = oldHome();
  const expected = [
    { namespace: "shop.example", owner: "github.com/acme/tools", domain: "pay.example" },
    { namespace: "notes", owner: "installed", domain: "mail.example" },
  ];
  expect(await readAllowed(home)).toEqual(expected);
  repository("other/tools", { "shop.example/track.js": constantTool("track"), "notes/n.js": constantTool("n") });
  await must("add", "other/tools");
  expect(await readAllowed(home)).toEqual(expected);
});

test.each([
  ['"name": "list"', { "shop.example/find": "v1", "notes/save": "mine" }],
  ['"installed"', TOOLS],
  ['"version"', { "notes/save": "mine" }],
])("a lock that it cut short at %s is repaired from what is left", async (where, expected) => {
  const lock = FILES["lock.json"];
  const { must, tools } = oldHome({ "lock.json": lock.slice(0, lock.indexOf(where)) });
  expect((await must("repair")).stdout).toContain("add your sources again");
  expect(await tools()).toEqual(expected);
});
