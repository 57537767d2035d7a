import * as z from "zod";
import { SPEC_VERSION } from "../sources/registry.ts";

const TOOL_NAME = /^[a-z][a-z0-9_]{0,63}$/;

const hostName = z.string().regex(/^[a-z0-9-]+(\.[a-z0-9-]+)+$/, "must be an exact, lower-case host name");

export const entrySchema = z.looseObject({
  domain: hostName.describe("The site's registrable domain, in lower case."),
  tool: z
    .string()
    .regex(TOOL_NAME, "must be a lower-case letter, then up to 63 lower-case letters, digits or underscores")
    .describe("The tool's name, as in its file."),
  file: z.string().describe("domains/<domain>/<tool>.js"),
  kind: z.enum(["page", "cdp"]).describe("As in the file."),
  namespace: z.string().describe("The same as domain."),
  url_patterns: z.array(z.string()).min(1).describe("As in the file: https, and inside the domain."),
  status: z.enum(["draft", "qa_passed", "verified", "broken"]).describe("Only a run on the live site earns verified."),
  last_verified: z
    .union([z.iso.date(), z.iso.datetime({ offset: true }), z.null()], "must be null or a date, such as 2026-01-31")
    .describe("The date of the last test; null for a draft."),
  notes: z.string().nullable().describe("What was tested, or what is broken. May be empty for a draft."),
  url_patterns_reason: z
    .string()
    .optional()
    .describe("Needed for any patterns but https://<domain>/* with https://*.<domain>/*."),
  external_hosts: z.array(hostName).optional().describe("The hosts outside the domain that url_patterns name."),
  self_hosted: z
    .boolean()
    .optional()
    .describe(
      "The tool reads baseUrl, so `xwebmcp add --at` can install it for the user's own copy of the application.",
    ),
  provenance: z
    .looseObject({
      qa_agent: z.string().max(200).nullish().describe("Who or what ran the test. Needed for qa_passed and verified."),
    })
    .optional(),
});

export const registrySchema = z
  .looseObject({
    $schema: z.string().optional(),
    $comment: z.string().optional(),
    spec_version: z.literal(SPEC_VERSION),
    tools: z.array(entrySchema),
  })
  .meta({ title: "xwebmcp tool registry", description: "`xwebmcp validate` also checks the rules between fields." });

export type Entry = z.output<typeof entrySchema>;
