import type * as z from "zod";
import { CodedError } from "../base/errors.ts";
import { type Dispatch, type HandlerContext, unknownMethod } from "./rpc.ts";

/** The API whose methods take what `Schemas` accept and give `Results`. */
export type ApiOf<Schemas extends Record<string, z.ZodType>, Results extends Record<keyof Schemas, unknown>> = {
  [M in keyof Schemas]: (params: z.input<Schemas[M]>) => Results[M];
};

export type HandlersOf<Schemas extends Record<string, z.ZodType>, Results extends Record<keyof Schemas, unknown>> = {
  [M in keyof Schemas]: (params: z.output<Schemas[M]>, context: HandlerContext) => Results[M] | Promise<Results[M]>;
};

/** Throws `invalid_input` that names each wrong property, never its value. */
export function parseOrRefuse<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  what: string,
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  throw new CodedError("invalid_input", `${what}: ${problems.join("; ")}. Correct it and try again.`);
}

/** The gate in front of handlers whose caller is not trusted: they never see raw input. */
export function validating<Schemas extends Record<string, z.ZodType>, Results extends Record<keyof Schemas, unknown>>(
  schemas: Schemas,
  handlers: HandlersOf<Schemas, Results>,
): Dispatch {
  return (method, params, context) => {
    if (!Object.hasOwn(schemas, method)) throw unknownMethod(method);
    const name: keyof Schemas = method;
    return handlers[name](parseOrRefuse(schemas[name], params, method), context);
  };
}
