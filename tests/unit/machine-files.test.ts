import { execFile, execFileSync, execSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { createMachine } from "../../host/machine/machine.ts";
import { Scratch } from "../../host/machine/scratch.ts";
import { ROOT, Workspace } from "../support/workspace.ts";

let w: Workspace;
beforeEach(() => {
  w = new Workspace();
  w.write("allowed/ok.txt", "fine");
  w.write("allowed-not/secret.txt", "MARKER");
  w.write("root/project.txt", "project");
  w.write("home/lock.json", "MARKER");
});
afterEach(() => w.close());

const at = (path: string) => join(w.dir, path);
const refused = { code: "path_not_allowed" };

function machine(allowed = ["allowed"]) {
  const dispatch = createMachine({ home: w.home, allowedFolders: allowed.map(at), roots: async () => [at("root")] });
  const call = async (method, params = {}) =>
    dispatch(method, params, { signal: AbortSignal.any([]), onProgress() {} });
  return {
    call,
    read: async (path, fromRepl = false) => atob((await call("readFile", { path, fromRepl })).base64),
    write: async (path?) => (await call("writeFile", { path, extension: "png", base64: btoa("new") })).path,
  };
}

describe("folders", () => {
  test("an allowed folder can be read and written, and its look-alike neighbour cannot", async () => {
    expect(await machine().read(at("allowed/ok.txt"))).toBe("fine");
    expect(readFileSync(await machine().write(at("allowed/new/deep.png")), "utf8")).toBe("new");
    await expect(machine().read(at("allowed-not/secret.txt"))).rejects.toMatchObject(refused);
    await expect(machine().read(`${at("allowed")}/../allowed-not/secret.txt`)).rejects.toMatchObject(refused);
    expect(await machine(["allowed-not"]).read(at("allowed-not/secret.txt"))).toBe("MARKER");
  });

  test("a refusal does not tell whether the file exists", async () => {
    await expect(machine().read(at("allowed-not/none.txt"))).rejects.toMatchObject(refused);
    await expect(machine().read(at("allowed/none.txt"))).rejects.toThrow(/does not exist/);
  });

  test("links are followed before the check, also dangling and circular ones", async () => {
    symlinkSync(at("allowed-not/secret.txt"), at("allowed/file"));
    symlinkSync("../allowed-not", at("allowed/folder"));
    symlinkSync("../allowed-not/planted.png", at("allowed/dangling"));
    symlinkSync("../nowhere", at("allowed/dangling-folder"));
    symlinkSync("loop", at("allowed/loop"));
    for (const name of ["file", "folder/secret.txt", "folder/new.png", "dangling", "dangling-folder/a.png", "loop"]) {
      await expect(machine().read(at(`allowed/${name}`)), name).rejects.toMatchObject(refused);
      await expect(machine().write(at(`allowed/${name}`)), name).rejects.toMatchObject(refused);
    }
    expect(readdirSync(at("allowed-not"))).toEqual(["secret.txt"]);
    symlinkSync("allowed", at("alias"));
    expect(await machine(["alias"]).read(at("allowed/ok.txt"))).toBe("fine");
    expect(await machine().call("resolveFile", { path: at("alias/ok.txt"), fromRepl: false })).toEqual({
      path: at("allowed/ok.txt"),
    });
  });

  test("roots are only for a REPL, and only to read", async () => {
    expect(await machine().read(at("root/project.txt"), true)).toBe("project");
    await expect(machine().read(at("root/project.txt"))).rejects.toMatchObject(refused);
    await expect(machine().write(at("root/shot.png"))).rejects.toMatchObject(refused);
  });

  test("our home stays closed inside an allowed folder, but for scratch", async () => {
    const wide = machine([".", "home"]);
    await expect(wide.read(at("home/lock.json"), true)).rejects.toMatchObject(refused);
    await expect(wide.write(at("home/allowed.json"))).rejects.toMatchObject(refused);
    expect(await wide.read(await wide.write(at("home/scratch/a.png")))).toBe("new");
  });

  test("a relative path goes to scratch unless the working folder is allowed", async () => {
    expect(await machine().write("shot.png")).toBe(at("home/scratch/shot.png"));
    expect(await machine().read("shot.png")).toBe("new");
    await expect(machine().read("../lock.json")).rejects.toMatchObject(refused);
    expect(await machine().read(relative(".", at("allowed/ok.txt")))).toBe("fine");
  });

  test("folders, pipes and oversized files are refused without waiting", async () => {
    execFileSync("mkfifo", [at("allowed/pipe")]);
    truncateSync(w.write("allowed/big", ""), 32 * 1024 * 1024 + 1);
    await expect(machine().read(at("allowed"))).rejects.toThrow(/not a file/);
    await expect(machine().read(at("allowed/pipe"))).rejects.toThrow(/not a file/);
    await expect(machine().write(at("allowed/pipe"))).rejects.toThrow(/not a file/);
    await expect(machine().read(at("allowed/big"))).rejects.toMatchObject({ code: "too_large" });
  });

  test("no path made of links and dots reads or writes outside", async () => {
    symlinkSync("..", at("allowed/up"));
    symlinkSync("up/allowed-not", at("allowed/out"));
    symlinkSync("up/home", at("allowed/ours"));
    symlinkSync("out/../allowed-not/made", at("allowed/dangling"));
    const names = [
      "..",
      ".",
      "up",
      "out",
      "ours",
      "dangling",
      "allowed",
      "allowed-not",
      "secret.txt",
      "lock.json",
      "ok.txt",
    ];
    const { read, write } = machine();
    let written = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 }), async (steps) => {
        const path = [at("allowed"), ...steps].join("/");
        expect(await read(path).catch(() => "")).not.toBe("MARKER");
        const landed = await write(path).catch(() => undefined);
        if (landed === undefined) return;
        written++;
        expect(landed.startsWith(`${at("allowed")}/`), landed).toBe(true);
      }),
      { seed: 7, numRuns: 400 },
    );
    expect(written).toBeGreaterThan(0);
    expect(readdirSync(at("allowed-not"))).toEqual(["secret.txt"]);
    expect(readFileSync(at("home/lock.json"), "utf8") + readFileSync(at("allowed-not/secret.txt"), "utf8")).toBe(
      "MARKERMARKER",
    );
  });
});

