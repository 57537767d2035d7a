import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { appRoutes } from "../support/bundle-app.ts";
import { inCell, onPage } from "../support/cells.ts";
import { type Harness, type Mcp, startHarness } from "../support/harness.ts";

let h: Harness;
let mcp: Mcp;
let pages = 0;

const LOG = `<script>log = []; addEventListener("click", (e) => log.push(e.composedPath()[0].id), true)</script>`;

function serve(html: string, site = "a") {
  const path = `/page-${++pages}`;
  h.site.routes[path] = `<!doctype html>${LOG}${html}`;
  return h.site.url(path, site);
}
const on = (html: string, code, ...args) => onPage(mcp, serve(html), code, ...args);

beforeAll(async () => {
  const routes = { ...(await appRoutes("react-form")), ...(await appRoutes("editor")), "POST /order": "" };
  h = await startHarness({ routes, grantSites: ["a", "sub.a", "b"] });
  mcp = await h.mcp();
});
afterAll(() => h?.close());

describe("click", () => {
  test("waits for the element to appear, be enabled, be uncovered and stand still", async () => {
    const html = `<div id="cover" style="position: fixed; inset: 0; z-index: 1"></div><div style="height: 3000px"></div><script>
      const pause = () => new Promise((resolve) => setTimeout(resolve, 60));
      async function start() {
        await pause();
        document.body.insertAdjacentHTML("beforeend", '<button id="go" disabled>Go</button>');
        go.onclick = (event) => log.push(event.isTrusted, go.getAnimations().length);
        await pause();
        go.disabled = false;
        await pause();
        cover.remove();
        go.animate({ marginLeft: ["0", "500px"] }, 400);
      }</script>`;
    const log = await on(html, async () => {
      await js("void start()");
      await click("#go");
      return js("log");
    });
    expect(log).toEqual(["go", true, 0]);
  });

  test("says what it waited for and what it saw, and never quotes the selector", async () => {
    const html = `<button id="off" disabled>a</button><button id="unseen" hidden>b</button><a class="two">c</a><a class="two">d</a>
      <p style="position: relative"><button id="under">e</button><span class="veil" style="position: absolute; inset: -5px"></span>`;
    const [messages, log] = await on(html, async () => {
      const selectors = ["#off", "#unseen", "#under", "#secret", ".two", "secret["];
      const failures = selectors.map((selector) => failure(click(selector, { timeoutSec: 0.1 })));
      return [await Promise.all([...failures, failure(click("#off", { force: true }))]), await js("log")];
    });
    expect(messages).toEqual([
      expect.stringMatching(/^Waited 0.1 s for one visible, enabled, still .* but @e\d+ button a is disabled.$/),
      expect.stringContaining("button b is hidden"),
      expect.stringMatching(/button e is covered by @e\d+ <span.veil>/),
      expect.stringContaining("nothing matches"),
      expect.stringMatching(/^ambiguous_target: .*2 visible elements/),
      expect.stringContaining("not valid CSS"),
      expect.stringContaining('Unknown option "force"'),
    ]);
    expect(messages.join()).not.toContain("secret");
    expect(log).toEqual([]);
  });

  test("ignores hidden twins, and takes points, buttons and counts", async () => {
    const html = `<button hidden>a</button><button id="shown" style="position: fixed; inset: 0 auto auto 0; padding: 20px"
      ondblclick="log.push('double')" oncontextmenu="log.push('menu'); return false">b</button>`;
    const log = await on(html, async () => {
      await click("button", { clickCount: 2 });
      await click({ x: 10, y: 10 }, { button: "right" });
      return js("log");
    });
    expect(log).toEqual(["shown", "shown", "double", "menu"]);
  });

  test("reaches nested shadow roots, wrapped links, styled checkboxes and a scrolled list", async () => {
    const html = `<div id="host"></div><p style="width: 12ch; font-family: monospace">aaaaaaaa <a id="wrapped" href="#">bb cc</a></p>
      <label style="position: relative"><input id="box" type="checkbox"><i id="skin" style="position: absolute; inset: -5px"></i></label>
      <div style="height: 40px; overflow: auto"><div style="height: 200px"></div><button id="listed">x</button></div><script>
      const outer = host.attachShadow({ mode: "open" });
      outer.innerHTML = "<div>Slotted</div>";
      outer.firstChild.attachShadow({ mode: "open" }).innerHTML = '<button id="deep"><slot id="slot"></slot></button>';</script>`;
    const log = await on(html, async () => {
      for (const selector of ["#deep", "#wrapped", "#box", "#listed"]) await click(selector);
      return js("log");
    });
    expect(log).toEqual([expect.stringMatching(/deep|slot/), "wrapped", "skin", "box", "listed"]);
  });

  test("a node reaches into a closed shadow root, and is refused once it has gone", async () => {
    const html = `<div id="host"><template shadowrootmode="closed"><input aria-label="Inside">
      <button onclick="log.push(this.previousElementSibling.value); this.remove()">Shut</button></template></div>`;
    const seen = await on(html, async () => {
      const { nodes } = await accessibilitySnapshot();
      const [field, button] = ["textbox", "button"].map((role) => nodes.find((node) => node.role === role));
      await fillInput(field, "hi");
      await click(button);
      return [await js("log"), await failure(click(button))];
    });
    expect(seen).toEqual([["host", "hi"], expect.stringContaining("no longer in the page")]);
  });

  test("works under a strict policy with Trusted Types, and leaves no global behind", async () => {
    const policy = "default-src 'none'; require-trusted-types-for 'script'";
    h.site.routes["/strict"] = { headers: { "content-security-policy": policy }, body: "<input><input type=checkbox>" };
    const seen = await onPage(mcp, h.site.url("/strict"), async () => {
      const before = await js(() => Reflect.ownKeys(window).length);
      await fillInput("input:not([type])", "typed");
      await click("[type=checkbox]");
      const state = await js("const box = document.querySelector('[type=checkbox]'); box.checked");
      return [await pageText(), state, before];
    });
    expect(seen).toEqual(["typed", true, await inCell(mcp, () => js(() => Reflect.ownKeys(window).length))]);
  });
});

