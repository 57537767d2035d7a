// The part of an address that names a branch, a tag or a commit.
async function refPath(ref) {
  if (/^[0-9a-f]{40}([0-9a-f]{24})?$/.test(ref)) return `commit/${ref}`;
  if (ref?.startsWith("refs/tags/")) return `tag/${encodePath(ref.slice("refs/tags/".length))}`;
  return `branch/${encodePath(ref ?? (await defaultBranch()))}`;
}
async function defaultBranch() {
  const selector = (await getPage(input.repo)).querySelector("[data-current-repo-default-branch]");
  if (selector) return selector.dataset.currentRepoDefaultBranch;
  throw new Outcome("not_found", "The repository is empty, or does not show its code.");
}
