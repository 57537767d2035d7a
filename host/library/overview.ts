import { messageOf } from "../../shared/base/errors.ts";
import type { Warning } from "../../shared/protocol/shapes.ts";
import type { Home } from "../system/home.ts";
import { readAllowed } from "./store/allowed.ts";
import { sitesOf } from "./store/entries.ts";
import { type LoadedFile, loadFiles, lockedDefinitions } from "./store/load.ts";
import { fullName, type Lock } from "./store/lock.ts";
import { editablePath } from "./store/my-tools.ts";
import { readLockWithEdits } from "./store/update.ts";
import { describeSource, siteList } from "./report.ts";

export interface Overview {
  lock: Lock;
  sections: { title: string; rows: string[][] }[];
  warnings: Warning[];
}

/** What `list` shows: every source and tool, checked against its hash, and the sites that the user allowed. */
export async function libraryOverview(home: Home): Promise<Overview> {
  const { lock, warnings } = await readLockWithEdits(home);
  const files = await loadFiles(home, lock);
  warnings.push(...files.flatMap(({ problem }) => problem ?? []));
  const allowed = await readAllowed(home).catch((error: unknown) => {
    warnings.push({ code: "library_unreadable", message: messageOf(error) });
    return [];
  });
  const mends = new Set(files.flatMap(({ source, problem, group }) => (source || problem ? [] : group.map(fullName))));

  const rowsOf = (file: LoadedFile): string[][] => {
    const [first] = file.group;
    if (file.problem) return file.group.map((tool) => [fullName(tool), tool.kind ?? "", "NOT LOADED"]);
    return lockedDefinitions(file).map(({ tool, kind, status = "", match }) => {
      const name = fullName({ namespace: first.namespace, name: tool.name });
      const sites = siteList(sitesOf(match.url_patterns));
      if (file.source) return [name, kind, status, sites, mends.has(name) ? "(your mend is used instead)" : ""];
      const editable = editablePath(home, first);
      return [name, kind, sites, editable ? `edit: ${editable}` : `copy of ${first.file}`];
    });
  };
  const sections = [
    ...[...lock.sources, undefined].map((source) => ({
      title: source ? describeSource(source) : "Installed with install_tool",
      rows: files.filter((file) => file.source === source).flatMap(rowsOf),
    })),
    {
      title: "Further sites that you allowed",
      rows: allowed.map(({ namespace, domain, owner }) => [namespace, domain, `for ${owner}`]),
    },
  ];
  return { lock, sections: sections.filter(({ rows }) => rows.length > 0), warnings };
}