describe("scratch", () => {
  test("new files are private and distinct, and a download keeps its name", async () => {
    const [first, second] = [await machine().write(), await machine().write()];
    expect(first).not.toBe(second);
    expect([statSync(first).mode & 0o777, statSync(w.home.scratch).mode & 0o777]).toEqual([0o600, 0o700]);
    const kept = await machine().call("keepDownload", { path: w.write("Downloads/report (1).pdf", "pdf") });
    expect([basename(kept.path), kept.bytes, await machine().read(kept.path)]).toEqual(["report (1).pdf", 3, "pdf"]);
    await expect(machine().call("writeFile", { extension: "/../../x", base64: "" })).rejects.toThrow(/extension/);
  });

  const age = (path: string, hours: number) => utimesSync(path, new Date(), Date.now() / 1000 - hours * 3600);
  const left = () => readdirSync(w.home.scratch).sort();

  test("what is old or past the total goes, oldest first, but never what is in use", async () => {
    const scratch = new Scratch(w.home);
    const names: Record<string, string> = {};
    for (const [name, hours] of Object.entries({ ancient: 200, older: 3, newer: 2, fresh: 0 })) {
      const path = await scratch.write("png", Buffer.alloc(100));
      age(path, hours);
      names[name] = basename(path);
    }
    const download = await scratch.copy(w.write("report.pdf", "pdf"));
    for (const path of [download, dirname(download)]) age(path, 200);
    const only = (...kept: string[]) => kept.map((name) => names[name]).sort();
    await new Scratch(w.home).makeRoom();
    expect(left()).toEqual(only("fresh", "newer", "older"));
    await new Scratch(w.home, { ms: Infinity, bytes: 200 }).makeRoom();
    expect(left()).toEqual(only("fresh", "newer"));
    await new Scratch(w.home, { ms: Infinity, bytes: 0 }).makeRoom();
    expect(left()).toEqual(only("fresh"));
  });

  test("what we did not write or name stays, however old, and so does a folder of ours that holds some", async () => {
    const folder = dirname(await new Scratch(w.home).copy(w.write("report.pdf", "pdf")));
    const theirs = [
      w.write("home/scratch/notes.txt", "mine"),
      w.write("home/scratch/project/20260101T000000-0123abcd.png", "mine"),
      w.write("home/scratch/20260101T000000-0123abcd copy.png", "mine"),
      w.write(`home/scratch/${basename(folder)}/remarks.txt`, "mine"),
      await machine().write("named-in-a-cell.png"),
    ];
    for (const name of readdirSync(w.home.scratch, { recursive: true, encoding: "utf8" }))
      age(join(w.home.scratch, name), 720);
    await machine().write();
    expect(theirs.filter((path) => !existsSync(path))).toEqual([]);
  });

  test("it is there from the start, and a refusal gives the command that brings a file to it", async () => {
    const file = w.write("my files/it's.txt", "brought");
    const { message } = await machine()
      .read(file)
      .catch((error) => error);
    const [, command, path] = /scratch folder \((.*)\) and use (".*")/.exec(message);
    execSync(command);
    expect(await machine().read(JSON.parse(path))).toBe("brought");
    await expect(machine().write(at("root/shot.png"))).rejects.toThrow(JSON.stringify(at("home/scratch/shot.png")));
  });
});

describe("memory", () => {
  test("keeps JSON under any key, for the next process too", async () => {
    await machine().call("memorySet", { key: "__proto__", value: { a: [1, null] } });
    await machine().call("memorySet", { key: "b", value: null });
    expect(await machine().call("memoryGet", { key: "__proto__" })).toEqual({ value: { a: [1, null] } });
    expect(await machine().call("memoryGet", { key: "constructor" })).toEqual({});
    expect(await machine().call("memoryKeys")).toEqual({ keys: ["__proto__", "b"] });
    expect(await machine().call("memoryDelete", { key: "b" })).toEqual({ deleted: true });
    expect(await machine().call("memoryDelete", { key: "b" })).toEqual({ deleted: false });
    expect(statSync(w.home.memory).mode & 0o777).toBe(0o600);
    await expect(machine().call("memorySet", { key: "c", value: "x".repeat(2 ** 20) })).rejects.toMatchObject({
      code: "too_large",
    });
  });

  test.each([
    ['{"version":2,"values":{}}', /version 2.*version 1/],
    ["{ broken", /damaged/],
  ])("%s is refused and left alone", async (text, message) => {
    w.write("home/memory.json", text);
    await expect(machine().call("memorySet", { key: "a", value: 1 })).rejects.toThrow(message);
    expect(readFileSync(w.home.memory, "utf8")).toBe(text);
  });

  test("processes that write at once lose nothing", async () => {
    const program = `import { Memory } from "./host/machine/memory.ts";
      const [path, name] = process.argv.slice(1);
      for (let n = 0; n < 25; n++) await new Memory(path).set(name + n, n);`;
    const args = ["--import", "tsx", "--input-type=module", "-e", program, w.home.memory];
    await Promise.all(["a", "b"].map((name) => promisify(execFile)(process.execPath, [...args, name], { cwd: ROOT })));
    expect((await machine().call("memoryKeys")).keys).toHaveLength(50);
  });
});
