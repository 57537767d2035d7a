import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { copyBuild, isCopied } from "../../host/install/app-copy.ts";
import { backupFile, FLAG_ON, isBrowserRunning, withFlag } from "../../host/chrome/local-state.ts";
import { readRecord } from "../../host/install/record.ts";
import { turnFlagOn } from "../../host/install/install.ts";
import { Workspace } from "../support/workspace.ts";

let workspace: Workspace;
let dataDir: string;
beforeEach(() => {
  workspace = new Workspace();
  dataDir = join(workspace.dir, "data");
});
afterEach(() => workspace.close());

describe("Local State", () => {
  test("only the list of flags changes, byte for byte", async () => {
    const around = (flags: string) =>
      `{"a":1.0,"big":12345678901234567890,"browser":{"enabled_labs_experiments":${flags},"z":"\\u003C東"}}`;
    const before = around('["other@2","enable-webmcp-testing@2"]');
    const file = workspace.write("data/Local State", before);
    expect(await turnFlagOn(dataDir)).toMatchObject({ state: "turned_on", before: "enable-webmcp-testing@2" });
    expect(readFileSync(file, "utf8")).toBe(around('["other@2","enable-webmcp-testing@1"]'));
    expect(await turnFlagOn(dataDir)).toEqual({ state: "already_on" });
    expect(readFileSync(backupFile(dataDir), "utf8")).toBe(before);
  });

  test("any settings keep all their other values", () => {
    const values = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 4 });
    const property = fc.property(values, fc.option(values, { nil: undefined }), fc.nat(2), (rest, browser, indent) => {
      const text = JSON.stringify({ ...rest, browser }, null, indent);
      const before = JSON.parse(text);
      const expected = { ...before, browser: { ...before.browser, enabled_labs_experiments: [FLAG_ON] } };
      expect(JSON.parse(withFlag(text, FLAG_ON))).toEqual(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test.each([
    "",
    '{"browser":{',
    "[]",
    '{"browser":3}',
    '{"browser":{"enabled_labs_experiments":"x"}}',
    Buffer.from('{"a":"\xff"}', "latin1"),
  ])("%j is left as it is", async (content) => {
    const file = workspace.write("data/Local State", content);
    expect((await turnFlagOn(dataDir)).state).toBe("unreadable");
    expect(readFileSync(file)).toEqual(Buffer.from(content));
  });

  test.runIf(process.platform === "linux")(
    "a live lock or another machine's counts, and a crash's does not",
    async () => {
      workspace.write("data/Local State", "{}");
      const runningWith = (holder: string) => {
        rmSync(join(dataDir, "SingletonLock"), { force: true });
        symlinkSync(holder, join(dataDir, "SingletonLock"));
        return isBrowserRunning(dataDir);
      };
      const noSuchPid = 2 ** 22 + 1;
      expect(await runningWith(`${hostname()}-${process.pid}`)).toBe(true);
      expect(await runningWith(`another-machine-${noSuchPid}`)).toBe(true);
      expect(await runningWith(`${hostname()}-${noSuchPid}`)).toBe(false);
    },
  );
});

test("an upgrade keeps the chunks that a running server may still load, for one more upgrade", async () => {
  const { home } = workspace;
  const copy = async (n: number) => {
    for (const file of ["host/cli.js", `host/chunk-${n}.js`, "extension/manifest.json", `extension/assets/${n}.js`]) {
      workspace.write(`build${n}/${file}`, String(n));
    }
    const at = (part: string) => join(workspace.dir, `build${n}`, part);
    const build = { host: at("host"), extension: at("extension") };
    const changes = !(await isCopied(build, home));
    await copyBuild(build, home, process.platform === "win32" ? "win32" : "linux");
    return changes;
  };
  const chunks = () => readdirSync(home.app).filter((name) => name.startsWith("chunk"));
  expect([await copy(1), await copy(2), await copy(2)]).toEqual([true, true, false]);
  expect(chunks()).toEqual(["chunk-1.js", "chunk-2.js"]);
  await copy(3);
  expect(chunks()).toEqual(["chunk-2.js", "chunk-3.js"]);
  expect(existsSync(join(home.extension, "assets", "2.js"))).toBe(false);
});

test("a record from a later version is refused", async () => {
  workspace.write("home/setup.json", '{"version":2}');
  await expect(readRecord(workspace.home)).rejects.toThrow(/version 2.*reads version 1.*Update/);
});
