/** Fills a file input from bytes, for a browser that cannot open our files by path. */
export function setFiles(input: unknown, files: { name: string; type: string; base64: string }[]): void {
  const field = input as HTMLInputElement;
  if (field.localName !== "input" || field.type !== "file") throw new Error("Node is not a file input element");
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files) {
    transfer.items.add(new File([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))], name, { type }));
  }
  field.files = transfer.files;
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}
