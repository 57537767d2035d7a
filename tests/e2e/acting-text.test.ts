import { describe, expect, test } from "vitest";
import { actingStage } from "../support/acting.ts";
import { onPage } from "../support/cells.ts";
import { scripts } from "../support/libraries.ts";

const stage = actingStage(["code-editor", "editor"]);
const { on, serve } = stage;
const has = (part: string) => expect.stringContaining(part);

const TEXTS = [
  'function f(a) {\n  if (a) {\n\treturn ["x", `y`];\n  }\n}\n',
  "- one\n- two\n  - nested\n\n\n1. first\n> <b>&amp;  quoted ",
  "(Zoë 東京 👩‍💻",
  "https://a.example/",
  Array.from({ length: 400 }, (_, line) => `  line ${line} {`).join("\n"),
  "",
  "\nafter an empty line",
];
const APPENDED = "\n  - more (";

const CODEMIRROR_5 = `<link rel="stylesheet" href="/lib/codemirror5/lib/codemirror.css"><textarea id="area">old\ntext</textarea>
  ${scripts(...["lib/codemirror", "mode/javascript/javascript", "addon/edit/closebrackets"].map((name) => `codemirror5/${name}.js`))}
  <script>const editor = CodeMirror.fromTextArea(area, { autoCloseBrackets: true }); model = () => editor.getValue()</script>`;

const monaco = (editContext: boolean) => `<div id="app" style="height: 300px"></div>
  ${scripts("monaco-editor/min/vs/loader.js")}<script>
  require.config({ paths: { vs: "/lib/monaco-editor/min/vs" } });
  require(["vs/editor/editor.main"], () => {
    const editor = monaco.editor.create(app, { value: "old\\ntext", language: "java", editContext: ${editContext} });
    model = () => editor.getValue();
  })</script>`;

describe("a multi-line field holds exactly the text", () => {
  const editable = (style: string) =>
    `<div id="box" contenteditable style="${style}">old<div>text</div></div>
     <script>model = () => box.innerText.replace(/\\n$/, "")</script>`;
  const continuesLists = `<textarea id="box" onkeydown="
    const added = { Enter: '\\n- ', '(': '()' }[event.key];
    if (added) { event.preventDefault(); document.execCommand('insertText', false, added) }">old</textarea>
    <script>model = () => box.value</script>`;

  test.each([
    ["a textarea that continues lists and closes brackets", () => serve(continuesLists)],
    ["a plain editable element", () => serve(editable(""))],
    ["one that keeps spaces", () => serve(editable("white-space: pre-wrap"))],
    ["ProseMirror", () => stage.h.site.url("/editor")],
    ["CodeMirror 5", () => serve(CODEMIRROR_5)],
    [
      "CodeMirror 5 as an editable element",
      () => serve(CODEMIRROR_5.replace("{ auto", '{ inputStyle: "contenteditable", auto')),
    ],
    ["CodeMirror 6 with JavaScript", () => stage.h.site.url("/code-editor")],
    ["CodeMirror 6 with Markdown", () => stage.h.site.url("/code-editor?markdown")],
    ["Monaco with an edit context", () => serve(monaco(true))],
    ["Monaco with a textarea", () => serve(monaco(false))],
  ])("%s", async (_, url) => {
    const seen = await onPage(
      stage.mcp,
      url(),
      async (texts, appended) => {
        const fill = async (text, options) => {
          const { value } = await fillInput({ role: "textbox" }, text, { timeoutSec: 30, ...options });
          return [value, await js("window.model?.() ?? paragraphs().join('\\n')")];
        };
        const seen = [];
        for (const text of texts) seen.push(await fill(text, {}));
        return [...seen, await fill(appended, { clearFirst: false })];
      },
      TEXTS,
      APPENDED,
    );
    expect(seen).toEqual([...TEXTS, TEXTS.at(-1) + APPENDED].map((text) => [text, text]));
  });

  test("also when it has 5,000 lines", async () => {
    const html = `<textarea oninput="log.push(event.isTrusted && value.length)">old</textarea>`;
    const seen = await on(html, async () => {
      const text = `${"a line of a long page\n".repeat(5000)}👋`;
      return [(await fillInput("textarea", text)).value === text, await js("log")];
    });
    expect(seen).toEqual([true, [110_002]]);
  });

  test("a chat box gets one unsent message of two lines, and a one-line field refuses them", async () => {
    const html = `<div onkeydown="if (event.key === 'Enter') log.push('sent')" onkeyup="event.target.dataset.counted = 1">
      <textarea></textarea><div id="rich" contenteditable></div><input value="kept"></div>`;
    const seen = await on(html, async () => [
      await fillInput("textarea", "Hello,\r\nsee you\n"),
      await fillInput("#rich", "Hello,\nsee you"),
      await failure(fillInput("input", "Flat 2\nMill Lane")),
      await js("[log, document.querySelector('input').value, document.querySelectorAll('[data-counted]').length]"),
    ]);
    expect(seen).toEqual([
      { value: "Hello,\nsee you\n" },
      { value: "Hello,\nsee you" },
      expect.stringMatching(/^input_mismatch: .*takes one line/),
      [[], "kept", 2],
    ]);
  });

  test("a field that cannot hold the text says so", async () => {
    const html = `<textarea id="short" maxlength="5">kept</textarea>
      <textarea id="loud" oninput="value = value.toUpperCase()"></textarea>${CODEMIRROR_5}
      <script>editor.setOption("readOnly", true)</script>`;
    const seen = await on(html, async () => [
      await failure(fillInput("#short", "too long")),
      await js("short.value"),
      await failure(fillInput("#loud", "a\nb")),
      await fillInput("#loud", "a\nb", { verify: false }),
      await failure(fillInput(".CodeMirror", "new", { timeoutSec: 0.2 })),
    ]);
    expect(seen).toEqual([
      has("at most 5 characters"),
      "kept",
      has('It holds "A\\nB"'),
      { value: "A\nB" },
      has("is not editable"),
    ]);
  });
});

