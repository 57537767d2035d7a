import { messageOf } from "../../../shared/base/errors.ts";
import { VERSION } from "../../../shared/base/product.ts";
import type { BrowserStatus } from "../../../shared/protocol/shapes.ts";
import type { ConnectedProfile } from "../../backends/extension/profiles.ts";
import { broken, type Check, fine, warning } from "./check.ts";
import type { Subject } from "./check-host.ts";
import { askExtension } from "../../backends/extension/round-trip.ts";
import { extensionsPage } from "../../chrome/extensions-page.ts";

function checkAccess({ granted_origins, pending_origins }: BrowserStatus, where: string): Check {
  const granted = `${granted_origins.join(", ") || "none granted"}${where}`;
  const repair = "Grant sites in the extension's popup.";
  if (pending_origins.length > 0) {
    return warning("site access", "sites_pending", `${granted}; pending: ${pending_origins.join(", ")}`, repair);
  }
  return granted_origins.length > 0
    ? fine("site access", granted)
    : warning("site access", "no_grants", granted, repair);
}

/** A real round trip: socket, native host, extension and back. */
export async function checkProfile({ home, target, runSetup }: Subject, profile: ConnectedProfile, several: boolean) {
  const { id, name, pid, responding, extensionVersion, hostVersion } = profile;
  const where = several ? ` in "${name}"` : "";
  const reload = `Reload the extension on ${extensionsPage(target)}.`;
  const failed = (...checks: Check[]) => ({ checks, status: null });
  const mismatch = (version: string) => `version ${version}${where}, but this command is ${VERSION}`;
  const extension =
    extensionVersion === VERSION
      ? fine("extension", `version ${VERSION}${where}`)
      : broken("extension", "extension_version", mismatch(extensionVersion), runSetup);
  if (!responding) {
    const detail = `the native host${where} (process ${pid}) does not answer`;
    return failed(extension, broken("bridge", "host_not_answering", detail, reload));
  }
  try {
    const status = await askExtension(home, profile, (engine) => engine.status());
    const connected = `connected (profile "${status.profile.name}", id ${id})`;
    const bridge =
      hostVersion !== VERSION
        ? broken("bridge", "running_host_version", `${connected} through a host of ${mismatch(hostVersion)}`, runSetup)
        : status.paused
          ? warning("bridge", "paused", `${connected}, but stopped by you`, "Resume in the extension's popup.")
          : fine("bridge", connected);
    return { checks: [extension, bridge, checkAccess(status, where)], status };
  } catch (error) {
    const detail = `the native host${where} runs, but the extension failed: ${messageOf(error)}`;
    return failed(extension, broken("bridge", "extension_not_answering", detail, reload));
  }
}
