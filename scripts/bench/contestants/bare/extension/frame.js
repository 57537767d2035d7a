void document.modelContext.getTools().then((tools) => {
  const port = chrome.runtime.connect();
  port.onMessage.addListener(async ({ id, name, input }) => {
    const tool = tools.find((each) => each.name === name);
    port.postMessage({ id, value: JSON.parse(await document.modelContext.executeTool(tool, input)) });
  });
});
