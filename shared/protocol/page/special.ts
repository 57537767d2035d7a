/** The key under which a value that JSON lacks travels from a page to `js`: as its source text, or as its class. */
export const SPECIAL = "\0xwebmcp";
