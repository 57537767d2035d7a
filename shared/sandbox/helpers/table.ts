export interface HelperEntry<Name extends string = string> {
  name: Name;
  signature: string;
  description: string;
  /** Only xwebmcp has it, so a tool that uses it does not run on Kernel. */
  oursOnly: boolean;
}

const entry = <Name extends string>(name: Name, parameters: string, description: string): HelperEntry<Name> => ({
  name,
  signature: `${name}(${parameters})`,
  description,
  oursOnly: false,
});
const ours = <Name extends string>(row: HelperEntry<Name>): HelperEntry<Name> => ({ ...row, oursOnly: true });

/** The one list of helpers: it drives the sandbox's globals, `repl.help`, the validator and docs/helpers.md. */
export const HELPERS = [
  entry(
    "gotoUrl",
    "url",
    "Starts a navigation and returns Chrome's reply. Follow it with `waitForLoad` or `waitForElement`. A network failure does not throw: read `errorText`.",
  ),
  entry(
    "pageInfo",
    "",
    "Gives `{url, title, viewport, scroll, page, ready_state, dialog}`. While a dialog is open it gives `{dialog, url, title}` at once. On a site that is not permitted, `url` is the origin and `withheld` is true.",
  ),
  ours(
    entry(
      "pageText",
      "target?",
      "The text that a reader sees, in the whole page or in the target's first match. It covers open shadow roots and permitted frames; frames of another origin come last.",
    ),
  ),
  entry(
    "accessibilitySnapshot",
    "",
    "Gives `{url, title, nodes}`: a flat list of the page's nodes, then its permitted frames'. Each has `backendNodeId`, `role` and `name`, may have `value`, `checked`, `pressed`, `selected`, `expanded` and `disabled`, and is a target. Passwords are masked.",
  ),
  entry(
    "js",
    "expressionOrFunction, {arg?, targetId?}",
    "Runs code once in the page, awaits it and returns its value. A function is sent as text, so pass it values in `arg`. `NaN`, `-0` and bigints survive; a DOM node becomes `undefined`.",
  ),
  entry(
    "captureScreenshot",
    "path?, fullPage = false, maxDim?",
    "Saves a PNG, in the scratch folder by default, and returns its path. It is scaled down to fit `maxDim`, and always to fit 16,384 px.",
  ),
  entry(
    "click",
    'targetOrPoint, {button = "left", clickCount = 1, timeoutSec = 10}',
    "Waits until one match is visible, enabled, still and uncovered, scrolls to it and clicks with trusted events. Hidden matches do not count; two visible ones are an error. A point `{x, y}` is clicked at once.",
  ),
  entry(
    "fillInput",
    "target, text, {clearFirst = true, timeoutSec = 10, keys = true}",
    "Waits for an input, a textarea or an editor, focuses it once, clears it, types, then fires `input` and `change`. A line break presses Enter. `keys: false`, which only xwebmcp has, inserts the text in one step. Date, time, colour and range inputs take their standard format, such as `2030-01-31`.",
  ),
  ours(
    entry(
      "selectOption",
      "target, valueOrLabel, {timeoutSec = 10}",
      "Waits for a `<select>` to have the option, chooses it and returns the chosen values. Pass an array to choose several.",
    ),
  ),
  entry("typeText", "text", "Inserts text where the focus is, with no key events."),
  entry(
    "pressKey",
    "key, modifiers?",
    'Presses one character, or a named key of the US layout such as `Enter`, `Esc` or `ArrowDown`. Modifiers are `["Control"]`, `{ctrl: true}` or bits (Alt 1, Control 2, Meta 4, Shift 8). With Shift, `2` types `@`. With Control or Meta, a capital letter does not imply Shift.',
  ),
  entry("scroll", "x, y, dy = -300, dx = 0", "Turns the mouse wheel once over a point. A positive `dy` scrolls down."),
  entry(
    "uploadFile",
    "target, pathOrPaths",
    "Gives files to the first matching file input, visible or not, without waiting. They must be in the scratch folder or an allowed one.",
  ),
  ours(
    entry(
      "handleDialog",
      "{accept, promptText?}",
      "Answers the open alert, confirm, prompt or leave-page dialog, and returns its `{type, message, url, defaultPrompt}`.",
    ),
  ),
  entry("waitForLoad", "timeoutSec = 15", "True once the document has loaded, false if time runs out."),
  entry(
    "waitForElement",
    'target, {state = "visible", timeoutSec = 10}',
    "True once some match is `attached` or `visible`, or every match is `detached` or `hidden`; false if time runs out. It goes on across navigations.",
  ),
  entry(
    "waitForNetworkIdle",
    "idleSec = 0.5, timeoutSec = 30",
    "True once no request has been open for `idleSec`, false if time runs out.",
  ),
  entry(
    "waitForEvent",
    "method, {sessionId?, timeoutSec = 30, predicate?}",
    "The next debugger event of that name for which `predicate(event)` holds, or `null`. It listens from the moment of the call, so call it before the action and await it after.",
  ),
  ours(
    entry(
      "waitForDownload",
      "{timeoutSec = 30}",
      "Gives `{path, url, bytes}` of the next finished download, copied to the scratch folder. Call it before or after the click. It throws if time runs out.",
    ),
  ),
  entry("waitMs", "ms = 1000", "Sleeps. Prefer a wait that names its condition."),
  entry(
    "listTabs",
    "includeChrome = true",
    "The caller's tabs, each `{targetId, tabId, title, url}`. With `false`, only those on web pages.",
  ),
  entry("currentTab", "", "The attached tab's `{targetId, tabId, title, url}`."),
  entry(
    "switchTab",
    "idOrTab",
    "Attaches to a tab, or to a frame from `iframeTarget`, and returns its session id. The user's focus stays where it is.",
  ),
  entry(
    "newTab",
    'url = "about:blank"',
    "Opens a background tab, or reuses the attached one if it is blank, attaches to it and returns its target id once the address has committed.",
  ),
  entry("closeTab", "idOrTab?", "Closes a tab, by default the attached one."),
  entry(
    "ensureRealTab",
    "",
    "Attaches to a tab that shows a web page, unless the attached one does. Gives its `{targetId, url, title}`, or `null` if there is none.",
  ),
  entry(
    "iframeTarget",
    "urlPart",
    "The first cross-site frame whose address holds `urlPart`, as `{targetId, url, title, type}`, or `null`. Pass it to `switchTab`, or its `targetId` to `js`.",
  ),
  entry(
    "httpGet",
    "url, headers?, timeoutSec = 20",
    "Fetches an address from outside the page, without cookies, and returns the body as text. A status outside 200–299 throws.",
  ),
  entry(
    "cdp",
    "method, params?, sessionId?",
    "Sends one allowed DevTools Protocol command to the attached tab, to a session, or with `null` to the browser. It has 30 s.",
  ),
  entry(
    "drainEvents",
    "",
    "Returns and forgets the last 500 debugger events, each `{method, params, sessionId, time}`. Page, DOM, Runtime and Network events come without being enabled. An action's events can arrive just after it returns: use `waitForEvent` for those.",
  ),
];

