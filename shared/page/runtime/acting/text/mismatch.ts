import { CodedError } from "../../../../base/errors.ts";
import { count } from "../../../../base/text.ts";
import { QUOTE_MARK } from "../../../../protocol/page/acting.ts";
import { isPassword } from "../../dom/states.ts";
import { isTag } from "../../dom/tree.ts";
import { mention } from "../../targets/refs.ts";

const QUOTED_CHARS = 60;

/** The part of `shown` round its first difference from `wanted`. */
function quote(wanted: string, shown: string): string {
  let at = 0;
  while (at < wanted.length && wanted[at] === shown[at]) at++;
  const from = shown.length > QUOTED_CHARS ? Math.max(0, at - QUOTED_CHARS / 3) : 0;
  const part = JSON.stringify(shown.slice(from, from + QUOTED_CHARS).toWellFormed());
  const place = from > 0 ? `, in line ${shown.slice(0, at).split("\n").length}` : "";
  return `${QUOTE_MARK}${from > 0 ? "…" : ""}${part}${from + QUOTED_CHARS < shown.length ? "…" : ""}${place}.`;
}

export function mismatch(field: Element, wanted: string, shown: string, isSecret = isPassword(field)): CodedError {
  const limit = isTag(field, "input", "textarea") ? field.maxLength : -1;
  const isCut = limit >= 0 && wanted.length > limit && shown.length >= limit;
  const what = isCut
    ? `takes at most ${count(limit, "character")}, and the text has ${wanted.length}. Shorten it.`
    : "did not keep the text. Give it in the form that the field wants or, if the page is meant to change it, pass {verify: false}.";
  return new CodedError("input_mismatch", `${mention(field)} ${what}${isSecret ? "" : quote(wanted, shown)}`);
}
