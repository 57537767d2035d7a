import encode from "../../page/encode.ts?bundle";
import measure from "../../page/runtime/measure.ts?bundle";
import field from "../../page/runtime/field.ts?bundle";
import ready from "../../page/runtime/ready.ts?bundle";
import click from "../../page/runtime/click.ts?bundle";

export const pageCode = { encode, measure, field, ready, click };