export type HelperName = (typeof HELPERS)[number]["name"];

/** What cells have beside the helpers. */
export const REPL_API: HelperEntry[] = [
  entry("repl.write", "value", "Adds to the cell's output: a string as it is, anything else inspected."),
  entry("repl.emitImage", "dataUrlOrBytes | {bytes, mimeType?} | {path}", "Adds an image to the cell's output."),
  entry("repl.help", "name?", "Writes every signature, or the description of one helper."),
  ours(
    entry("repl.memory.get", "key", "A value kept on disk, which outlasts the REPL and the server, or `undefined`."),
  ),
  ours(entry("repl.memory.set", "key, value", "Keeps a JSON value.")),
  ours(entry("repl.memory.delete", "key", "Forgets a value, and tells whether there was one.")),
  ours(entry("repl.memory.keys", "", "The keys that have a value.")),
  entry(
    "webmcp.listTools",
    "{excludeCustom = false}",
    "The tools that are live in the caller's tabs, each with `tool_ref`, `name`, `description`, `inputSchema` and `source`.",
  ),
  entry(
    "webmcp.invokeTool",
    "refOrName, input?, {timeoutSec?, tabId?, url?}",
    "Calls a tool and gives its result, `{status, output, error_text, …}`. Check `status`: only a refusal throws.",
  ),
  entry(
    "webmcp.addCustomTools",
    "{namespace, tools, forceOverwriteNamespace = false}",
    "Adds definitions, each `{kind, match: {url_patterns}, tool: {name, description, inputSchema}, execute}`, for as long as this REPL lives. To keep one, pass its source to `install_tool`.",
  ),
  entry("webmcp.listCustomTools", "", "The custom tools' definitions, each with `id`, `namespace` and `name`."),
  entry("webmcp.removeCustomTool", "id", "Removes a tool that this REPL added, and tells whether it was there."),
];
