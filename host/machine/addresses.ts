import ipaddr from "ipaddr.js";

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

/** True for all but an ordinary address on the public internet. */
export function isPrivateAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return true;
  const parsed = ipaddr.process(address);
  if (parsed instanceof ipaddr.IPv6) {
    // On an IPv6-only network every IPv4 site resolves to this form, so the address inside decides.
    if (parsed.match(NAT64)) return isPrivateAddress(parsed.toByteArray().slice(12).join("."));
    if (!parsed.match(GLOBAL_IPV6)) return true;
  }
  return parsed.range() !== "unicast";
}
