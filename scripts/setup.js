// Lets `npm start` and `npm test` work in a fresh clone. `npm ci` builds as well.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

const command = existsSync("node_modules") ? "npm run --silent build" : "npm ci";
process.exitCode = spawnSync(command, { shell: true, stdio: ["ignore", process.stderr, "inherit"] }).status ?? 1;
