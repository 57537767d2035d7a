import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import png from "@jimp/js-png";
import { describe, expect, test } from "vitest";
import { actingStage } from "../support/acting.ts";
import { scripts } from "../support/libraries.ts";

// On a screen of double density, where a screenshot's pixels would not be those that input takes.
const stage = actingStage(["pickers"], { flags: ["--force-device-scale-factor=2"] });
const { on, onApp, serve } = stage;
const has = (part: string) => expect.stringContaining(part);

describe("a click reaches its target or nothing", () => {
  const veil = (tag: string) =>
    `<${tag} id="veil" hidden style="position: fixed; inset: 0; width: 100%; height: 100%" onmousedown="log.push('pressed')"></${tag}>`;

  test.each([
    ["on arrival", "onpointerenter", "div"],
    ["as a frame, on arrival", "onpointerenter", "iframe"],
  ])("under an overlay that comes %s", async (_, event, tag) => {
    const html = `<button id="go" ${event}="veil.hidden = false; veil.contentWindow?.addEventListener('click', () => log.push('frame'))">Go</button>${veil(tag)}`;
    const seen = await on(html, async () => [await failure(click("#go", { timeoutSec: 0.3 })), await js("log")]);
    expect(seen).toEqual([expect.stringMatching(/button Go is covered by @e\d+ (<div#veil>|iframe)/), []]);
  });

  test("under one that comes and goes at any moment of the click", async () => {
    const html = `<button id="go" onclick="log.push('acted')">Go</button>${veil("div")}<script>
      let ticks = 0; setInterval(() => (veil.hidden = ticks++ % 3 > 0), 1)</script>`;
    const log = await on(html, async () => {
      for (let round = 0; round < 20; round++) await click("#go");
      return js("log");
    });
    expect(log).toEqual(Array.from({ length: 20 }, () => ["go", "acted"]).flat());
  });

  test("when the press itself moves or covers it", async () => {
    const html = `<input onblur="message.hidden = false"><p id="message" hidden style="height: 90px">Required</p>
      <div><button id="send">Send</button></div><button id="menu" onmousedown="veil.hidden = false">Menu</button>${veil("div")}`;
    const log = await on(html, async () => {
      await fillInput("input", "x");
      await click("#send");
      await click("#menu");
      return js("log");
    });
    expect(log).toEqual(["send", "menu"]);
  });

  test.each(["a", "sub.a", "b"])("in a frame of %s under a banner", async (site) => {
    const inner = serve(`<button onclick="textContent = 'Paid'" style="width: 200px">Pay</button>`, site);
    const html = `<iframe src="${inner}" style="transform: scale(1.5); transform-origin: 0 0"></iframe>
      <div id="banner" style="position: fixed; inset: 0">Cookies</div>`;
    const seen = await on(html, async () => {
      const covered = await failure(click({ role: "button", name: "Pay" }, { timeoutSec: 0.5 }));
      await js("banner.style.width = '220px'");
      await click({ role: "button", name: "Pay" });
      return [covered, await waitForElement({ text: "Paid" }), await js("log")];
    });
    expect(seen).toEqual([expect.stringMatching(/is covered by @e\d+ <div#banner>/), true, []]);
  });

  test("and not the button that lies in the middle of it, nor a point outside the viewport", async () => {
    const html = `<div id="row" style="display: flex; justify-content: center; cursor: pointer"><button id="remove">Delete</button>
      <span style="position: absolute; left: 0; pointer-events: none">Invoice</span></div>`;
    const seen = await on(html, async () => {
      await click("#row");
      return [await failure(click({ x: 10, y: 5000 })), await js("log")];
    });
    expect(seen).toEqual([has("outside the viewport"), ["row"]]);
  });

  test("with the middle and the right button too", async () => {
    const html = `<button id="go" onauxclick="log.push(event.button)" oncontextmenu="return false">Go</button>`;
    const log = await on(html, async () => {
      for (const button of ["middle", "right"]) await click("#go", { button });
      return js("log");
    });
    expect(log).toEqual([1, 2]);
  });

  test("on a page that Prototype.js has altered", async () => {
    const html = `${scripts("prototype-js-core/prototype.js")}<input id="field"><select id="list"><option>a<option>b</select>
      <input type="checkbox" id="box"><button id="go">Go</button>`;
    const seen = await on(html, async () => {
      await fillInput("#field", "typed");
      await selectOption("#list", "b");
      await setChecked("#box");
      await click("#go");
      return js("[Prototype.Version, field.value, list.value, box.checked, log]");
    });
    expect(seen).toEqual([has("1.7"), "typed", "b", true, ["box", "go"]]);
  });

  test.each([1, 1.5, 0.5])("at a point of a screenshot, with the page zoomed by %f", async (zoom) => {
    const html = `<body style="height: 3000px"><i id="dot" style="position: absolute; left: 400px; top: 1200px; padding: 3px; background: #f00"></i>`;
    await on(html, () => js("scrollTo(0, 1000)"));
    const setZoom = async (factor: number) => {
      const { tab_id: tabId } = await stage.mcp.must("browser_repl", { code: "await currentTab()" });
      await stage.h.browser.inExtension(`chrome.tabs.setZoom(${tabId}, ${factor})`);
      await stage.mcp.must("browser_repl", { code: `while (await js("devicePixelRatio") !== ${2 * factor});` });
    };
    await setZoom(zoom);
    const shot = await stage.mcp.must("browser_repl", {
      code: "await repl.emitImage({ path: await captureScreenshot() })",
    });
    const failed = await stage.mcp.call("browser_repl", { code: `await click("#none", { timeoutSec: 0 })` });
    const points = await Promise.all([shot, failed].map(redPointIn));
    const code = `for (const point of ${JSON.stringify(points)}) await click(point); await js("log")`;
    const { value } = await stage.mcp.must("browser_repl", { code });
    await setZoom(1);
    expect(value).toEqual(["dot", "dot"]);
  });
});

/** The middle of what is red in a reply's image, by any factor that the reply gives. */
async function redPointIn(reply) {
  const { data } = reply.raw.content.find(({ type }) => type === "image");
  const { width, data: pixels } = png().decode(Buffer.from(data, "base64"));
  const red = [];
  for (let at = 0; at < pixels.length; at += 4) if (pixels[at] > 200 && pixels[at + 1] < 60) red.push(at / 4);
  const factor = Number(/multiply a point in it by ([\d.]+\d)/.exec(JSON.stringify(reply.content))?.[1] ?? 1);
  const mean = (of) => (red.reduce((sum, place) => sum + of(place) + 0.5, 0) / red.length) * factor;
  return { x: mean((place) => place % width), y: mean((place) => Math.floor(place / width)) };
}

test("hover shows a menu, and scrollTo makes a list load more", async () => {
  const html = `<style>#menu:not(:hover) a { display: none }</style><div id="menu">More <a id="item" href="#">Archive</a></div>
    <div style="height: 100px; overflow: auto; margin-top: 2000px"><div style="height: 900px"></div><p id="last">Last</p></div>
    <p id="stuck" style="position: fixed; top: -90px">Away</p>
    <script>new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && last.after("Loaded")).observe(last)</script>`;
  const seen = await on(html, async () => {
    await hover("#menu");
    await click("#item");
    await scrollTo("#last");
    const stuck = await failure(scrollTo("#stuck", { timeoutSec: 0 }));
    return [await js("log"), await waitForElement({ text: "Loaded" }), stuck];
  });
  expect(seen).toEqual([["item"], true, has("no scrolling helps")]);
});

describe("setChecked", () => {
  test("reaches a box behind its label, however that is styled, and clicks only when it must", async () => {
    const styles = [
      "display: none",
      "opacity: 0; width: 0; height: 0",
      "position: absolute; left: -9999px",
      "position: absolute; clip: rect(0 0 0 0)",
    ];
    const html = styles
      .map(
        (style, n) =>
          `<p><input type="checkbox" id="box${n}" style="${style}"><label for="box${n}">Box ${n} <a href="/away">the long terms</a> ok</label>`,
      )
      .join("");
    const seen = await on(html, async () => {
      const states = () => js("[...document.querySelectorAll('input')].map((box) => box.checked)");
      for (const n of [0, 1, 2, 3]) await click(`#box${n}`);
      const clicked = await states();
      for (const n of [0, 1, 2, 3]) await setChecked({ role: "checkbox", name: `Box ${n}` }, n === 0);
      return [clicked, await states()];
    });
    expect(seen).toEqual([
      [true, true, true, true],
      [true, false, false, false],
    ]);
  });

  test("takes switches, radio buttons and boxes of three states, and says what it cannot do", async () => {
    const html = `<button id="slow" role="switch" aria-checked="false" onclick="setTimeout(() => (ariaChecked = 'true'), 200)">Slow</button>
      <p onclick="innerHTML = innerHTML.replace('false', 'true')"><b id="redrawn" role="checkbox" aria-checked="false">Redrawn</b></p>
      <input id="all" type="checkbox"><label><input id="one" type="radio">One</label><input id="off" type="checkbox" disabled>
      <p onclick="innerHTML = innerHTML"><b id="stuck" role="checkbox" aria-checked="false">Stuck</b></p><button id="plain">Plain</button><script>all.indeterminate = true</script>`;
    const seen = await on(html, async () => {
      await setChecked("#slow");
      await setChecked("#redrawn");
      await setChecked("#all", false);
      await setChecked({ text: "One" });
      await setChecked("#off", false);
      return [
        await js("[slow.ariaChecked, redrawn.ariaChecked, all.checked, all.indeterminate, one.checked]"),
        await failure(setChecked("#one", false)),
        await failure(setChecked("#off", true, { timeoutSec: 0 })),
        await failure(setChecked("#plain")),
        await failure(setChecked("#stuck")),
      ];
    });
    expect(seen).toEqual([
      ["true", "true", false, false, true],
      has("Check another"),
      has("is disabled"),
      has("Use click"),
      has("Stuck was clicked, and is unchecked"),
    ]);
  });
});

describe("selectOption", () => {
  test("chooses in react-select of every kind, and in a virtual list", async () => {
    const seen = await onApp("/pickers", async () => {
      const returned = [
        await selectOption({ label: "One" }, "JavaScript"),
        await selectOption({ label: "One" }, "java"),
        await selectOption({ label: "Plain" }, "Zig"),
        await selectOption({ label: "Many" }, ["Rust", "Java"]),
        await selectOption({ label: "Remote" }, "Oslo"),
        await selectOption({ label: "Long" }, "Item 250"),
      ];
      return [returned.flat(), await js("chosen")];
    });
    expect(seen).toEqual([
      ["JavaScript", "Java", "Zig", "Rust", "Java", "Oslo", "Item 250"],
      { One: ["java"], Plain: ["zig"], Many: ["rust", "java"], Remote: ["found Oslo"], Stubborn: [], Long: [250] },
    ]);
  });

  test("opens a combobox that draws its choice as an option", async () => {
    const html = `<div id="box" role="combobox" aria-expanded="false" onclick="list.hidden = !list.hidden; ariaExpanded = !list.hidden">
      <p id="shown" role="option" aria-selected="true">Java</p>
      <ul id="list" role="listbox" hidden onclick="shown.textContent = event.target.textContent"><li role="option">Java<li role="option">Rust</ul></div>`;
    const seen = await on(html, async () => [
      await selectOption("#box", "Java"),
      await selectOption("#box", "Rust"),
      await pageText("#box"),
    ]);
    expect(seen).toEqual([["Java"], ["Rust"], "Rust"]);
  });

  test("leaves exactly the choices in a listbox of several", async () => {
    const options = ["a", "b", "c"].map((name) => `<li role="option" aria-selected="${name !== "c"}">${name}`).join("");
    const html = `<ul role="listbox" aria-multiselectable="true" onclick="event.target.ariaSelected = event.target.ariaSelected === 'false'">${options}</ul>`;
    const chosen = await on(html, async () => {
      await selectOption({ role: "listbox" }, ["b", "c"]);
      return js("[...document.querySelectorAll('[aria-selected=true]')].map((option) => option.textContent)");
    });
    expect(chosen).toEqual(["b", "c"]);
  });

  test("throws, as fillInput and setChecked do, when React keeps its own state", async () => {
    const seen = await onApp("/pickers", async () => [
      await failure(selectOption({ label: "One" }, "Jav", { timeoutSec: 1.5 })),
      await failure(selectOption({ label: "One" }, ["Rust", "Zig"])),
      await failure(selectOption({ label: "Stubborn" }, "Rust")),
      await failure(selectOption({ label: "Fixed select" }, "b")),
      await failure(fillInput({ label: "Fixed text" }, "new")),
      await failure(setChecked({ label: "Fixed box" })),
    ]);
    expect(seen).toEqual([
      has('has only "Java", "JavaScript"'),
      ...Array(5).fill(expect.stringMatching(/^input_mismatch/)),
    ]);
  });
});

describe("drag", () => {
  test.each([
    ["as an HTML drag", false],
    ["by pointer events", true],
  ])("reorders a sortable list %s", async (_, forceFallback) => {
    const html = `<ul id="list">${["A", "B", "C", "D"].map((name) => `<li style="padding: 10px">${name}`).join("")}</ul>
      ${scripts("sortablejs/Sortable.js")}<script>new Sortable(list, { animation: 150, forceFallback: ${forceFallback}, onEnd: () => (list.title += list.innerText.replaceAll("\\n", "") + ".") })</script>`;
    const orders = await on(html, async () => {
      await drag({ text: "A" }, { text: "C" });
      await waitForElement("[title$='.']");
      await drag({ text: "D" }, { text: "B" });
      await waitForElement("[title*='.D']", { timeoutSec: 2 });
      return js("list.title");
    });
    expect(orders).toBe("BCAD.DBCA.");
  });

  test("carries data to a zone out of view, moves a slider to a point, and throws where nothing takes the drop", async () => {
    const html = `<input id="slider" type="range" value="50" style="position: absolute; left: 100px; top: 100px; width: 200px">
      <p id="card" draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'card 7')">Card</p><p id="wall">Wall</p>
      <p id="zone" style="margin-top: 2000px" ondragover="return false" ondrop="textContent = event.dataTransfer.getData('text/plain'); return false">Zone</p>`;
    const seen = await on(html, async () => {
      await drag("#slider", { x: 400, y: 110 });
      const refused = await failure(drag("#card", "#wall"));
      await drag("#card", "#zone");
      return [await js("slider.value"), refused, await waitForElement({ text: "card 7" })];
    });
    expect(seen).toEqual(["100", has("takes no drop"), true]);
  });
});

test("uploadFile answers the chooser of a button or a drop zone, with what writeFile wrote", async () => {
  const html = `<button onclick="pick(true)">Attach</button><div onclick="setTimeout(pick, 50)">Drop files here</div>
    <form action="/sent"><button type="submit">Send</button></form><script>
    function pick(multiple = false) {
      const input = Object.assign(document.createElement("input"), { type: "file", multiple });
      input.onchange = async () => {
        for (const file of input.files) document.body.append(Object.assign(document.createElement("p"), { textContent: file.name + "=" + await file.text() }));
      };
      input.click();
    }</script>`;
  const [path, ...seen] = await on(html, async () => {
    const paths = [await writeFile("a.txt", "Zoë"), await writeFile("b.bin", new Uint8Array([104, 105]))];
    await uploadFile({ role: "button", name: "Attach" }, paths);
    await uploadFile({ text: "Drop files here" }, await writeFile("c.txt", "third"));
    await waitForElement({ text: "third" });
    return [
      paths[0],
      await js("[...document.querySelectorAll('p')].map((line) => line.textContent).sort()"),
      await failure(uploadFile({ text: "Drop files here" }, paths)),
      await failure(uploadFile({ text: "Send" }, paths)),
    ];
  });
  expect(readFileSync(path, "utf8")).toBe("Zoë");
  expect(seen).toEqual([["a.txt=Zoë", "b.bin=hi", "c.txt=third"], has("only one file"), has("not a file input")]);
});

test("uploadFile waits for the upload that a drop zone starts, so that the form is not sent without it", async () => {
  stage.h.site.routes["POST /slow"] = () => delay(500, "");
  const html = `<div id="zone">Drop <input type="file" hidden onchange="fetch('/slow', { method: 'POST' }).then(() => log.push('uploaded'))"></div>
    <button id="send">Send</button>`;
  const log = await on(html, async () => {
    await uploadFile("#zone", await writeFile("slow.txt", "slow"));
    await click("#send");
    return js("log");
  });
  expect(log).toEqual(["uploaded", "send"]);
});

test("readFile gives text or bytes, and keeps to the folders", async () => {
  const seen = await on(
    "",
    async (outside) => {
      const latin = await writeFile("latin.csv", new Uint8Array([90, 111, 235]));
      return [
        await readFile(await writeFile("marked.txt", "\ufeffZoë\r\n")),
        await failure(readFile(latin)),
        await readFile("latin.csv", { encoding: "windows-1252" }),
        [...(await readFile(latin, { encoding: "bytes" }))],
        await failure(readFile(outside)),
        await failure(writeFile(outside, "overwritten")),
        await failure(writeFile("data.json", { a: 1 })),
      ];
    },
    stage.h.workspace.write("private.txt", "private"),
  );
  const refused = has("path_not_allowed");
  expect(seen).toEqual([
    "Zoë\r\n",
    has("not valid utf-8"),
    "Zoë",
    [90, 111, 235],
    refused,
    refused,
    has("JSON.stringify"),
  ]);
});

test("goBack, reload and waitForUrl follow pages and routes", async () => {
  const second = serve(
    `<h1>Second</h1><button onclick="setTimeout(() => history.pushState(0, '', '?q=caf%C3%A9'), 50)">Route</button>`,
  );
  const first = serve(`<h1>First</h1><a href="${second}">Next</a>`);
  const seen = await on(
    "",
    async (first) => {
      await newTab(first);
      const noEarlier = await failure(goBack());
      await click({ text: "Next" });
      await click({ text: "Route" });
      const waits = [
        await waitForUrl("q=café"),
        await waitForUrl(/\?q=/g),
        await waitForUrl("never", { timeoutSec: 0.1 }),
      ];
      await js("document.body.innerHTML = '<h1>Changed</h1>'");
      await reload();
      const reloaded = await pageText("h1");
      await goBack();
      await goBack();
      return [noEarlier, waits, reloaded, await pageText("h1")];
    },
    first,
  );
  expect(seen).toEqual([has("no earlier page"), [true, true, false], "Second", "First"]);
});

test("reload does not send a form again, and goBack starts from the page that a click leads to", async () => {
  const thanks = serve("<h1>Thanks</h1>");
  stage.h.site.routes["POST /pay"] = () => delay(200, "<h1>Paid</h1>");
  stage.h.site.routes["POST /book"] = { status: 303, headers: { location: thanks } };
  const html = `<h1>Cart</h1><form method="post"><button formaction="/pay">Pay</button><button formaction="/book">Book</button></form>`;
  const seen = await on(html, async () => {
    await click({ text: "Pay" });
    const refused = await failure(reload());
    await goBack();
    await click({ text: "Book" });
    await reload();
    const reloaded = await pageText("h1");
    await goBack();
    await click({ text: "Book" });
    await goBack();
    return [refused, reloaded, await pageText("h1")];
  });
  expect(seen).toEqual([has("would send again"), "Thanks", "Cart"]);
  expect([stage.h.site.count("/pay"), stage.h.site.count("/book")]).toEqual([1, 2]);
});

test("js keeps the content of a Set, a Map and an Error, and repl.write shows all its arguments", async () => {
  const code = `repl.write(...(await js(() => [new Set([1]), new Map([["a", 2]])])), (await js(() => new RangeError("far"))).message)`;
  const { content } = await stage.mcp.must("browser_repl", { code });
  expect(content[0].text).toBe('Set(1) { 1 } Map(1) { "a" => 2 } far');
});
