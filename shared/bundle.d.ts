/** A module and its imports as one JavaScript expression, whose value is the module's exports. */
declare module "*?bundle" {
  const expression: string;
  export default expression;
}

/** A file's text. */
declare module "*?raw" {
  const text: string;
  export default text;
}
