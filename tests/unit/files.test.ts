import { readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { withFileLock } from "../../host/system/file-lock.ts";
import { decodeText } from "../../host/system/files.ts";
import { parseJsonText } from "../../host/system/json-text.ts";
import { Workspace } from "../support/workspace.ts";

describe("decodeText", () => {
  const utf16 = (text: string) => Buffer.from(text, "utf16le");
  const encodings = [
    (text: string) => Buffer.from(text),
    (text: string) => Buffer.from(`\uFEFF${text}`),
    (text: string) => utf16(`\uFEFF${text}`),
    (text: string) => utf16(`\uFEFF${text}`).swap16(),
  ];

  test("gives the same text for every encoding and line end", () => {
    const lines = fc.array(fc.string({ unit: "grapheme", minLength: 1 }));
    const property = fc.property(lines, fc.constantFrom("\n", "\r\n", "\r", "\r\r\n"), (rest, end) => {
      const all = ["[{", ...rest];
      for (const encode of encodings) expect(decodeText(encode(all.join(end)))).toBe(all.join("\n"));
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test("refuses what it could only guess", () => {
    expect(() => decodeText(Buffer.from("[\n'Zoë']", "latin1"), "a.js")).toThrow(/^a\.js is not UTF-8/);
    expect(() => decodeText(utf16("[1]"))).toThrow("byte-order mark");
    expect(() => decodeText(utf16("\uFEFF[1]").subarray(0, 5))).toThrow("Save it as UTF-8");
    expect(() => decodeText(Buffer.from([0xff, 0xfe, 0, 0, 0x5b, 0, 0, 0]))).toThrow("Save it as UTF-8");
  });
});

describe("parseJsonText", () => {
  test("ignores comments and a closing semicolon, but nothing inside a string", () => {
    const text = '// input\n{"url": "https://a.example/*;", /* why */ "b": "*/"}; // end\n';
    expect(parseJsonText(text, "x")).toEqual({ url: "https://a.example/*;", b: "*/" });
  });

  test("names the place of a mistake, and never the text", () => {
    expect(() => parseJsonText('{\n  "password": hunter2\n}', "in.json")).toThrow(
      /^in\.json:2:15: this is not JSON \(invalid symbol\)\.$/,
    );
    for (const text of ["", "{} {}", "[1,]"]) expect(() => parseJsonText(text, "x"), text).toThrow("not JSON");
  });
});

describe("withFileLock", () => {
  function folder() {
    const workspace = new Workspace();
    onTestFinished(() => workspace.close());
    const tickets = () => readdirSync(workspace.dir).filter((name) => name.endsWith(".ticket"));
    return { workspace, path: join(workspace.dir, "data.json"), tickets };
  }

  test("is released when the work fails", async () => {
    const { path, tickets } = folder();
    await expect(withFileLock(path, () => Promise.reject(new Error("no")))).rejects.toThrow("no");
    expect(tickets()).toEqual([]);
    expect(await withFileLock(path, async () => "next")).toBe("next");
  });

  test("waits for a holder on another machine until it falls silent", async () => {
    const { workspace, path } = folder();
    const ticket = workspace.write("data.json.00000000-999999999-ab.ticket", "");
    const order: string[] = [];
    const turn = withFileLock(path, async () => order.push("work"));
    await new Promise((resolve) => setTimeout(resolve, 150));
    order.push("silence");
    utimesSync(ticket, 1000, 1000);
    await turn;
    expect(order).toEqual(["silence", "work"]);
  });

  test("tells a holder that was taken for dead", async () => {
    const { workspace, path, tickets } = folder();
    await withFileLock(path, async (assertHeld) => {
      assertHeld();
      rmSync(join(workspace.dir, tickets()[0]));
      expect(assertHeld).toThrow("Another command took over");
    });
  });
});
