import { startMainWorld } from "../../shared/page/webmcp/main-world.ts";

startMainWorld();
