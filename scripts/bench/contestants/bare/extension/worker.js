let page;
const host = chrome.runtime.connectNative("dev.xwebmcp.bare");

chrome.runtime.onConnect.addListener((port) => {
  const target = { tabId: port.sender.tab.id };
  port.onMessage.addListener((reply) => host.postMessage(reply));
  void chrome.debugger.attach(target, "1.3").then(() => (page = { port, target }));
});

host.onMessage.addListener(async ({ id, name, input }) => {
  if (name === "ready") return host.postMessage({ id, value: page !== undefined });
  if (name !== "title") return page.port.postMessage({ id, name, input });
  const { result } = await chrome.debugger.sendCommand(page.target, "Runtime.evaluate", {
    expression: "document.title",
  });
  host.postMessage({ id, value: result.value });
});
