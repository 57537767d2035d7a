import { writeFileSync } from "node:fs";
import { authoringFiles } from "./authoring-files.ts";

for (const [path, text] of Object.entries(authoringFiles())) writeFileSync(path, text);
