import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Memory } from "../../host/machine/memory.ts";
import { constantTool, libraryWorkspace, writeFiles } from "../support/tool-repository.ts";
import { CLI, ROOT } from "../support/workspace.ts";

/** For one process, the home is a file system of its own with $1 KiB free. What it leaves there is copied back. */
const ON_SMALL_DISK = `
  free=$1; shift; home=$XWEBMCP_HOME
  cp -a "$home" "$home.before" && mount -t tmpfs -o size=2m tmpfs "$home" && cp -a "$home.before/." "$home" || exit 99
  head -c $((free * 1024)) /dev/zero > "$home/room"; cat /dev/zero > "$home/filler" 2> /dev/null; rm "$home/room"
  "$@"; status=$?
  rm -r "$home/filler" "$home.before"; cp -a "$home" "$home.after"; umount "$home"; rm -r "$home"; mv "$home.after" "$home"
  exit $status`;

/** Where a user may not mount, a limit on the size of files cuts a write short in the same way. */
const WITH_SMALL_FILES = 'ulimit -f "$1"; shift; exec "$@"';

const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "tmpfs", "/mnt"]).status === 0;
const withFree = (kib: number) => [
  ...(canMount ? ["unshare", "-rm", "bash", "-c", ON_SMALL_DISK] : ["bash", "-c", WITH_SMALL_FILES]),
  "bash",
  String(kib),
  process.execPath,
];

/** All but the store, which only gains files that nothing names. */
const contentOf = (root: string) =>
  readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((name) => !name.startsWith("tools") && statSync(join(root, name)).isFile())
    .sort()
    .map((name) => [name, readFileSync(join(root, name), "utf8")]);

/** Its lock is about 20 KiB. */
async function filledLibrary() {
  const library = libraryWorkspace();
  const files = Array.from({ length: 50 }, (_, n) => [`shop/t${n}.js`, constantTool(`t${n}`)]);
  writeFiles(join(library.workspace.dir, "many"), Object.fromEntries(files));
  await library.must("add", "./many");
  return library;
}

test("add, remove and allow say that the disk is full and change nothing, until there is room", async () => {
  const { workspace, cli, home, tools } = await filledLibrary();
  const add = ["add", workspace.write("news/read.js", constantTool("read"))];
  const before = contentOf(home.root);
  for (const [args, kib] of [
    [add, 0],
    [add, 4],
    [add, 12],
    [["remove", "shop/t0"], 8],
    [["allow", "shop", "pay.example"], 0],
  ]) {
    const { code, stderr } = await cli(args, { command: [...withFree(kib), CLI] });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/The disk is full.*Nothing was changed/)]);
    expect(contentOf(home.root)).toEqual(before);
  }
  expect((await cli(add, { command: [...withFree(36), CLI] })).code).toBe(0);
  expect(Object.keys(await tools())).toHaveLength(51);
});

test("install_tool on a full disk leaves the tool and its file as they were", async () => {
  const { workspace, home, tools } = await filledLibrary();
  const install = async (returns: string, options?) => {
    const mcp = await workspace.mcp([], options);
    const reply = await mcp.call("install_tool", { namespace: "mine", source: constantTool("note", { returns }) });
    await mcp.close();
    return reply;
  };
  await install("old");
  const before = contentOf(home.root);
  expect(JSON.stringify(await install("new", { command: [...withFree(16), CLI] }))).toContain("The disk is full");
  expect(contentOf(home.root)).toEqual(before);
  expect((await tools())["mine/note"]).toBe("old");
});

test("memory and a file that a cell overwrites keep what they held", async () => {
  const { workspace, cli, home } = libraryWorkspace();
  await new Memory(home.memory).set("kept", 1);
  workspace.write("home/scratch/notes.txt", "kept");
  const before = contentOf(home.root);
  const program = `import { createMachine } from "./host/machine/machine.ts";
    import { currentHome } from "./host/system/home.ts";
    const ask = createMachine({ home: currentHome(), allowedFolders: [] });
    const value = "x".repeat(20_000);
    const calls = { memorySet: { key: "big", value }, writeFile: { path: "notes.txt", extension: "txt", base64: value } };
    for (const [method, params] of Object.entries(calls)) await ask(method, params, {}).catch((e) => console.log(e.message));`;
  const { stdout } = await cli(["--import", "tsx", "--input-type=module", "-e", program], {
    command: withFree(8),
    cwd: ROOT,
    env: { TSX_DISABLE_CACHE: "1" },
  });
  expect(stdout).toMatch(/^The disk is full.*memory\.json.*\nThe disk is full.*notes\.txt/);
  expect(contentOf(home.root)).toEqual(before);
});
