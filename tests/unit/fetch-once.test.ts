import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { isPrivateAddress } from "../../host/machine/addresses.ts";
import { fetchOnce } from "../../host/machine/fetch-once.ts";
import { type Site, startSite } from "../support/site.ts";
import { until } from "../support/until.ts";

describe("isPrivateAddress", () => {
  const inside =
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 " +
    "255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:7f00:1 ::7f00:1 64:ff9b::a00:1 2002:7f00:1:: nonsense";
  test.each(inside.split(" "))("%s is private", (address) => expect(isPrivateAddress(address)).toBe(true));

  const outside = "93.184.216.34 172.15.255.255 172.32.0.1 100.128.0.1 2606:2800:220:1::1 64:ff9b::5db8:d822";
  test.each(outside.split(" "))("%s is public", (address) => expect(isPrivateAddress(address)).toBe(false));

  test("an IPv4 address is judged the same inside IPv6", () => {
    fc.assert(
      fc.property(fc.ipV4(), fc.constantFrom("::ffff:", "64:ff9b::"), (address, prefix) => {
        expect(isPrivateAddress(prefix + address)).toBe(isPrivateAddress(address));
      }),
      { seed: 3, numRuns: 500 },
    );
  });
});

describe("fetchOnce", () => {
  let site: Site;
  beforeAll(async () => {
    site = await startSite({ "/": "hello", "/never": () => {} });
  });
  afterAll(() => site.close());

  const get = (url: string, more = {}, signal = new AbortController().signal) =>
    fetchOnce({ url, headers: {}, allowPrivate: true, timeoutMs: 20_000, ...more }, signal, 10_000);
  const served = (body: Buffer | string, headers = {}, status = 200) => {
    site.routes["/case"] = { status, headers, body };
    return get(site.url("/case"));
  };

  test.each(["a.localhost", "localhost", "127.0.0.1", "127.1", "2130706433", "[::ffff:127.0.0.1]"])(
    "loopback as %s gets no request unless allowed",
    async (host) => {
      const url = `http://${host}:${site.port}/`;
      const before = site.requests.length;
      await expect(get(url, { allowPrivate: false })).rejects.toMatchObject({ code: "site_not_granted" });
      expect(site.requests.length).toBe(before);
      expect((await get(url.replace("[::ffff:127.0.0.1]", "127.0.0.1"))).body).toBe("hello");
    },
  );

  test("sends the caller's headers, but never another host or a cookie of its own", async () => {
    await served("", { "set-cookie": "a=1" });
    await get(site.url("/"), { headers: { "X-Token": "t", Host: "b.localhost", "User-Agent": "mine" } });
    const { headers } = site.requests.at(-1);
    expect(headers).toMatchObject({ "x-token": "t", host: `a.localhost:${site.port}`, "user-agent": "mine" });
    expect(headers.cookie).toBeUndefined();
    await get(site.url("/").replace("//", "//me:p%40ss@"));
    expect(site.requests.at(-1).headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
  });

  test("a redirect and an error status are returned as they are", async () => {
    expect(await served("", { location: "/elsewhere" }, 302)).toMatchObject({ status: 302, location: "/elsewhere" });
    expect(site.count("/elsewhere")).toBe(0);
    expect(await served("gone", {}, 404)).toEqual({
      status: 404,
      statusText: "Not Found",
      location: null,
      body: "gone",
    });
  });

  test.each([
    ["gzip", gzipSync],
    ["br", brotliCompressSync],
    ["deflate", deflateSync],
    ["deflate", deflateRawSync],
    ["gzip, br", (text) => brotliCompressSync(gzipSync(text))],
  ])("%s is undone, within the limit", async (encoding, compress) => {
    expect((await served(compress("Zoë 東京"), { "content-encoding": encoding })).body).toBe("Zoë 東京");
    await expect(served(compress("x".repeat(10_001)), { "content-encoding": encoding })).rejects.toMatchObject({
      code: "too_large",
    });
  });

  test.each([
    ["text/plain; charset=ISO-8859-1", Buffer.from([0x80, 0xe9]), "€é"],
    ['text/plain; charset="Shift_JIS"', Buffer.from([0x93, 0x8c, 0x8b, 0x9e]), "東京"],
    ["text/plain; charset=latin1", Buffer.from("\ufeff東", "utf16le"), "東"],
    ["text/html", Buffer.from('<meta charset="koi8-r">\xc4\xc1', "latin1"), '<meta charset="koi8-r">да'],
    ["text/xml", Buffer.from('<?xml encoding="latin1"?>é', "latin1"), '<?xml encoding="latin1"?>é'],
    ["application/json", Buffer.from('"<meta charset=koi8-r>é"'), '"<meta charset=koi8-r>é"'],
    ["text/plain; charset=nonsense", Buffer.from("é"), "é"],
  ])("%s is decoded", async (type, bytes, text) => {
    expect((await served(bytes, { "content-type": type })).body).toBe(text);
  });

  test("an endless body is cut off", async () => {
    let closed = false;
    site.routes["/endless"] = (_request, response) => {
      const timer = setInterval(() => response.write("x".repeat(4000)), 1);
      response.on("close", () => {
        clearInterval(timer);
        closed = true;
      });
    };
    await expect(get(site.url("/endless"))).rejects.toMatchObject({ code: "too_large" });
    await until(() => closed);
  });

  test("a body that stops short is an error, not a shorter text", async () => {
    site.routes["/short"] = (_request, response) => {
      response.writeHead(200, { "content-length": "100" }).write("half", () => response.destroy());
    };
    await expect(get(site.url("/short"))).rejects.toThrow(/failed/);
  });

  test("a timeout, a cancellation and another scheme each say so", async () => {
    await expect(get(site.url("/never"), { timeoutMs: 50 })).rejects.toThrow(/timed out after 50 ms/);
    await expect(get(site.url("/never"), {}, AbortSignal.abort())).rejects.toThrow(/cancelled/);
    await expect(get("data:text/plain,x")).rejects.toMatchObject({ code: "invalid_input" });
  });
});
