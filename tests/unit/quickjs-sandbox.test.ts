import { runInThisContext } from "node:vm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { quickJsSandbox } from "../../host/quickjs/sandbox.ts";
import { ChannelClosed, Peer } from "../../shared/protocol/rpc.ts";

async function startWorker() {
  const heard = [];
  const peer = new Peer(await quickJsSandbox.spawn(), (method, params) => void heard.push({ method, ...params }));
  let call = 0;
  const runFile = (source, input = {}, options = {}) => {
    const request = { file: "a.example/my tool.js", hash: source, source, name: "t", input, matches: [] };
    return peer.call("runTool", { ...request, call: ++call, budgetMs: 20_000 }, options);
  };
  const run = (execute, input?, options?) => runFile(`[{ tool: { name: "t" }, execute: ${execute} }]`, input, options);
  return { peer, heard, run, runFile };
}

let worker: Awaited<ReturnType<typeof startWorker>>;
beforeAll(async () => {
  worker = await startWorker();
});
afterAll(() => worker.peer.close());

test.each([
  `const url = new URL("../b c?x=1&x=2#h", "https://Ü.example:443/a/d/"); url.searchParams.set("x", "é +"); url.port = "81";
   const before = url.href; url.search = "?z=9"; return [before, url.origin, [...url.searchParams], url, URL.canParse("x")]`,
  `return [new URL("a:b"), new AbortController().signal, new TextEncoder()].map(({ constructor }) => constructor.name)`,
  `try { new URL("nowhere") } catch (error) { return error instanceof TypeError }`,
  `const q = new URLSearchParams({ b: 1, a: "\\ud83d" }); q.append("b", 2); q.sort(); q.delete("b", "1");
   return [String(q), q.size, q.has("b"), q.get("c"), [...new URLSearchParams(q).keys()], Object.fromEntries(new URLSearchParams("?k=%20+"))]`,
  `const bytes = new TextEncoder().encode("Zoë\\0 👩‍💻"); const d = new TextDecoder();
   return [[...bytes], d.decode(bytes.subarray(0, 3), { stream: true }), d.decode(bytes.subarray(3)), d.decode(), d.decode(bytes.buffer)]`,
  `return [3, 4, 6, 7, 9].map((room) => new TextEncoder().encodeInto("aé👩b", new Uint8Array(room)))`,
  `try { new TextDecoder("utf-8", { fatal: true }).decode(new Uint8Array([255])) } catch (error) { return error.name }`,
  `return [new TextDecoder("utf-16le").decode(new Uint8Array([65, 0])), new TextEncoder().encode().length]`,
  `try { btoa("東") } catch (error) { return [error.name, btoa("\\0\\xff"), atob("AP8=")] }`,
  `const a = { map: new Map([[1, new Set([2n])]]), date: new Date(5), bytes: new Uint8Array([1, 2]).subarray(1), error: new RangeError("r") };
   a.self = a; const b = structuredClone(a);
   return [b !== a, b.self === b, b.map.get(1).has(2n), +b.date, [...b.bytes], b.error instanceof RangeError, b.error.message]`,
  `try { structuredClone({ f() {} }) } catch (error) { return error.name }`,
  `const c = new AbortController(); const seen = []; const any = AbortSignal.any([c.signal]);
   c.signal.addEventListener("abort", (event) => seen.push(event.type), { once: true }); c.abort(); c.abort();
   const late = AbortSignal.timeout(1); await new Promise((resolve) => (late.onabort = resolve));
   return [seen, c.signal.reason.name, any.aborted, late.reason.name]`,
  `return [/^[0-9a-f-]{36}$/.test(crypto.randomUUID()), new Set(crypto.getRandomValues(new Uint32Array(8))).size]`,
  `const order = []; clearTimeout(setTimeout(() => order.push("never"), 0)); queueMicrotask(() => order.push("micro"));
   await new Promise((done) => { const id = setInterval((mark) => { if (order.push(mark) === 3) done(clearInterval(id)); }, 1, "tick"); });
   return order`,
  `const at = new Date(1e12), zone = { timeZone: "Asia/Tokyo" };
   return [at.toLocaleString("de-DE", zone), at.toLocaleDateString("en-GB", { ...zone, month: "long" }), at.toLocaleTimeString("fr", zone),
     (1234.5).toLocaleString("de-DE"), ["b10", "B9", "ä"].sort((a, b) => a.localeCompare(b, "de", { numeric: true })),
     new Intl.NumberFormat("en-US", { style: "currency", currency: "EUR" }).format(3), Intl.DateTimeFormat("en-US", zone).formatToParts(at)]`,
])("QuickJS gives what V8 gives: %s", async (body) => {
  const execute = `async () => { ${body} }`;
  const outcome = await worker.run(execute);
  expect(outcome.error).toBeUndefined();
  expect(JSON.parse(outcome.json)).toEqual(JSON.parse(JSON.stringify(await runInThisContext(execute)())));
});

