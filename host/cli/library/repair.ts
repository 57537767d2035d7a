import type { Command } from "commander";
import { count } from "../../../shared/base/text.ts";
import { currentHome } from "../../system/home.ts";
import { print } from "../output.ts";

async function repair(): Promise<void> {
  const [{ repairLock }, { allTools }] = await Promise.all([
    import("../../library/repair.ts"),
    import("../../library/store/lock.ts"),
  ]);
  const home = currentHome();
  const repaired = await repairLock(home);
  if (!repaired) return print("The lock is not damaged. `xwebmcp list` names any tool file that is.");
  const tools = count(allTools(repaired.lock).length, "tool");
  print(
    repaired.from === "copy"
      ? `Restored ${tools} from the last good copy of the lock.`
      : `Recovered ${tools} from the damaged lock and ${home.myTools}. Some may be missing: add your sources again.`,
  );
  print(`The damaged lock is kept as ${home.damagedLock}.`);
}

export function register(program: Command): void {
  program.command("repair").description("bring the library back after its lock was damaged").action(repair);
}