describe("a one-line field", () => {
  test("may be formatted by a real mask, and may not lose a digit or change a number", async () => {
    const html = `<input id="phone"><input id="intl"><input id="price"><input id="whole"><input id="day"><input id="short" maxlength="5">
      ${scripts("jquery/dist/jquery.js", "jquery.maskedinput/src/jquery.maskedinput.js", "imask/dist/imask.js")}<script>
      $(phone).mask("(999) 999-9999");
      IMask(intl, { mask: "+{7} (000) 000-00-00", lazy: false });
      IMask(price, { mask: Number, thousandsSeparator: ",", radix: "." });
      IMask(whole, { mask: Number, scale: 0 });
      IMask(day, { mask: Date, lazy: false })</script>`;
    const seen = await on(html, async () => [
      await fillInput("#phone", "5551234567"),
      await fillInput("#intl", "9161234567"),
      await fillInput("#phone", "2125550199"),
      await fillInput("#price", "1234567.5"),
      await fillInput("#day", "31012030"),
      await failure(fillInput("#phone", "555123456789")),
      await failure(fillInput("#whole", "12.5")),
      await failure(fillInput("#short", "123456789")),
      await failure(fillInput("#short", "hello!")),
    ]);
    const values = ["(555) 123-4567", "+7 (916) 123-45-67", "(212) 555-0199", "1,234,567.5", "31.01.2030"];
    expect(seen).toEqual([
      ...values.map((value) => ({ value })),
      expect.stringMatching(/^input_mismatch: .*\nIt holds "\(555\) 123-4567"/),
      has('It holds "125"'),
      expect.stringMatching(/^input_mismatch: .*at most 5 characters.*\nIt holds "12345"/),
      has("at most 5 characters"),
    ]);
  });

  test("that cannot keep up is typed into at a person's pace", async () => {
    const html = `<input onkeydown="if (event.timeStamp - (this.last ?? 0) < 12) return false; this.last = event.timeStamp">`;
    expect(await on(html, () => fillInput("input", "abcdefgh"))).toEqual({ value: "abcdefgh" });
  });

  test("gets the text although the focus is lost, or throws; no key goes elsewhere", async () => {
    const html = `<input id="once" onfocus="this.onfocus = null; this.blur()">
      <input id="robbed" onfocus="this.onfocus = null; setTimeout(() => thief.focus())">
      <input id="never" onfocus="setTimeout(() => thief.focus())">
      <input id="midway" oninput="danger.focus()">
      <input id="thief" value="mine"><button id="danger" onkeydown="log.push('shortcut')">Delete</button>`;
    const seen = await on(html, async () => [
      await fillInput("#once", "first"),
      await fillInput("#robbed", "second"),
      await failure(fillInput("#never", "third", { timeoutSec: 0.2 })),
      await failure(fillInput("#midway", "a b c")),
      await js("[once.value, robbed.value, thief.value, log]"),
    ]);
    expect(seen).toEqual([
      { value: "first" },
      { value: "second" },
      has("loses the focus to @e"),
      expect.stringMatching(/^input_mismatch: .*lost the focus/),
      ["first", "second", "mine", []],
    ]);
  });

  test("is judged with the fields that the page hands its keys to", async () => {
    const html = `<p oninput="event.target.nextSibling?.focus()"><input id="code" maxlength="1"><input maxlength="1"><input maxlength="1"></p>
      <input id="opener" onfocus="setTimeout(() => (real.hidden = false, real.focus()))"><input id="real" hidden>
      <p oninput="const next = event.target.cloneNode(); event.target.replaceWith(next); next.focus(); next.selectionStart = 9"><input id="redrawn"></p>
      <input id="leaves" oninput="if (value.length === 4) location = '/gone'">`;
    const seen = await on(html, async () => [
      await fillInput("#code", "123"),
      await failure(fillInput("#code", "98765")),
      await fillInput("#opener", "query"),
      await js("real.value"),
      await fillInput("#redrawn", "abc"),
      await fillInput("#leaves", "1234"),
      await waitForUrl("/gone"),
    ]);
    const value = (text: string) => ({ value: text });
    expect(seen).toEqual([
      value("123"),
      has("input_mismatch"),
      value("query"),
      "query",
      value("abc"),
      value("1234"),
      true,
    ]);
  });

  test("whose page leaves before the last key is no success", async () => {
    const html = `<input oninput="if (value.length === 2) location = '/early'">`;
    expect(await on(html, () => failure(fillInput("input", "123456")))).toMatch(/^input_mismatch: The page left/);
  });

  test("fires one change, whether the focus then stays, leaves or Enter is pressed", async () => {
    const html = `<form onsubmit="return false" onchange="changes.push(event.target.value)"><input id="line"><textarea></textarea><input type="date"></form>
      <div id="host"><template shadowrootmode="open"><input id="inner" onchange="changes.push(value)"></template></div>
      <button>Elsewhere</button><script>changes = []</script>`;
    const seen = await on(html, async () => {
      await fillInput("#line", "a");
      const atOnce = await js("[...changes]");
      await fillInput("textarea", "b\nc");
      await fillInput("[type=date]", "2030-01-31");
      await fillInput("#inner", "d");
      await fillInput("#line", "e\n");
      await click("button");
      await fillInput("#line", "f");
      await pressKey("g");
      await click("button");
      return [atOnce, await js("changes")];
    });
    expect(seen).toEqual([["a"], ["a", "b\nc", "2030-01-31", "d", "e", "f", "fg"]]);
  });

  test("whose page changes the number on change, or that is for a password, tells no more than it should", async () => {
    const html = `<input id="amount" onchange="value = Math.min(value, 100)"><input id="word" type="password" maxlength="8">`;
    const seen = await on(html, async () => [
      await failure(fillInput("#amount", "150")),
      await fillInput("#word", "hunter2"),
      await failure(fillInput("#word", "hunter2hunter2")),
    ]);
    expect(seen).toEqual([has('It holds "100"'), { value: "••••••••" }, has("at most 8 characters")]);
    expect(JSON.stringify(seen)).not.toContain("hunter");
  });

  test("is not mixed up with others that are filled at the same time", async () => {
    const values = await on("<input id=a><input id=b><textarea id=c></textarea>", async () => {
      await Promise.all(["a", "b", "c"].map((id) => fillInput(`#${id}`, `text of ${id}`)));
      return js("[a.value, b.value, c.value]");
    });
    expect(values).toEqual(["text of a", "text of b", "text of c"]);
  });
});

