import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { ConfigFile } from "../../host/setup/clients/config-file.ts";
import { json } from "../../host/setup/clients/json.ts";
import { toml } from "../../host/setup/clients/toml.ts";
import { Workspace } from "../support/workspace.ts";

const workspace = new Workspace();
afterAll(() => workspace.close());

const ENTRY = { command: 'C:\\it\'s "東京" 🙂\\x', args: ["mcp"], env: { A: "b" }, timeout: 600 };
const open = (file: string) => ConfigFile.open({ file, section: "servers" });

/** Gives the file's bytes with the entry, and after it is removed again. */
async function addAndRemove(name: string, content: string | Buffer) {
  const file = workspace.write(name, content);
  const adding = await open(file);
  const made = adding.add(ENTRY);
  await adding.save();
  const added = readFileSync(file);
  const removing = await open(file);
  expect(removing.entry).toEqual(ENTRY);
  removing.remove(made);
  await removing.save(made);
  return { added, removed: readFileSync(file) };
}

const JSON_FILES = [
  "{}",
  '{"servers":{"a":{"command":"a"}},"n":1.0,"big":12345678901234567890}',
  '// top\n{ // brace\n\t// above\n\t"servers": { // inner\n\t\t"a": {}, // after a\n\t\t/* last */\n\t},\n}\n',
  '{\n  "servers": {\n    // "old": {}\n  }\n}\n',
  '{\n  "servers": {}\n}\n',
  '{ /* a\n b */ "url": "http://x/*y*/" }',
  '{"servers": {"hidden": {}}, "servers": {"read": {}}}',
];
const TOML_FILES = [
  "",
  'model = "o" # why',
  '# top\n[servers.a] # a\ncommand = "a"\n\n[other]\nat = 1979-05-27T07:32:00Z\n\n# end\n',
  'servers = { a = { command = "a" } }\n',
  "servers = {}\n",
  'servers.a.command = "a"\n[[list]]\nx = 1\n',
  "[servers]\na = { command = 'a' }\n",
  'text = """\n[servers.xwebmcp]\n"""\n',
];
const cases = [...JSON_FILES.map((text) => ["a.json", text]), ...TOML_FILES.map((text) => ["a.toml", text])];

test.each(cases)("%s %j comes back byte for byte, however it was saved", async (name, text) => {
  for (const saved of [text, text.replaceAll("\n", "\r\n"), `\uFEFF${text}`]) {
    const { added, removed } = await addAndRemove(name, saved);
    expect(removed.toString()).toBe(saved);
    if (saved.includes("\r")) expect(added.toString()).not.toMatch(/[^\r]\n/);
  }
});

test("any settings at any indent come back byte for byte", () => {
  const settings = fc.record({
    before: fc.jsonValue(),
    servers: fc.dictionary(fc.string(), fc.jsonValue()),
    after: fc.jsonValue(),
  });
  const property = fc.property(settings, fc.constantFrom(0, 2, 4, "\t"), (value, indent) => {
    const text = JSON.stringify(value, null, indent);
    const added = json.set(text, ["servers", "xwebmcp"], ENTRY);
    expect(JSON.parse(added).servers.xwebmcp).toEqual(ENTRY);
    expect(json.remove(added, ["servers", "xwebmcp"])).toBe(text);
  });
  fc.assert(property, { seed: 1 });
});

test("bytes that are not UTF-8 stay, and UTF-16 becomes what clients can read", async () => {
  const latin = Buffer.from('// caf\xe9\n{"a": "\xfc"}', "latin1");
  expect((await addAndRemove("a.json", latin)).removed).toEqual(latin);
  const { added } = await addAndRemove("a.json", Buffer.from('\uFEFF{"a": "ü"}', "utf16le"));
  expect(JSON.parse(added.toString())).toEqual({ a: "ü", servers: { xwebmcp: ENTRY } });
});

describe("an entry that the user wrote", () => {
  test.each([
    [
      "a.json",
      '{"servers": {\n"a": {}, // keep 1\n// keep 2\n"xwebmcp": {"command": "old", "env": {"K": "v"}} // keep 3\n}}',
    ],
    [
      "a.toml",
      '# keep 1\n[servers."xwebmcp"]\ncommand = "old" # keep 2\n[servers.a]\n[servers.xwebmcp.env] # keep 3\nK = "v"',
    ],
    ["a.toml", '[servers] # keep 1\nxwebmcp = { command = "old", env = { K = "v" } } # keep 2\na = {} # keep 3\n'],
    [
      "a.toml",
      'servers.xwebmcp.command = "old" # keep 1\nservers.xwebmcp.env.K = "v"\nservers.a = {} # keep 2\n[b] # keep 3\n',
    ],
    ["a.toml", '# keep 1\n# keep 2\nservers = { a = {}, xwebmcp.command = "old", xwebmcp.env.K = "v" } # keep 3\n'],
  ])("is changed in place and removed, in %s %j", async (name, text) => {
    const file = workspace.write(name, text);
    const config = await open(file);
    config.set(["command"], "new");
    config.set(["env", "HOME"], "h");
    config.set(["timeout"], 600);
    expect(config.entry).toEqual({ command: "new", env: { K: "v", HOME: "h" }, timeout: 600 });
    config.remove("entry");
    await config.save();
    const left = readFileSync(file, "utf8");
    expect(left.match(/keep \d/g)).toHaveLength(3);
    expect((name === "a.json" ? json : toml).read(left, name).servers).toEqual({ a: {} });
  });
});

test.each([
  ["a.json", '{"servers": {"secret', /a\.json:1:\d+: this is not JSON/],
  ["a.json", "[]", /does not hold an object/],
  ["a.json", '{"servers": []}', /"servers" is not a table/],
  ["a.toml", "a =\u00a01", /non-breaking space/],
  ["a.toml", "a = 1\na = 2\n", /a\.toml:2:1: this is not TOML/],
])("%s %j is refused for its cause", async (name, text, cause) => {
  await expect(open(workspace.write(name, text))).rejects.toThrow(cause);
});
