import { spawnSync } from "node:child_process";
import { tmpdir } from "node:os";
import { describe, expect, test } from "vitest";
import { siteNamedBy } from "../../host/library/site-name.ts";
import { gitEnvironments } from "../../host/library/sources/git-process.ts";
import { parseSpec, sourceKey } from "../../host/library/sources/spec.ts";

const url = "https://github.com/acme/tools";

test.each([
  ["acme/tools", { url, path: "", ref: undefined }],
  ["acme/tools/domains/a.com/@fix/cart", { url, path: "domains/a.com", ref: "fix/cart" }],
  ["acme/tools.git#v1", { url, ref: "v1" }],
  ["github.com/acme/tools@v1", { url, ref: "v1" }],
  [" https://www.github.com/acme/tools/?tab=readme ", { url, path: "", ref: undefined }],
  [`${url}.git#v1`, { url, ref: "v1" }],
  [`${url}/blob/main/my%20site/a@b.js#L3`, { url, refAndPath: "main/my site/a@b.js" }],
  ["https://t0ken@github.com/acme/tools", { url, spec: url, credentials: { username: "t0ken", password: "" } }],
  [
    "https://me:p@ss@git.example:8443/a.git#x",
    { url: "https://git.example:8443/a.git", credentials: { password: "p@ss" } },
  ],
  [
    "ssh://git:pw@git.example:22/a.git",
    { url: "ssh://git@git.example:22/a.git", spec: "ssh://git@git.example:22/a.git" },
  ],
  ["git.example:a/b@c/d.git", { url: "git.example:a/b@c/d.git" }],
  ["git@git.example:a/b.git#dev", { url: "git@git.example:a/b.git", ref: "dev" }],
  ["https://github.com.evil.example/acme/tools", { url: "https://github.com.evil.example/acme/tools" }],
])("the source %s", (text, expected) => {
  expect(parseSpec(text)).toMatchObject({ type: "git", ...expected });
});

test.each([
  ["--upload-pack=x", "is not a source"],
  ["ext::x", "is not a source"],
  ["acme/tools@--upload-pack=x", "is not the name of a branch"],
  ["acme/tools@main:refs/heads/x", "is not the name of a branch"],
  ["acme/tools@", "is not the name of a branch"],
  ["ssh://-oProxyCommand=x/a", "no valid host name"],
  ["ftp://git.example/a", "ftp:// is not supported"],
  ["acme/tools/../../x", "leaves the repository"],
  ["https://me:a%0Ab@git.example/a", "control character"],
  ["https://me:a/b@git.example/a", "must be percent-encoded"],
  ["https://github.com/acme", "names no repository"],
  ["", "The source is empty"],
])("%s is refused before git sees it", (text, cause) => {
  expect(() => parseSpec(text)).toThrow(cause);
});

test.each(["me:s3cret@github.com/acme/tools", "me:s3cret@git.example:a/b.git", "s3cret@github.com/acme/tools"])(
  "%s is refused without showing its secret",
  (text) => {
    expect(() => parseSpec(text)).toThrow(expect.objectContaining({ message: expect.not.stringContaining("s3cret") }));
  },
);

test("a source is its canonical URL and path, without case only on GitHub", () => {
  expect(sourceKey("git@GitHub.com:Acme/Tools.git", "Domains")).toBe(sourceKey(url, "domains"));
  expect(sourceKey("git@Git.example:a/b.git")).toBe(sourceKey("https://git.example/a/b/"));
  expect(sourceKey("https://git.example/A/b")).not.toBe(sourceKey("https://git.example/a/b"));
  expect(sourceKey(url, "a")).not.toBe(sourceKey(url));
});

describe("GitHub's token", () => {
  const inherited = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GH_TOKEN: "t0ken" };
  /** What git would send to `address` when asked. This makes no request. */
  const offered = (env, address: string) =>
    spawnSync("git", ["credential", "fill"], { env, cwd: tmpdir(), input: `url=${address}\n\n` }).stdout.toString();

  test("is offered to GitHub, and to no host that GitHub redirects to", () => {
    const [withToken, usersOwn] = gitEnvironments(url, undefined, inherited);
    expect(offered(withToken, url)).toContain("password=t0ken");
    for (const other of ["https://git.example/a", "http://github.com/a/b", "https://github.com.evil.example/a"]) {
      expect(offered(withToken, other), other).toBe("");
    }
    expect(offered(usersOwn, url)).toBe("");
  });

  test("is not used for another host", () => {
    const other = "https://git.example/a";
    expect(gitEnvironments(other, undefined, inherited).map((env) => offered(env, other))).toEqual([""]);
  });
});

test.each([
  ["Login.Example.COM", "example.com"],
  ["https://*.shop.example/*", "shop.example"],
  ["bücher.de", "xn--bcher-kva.de"],
  ["me.github.io", "me.github.io"],
  ["b.localhost:8080", "b.localhost"],
  ["127.0.0.1", "127.0.0.1"],
  ["com", null],
  ["*.github.io", null],
  ["*", null],
  ["two words", null],
])("allow reads %s as %s", (text, site) => {
  expect(siteNamedBy(text)).toBe(site);
});
