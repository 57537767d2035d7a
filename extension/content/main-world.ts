import { startMainWorld } from "../../shared/page/frame/main-world.ts";

startMainWorld();
