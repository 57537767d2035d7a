// The helpers of a `cdp` tool. Generated from xwebmcp's helper table by `npm run types`.

/** Starts a navigation and returns Chrome's reply. Follow it with `waitForLoad` or `waitForElement`. A network failure does not throw: read `errorText`. */
declare function gotoUrl(url: string): Promise<{ frameId: string; loaderId?: string; errorText?: string }>;

/** Starts going back one page in the tab's history. It throws if there is none. A tool that uses it does not run on Kernel. */
declare function goBack(): Promise<void>;

/** Starts loading the page again. It throws rather than send a form a second time. A tool that uses it does not run on Kernel. */
declare function reload(): Promise<void>;

/** True once the tab's address holds the text, as it is or decoded, or matches the RegExp; false if time runs out. Of a site that is not permitted only the origin is known. A tool that uses it does not run on Kernel. */
declare function waitForUrl(partOrRegExp: string | RegExp, options?: { timeoutSec?: number }): Promise<boolean>;

/** Gives `{url, title, viewport, scroll, page, ready_state, dialog}`. While a dialog is open it gives `{dialog, url, title}` at once. On a site that is not permitted, `url` is the origin and `withheld` is true. */
declare function pageInfo(): Promise<xwebmcp.PageInfo>;

/** Answers the open alert, confirm, prompt or leave-page dialog, and returns its `{type, message, url, defaultPrompt}`. A tool that uses it does not run on Kernel. */
declare function handleDialog(answer: { accept: boolean; promptText?: string }): Promise<xwebmcp.Dialog>;

/** The page as text, one line for a thing. A control's line starts with its ref, such as `@e14`, which is a target. What does not fit is folded: pass the fold's ref as `within`. `find` gives only the lines that hold all its words; `|` parts alternatives. A tool that uses it does not run on Kernel. */
declare function look(options?: { within?: xwebmcp.Target; find?: string; maxChars?: number }): Promise<string>;

/** The text that a reader sees, in the whole page or in a target; a CSS selector takes its first visible match. It covers shadow roots, permitted frames and PDFs. Tabs part a table's cells. `markdown` keeps headings, links, lists, code and tables. A tool that uses it does not run on Kernel. */
declare function pageText(target?: xwebmcp.Target | null, options?: { format?: "text" | "markdown" }): Promise<string>;

/** Gives `{columns, rows}` of the table or ARIA grid that the target is, holds or is in; by default the page's only one. Empty cells keep their place, and a cell that spans several gives its text in each. A tool that uses it does not run on Kernel. */
declare function readTable(target?: xwebmcp.Target): Promise<{ columns: string[]; rows: string[][] }>;

/** Gives `{url, title, nodes}`: a flat list of the page's nodes, then its permitted frames'. Each has `backendNodeId`, `role` and `name`, may have `value`, `checked`, `pressed`, `selected`, `expanded` and `disabled`, and is a target. Passwords are masked. `look` is far shorter, and also takes very large pages. */
declare function accessibilitySnapshot(): Promise<{ url: string; title: string; nodes: xwebmcp.AccessibilityNode[] }>;

/** Saves a PNG, in the scratch folder by default, and returns its path. Its pixels are the page's CSS pixels at any zoom and on any screen, so a point in it is one for `click`, unless it is scaled down to fit `maxDim` or 16,384 px. */
declare function captureScreenshot(path?: string | null, fullPage?: boolean, maxDim?: number): Promise<string>;

/** Waits until one match is visible, enabled, still and uncovered, scrolls to it and clicks with trusted events. Whatever comes under the pointer meanwhile is kept from the click. A point `{x, y}` of the viewport or of a screenshot is clicked at once. */
declare function click(targetOrPoint: xwebmcp.Target | xwebmcp.Point, options?: { button?: "left" | "right" | "middle" | "back" | "forward"; clickCount?: number; timeoutSec?: number }): Promise<void>;

/** Moves the pointer onto an element, as `click` would, and leaves it there. A tool that uses it does not run on Kernel. */
declare function hover(targetOrPoint: xwebmcp.Target | xwebmcp.Point, options?: { timeoutSec?: number }): Promise<void>;

/** Scrolls the page, and any list or frame on the way, until the element is in the middle. Do so with the last row of a list to make it load more. A tool that uses it does not run on Kernel. */
declare function scrollTo(target: xwebmcp.Target, options?: { timeoutSec?: number }): Promise<void>;

/** Turns the mouse wheel once over a point. A positive `dy` scrolls down. */
declare function scroll(x: number, y: number, dy?: number, dx?: number): Promise<void>;

/** Drags from one target or point to the middle of another, by pointer events or as an HTML drag, whichever the page uses. It throws if an HTML drag finds nothing that takes the drop. A tool that uses it does not run on Kernel. */
declare function drag(from: xwebmcp.Target | xwebmcp.Point, to: xwebmcp.Target | xwebmcp.Point, options?: { timeoutSec?: number }): Promise<void>;

