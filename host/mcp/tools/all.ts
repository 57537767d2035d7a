import { getInvocation, invokeTool, listTools } from "./calls.ts";
import { installTool, listCustomTools, removeTool } from "./library.ts";
import { browserRepl } from "./repl.ts";
import { checkTools, saveTool } from "./saving.ts";
import { closeTab, listTabs, navigateTab, openTab, requestTab, showTab } from "./tabs.ts";

/** In the order of a task, which the instructions follow. */
export const TOOLS = [
  listCustomTools,
  openTab,
  listTools,
  invokeTool,
  browserRepl,
  saveTool,
  checkTools,
  installTool,
  removeTool,
  getInvocation,
  navigateTab,
  showTab,
  requestTab,
  closeTab,
  listTabs,
];