test("any text goes in and out whole", async () => {
  const input = { text: `\0 東京 👩‍💻 \ud83d ${"é".repeat(200_000)}` };
  expect(JSON.parse((await worker.run("(input) => input", input)).json)).toEqual(input);
});

test("a stack and a step name the tool's own file and line", async () => {
  const source = `// A comment.\n[{ tool: { name: "t" }, async execute() {\nawait waitMs(1);\nconsole.log("é", 1);\nnull.x;\n} }]; // end`;
  const { error } = await worker.runFile(source);
  expect(error.name).toBe("TypeError");
  expect(error.stack).toMatch(/\n +at execute \(a\.example\/my tool\.js:5:\d+\)$/);
  expect(worker.heard).toContainEqual(expect.objectContaining({ method: "stepStarted", helper: "waitMs", line: 3 }));
  expect(worker.heard).toContainEqual(expect.objectContaining({ method: "print", text: "é 1" }));
});

test("tool code has nothing of Node: no files, environment, processes or network", async () => {
  const { json } = await worker.run(`async () => [
    ["process", "require", "fetch", "WebSocket", "XMLHttpRequest", "std", "os", "WebAssembly"].filter((name) => name in globalThis),
    await import("node:fs").then(() => "loaded", () => "refused"),
  ]`);
  expect(JSON.parse(json)).toEqual([[], "refused"]);
});

test.each([
  ["endless recursion", "function again() { return again() + 1; }", /stack overflow/],
  ["an allocation over the limit", "() => new ArrayBuffer(2 ** 30)", /out of memory/],
])("%s is an ordinary error, and the worker goes on", async (_what, execute, message) => {
  expect((await worker.run(execute)).error.message).toMatch(message);
  expect(await worker.run("() => 1")).toEqual({ json: "1" });
});

test("cancelling aborts the tool's signal", async () => {
  const cancel = new AbortController();
  const execute = `(_, { signal }) => new Promise(() => { signal.onabort = () => console.log("aborted"); console.log("armed"); })`;
  const outcome = worker.run(execute, {}, { signal: cancel.signal });
  await expect.poll(() => worker.heard.at(-1).text, { timeout: 20_000 }).toBe("armed");
  cancel.abort();
  expect((await outcome).error.message).toContain("cancelled");
  expect(worker.heard.at(-1).text).toBe("aborted");
});

test("closing a worker ends its endless loop, and spares the others", async () => {
  const looping = await startWorker();
  const outcome = looping.run(`() => { console.log("looping"); for (;;) {} }`);
  await expect.poll(() => looping.heard.length, { timeout: 20_000 }).toBe(1);
  const threads = () => process.report.getReport().workers.length;
  expect(await worker.run("() => 2")).toEqual({ json: "2" });
  looping.peer.close();
  await expect(outcome).rejects.toBeInstanceOf(ChannelClosed);
  await expect.poll(threads, { timeout: 20_000 }).toBe(1);
});

test("cells keep their state, and a throw names its line", async () => {
  const { peer, heard } = await startWorker();
  const cell = (code) => peer.call("runCell", { code, replId: "r", budgetMs: 20_000 });
  await cell("let n = 1; const next = () => ++n;");
  const { error } = await cell("await 0; repl.write({ n: next() });\nthrow new Error('no');");
  peer.close();
  expect(heard).toContainEqual(expect.objectContaining({ method: "print", text: "{ n: 2 }" }));
  expect(error.stack).toMatch(/^Error: no\n +at .*cell.*:2\b/);
});