describe("frames", () => {
  const inner = (name: string) =>
    `<div style="height: 400px"></div><input aria-label="${name} field"><button onclick="this.textContent = '${name} got ' + this.previousSibling.value">${name}</button>`;
  const frame = (name: string, site: string) =>
    `<div style="height: 900px"></div><iframe style="margin-left: 90px; border: 9px solid" src="${serve(inner(name), site)}"></iframe>`;

  test("nodes of every permitted frame can be filled and clicked; another site's frame stays closed", async () => {
    const html = frame("own", "a") + frame("sibling", "sub.a") + frame("other", "b") + frame("closed", "c");
    const { text, names } = await on(html, async () => {
      const { nodes } = await accessibilitySnapshot();
      for (const name of ["own", "sibling", "other"]) {
        await fillInput(
          nodes.find((node) => node.name === `${name} field`),
          "hi",
        );
        await click(nodes.find((node) => node.role === "button" && node.name === name));
      }
      return { text: await pageText(), names: nodes.map((node) => node.name) };
    });
    expect(text.match(/\w+ got \w*/g)).toEqual(["own got hi", "sibling got hi", "other got hi"]);
    expect(text + names.join()).not.toContain("closed");
  });

  test("selectors reach a cross-site frame, also after switchTab, if its site is granted", async () => {
    const seen = await on(frame("other", "b") + frame("closed", "c"), async () => {
      const tab = await currentTab();
      const fromTop = await waitForElement("button", { timeoutSec: 0 });
      const target = await iframeTarget("b.localhost");
      await switchTab(target);
      await fillInput("input", "hi");
      await click("button");
      await switchTab(tab);
      const text = await js(() => document.querySelector("button").textContent, { targetId: target.targetId });
      const closed = await failure(
        js("document.body.innerText", { targetId: (await iframeTarget("c.localhost")).targetId }),
      );
      return [fromTop, target.type, text, closed, await iframeTarget("nowhere")];
    });
    expect(seen).toEqual([true, "iframe", "other got hi", expect.stringContaining("site_not_granted"), null]);
  });
});

