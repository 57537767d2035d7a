import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { messageOf } from "../../../shared/base/errors.ts";
import { launcherPaths, shellWord } from "../../install/launchers.ts";
import type { ClientEntry } from "../../install/record.ts";
import { skillText } from "../../mcp/skill.ts";
import { nullIfMissing, removeWithEmptyFolders, writePrivateFile } from "../../system/files.ts";
import { sha256Of } from "../../system/hash.ts";
import { DEFAULT_HOME_NAME, type Home } from "../../system/home.ts";
import type { System } from "../../system/platform.ts";
import { isOnPath, type McpClient, serverCommand } from "./catalog.ts";
import { ConfigFile } from "./config-file.ts";

/** An entry that starts `xwebmcp mcp`, of this home or another. */
const serverSchema = z.looseObject({
  command: z.string(),
  args: z.array(z.string()).refine((args) => args.includes("mcp")),
  env: z.record(z.string(), z.unknown()).optional(),
});

export interface Place {
  home: Home;
  system: System;
}

export const launcherOf = ({ home, system }: Place) => launcherPaths(system.platform, home.app).cli;
const isCustom = ({ home, system }: Place) => home.root !== join(system.userHome, DEFAULT_HOME_NAME);

/** How the user's shell reaches this home's xwebmcp. */
export function commandOf(place: Place): string {
  const { system } = place;
  return !isCustom(place) && isOnPath("xwebmcp", system) ? "xwebmcp" : shellWord(launcherOf(place), system.platform);
}

export function startsThisHome(entry: unknown, place: Place): boolean {
  const { data } = serverSchema.safeParse(entry);
  return data !== undefined && [data.command, ...data.args].includes(launcherOf(place));
}

/** Keeps what the user added to an entry: flags after `mcp`, variables, a longer timeout, other keys. */
function writeEntry(config: ConfigFile, { file, fixed, timeout }: McpClient, place: Place) {
  const { command, args } = serverCommand(launcherOf(place), place.system);
  const env = { XWEBMCP_HOME: place.home.root };
  if (config.entry === undefined) {
    return config.add({
      ...fixed,
      command,
      args,
      ...(isCustom(place) && { env }),
      ...(timeout && { [timeout[0]]: timeout[1] }),
    });
  }
  const { data: old } = serverSchema.safeParse(config.entry);
  if (!old) throw new Error(`${file} has another server named xwebmcp. Rename it, or take it out with --remove.`);
  config.set(["command"], command);
  config.set(["args"], [...args, ...old.args.slice(old.args.indexOf("mcp") + 1)]);
  if (isCustom(place) || old.env?.XWEBMCP_HOME) config.set(["env", "XWEBMCP_HOME"], env.XWEBMCP_HOME);
  if (timeout && !(Number(old[timeout[0]]) >= timeout[1])) config.set([timeout[0]], timeout[1]);
  return undefined;
}

type Skill = NonNullable<ClientEntry["skill"]>;

async function isAsWritten({ file, sha256 }: Skill): Promise<boolean> {
  const text = await readFile(file, "utf8").catch(nullIfMissing);
  return text === null || sha256Of(text) === sha256;
}

/** Gives `undefined`, and writes nothing, if the file there is the user's own or was edited. */
export async function writeSkill(file: string, before: Skill | undefined, place: Place): Promise<Skill | undefined> {
  const text = skillText(commandOf(place));
  const skill = { file, sha256: sha256Of(text) };
  if (!(await isAsWritten(skill)) && !(before && (await isAsWritten(before)))) return undefined;
  await writePrivateFile(file, text);
  return skill;
}

export async function register(client: McpClient, before: ClientEntry | undefined, place: Place) {
  const { name, title, file, skills } = client;
  const config = await ConfigFile.open(client);
  const made = writeEntry(config, client, place) ?? before?.made ?? "entry";
  const changed = await config.save();
  const lines = [
    changed ? `${title}: registered in ${file}. Restart it if it is open.` : `${title}: already registered in ${file}.`,
  ];
  const entry: ClientEntry = { name, file, made, skill: before?.skill };
  if (skills) {
    const path = join(skills, "xwebmcp", "SKILL.md");
    try {
      const skill = await writeSkill(path, before?.skill, place);
      entry.skill = skill ?? entry.skill;
      lines.push(`  skill: ${path}${skill ? "" : " is your own, and was left as it is"}`);
    } catch (error) {
      lines.push(`  skill: not written. ${messageOf(error)}`);
    }
  }
  return { entry, lines };
}

/** With `onlyOurs`, an entry that has since gone to another home stays, and so does its skill. */
export async function unregister(
  client: McpClient,
  before: ClientEntry | undefined,
  onlyOurs?: Place,
): Promise<string[]> {
  const { title, file } = client;
  const config = await ConfigFile.open(client);
  const registered = config.entry !== undefined;
  if (registered && onlyOurs && !startsThisHome(config.entry, onlyOurs)) return [];
  if (registered) config.remove(before?.made ?? "entry");
  await config.save(before?.made);
  const lines = registered
    ? [`${title}: removed from ${file}.`]
    : onlyOurs
      ? []
      : [`${title}: not registered in ${file}.`];
  const { skill } = before ?? {};
  if (!skill) return lines;
  if (!(await isAsWritten(skill))) return [...lines, `  Left ${skill.file}, which you have edited.`];
  await removeWithEmptyFolders(skill.file, dirname(dirname(dirname(skill.file))));
  return lines;
}