/** Leaves `text` in an input, a textarea or an editor and returns `{value}`, or throws `input_mismatch`. A textarea or editor then holds exactly that, line breaks too. A one-line field may format or complete it; there a last line break presses Enter, and any other is refused. Date, time, colour and range inputs take their standard format, such as `2030-01-31`. Only xwebmcp has `verify: false`, which accepts what the page makes of the text, and `keys: false`, which inserts it in one step. */
declare function fillInput(target: xwebmcp.Target, text: string, options?: { clearFirst?: boolean; verify?: boolean; keys?: boolean; timeoutSec?: number }): Promise<{ value: string }>;

/** Clicks a checkbox, radio button or switch, native or ARIA, unless it is already as wanted. It throws `input_mismatch` if the page does not take the change. A tool that uses it does not run on Kernel. */
declare function setChecked(target: xwebmcp.Target, checked?: boolean, options?: { timeoutSec?: number }): Promise<void>;

/** Waits for a `<select>`, or an ARIA combobox or listbox, to have the option, chooses it and returns the chosen values. It opens, searches and scrolls a list as needed. Pass an array to choose several. It throws `input_mismatch` if the page does not take the choice. A tool that uses it does not run on Kernel. */
declare function selectOption(target: xwebmcp.Target, valueOrLabel: string | string[], options?: { timeoutSec?: number }): Promise<string[]>;

/** Gives files to a file input, visible or not, or through a button or drop zone that opens a file chooser, which only xwebmcp can; it then also waits for the upload that the page starts. A CSS selector takes its first match, without waiting. The files must be in the scratch folder or an allowed one. */
declare function uploadFile(target: xwebmcp.Target, pathOrPaths: string | string[], options?: { timeoutSec?: number }): Promise<void>;

/** Presses one character, a named key of the US layout such as `Enter`, `Esc` or `ArrowDown`, or a chord such as `Control+A`. `Mod` is Meta on a Mac and Control elsewhere. Chords are only xwebmcp's; Kernel takes the modifiers apart, as `["Control"]`, `{ctrl: true}` or bits (Alt 1, Control 2, Meta 4, Shift 8). With Shift, `2` types `@`. In a shortcut, a capital letter does not imply Shift. */
declare function pressKey(keyOrChord: string, modifiers?: xwebmcp.Modifiers): Promise<void>;

/** Inserts text where the focus is, with no key events. It throws if no field has the focus. */
declare function typeText(text: string): Promise<void>;

/** True once some match is `attached` or `visible`, or every match is `detached` or `hidden`; false if time runs out. It goes on across navigations. */
declare function waitForElement(target: xwebmcp.Target, options?: { state?: "attached" | "detached" | "visible" | "hidden"; timeoutSec?: number }): Promise<boolean>;

/** True once the document has loaded, false if time runs out. */
declare function waitForLoad(timeoutSec?: number): Promise<boolean>;

/** True once no request has been open for `idleSec`, false if time runs out. */
declare function waitForNetworkIdle(idleSec?: number, timeoutSec?: number): Promise<boolean>;

/** Sleeps. Prefer a wait that names its condition. */
declare function waitMs(ms?: number): Promise<void>;

/** The caller's tabs, each `{targetId, tabId, title, url}`. With `false`, only those on web pages. */
declare function listTabs(includeChrome?: boolean): Promise<xwebmcp.Tab[]>;

/** The attached tab's `{targetId, tabId, title, url}`. */
declare function currentTab(): Promise<xwebmcp.Tab>;

/** Attaches to a tab, or to a frame from `iframeTarget`, and returns its session id. The user's focus stays where it is. */
declare function switchTab(idOrTab: xwebmcp.TabRef): Promise<string>;

/** Opens a background tab, or reuses the attached one if it is blank, attaches to it and returns its target id once the address has committed. */
declare function newTab(url?: string): Promise<string>;

/** Closes a tab, by default the attached one. */
declare function closeTab(idOrTab?: xwebmcp.TabRef): Promise<void>;

/** Attaches to a tab that shows a web page, unless the attached one does. Gives its `{targetId, url, title}`, or `null` if there is none. */
declare function ensureRealTab(): Promise<{ targetId: string; url: string; title: string } | null>;

/** The first cross-site frame whose address holds `urlPart`, as `{targetId, url, title, type}`, or `null`. Pass it to `switchTab`, or its `targetId` to `js`. */
declare function iframeTarget(urlPart: string): Promise<{ targetId: string; url: string; title: string; type: string } | null>;

/** The tab's last 200 fetches, XHRs and form posts, oldest first, each `{id, method, url, status, type}`. It shows the API behind a page. A tool that uses it does not run on Kernel. */
declare function requests(filter?: { urlPart?: string; method?: string }): Promise<{ id: string; method: string; url: string; status: number | null; type: "fetch" | "xhr" | "form" }[]>;