test("a mismatch stands once in the reply, and the log does not keep what the field holds", async () => {
  await on(`<input maxlength="6">`, () => {});
  const reply = await stage.mcp.call("browser_repl", { code: `await fillInput("input", "private words")` });
  expect(reply).toMatchObject({ success: false, code: "input_mismatch", error: has('It holds "privat"') });
  const text = reply.raw.content.map((item) => item.text ?? "").join();
  expect(text.split("takes at most").length - 1).toBe(1);
  const { invocations } = await stage.mcp.must("get_invocation", {});
  const { invocation_id } = invocations.find(({ status }) => status === "error");
  const log = JSON.stringify(await stage.mcp.must("get_invocation", { invocation_id }));
  expect(log).toContain("takes at most 6");
  expect(log).not.toContain("privat");
});

test("pressKey takes chords, and Mod is the page's own; typeText needs a field", async () => {
  const html = `<input id="field" value="old" maxlength="3" onkeydown="log.push('v' + event.key)" onkeyup="log.push('^' + event.key)">`;
  const seen = await on(html, async () => {
    const unfocused = await failure(typeText("lost"));
    await js("field.focus()");
    await pressKey("Mod+A");
    await typeText("new");
    await pressKey("shift+ArrowLeft");
    await pressKey("Shift++");
    const here = await js("[field.value, log.splice(0).join(' ')]");
    await cdp("Emulation.setUserAgentOverride", { userAgent: "Mac", platform: "MacIntel" });
    await pressKey("Mod+a");
    await typeText("mac");
    await cdp("Emulation.setUserAgentOverride", { userAgent: "" });
    return [
      unfocused,
      here,
      await js("[field.value, log.join(' ')]"),
      await failure(pressKey("Hyper+A")),
      await failure(typeText("more")),
    ];
  });
  expect(seen).toEqual([
    has("Nothing has the focus"),
    ["ne+", "vControl va ^a ^Control vShift vArrowLeft ^ArrowLeft ^Shift vShift v+ ^+ ^Shift"],
    ["mac", "vMeta va ^a ^Meta"],
    has('such as "Control+A"'),
    has("room for 0 more characters"),
  ]);
});
