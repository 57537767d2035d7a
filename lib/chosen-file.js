// The file that the tool's body put into a hidden input, or one made of the input's text.
function chosenFile() {
  const chooser = document.getElementById("xwebmcp-file");
  chooser?.remove();
  const content = input.path === undefined ? input.text : chooser.files[0];
  return new File([content], input.name);
}
