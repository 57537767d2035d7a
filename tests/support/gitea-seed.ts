/**
 * Gitea's REST API, past the browser: `api("/repos/acme/site/issues/1")`, `api("POST /orgs", {…})`.
 * It acts as `maintainer`, or as the account given. A refusal throws.
 */
export type GiteaApi = (route: string, body?: object, as?: string) => Promise<ReturnType<typeof JSON.parse>>;

export const GITEA_REPO = "acme/site";

const LABELS = {
  bug: ["ee0701", "Something does not work"],
  enhancement: ["84b6eb", "A new feature or an improvement"],
  documentation: ["0075ca", "The manual and the README"],
  performance: ["fbca04", "Too slow or too large"],
  accessibility: ["5319e7", "Keyboard, contrast and screen readers"],
  question: ["cc317c", "More information is needed"],
  "good first issue": ["128a0c", "Small, and well described"],
  "won't fix": ["cccccc", "Stays as it is"],
  übersetzung: ["d4c5f9", "The German edition"],
};

const MILESTONES = { "1.0": "The first public release", "1.1": "Search and speed", "2.0": "The new checkout" };

/** Title, labels, milestone, state. The first is #1. The 27 open ones fill two pages. */
const ISSUES = `
Set up continuous integration | enhancement | 1.0 | closed
Write the installation guide | documentation | 1.0 | closed
Crash on save when the title is empty | bug | 1.0 | closed
Logo is blurred on dense screens | bug | 1.0 | closed
Support Internet Explorer 11 | won't fix | | closed
Cart total ignores the discount code | bug | 1.1
Search finds nothing for words with accents | bug, übersetzung | 1.1
Add a dark theme | enhancement | 2.0
Product page takes four seconds to load | performance | 1.1
Menu cannot be opened by keyboard | bug, accessibility | 1.1
Document the release process | documentation, good first issue |
Which browsers do we support? | question |
Checkout forgets the address after a failed payment | bug | 2.0
Export orders as CSV | enhancement | 2.0
Footer links to the old privacy page | bug, good first issue | 1.0 | closed
Images have no alternative text | accessibility, good first issue | 1.1
Translate the checkout into German | übersetzung | 2.0
Cache the category list | performance | 1.1
Crash on upload of a file over 10 MB | bug | 1.1
Send an email when an order ships | enhancement | 2.0
README names the wrong port | documentation | 1.0 | closed
Dates are shown in the server's time zone | bug |
Let customers save a cart for later | enhancement | 2.0
Contrast of the sale badge is too low | accessibility | 1.1
Can prices be shown without tax? | question | | closed
Search should suggest as you type | enhancement | 1.1
Bundle holds two copies of the date library | performance, good first issue |
Password reset link expires at once | bug | 1.0 | closed
Describe the order states | documentation |
Coupon field accepts only capitals | bug, good first issue | 2.0
Offer pick-up in the shop | enhancement |
Sitemap lists deleted products | bug |
Resize thumbnails on the server | performance | 1.1
Focus is lost when the cart closes | accessibility | 2.0
How do I run one test? | question, documentation |
Search results repeat on the second page | bug | 1.1`;

const COMMENTS: [issue: number, author: string, text: string][] = [
  [6, "contributor", "I can reproduce it with the code `SPRING10`."],
  [6, "maintainer", "The discount is taken off after the total is cached. A fix belongs in `src/cart.js`."],
  [9, "contributor", "Most of the time goes on 38 queries for related products."],
  [9, "reporter", "On a phone it is nearer nine seconds."],
  [9, "maintainer", "Let us aim at 800 ms, and batch the queries first."],
  [12, "maintainer", "The last two versions of Chrome, Firefox and Safari."],
  [13, "reporter", "It happens only when the bank asks for a second factor."],
  [13, "contributor", "The session cookie is dropped on the way back from the bank."],
  [19, "contributor", "The proxy's limit is 10 MB, and we do not handle its 413."],
];

