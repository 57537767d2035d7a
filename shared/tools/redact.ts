import { isRecord } from "../base/text.ts";

/** A call's input, with the schema that it was given for. */
export interface Input {
  value: unknown;
  schema?: unknown;
}

/** Shorter strings are too common to tell from ordinary text. A card's check digits are only three. */
const SHORTEST = { plain: 4, secret: 3 };
const MOST_VALUES = 200;
/** Enough of a value to know it by, where a cut has taken its end. */
const BEGINNING = 24;
const SECRET_WORD =
  /^(pass|\w*(password|passwd|passphrase|passcode|secret|token|apikey)|pwd?|credential|auth|authorization|cookie|key|pin|code|t?otp|mfa|cv[cv]|card|iban|ssn)s?$/;

/** By whole words, so `pinCode` is one and `author` is not. */
export function namesSecret(name: string): boolean {
  const words = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  return words.some((word) => SECRET_WORD.test(word.toLowerCase()));
}

/** The schema with its alternatives and what it refers to, since any of them may mark a secret. */
function branches(schema: unknown, root: unknown, seen = new Set<unknown>()): Record<string, unknown>[] {
  if (!isRecord(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const path = typeof schema.$ref === "string" ? schema.$ref.split("/").slice(1) : undefined;
  const referred = path?.reduce((at, name) => (isRecord(at) ? at[name] : undefined), root);
  const inner = [referred, schema.allOf, schema.anyOf, schema.oneOf].flat();
  return [schema, ...inner.flatMap((each) => branches(each, root, seen))];
}

/** Numbers count only as secrets: any other would also be taken for a line, a port or a count. */
function valuesIn({ value: whole, schema: root }: Input): { text: string; secret: boolean }[] {
  const visit = (value: unknown, given: unknown[], inSecret: boolean): ReturnType<typeof valuesIn> => {
    const schemas = given.flatMap((schema) => branches(schema, root));
    const secret = inSecret || schemas.some(({ writeOnly, format }) => writeOnly === true || format === "password");
    if (Array.isArray(value)) {
      const items = schemas.flatMap((schema) => [schema.items, schema.prefixItems].flat());
      return value.flatMap((inner) => visit(inner, items, secret));
    }
    if (isRecord(value)) {
      return Object.entries(value).flatMap(([name, inner]) => {
        const own = schemas.map(
          (each) => (isRecord(each.properties) && each.properties[name]) || each.additionalProperties,
        );
        return visit(inner, own, secret || namesSecret(name));
      });
    }
    const text = typeof value === "string" ? value : typeof value === "number" && secret ? String(value) : "";
    return text.length >= SHORTEST[secret ? "secret" : "plain"] ? [{ text, secret }] : [];
  };
  return visit(whole, [root], false);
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
export function redactor(inputs: Input[]): (text: string) => string {
  return remover(inputs.flatMap(valuesIn));
}

/** An output rightly repeats a search term or a title, so only what the input's names or schema mark as a secret is taken out. */
export function withoutSecrets(output: unknown, inputs: Input[]): unknown {
  const secrets = inputs.flatMap(valuesIn).filter(({ secret }) => secret);
  if (secrets.length === 0 || output === undefined) return output;
  const remove = remover(secrets);
  return JSON.parse(JSON.stringify(output), (_name, value: unknown) => {
    if (typeof value === "number") return secrets.some(({ text }) => text === String(value)) ? "[input]" : value;
    return typeof value === "string" ? remove(value) : value;
  });
}
