import { isRecord } from "../../../shared/base/text.ts";
import { decodeText } from "../../system/files.ts";
import { parseJsonText } from "../../system/json-text.ts";

export const REGISTRY_FILE = "registry.json";
export const TOOLS_FOLDER = "domains";
export const SPEC_VERSION = 1;

export type Registry = Record<string, unknown> & { tools: unknown[] };

/** Only what every reader needs: JSON, a version that we know, and a list. `validate` checks the rest. */
export function parseRegistry(bytes: Uint8Array): Registry {
  const registry = parseJsonText(decodeText(bytes, REGISTRY_FILE), REGISTRY_FILE);
  const version = isRecord(registry) ? Number(registry.spec_version) : 0;
  if (version > SPEC_VERSION) {
    throw new Error(
      `${REGISTRY_FILE} has spec_version ${version}, and this xwebmcp reads version ${SPEC_VERSION}. Update xwebmcp.`,
    );
  }
  if (isRecord(registry) && Array.isArray(registry.tools)) return { ...registry, tools: registry.tools };
  throw new Error(`${REGISTRY_FILE} must be an object with a "tools" list.`);
}
