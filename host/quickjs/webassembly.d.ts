/** Node has `WebAssembly`, but TypeScript declares it only with the DOM. */
declare namespace WebAssembly {
  class Memory {
    constructor(pages: { initial: number; maximum: number });
    readonly buffer: ArrayBuffer;
  }
}