const FILES = {
  "README.md":
    "# Acme site\n\nThe shop's web site.\n\n## Run it\n\n```sh\nnpm start\n```\n\nIt listens on port 8080.\n",
  "CHANGELOG.md": "# Changes\n\n## 1.0.0\n\n- The catalogue, the cart and the checkout.\n",
  "package.json":
    '{\n  "name": "acme-site",\n  "version": "1.0.0",\n  "scripts": { "start": "node src/server.js" }\n}\n',
  "config/shop.toml": 'currency = "EUR"\nfree_shipping_from = 49\nreturn_days = 30\n',
  "docs/deploy.md": "# Deploying\n\n1. Tag the release.\n2. Copy the build to the server.\n3. Restart the service.\n",
  "src/cart.js": "export function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n",
  "src/server.js":
    'import { createServer } from "node:http";\n\ncreateServer((_, reply) => reply.end()).listen(8080);\n',
};

const base64 = (text: string) => Buffer.from(text).toString("base64");

function bodyOf(title: string, labels: string[]): string {
  if (!labels.includes("bug")) return `${title}\n\nThis came up while planning. Say below if you want to take it.`;
  const steps = "1. Open the shop in a private window.\n2. Go to the page in question.\n3. Try it twice.";
  return `### What happens\n\n${title}.\n\n### Steps\n\n${steps}\n\nSeen in version 1.0.0.`;
}

async function seedAccounts(api: GiteaApi, admin: string, password: string) {
  for (const username of ["maintainer", "contributor", "reporter"]) {
    const account = { username, password, email: `${username}@example.com`, must_change_password: false };
    await api("POST /admin/users", account, admin);
  }
  await api("POST /admin/users/maintainer/orgs", { username: "acme", full_name: "Acme" }, admin);
  await api("POST /orgs/acme/repos", { name: "site", description: "The shop's web site" });
  await api("POST /orgs/acme/repos", { name: "handbook", description: "How we work", private: true });
  await api(`PUT /repos/${GITEA_REPO}/collaborators/contributor`, { permission: "write" });
}

async function seedIssues(api: GiteaApi, repo: string) {
  const ids = new Map<string, number>();
  for (const [name, [color, description]] of Object.entries(LABELS)) {
    ids.set(name, (await api(`POST ${repo}/labels`, { name, color, description })).id);
  }
  for (const [title, description] of Object.entries(MILESTONES)) {
    ids.set(title, (await api(`POST ${repo}/milestones`, { title, description })).id);
  }
  for (const [index, row] of ISSUES.trim().split("\n").entries()) {
    const [title = "", named = "", milestone = "", state] = row.split("|").map((cell) => cell.trim());
    const labels = named.split(", ");
    const issue = {
      title,
      body: bodyOf(title, labels),
      labels: labels.map((label) => ids.get(label)),
      milestone: ids.get(milestone),
      assignees: index % 4 === 1 ? ["contributor"] : [],
      closed: state === "closed",
    };
    await api(`POST ${repo}/issues`, issue, index % 3 === 0 ? "contributor" : "maintainer");
  }
  for (const [issue, author, body] of COMMENTS) await api(`POST ${repo}/issues/${issue}/comments`, { body }, author);
}

/** Accounts `maintainer`, `contributor` and `reporter`; acme/site with files, 36 issues and pull request 37. */
export async function seedGitea(api: GiteaApi, { admin, password }: { admin: string; password: string }) {
  const repo = `/repos/${GITEA_REPO}`;
  await seedAccounts(api, admin, password);
  const files = Object.entries(FILES).map(([path, text]) => ({ operation: "create", path, content: base64(text) }));
  await api(`POST ${repo}/contents`, { message: "Start the shop", files });
  await seedIssues(api, repo);
  const guide = { content: base64("# Releasing\n\nTag `main`, then deploy.\n"), new_branch: "release-guide" };
  await api(`POST ${repo}/contents/docs/release.md`, { ...guide, message: "Add a release guide" }, "contributor");
  const pull = { title: "Add a release guide", body: "For #11.", head: "release-guide", base: "main" };
  await api(`POST ${repo}/pulls`, pull, "contributor");
}
