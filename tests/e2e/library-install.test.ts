import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256Of } from "../../host/system/hash.ts";
import { readAllowed } from "../../host/library/store/allowed.ts";
import { readLock } from "../../host/library/store/lock.ts";
import { constantTool, definition, libraryWorkspace } from "../support/tool-repository.ts";
import { until } from "../support/until.ts";

// The library is the lasting store, so all of this works with Chrome closed.

async function withServer() {
  const library = libraryWorkspace();
  const mcp = await library.workspace.mcp();
  const save = (source: string) => mcp.must("install_tool", { namespace: "shop.example", source });
  const remove = (name: string) => mcp.must("remove_tool", { namespace: "shop.example", name });
  return { ...library, mcp, save, remove };
}

const pair = (returns: string) => `[${definition("left", { returns })}, ${definition("right", { returns })}]`;

test("a saved tool is an ordinary file: it follows edits, survives a broken one, and no edit is lost", async () => {
  const { save, remove, home, must, tools } = await withServer();
  const { file, note } = await save(constantTool("find"));
  expect(file).toBe(join(home.myTools, "shop.example", "find.js"));
  expect(note).toContain("Saving an edit to it updates the tool");
  expect(readFileSync(file, "utf8")).toBe(constantTool("find"));

  writeFileSync(file, constantTool("find", { returns: "edited" }));
  expect((await must("list")).stdout).toContain(`edit: ${file}`);
  expect(await tools()).toEqual({ "shop.example/find": "edited" });

  writeFileSync(file, "[\n{ half");
  expect((await must("list")).stderr).toContain(`the last good version stays. ${file}:2:7`);
  expect((await must("list", "--json")).json().installed).toHaveLength(1);

  await save(constantTool("find", { returns: "again" }));
  expect(await tools()).toEqual({ "shop.example/find": "again" });
  await remove("find");
  const left = readdirSync(join(file, ".."));
  expect(left).toEqual([expect.stringMatching(/^find\.js\.\w+\.bak$/)]);
  expect(readFileSync(join(file, "..", left[0]), "utf8")).toBe("[\n{ half");
});

test("reinstalling one tool of a file keeps the others, also when that file is then edited", async () => {
  const { save, remove, must, tools, home } = await withServer();
  const both = await save(pair("v1"));
  const one = await save(constantTool("left", { returns: "v2" }));
  expect(one.file).not.toBe(both.file);
  expect(await tools()).toEqual({ "shop.example/left": "v2", "shop.example/right": "v1" });

  writeFileSync(both.file, pair("edited"));
  await must("list");
  expect(await tools()).toEqual({ "shop.example/left": "v2", "shop.example/right": "edited" });
  await remove("left");
  expect([existsSync(one.file), existsSync(both.file)]).toEqual([false, true]);
  expect((await must("add", home.myTools)).stdout).toContain("+ shop.example/left");
});

test("a mend outlasts an update of its source, and removing it brings the original back", async () => {
  const { mcp, repository, workspace, must, tools } = await withServer();
  const repo = repository("acme/tools", { "shop.example/find.js": constantTool("find") });
  await must("add", "acme/tools");
  const path = workspace.write("work/shop.example/any name.js", constantTool("find", { returns: "mended" }));
  const { tools: installed } = await mcp.must("install_tool", { path });

  repo.commit({ "shop.example/find.js": constantTool("find", { returns: "v2" }) });
  expect((await must("add", "acme/tools")).stdout).toContain("Kept your mend of shop.example/find");
  expect((await must("list")).stdout).toContain("(your mend is used instead)");
  expect(await tools()).toEqual({ "shop.example/find": "mended" });

  expect(await mcp.must("remove_tool", { id: installed[0].id })).toMatchObject({ removed: installed[0].id });
  expect(await tools()).toEqual({ "shop.example/find": "v2" });
  expect(existsSync(path)).toBe(true);
});

test("a namespace's allowed sites go with its last tool", async () => {
  const { save, remove, must, home } = await withServer();
  const allowed = () => readAllowed(home);
  await save(pair("v1"));
  await must("allow", "shop.example", "pay.example");
  await remove("left");
  expect(await allowed()).toEqual([{ namespace: "shop.example", owner: "installed", domain: "pay.example" }]);
  await remove("right");
  expect(await allowed()).toEqual([]);
});

test("bad input is refused with its code, and the installed version stays", async () => {
  const { mcp, save, workspace, tools, home } = await withServer();
  await save(constantTool("find"));
  const namespace = "shop.example";
  const large = (name: string) => workspace.write(`${name}.js`, `${constantTool(name)}//${"x".repeat(4_100_000)}`);
  await mcp.must("install_tool", { namespace, path: large("first") });
  for (const [request, code] of [
    [{ namespace, source: `[${definition("find", { returns: "v2" })}, { kind: "page" }]` }, "invalid_tool"],
    [{ namespace, path: workspace.write("secret.js", "password hunter2") }, "invalid_tool"],
    [{ namespace, path: large("second") }, "too_large"],
    [{ namespace, path: join(workspace.write("folder.js/a", ""), "..") }, "invalid_input"],
    [{ path: join(workspace.dir, "nothing.js") }, "invalid_input"],
    [{ path: workspace.write("my tools/a.js", constantTool("a")) }, "invalid_input"],
    [{ namespace: "..", source: constantTool("a") }, "invalid_input"],
    [{ source: constantTool("a") }, "invalid_input"],
  ]) {
    const reply = await mcp.call("install_tool", request);
    expect(reply.code, reply.message).toBe(code);
    expect(reply.message).not.toContain("hunter2");
  }
  expect((await mcp.call("remove_tool", { namespace, name: "nope" })).code).toBe("tool_not_found");
  expect(await tools()).toEqual({ "shop.example/find": "v1", "shop.example/first": "v1" });
  expect(readdirSync(home.myTools, { recursive: true })).toEqual([namespace, join(namespace, "find.js")]);
});

test("an edit that was too large is installed once there is room", async () => {
  const { mcp, save, must, workspace, home } = await withServer();
  const large = (name: string, returns: string) => `${constantTool(name, { returns })}//${"x".repeat(4_100_000)}`;
  const { file } = await save(constantTool("find"));
  await mcp.must("install_tool", { path: workspace.write("shop.example/bulk.js", large("bulk", "v1")) });
  writeFileSync(file, large("find", "edited"));
  // The server looks at edits whenever it changes the library, and it remembers a refusal.
  await save(constantTool("other"));
  expect((await must("list")).stderr).toContain("more than 8 MB");
  await mcp.must("remove_tool", { namespace: "shop.example", name: "bulk" });
  await mcp.must("remove_tool", { namespace: "shop.example", name: "other" });
  expect((await readLock(home)).installed).toMatchObject([{ name: "find", sha256: sha256Of(large("find", "edited")) }]);
});

test("dev holds a namespace to the same size, and refuses a path that is not there", async () => {
  const { workspace, cli } = libraryWorkspace();
  for (const name of ["a", "b"]) workspace.write(`big/${name}.js`, `${constantTool(name)}//${"x".repeat(4_100_000)}`);
  const { output } = workspace.spawnCli(["dev", "big"]);
  await until(() => output.stdout.includes("error: The namespace big would hold more than 8 MB"));
  expect(await cli(["dev", "nope"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no folder or file") });
});

test("a host with a port is no namespace, and the refusal gives the name to use", async () => {
  const { mcp } = await withServer();
  const reply = await mcp.call("install_tool", { namespace: "localhost:3000", source: constantTool("find") });
  expect(JSON.stringify(reply)).toContain("such as localhost-3000");
});