describe("fillInput", () => {
  test("a React form sends the typed values", async () => {
    await onPage(mcp, h.site.url("/react-form"), async () => {
      await fillInput("#name", "Ada Lovelace");
      await selectOption("#size", "Large");
      await click("#gift");
      await fillInput("#day", "2030-01-31");
      await fillInput("#phone", "5551234567");
      await click("button");
      await waitForElement("#sent");
    });
    expect(h.site.received("/order").map(({ body }) => JSON.parse(body))).toEqual([
      { name: "Ada Lovelace", size: "l", gift: true, day: "2030-01-31", phone: "(555) 123-4567" },
    ]);
  });

  test("a ProseMirror editor's model holds the replaced, then the appended lines", async () => {
    const models = await onPage(mcp, h.site.url("/editor"), async () => {
      const after = (text, options) => fillInput(".ProseMirror", text, options).then(() => js("paragraphs()"));
      return [
        await after("one\ntwo\nthree"),
        await after("\nfour\nfive\nsix", { clearFirst: false }),
        await after("at once", { keys: false }),
        await after(""),
      ];
    });
    expect(models).toEqual([
      ["one", "two", "three"],
      ["one", "two", "three", "four", "five", "six"],
      ["at once"],
      [""],
    ]);
  });

  test("any text reads back exactly, from every kind of field", async () => {
    const fields = [
      ["<input value='old'>", "Zoë 東京 שלום 👩‍💻"],
      ["<input value='old'>", "Zoë 東京 שלום 👩‍💻", { keys: false }],
      ["<input value='old'>", "~`!@#$%^&*()_+-={}[]|\\:;\"'<>,.?/ aZ09"],
      ["<input value='old'>", ""],
      ["<textarea>old\nlines</textarea>", "a\tb\n\nc"],
      ["<input type='number' value='7'>", "-12.5"],
      ["<input type='date'>", "2030-01-31"],
      ["<input type='time'>", "23:05"],
      ["<input type='range'>", "70"],
      ["<input type='color'>", "#ff8800"],
      ["<input type='email' value='a@b'>", ".test", { clearFirst: false }, "a@b.test"],
      ["<textarea>x\ny</textarea>", "z", { clearFirst: false }, "x\nyz"],
    ];
    const values = await on(
      fields.map(([html], index) => `<p id="p${index}">${html as string}</p>`).join(""),
      async (fields) => {
        for (const [index, [, text, options]] of fields.entries()) await fillInput(`#p${index} > *`, text, options);
        return js(() => [...document.querySelectorAll("p > *")].map((field) => field.value));
      },
      fields,
    );
    expect(values).toEqual(fields.map(([, text, , whole]) => whole ?? text));
  });

  test("types trusted keys, follows the focus, and lets the last key take the field away", async () => {
    const html = `<p oninput="event.isTrusted && event.target.nextSibling?.focus()"><input id="first"><input><input></p>
      <input id="one" onkeydown="log.push(event.isTrusted && event.key)" onchange="log.push('change')">
      <form action="/sent"><input name="q"></form>`;
    const seen = await on(html, async () => {
      await fillInput("#first", "123");
      await fillInput("#one", "aB");
      const page = await js(() => [[...document.querySelectorAll("p input")].map((box) => box.value), log]);
      const navigated = waitForEvent("Page.frameNavigated");
      await fillInput("[name=q]", "go\n");
      return [...page, new URL((await navigated).params.frame.url).search];
    });
    expect(seen).toEqual([["1", "2", "3"], ["a", "B", "change"], "?q=go"]);
  });

  test("refuses what cannot be filled, without the text, and types nowhere else", async () => {
    const html = `<input id="fixed" readonly><input id="day" type="date" value="2020-02-02"><select><option>One</select>
      <input id="behind"><dialog><input id="modal"></dialog>`;
    const [messages, values] = await on(html, async () => {
      const quick = { timeoutSec: 0.1 };
      const messages = [];
      for (const target of ["#fixed", "#day", "select"])
        messages.push(await failure(fillInput(target, "secret", quick)));
      messages.push(await failure(selectOption("select", "secret", quick)));
      await js(() => document.querySelector("dialog").showModal());
      messages.push(await failure(fillInput("#behind", "secret", quick)));
      return [messages, await js("[day.value, behind.value, modal.value]")];
    });
    const expected = ["is read-only", "2030-01-31", "Use selectOption", 'has only "One"', "does not take the focus"];
    expect(messages).toEqual(expected.map((part) => expect.stringContaining(part)));
    expect(messages.join()).not.toContain("secret");
    expect(values).toEqual(["2020-02-02", "", ""]);
  });
});

