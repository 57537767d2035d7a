import type { Place } from "../clients/register.ts";
import { type ClientState, clientStates } from "../setup-client.ts";
import { type Check, fine, warning } from "./check.ts";

function checkClient({ client: { name, title, file }, state, reason }: ClientState): Check {
  const repair = `Run: xwebmcp setup client ${name}`;
  switch (state) {
    case "registered":
      return fine("client", `${title}, registered in ${file}`);
    case "not_registered":
      return warning("client", "client_not_registered", `${title}, not registered`, repair);
    case "elsewhere":
      return warning(
        "client",
        "client_elsewhere",
        `${title}: its entry in ${file} does not start this home's xwebmcp`,
        repair,
      );
    case "unreadable":
      return warning("client", "client_unreadable", `${title}: ${reason}`, `Mend that file. ${repair}`);
  }
}

/** Never a broken link: the user may not want the server in every client. */
export async function checkClients(place: Place): Promise<Check[]> {
  return (await clientStates(place)).map(checkClient);
}
