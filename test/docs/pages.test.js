import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { Command } from "commander";
import { PAGES, snippetsOf } from "../support/manual.js";
import { ROOT } from "../support/paths.js";

const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const commandsOf = (page) => snippetsOf(page).flatMap(({ command }) => command ?? []);

/** Reads the arguments as the command line would, and does nothing. */
async function parse(line) {
  const [name, ...words] = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g).map((word) => word.replace(/["']/g, ""));
  const command = new Command(name).exitOverride().configureOutput({ writeErr() {}, writeOut() {} });
  (await import(`../../dist/cli/commands/${name}.js`)).define(command);
  for (const each of [command, ...command.commands]) each.action(() => {});
  await command.parseAsync(
    words.filter((word, at) => word !== "--out" && words[at - 1] !== "--out"),
    { from: "user" },
  );
}

test("the reference or a guide names every option of every command", async () => {
  const manual = [...PAGES].flatMap(([path, page]) => (path.startsWith("docs") ? page : [])).join("\n");
  for (const file of readdirSync(join(ROOT, "src/cli/commands"))) {
    const command = new Command();
    (await import(`../../dist/cli/commands/${file.replace(".ts", ".js")}`)).define(command);
    for (const { long } of [command, ...command.commands].flatMap(({ options }) => options))
      assert.match(manual, new RegExp(`${long}(?![\\w-])`), `${file}: ${long}`);
  }
});

for (const [path, page] of PAGES) {
  test(`${path}: its commands and npm scripts exist, and its links lead somewhere`, async () => {
    for (const command of commandsOf(page)) {
      const line = /(?:^| )lingrank (\w[^|>&;]*)/.exec(command)?.[1];
      if (line && !line.includes("--help")) await assert.doesNotReject(parse(line), command);
    }
    for (const [, script] of page.matchAll(/npm run (?:--silent )?([\w:-]+)/g))
      assert.ok(script in scripts, `npm run ${script}`);
    for (const [link, file, anchor] of page.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(dirname(path), file) : path;
      assert.ok(existsSync(join(ROOT, target)), link);
      const anchors = [...(PAGES.get(target) ?? "").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
      assert.ok(!anchor || anchors.includes(anchor), link);
    }
  });
}
