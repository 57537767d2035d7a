import { isRecord } from "../../base/text.ts";

/** Shorter strings are too common to tell from ordinary text. */
const SHORTEST = 4;
const MOST_VALUES = 200;
/** Enough of a value to know it by, where a cut has taken its end. */
const BEGINNING = 24;
const SECRET_NAME = /pass|pwd|secret|token|credential|auth|api.?key|otp|cv[cv]|card|iban|ssn|(^|_)(pin|code|key)($|_)/i;

/** Numbers count only as secrets: any other would also be taken for a line, a port or a count. */
function valuesIn(value: unknown, secret: boolean): { text: string; secret: boolean }[] {
  if (Array.isArray(value)) return value.flatMap((inner) => valuesIn(inner, secret));
  if (isRecord(value)) {
    return Object.entries(value).flatMap(([name, inner]) => valuesIn(inner, secret || SECRET_NAME.test(name)));
  }
  const text = typeof value === "string" ? value : typeof value === "number" && secret ? String(value) : "";
  return text.length >= SHORTEST ? [{ text, secret }] : [];
}

function spellings(text: string): string[] {
  const wellFormed = text.toWellFormed();
  const asFormField = new URLSearchParams([["", wellFormed]]).toString().slice(1);
  return [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(wellFormed), encodeURI(wellFormed), asFormField];
}

function remover(values: { text: string }[]): (text: string) => string {
  const texts = [...new Set(values.map(({ text }) => text))];
  if (texts.length > MOST_VALUES) return (text) => text && "[not kept: it may repeat the input]";
  const longestFirst = [...new Set(texts.flatMap(spellings))].sort((a, b) => b.length - a.length);
  return (text) =>
    longestFirst.reduce((rest, value) => {
      const without = rest.replaceAll(value, "[input]");
      const cutAt = without.endsWith("[cut]") ? without.indexOf(value.slice(0, BEGINNING)) : -1;
      return cutAt < 0 ? without : `${without.slice(0, cutAt)}[input]… [cut]`;
    }, text);
}

/** Takes a call's input out of a text, where the tool or its page repeated it in an error, a log line or an address. */
export function redactor(input: unknown): (text: string) => string {
  return remover(valuesIn(input, false));
}

/** An output rightly repeats a search term or a title, so only what the input names as a secret is taken out. */
export function withoutSecrets(output: unknown, input: unknown): unknown {
  const secrets = valuesIn(input, false).filter(({ secret }) => secret);
  if (secrets.length === 0 || output === undefined) return output;
  const remove = remover(secrets);
  return JSON.parse(JSON.stringify(output), (_name, value: unknown) => {
    if (typeof value === "number") return secrets.some(({ text }) => text === String(value)) ? "[input]" : value;
    return typeof value === "string" ? remove(value) : value;
  });
}