/** `{requestHeaders, requestBody, responseHeaders, responseBody}` of one of `requests()`, without cookie and authorization values. A binary body is a `data:` address. A tool that uses it does not run on Kernel. */
declare function requestDetails(id: string): Promise<{ requestHeaders: Record<string, string>; requestBody: string | null; responseHeaders: Record<string, string>; responseBody: string | null }>;

/** Fetches an address from outside the page, without cookies, and returns the body as text. A status outside 200–299 throws. */
declare function httpGet(url: string, headers?: Record<string, string> | null, timeoutSec?: number): Promise<string>;

/** Gives `{path, url, bytes}` of the next finished download, copied to the scratch folder. Call it before or after the click. It throws if time runs out. A tool that uses it does not run on Kernel. */
declare function waitForDownload(options?: { timeoutSec?: number }): Promise<{ path: string; url: string; bytes: number }>;

/** The text of a file in the scratch folder or an allowed one, such as a download. `encoding` is a label such as `"windows-1252"`, or `"bytes"` for a `Uint8Array`. A tool that uses it does not run on Kernel. */
declare function readFile(path: string, options?: { encoding?: string }): Promise<xwebmcp.Data>;

/** Writes a file, text as UTF-8, and returns its full path, which `uploadFile` takes. A relative path is in the scratch folder, unless the working folder is an allowed one. A tool that uses it does not run on Kernel. */
declare function writeFile(path: string, textOrBytes: string | ArrayBuffer | ArrayBufferView): Promise<string>;

/** One step of a saved tool. Names in its target must match whole, and a line break never presses Enter. It waits for the effects that are listed, such as `{writes: "POST /issues/new 303", goesTo: "/issues/:id"}`, and gives the helper's value, or the tab that it opened. A missing target or effect, a refused write, a new error message or a sign-in page throws `step_failed`. A check stops at the first step with `writes`. A tool that uses it does not run on Kernel. */
declare function step(n: number, action: () => unknown, expected?: xwebmcp.Expectation): Promise<xwebmcp.Data>;

/** Runs code once in the page, awaits it and returns its value. A function is sent as text, so pass it values in `arg`. `NaN`, `-0`, bigints, Sets, Maps and Errors survive; a DOM node becomes `undefined`. */
declare function js(expressionOrFunction: string | ((arg: xwebmcp.Data) => unknown), options?: { arg?: unknown; targetId?: string }): Promise<xwebmcp.Data>;

/** Sends one allowed DevTools Protocol command to the attached tab, to a session, or with `null` to the browser. It has 30 s. */
declare function cdp(method: string, params?: object, sessionId?: string | null): Promise<xwebmcp.Data>;

/** The next debugger event of that name for which `predicate(event)` holds, or `null`. It listens from the moment of the call, so call it before the action and await it after. */
declare function waitForEvent(method: string, options?: { sessionId?: string; timeoutSec?: number; predicate?: (event: xwebmcp.DebuggerEvent) => unknown }): Promise<xwebmcp.DebuggerEvent | null>;

/** Returns and forgets the last 500 debugger events, each `{method, params, sessionId, time}`. Page, DOM, Runtime and Network events come without being enabled. An action's events can arrive just after it returns: use `waitForEvent` for those. */
declare function drainEvents(): Promise<xwebmcp.DebuggerEvent[]>;

declare const browser: {
  gotoUrl: typeof gotoUrl;
  goBack: typeof goBack;
  reload: typeof reload;
  waitForUrl: typeof waitForUrl;
  pageInfo: typeof pageInfo;
  handleDialog: typeof handleDialog;
  look: typeof look;
  pageText: typeof pageText;
  readTable: typeof readTable;
  accessibilitySnapshot: typeof accessibilitySnapshot;
  captureScreenshot: typeof captureScreenshot;
  click: typeof click;
  hover: typeof hover;
  scrollTo: typeof scrollTo;
  scroll: typeof scroll;
  drag: typeof drag;
  fillInput: typeof fillInput;
  setChecked: typeof setChecked;
  selectOption: typeof selectOption;
  uploadFile: typeof uploadFile;
  pressKey: typeof pressKey;
  typeText: typeof typeText;
  waitForElement: typeof waitForElement;
  waitForLoad: typeof waitForLoad;
  waitForNetworkIdle: typeof waitForNetworkIdle;
  waitMs: typeof waitMs;
  listTabs: typeof listTabs;
  currentTab: typeof currentTab;
  switchTab: typeof switchTab;
  newTab: typeof newTab;
  closeTab: typeof closeTab;
  ensureRealTab: typeof ensureRealTab;
  iframeTarget: typeof iframeTarget;
  requests: typeof requests;
  requestDetails: typeof requestDetails;
  httpGet: typeof httpGet;
  waitForDownload: typeof waitForDownload;
  readFile: typeof readFile;
  writeFile: typeof writeFile;
  step: typeof step;
  js: typeof js;
  cdp: typeof cdp;
  waitForEvent: typeof waitForEvent;
  drainEvents: typeof drainEvents;
};
