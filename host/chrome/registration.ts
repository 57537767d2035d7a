import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";
import * as z from "zod";
import { EXTENSION_ID, NATIVE_HOST_NAME } from "../../shared/base/product.ts";
import { readJsonIfValid, writePrivateFile } from "../system/files.ts";
import { explainDenied } from "./denied.ts";
import type { Target } from "./locate.ts";

export type Registration = Pick<Target, "manifests" | "registryKeys">;

export const EXTENSION_ORIGIN = `chrome-extension://${EXTENSION_ID}/`;

const manifestSchema = z.object({
  name: z.literal(NATIVE_HOST_NAME),
  description: z.string(),
  path: z.string(),
  type: z.literal("stdio"),
  allowed_origins: z.array(z.string()),
});

export type HostManifest = z.infer<typeof manifestSchema>;

const reg = (...args: string[]) => promisify(execFile)("reg", args, { windowsHide: true });

/** `null` if it is missing, or not one that Chrome would accept. */
export function readManifest(file: string): Promise<HostManifest | null> {
  return readJsonIfValid(file, manifestSchema);
}

/** The manifest that a Windows registry key names. PowerShell, because `reg query` mangles all but ASCII. */
export async function registeredManifest(key: string): Promise<string | null> {
  const script = `[Console]::OutputEncoding = [Text.Encoding]::UTF8; (Get-Item 'Registry::${key}').GetValue('')`;
  return promisify(execFile)("powershell", ["-NoProfile", "-Command", script], { windowsHide: true }).then(
    ({ stdout }) => stdout.trim() || null,
    () => null,
  );
}

export async function register({ manifests, registryKeys }: Registration, launcher: string): Promise<void> {
  const manifest: HostManifest = {
    name: NATIVE_HOST_NAME,
    description: "Joins the xwebmcp extension to MCP clients on this machine.",
    path: launcher,
    type: "stdio",
    allowed_origins: [EXTENSION_ORIGIN],
  };
  for (const file of manifests) {
    await writePrivateFile(file, `${JSON.stringify(manifest, null, 2)}\n`).catch(explainDenied(file));
    for (const key of registryKeys) await reg("add", key, "/ve", "/t", "REG_SZ", "/d", file, "/f");
  }
}

/** Leaves alone a registration that has since gone to another home. */
export async function unregister({ manifests, registryKeys }: Registration, launcher: string): Promise<void> {
  for (const file of manifests) {
    if (((await readManifest(file))?.path ?? launcher) !== launcher) continue;
    for (const key of registryKeys) if ((await registeredManifest(key)) === file) await reg("delete", key, "/f");
    await rm(file, { force: true }).catch(explainDenied(file));
  }
}
