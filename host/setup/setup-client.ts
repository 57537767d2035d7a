import { existsSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { ignore, messageOf } from "../../shared/base/errors.ts";
import { runningBuild } from "../install/app-copy.ts";
import { installProgram } from "../install/install.ts";
import {
  CLIENT_NAMES,
  type ClientEntry,
  type ClientName,
  readRecord,
  recordFile,
  writeRecord,
} from "../install/record.ts";
import { withFileLock } from "../system/file-lock.ts";
import { isInstalled, type McpClient, mcpClient, serverCommand } from "./clients/catalog.ts";
import { ConfigFile } from "./clients/config-file.ts";
import {
  commandOf,
  launcherOf,
  type Place,
  register,
  startsThisHome,
  unregister,
  writeSkill,
} from "./clients/register.ts";

type Print = (line: string) => void;

export interface Outcome {
  lines: string[];
  /** One for each client whose file was left as it was. */
  failures: string[];
}

type Change = (client: McpClient, before?: ClientEntry) => Promise<{ entry?: ClientEntry; lines: string[] }>;

/** One client's failure does not keep the others from their change. */
async function changeEach(clients: McpClient[], { home }: Place, change: Change): Promise<Outcome> {
  const outcome: Outcome = { lines: [], failures: [] };
  for (const client of clients) {
    const changeOne = async () => {
      const record = await readRecord(home);
      const before = record?.clients.find(({ file }) => file === client.file);
      const { entry, lines } = await change(client, before);
      outcome.lines.push(...lines);
      if (!record) return;
      const others = record.clients.filter((each) => each !== before);
      await writeRecord(home, { ...record, clients: entry ? [...others, entry] : others });
    };
    await withFileLock(recordFile(home), changeOne).catch((error: unknown) => {
      outcome.failures.push(`${client.title}: nothing was changed. ${messageOf(error)}`);
    });
  }
  return outcome;
}

/** Those that were registered, where they were, and then every client where it would be now. */
async function knownClients({ home, system }: Place): Promise<McpClient[]> {
  const recorded = ((await readRecord(home))?.clients ?? []).map(({ name, file }) => ({
    ...mcpClient(name, system),
    file,
  }));
  const usual = CLIENT_NAMES.map((name) => mcpClient(name, system));
  return [...recorded, ...usual.filter(({ file }) => !recorded.some((client) => client.file === file))];
}

export async function addClients(names: ClientName[], place: Place): Promise<Outcome> {
  const { home, system } = place;
  if (!existsSync(launcherOf(place)) || !(await readRecord(home)))
    await installProgram(runningBuild(), home, system.platform);
  const clients = [...new Set(names)].map((name) => mcpClient(name, system));
  return changeEach(clients, place, (client, before) => register(client, before, place));
}

export async function removeClients(names: ClientName[], place: Place): Promise<Outcome> {
  const clients = [...new Set(names)].map((name) => mcpClient(name, place.system));
  return changeEach(clients, place, async (client, before) => ({ lines: await unregister(client, before) }));
}

/** Also those that the user registered by hand, since their command is about to go. */
export async function removeAllClients(place: Place): Promise<Outcome> {
  const recorded = (await readRecord(place.home))?.clients.map(({ file }) => file) ?? [];
  const ours = (await clientStates(place)).filter(
    ({ client, state }) => state === "registered" || recorded.includes(client.file),
  );
  const clients = ours.map(({ client }) => client);
  return changeEach(clients, place, async (client, before) => ({ lines: await unregister(client, before, place) }));
}

export interface ClientState {
  client: McpClient;
  /** `elsewhere`: its entry starts something other than this home's launcher. */
  state: "registered" | "not_registered" | "elsewhere" | "unreadable";
  reason?: string;
}

/** Of each client that is installed. */
export async function clientStates(place: Place): Promise<ClientState[]> {
  const stateOf = async (client: McpClient): Promise<ClientState> => {
    try {
      const { entry } = await ConfigFile.open(client);
      if (entry === undefined) return { client, state: "not_registered" };
      return { client, state: startsThisHome(entry, place) ? "registered" : "elsewhere" };
    } catch (error) {
      return { client, state: "unreadable", reason: messageOf(error) };
    }
  };
  return Promise.all((await knownClients(place)).filter((client) => isInstalled(client, place.system)).map(stateOf));
}

/** After an upgrade, the skills teach the new version. */
export async function refreshSkills(place: Place): Promise<void> {
  await withFileLock(recordFile(place.home), async () => {
    const record = await readRecord(place.home);
    if (!record?.clients.length) return;
    for (const entry of record.clients) {
      const { skill } = entry;
      if (skill && existsSync(skill.file))
        entry.skill = (await writeSkill(skill.file, skill, place).catch(ignore)) ?? skill;
    }
    await writeRecord(place.home, record);
  });
}

/** Ctrl-C and the end of input are a no to the rest. */
async function askWhich(clients: McpClient[]): Promise<ClientName[]> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answers = terminal[Symbol.asyncIterator]();
  const chosen: ClientName[] = [];
  for (const { name, title } of clients) {
    terminal.setPrompt(`Add xwebmcp to ${title}? [Y/n] `);
    terminal.prompt();
    const { done, value } = await answers.next();
    if (done) break;
    if (/^(y|yes|)$/i.test(value.trim())) chosen.push(name);
  }
  terminal.close();
  return chosen;
}

/** In a terminal, asks about each installed client that lacks the server. Elsewhere, prints the command. */
export async function offerClients(place: Place, print: Print): Promise<void> {
  const states = await clientStates(place);
  const lacking = states.filter(({ state }) => state !== "registered").map(({ client }) => client);
  const command = `${commandOf(place)} setup client`;
  print("");
  for (const { client, state } of states) if (state === "registered") print(`${client.title}: registered.`);
  if (lacking.length > 0 && process.stdin.isTTY && process.stdout.isTTY) {
    const { lines, failures } = await addClients(await askWhich(lacking), place);
    for (const line of [...lines, ...failures]) print(line);
  } else if (lacking.length > 0) {
    const titles = lacking.map(({ title }) => title).join(", ");
    print(`To add xwebmcp to ${titles}, run:\n  ${command} ${lacking.map(({ name }) => name).join(" ")}`);
  } else if (states.length === 0) {
    print(`No MCP client was found. Once you have one, run:\n  ${command} <${CLIENT_NAMES.join("|")}>`);
  }
  print(
    `For any other client: ${JSON.stringify({ mcpServers: { xwebmcp: serverCommand(launcherOf(place), place.system) } })}`,
  );
}
