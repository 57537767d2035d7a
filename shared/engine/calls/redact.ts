import { isRecord } from "../../api/text.ts";

/** Shorter strings are too common to tell from ordinary text. */
const SHORTEST_SECRET = 4;
const MOST_SECRETS = 200;

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return value.length >= SHORTEST_SECRET ? [value] : [];
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  return isRecord(value) ? Object.values(value).flatMap(stringsIn) : [];
}

function spellings(text: string): string[] {
  const wellFormed = text.toWellFormed();
  const asFormField = new URLSearchParams([["", wellFormed]]).toString().slice(1);
  return [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(wellFormed), encodeURI(wellFormed), asFormField];
}

/** Takes a call's input out of a text, where the tool or its page repeated it in an error, a log line or an address. */
export function redactor(input: unknown): (text: string) => string {
  const values = [...new Set(stringsIn(input))];
  if (values.length > MOST_SECRETS) return (text) => text && "[not kept: it may repeat the input]";
  const secrets = [...new Set(values.flatMap(spellings))].sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, "[input]"), text);
}
