import { execFile } from "node:child_process";
import { createHash, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";

/** Serves `https://<domain>` and its subdomains on loopback, with a certificate that it makes in `dir`. */
export async function startTlsFront(domain: string, dir: string, listener: RequestListener) {
  const [keyFile, certFile] = [join(dir, "key.pem"), join(dir, "cert.pem")];
  const kind = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1"];
  const names = ["-subj", `/CN=${domain}`, "-addext", `subjectAltName=DNS:${domain},DNS:*.${domain}`];
  await promisify(execFile)("openssl", [...kind, "-keyout", keyFile, "-out", certFile, ...names]);
  const cert = readFileSync(certFile);
  const server = createServer({ key: readFileSync(keyFile), cert }, listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const publicKey = new X509Certificate(cert).publicKey.export({ type: "spki", format: "der" });
  return {
    /** Chromium options that lead the domain here, and trust this one certificate. */
    browserOptions: {
      hosts: { [domain]: address, [`*.${domain}`]: address },
      flags: [`--ignore-certificate-errors-spki-list=${createHash("sha256").update(publicKey).digest("base64")}`],
    },
    close: () => server.close().closeAllConnections(),
  };
}
