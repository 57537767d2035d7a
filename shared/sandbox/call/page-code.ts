import encode from "../../page/encode.ts?bundle";

export const pageCode = { encode };
