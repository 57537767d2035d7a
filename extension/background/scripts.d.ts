/** A content script built as one classic script; the import is its file name. */
declare module "*?iife" {
  const fileName: string;
  export default fileName;
}
