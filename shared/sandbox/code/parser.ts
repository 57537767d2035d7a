// All that needs acorn, bundled apart: see lazy-bundles.ts.
export { toolExpression } from "../../tools/source.ts";
export { compileCell } from "./compile-cell.ts";
