import { parse } from "acorn";
import { simple } from "acorn-walk";
import { type Call, unescaped } from "./player.ts";

/** What an agent knows before it has seen any site: its own commands, and the web's standard names. */
const COMMON_KNOWLEDGE = new Set(
  `main link button textbox searchbox main,[role=main] [type=file] input Enter Control+End
   agent-browser batch open click fill focus press keyboard inserttext upload wait find role text get read snapshot
   load grep snapshot.txt`.split(/\s+/),
);

/** What stands round a name in the dialects of selectors, patterns and refs. */
const SYNTAX = / >> (?:nth=-1|visible=true)|^(?:role=|text="?|@|\*|\.\*\()|\[name="|(?:"]?|\*|\)\.\*)(?=$| >>)|\|/;

function literalsOf(code: string): string[] {
  const found: string[] = [];
  simple(parse(code, { ecmaVersion: "latest", allowAwaitOutsideFunction: true }), {
    Literal: ({ value, regex }) => void found.push(regex?.pattern ?? (typeof value === "string" ? value : "")),
    TemplateLiteral: ({ quasis }) => void found.push(...quasis.map(({ value }) => value.raw)),
  });
  return found;
}

/** In a `batch`, what is in double quotes is a command itself. */
function wordsOf(command: string): string[] {
  return [...command.matchAll(/"([^"]*)"|'([^']*)'|([^\s|]+)/g)].flatMap(([, inner, literal, bare = ""]) =>
    inner === undefined ? (literal ?? bare.replace(/^--?[a-zA-Z]+$/, "")) : wordsOf(inner),
  );
}

function stringsOf(value: unknown, key = ""): string[] {
  if (typeof value === "object" && value) return Object.entries(value).flatMap(([name, part]) => stringsOf(part, name));
  if (typeof value !== "string") return [];
  if (key === "code" || key === "function") return literalsOf(value);
  return key === "command" ? wordsOf(value) : [value];
}

/** The refs, names, selectors and addresses in a call that stand neither in the task's text nor in an earlier reply. */
export function unseen(call: Call, known: string[]): string[] {
  const corpus = known.map(unescaped).join("\n");
  const stands = (piece: string) =>
    new RegExp(`(?<![a-z0-9])${piece.replaceAll(/[^\w\s]/g, "\\$&")}(?![a-z0-9])`, "i").test(corpus);
  return stringsOf(call.input)
    .flatMap((text) => text.split(SYNTAX))
    .map((piece) => piece.trim())
    .filter((piece) => piece !== "" && !COMMON_KNOWLEDGE.has(piece) && !stands(piece));
}
