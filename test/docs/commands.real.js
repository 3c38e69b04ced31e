// Runs the manual's commands as they are written, page by page, in bash. The hub and Cohere are loopback stand-ins.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { promisify } from "node:util";
import { cohereServer } from "../support/cohere-server.js";
import { PAGES, snippetsOf } from "../support/manual.js";
import { needs } from "../support/needs.js";
import { CLI, ROOT } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { fillReviewSheets, stageFor, standInHub, WMT } from "./stage.js";

const RUNNABLE = /^(lingrank|node (examples|dist)\/)/;
/** These need Redis or the released weights. pages.test.js checks their options. */
const OUT_OF_REACH = /--queue|lingrank verify/;

const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const hub = await standInHub();
await cohereServer({ after });
const hubCache = scratch();

/** The test's own settings stand in for those that a command sets. */
const bare = (command) =>
  command
    .replace(/^(\w+=\S+ )*(npx )?/, "")
    .replace(/^npm start( --)?/, scripts.start)
    .replace(/(?<=^lingrank calibrate .*--limit )\d+/, "24");

describe("the manual", { concurrency: 2 }, () => {
  for (const [path, page] of PAGES) {
    const snippets = snippetsOf(page)
      .map(({ command, script }) => ({ script, command: command && bare(command) }))
      .filter(({ command, script }) => script || (RUNNABLE.test(command) && !OUT_OF_REACH.test(command)));
    if (snippets.length === 0) continue;

    test(path, { concurrency: 1 }, async (t) => {
      const cwd = await stageFor(page);
      const env = {
        ...process.env,
        HF_ENDPOINT: hub.url,
        HF_HOME: hubCache,
        HF_HUB_CACHE: hubCache,
        HF_HUB_OFFLINE: "0",
        HF_TOKEN: "",
      };
      // A page that clears the cache must not do so under another.
      if (page.includes("cache clear")) Object.assign(env, { LINGRANK_CACHE: scratch(), HF_HUB_CACHE: scratch() });
      const run = (program, ...args) => promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 });
      for (const { command, script } of snippets) {
        fillReviewSheets(cwd);
        const cleared = /cache clear (\w\S*)/.exec(command ?? "")?.[1];
        if (cleared) await run(process.execPath, CLI, "languages", cleared, "--languages", "de", "--limit", "6");
        const data = WMT.filter((name) => (command ?? script).includes(name)).map((name) => `wmt/${name}`);
        await t.test(command ?? script.split("\n")[0], needs(...data), () =>
          script
            ? run(process.execPath, "--input-type=module", "--eval", script)
            : run("bash", "-o", "pipefail", "-c", `lingrank() { node dist/cli/main.js "$@"; }; ${command}`),
        );
      }
    });
  }
});