test("selectOption waits for its options, and chooses several", async () => {
  const html = `<select multiple onchange="log.push(this.selectedOptions.length)"><option selected>a</option></select>`;
  const seen = await on(html, async () => {
    const chosen = selectOption("select", ["b", "See"]);
    await js(() => (document.querySelector("select").innerHTML += "<option>b<option value=c> See "));
    return [await chosen, await js("log")];
  });
  expect(seen).toEqual([["b", "c"], [2]]);
});

test("a dialog that a change opens is no failure of selectOption or fillInput, but one that was open is", async () => {
  const html = `<p onchange="alert(event.target.value)"><select><option>a<option value="b">Bee</select><input type="date">`;
  const seen = await on(html, async () => {
    const answer = async () => {
      const { dialog } = await pageInfo();
      await handleDialog({ accept: true });
      return dialog.message;
    };
    return [
      await selectOption("select", "Bee"),
      await failure(fillInput("input", "2020-02-02")),
      await answer(),
      await failure(fillInput("input", "2030-01-31")),
      await failure(selectOption("select", "a")),
      await answer(),
    ];
  });
  const refused = expect.stringContaining("dialog_open");
  expect(seen).toEqual([["b"], refused, "b", "did not fail", refused, "2030-01-31"]);
});

test("pressKey knows names and modifiers, and typeText sends no keys", async () => {
  const html = `<input id="field" onkeydown="log.push([event.key, event.code, event.keyCode, event.ctrlKey].join())">`;
  const [value, log] = await on(html, async () => {
    await js("field.focus()");
    await typeText("old");
    await pressKey("a", { ctrl: true });
    await pressKey("2", 8);
    await pressKey("spacebar");
    await pressKey("x", ["Shift"]);
    await pressKey("ARROWLEFT");
    await pressKey("é");
    await pressKey("Return");
    await pressKey("Esc");
    return js("[field.value, log]");
  });
  expect(value).toBe("@ éX");
  expect(log).toEqual([
    "a,KeyA,65,true",
    "@,Digit2,50,false",
    " ,Space,32,false",
    "X,KeyX,88,false",
    "ArrowLeft,ArrowLeft,37,false",
    "é,,0,false",
    "Enter,Enter,13,false",
    "Escape,Escape,27,false",
  ]);
});

test("a capital letter implies Shift, except in a shortcut", async () => {
  const html = `<input id="field" onkeydown="log.push(event.key + ' ' + event.shiftKey)">`;
  const log = await on(html, async () => {
    await js("field.focus()");
    for (const modifiers of [[], ["Control"], ["Meta"], ["Control", "Shift"]]) await pressKey("Z", modifiers);
    return js("log");
  });
  expect(log).toEqual(["Z true", "z false", "z false", "Z true"]);
});

test("scroll turns the wheel once", async () => {
  const html = `<div style="height: 5000px"></div><script>onscroll = () => (document.body.id = "at-" + scrollY)</script>`;
  const reached = await on(html, async () => {
    await scroll(50, 50, 500);
    const down = await waitForElement("#at-500");
    await scroll(50, 50);
    return [down, await waitForElement("#at-200")];
  });
  expect(reached).toEqual([true, true]);
});
