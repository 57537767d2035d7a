if ((input.path === undefined) === (input.text === undefined)) throw new Error("Give either path or text.");
if (input.path !== undefined) {
  await js(() => {
    document.getElementById("xwebmcp-file")?.remove();
    const chooser = { id: "xwebmcp-file", type: "file", hidden: true };
    document.body.append(Object.assign(document.createElement("input"), chooser));
  });
  await uploadFile("#xwebmcp-file", input.path);
}
