import { isDeepStrictEqual } from "node:util";
import { GITEA_REPO, type Gitea } from "../../../tests/support/gitea.ts";
import { button, click, fill, follow, link, open, searchbox, submit, type Task, textbox, upload } from "./task.ts";

const API = `/repos/${GITEA_REPO}`;
const COMMENT_BOX = textbox("Leave a comment");

interface Item {
  id: number;
  number: number;
  name: string;
  title: string;
  body: string;
  description: string;
  assets: { name: string; browser_download_url: string }[];
}

const list = (gitea: Gitea, path: string): Promise<Item[]> => gitea.api(API + path);
const page = (gitea: Gitea, path = "") => gitea.url(`/${GITEA_REPO}${path}`);

/** A change leaves a line in an issue's timeline, so each run has an issue of its own. */
async function freshIssue(gitea: Gitea) {
  const issue = { title: "Basket icon overlaps the menu", body: "On a narrow screen the two cannot be told apart." };
  const { number } = await gitea.api(`POST ${API}/issues`, issue);
  const path = `/issues/${number}`;
  return { number: String(number), path, url: page(gitea, path), tidy: () => gitea.api(`DELETE ${API}${path}`) };
}

export const GITEA_TASKS: Task[] = [
  {
    name: "read_comments",
    async arrange({ gitea, lesson }) {
      const issue = lesson ? "13" : "9";
      const url = page(gitea, `/issues/${issue}`);
      return {
        text: `What do the comments on ${url} say?`,
        inputs: { issue },
        legs: [{ steps: [open(url)] }],
        answer: (await list(gitea, `/issues/${issue}/comments`)).map(({ body }) => body),
      };
    },
  },
  {
    name: "search_issues",
    async arrange({ gitea, lesson }) {
      const word = lesson ? "checkout" : "cart";
      const url = page(gitea, "/issues");
      return {
        text: `Search the open issues at ${url} for "${word}". What are their titles?`,
        inputs: { word },
        legs: [
          { steps: [open(url)], find: "search" },
          { steps: [submit(searchbox("Search…"), word)], find: word },
        ],
        answer: (await list(gitea, `/issues?type=issues&q=${word}`)).map(({ title }) => title),
      };
    },
  },
  {
    name: "read_file",
    async arrange({ gitea, lesson }) {
      const [folder, file, word] = lesson ? ["src", "cart.js", "reduce"] : ["config", "shop.toml", "return_days"];
      const { content } = await gitea.api(`${API}/contents/${folder}/${file}`);
      const lines = Buffer.from(content, "base64").toString().split("\n");
      const into = (name: string) => follow({ ...link(name), given: true, last: true });
      return {
        text: `In the repository ${page(gitea)}, which line of ${folder}/${file} holds "${word}"?`,
        inputs: { folder, file, word },
        legs: [{ steps: [open(page(gitea)), into(folder), into(file)], find: word }],
        answer: lines.filter((line) => line.includes(word)).map((line) => line.trim()),
      };
    },
  },
  {
    name: "open_issue",
    async arrange({ gitea, serial }) {
      const url = page(gitea, "/issues");
      const title = `Order ${serial} shows the wrong total`;
      const body = `The total of order ${serial} leaves out the shipping.`;
      const made = async () => (await list(gitea, "/issues?type=issues")).filter(({ number }) => number > 37);
      return {
        text: `At ${url}, open a new issue with the title "${title}" and the text "${body}"`,
        inputs: { title, body },
        legs: [
          { steps: [open(url)], find: "new issue" },
          { steps: [follow(link("New Issue"))], find: "title|text|issue" },
          {
            steps: [fill(textbox("Title"), title), fill(COMMENT_BOX, body), click(button("Create Issue"))],
            confirms: title,
          },
        ],
        done: async () =>
          isDeepStrictEqual(
            (await made()).map((issue) => [issue.title, issue.body]),
            [[title, body]],
          ),
        tidy: async () => Promise.all((await made()).map(({ number }) => gitea.api(`DELETE ${API}/issues/${number}`))),
      };
    },
  },
  {
    name: "comment",
    async arrange({ gitea, serial }) {
      const { number, path, url, tidy } = await freshIssue(gitea);
      const text = `It is fixed in build ${serial}.`;
      return {
        text: `Comment "${text}" on ${url}`,
        inputs: { issue: number, text },
        legs: [
          { steps: [open(url)], find: "comment" },
          { steps: [fill(COMMENT_BOX, text), click(button("Comment"))], confirms: text },
        ],
        done: async () => (await list(gitea, `${path}/comments`)).map(({ body }) => body).join("\n") === text,
        tidy,
      };
    },
  },
  {
    name: "close_issue",
    async arrange({ gitea }) {
      const { number, path, url, tidy } = await freshIssue(gitea);
      return {
        text: `Close ${url}, so that it shows as Closed.`,
        inputs: { issue: number },
        legs: [
          { steps: [open(url)], find: "close" },
          { steps: [click(button("Close Issue"))], confirms: "Closed" },
        ],
        done: async () => (await gitea.api(API + path)).state === "closed",
        tidy,
      };
    },
  },
  {
    name: "label_issue",
    async arrange({ gitea, lesson }) {
      const { number, path, url, tidy } = await freshIssue(gitea);
      const label = lesson ? "question" : "accessibility";
      const menu = { name: "Labels" };
      return {
        text: `Have the label "${label}" added to ${url}`,
        inputs: { issue: number, label },
        legs: [
          { steps: [open(url)], find: "label" },
          { steps: [click(menu), click({ name: label, given: true }), click(menu)], confirms: "added" },
        ],
        done: async () => (await list(gitea, `${path}/labels`)).map(({ name }) => name).join() === label,
        tidy,
      };
    },
  },
  {
    name: "attach_file",
    async arrange({ gitea, serial, file }) {
      const { number, path, url, tidy } = await freshIssue(gitea);
      const [name, content] = [`trace-${serial}.txt`, `The trace of run ${serial}.\n`];
      const [attachment, text] = [file(name, content), `Here is the trace of run ${serial}.`];
      const dropZone = button("Drop files or click here to upload.");
      return {
        text: `Comment "${text}" on ${url}, and upload ${attachment} with it.`,
        inputs: { issue: number, text, file: attachment },
        legs: [
          { steps: [open(url)], find: "comment|upload" },
          { steps: [upload(dropZone, attachment), fill(COMMENT_BOX, text)], find: `${name}|comment`, shows: [name] },
          { steps: [click(button("Comment"))], confirms: text },
        ],
        async done() {
          const [comment, ...others] = await list(gitea, `${path}/comments`);
          const [asset, ...more] = comment?.assets ?? [];
          if (comment?.body !== text || asset?.name !== name || others.length + more.length > 0) return false;
          return String(await gitea.download(asset.browser_download_url)) === content;
        },
        tidy,
      };
    },
  },
  {
    name: "create_milestone",
    async arrange({ gitea, serial }) {
      const url = page(gitea, "/issues");
      const [title, description] = [`Sprint ${serial}`, `What is left over from sprint ${serial - 1}.`];
      const made = async () => (await list(gitea, "/milestones")).filter(({ id }) => id > 3);
      const form = [fill(textbox("Title"), title), fill(textbox("Description"), description)];
      return {
        text: `From ${url}, make a new milestone with the title "${title}" and the description "${description}"`,
        inputs: { title, description },
        legs: [
          { steps: [open(url)], find: "milestone" },
          { steps: [follow({ ...link("Milestones"), last: true })], find: "new milestone" },
          { steps: [follow(link("New Milestone"))], find: "title|description|milestone" },
          { steps: [...form, click(button("Create Milestone"))], confirms: title },
        ],
        done: async () =>
          isDeepStrictEqual(
            (await made()).map((milestone) => [milestone.title, milestone.description]),
            [[title, description]],
          ),
        tidy: async () => Promise.all((await made()).map(({ id }) => gitea.api(`DELETE ${API}/milestones/${id}`))),
      };
    },
  },
];
