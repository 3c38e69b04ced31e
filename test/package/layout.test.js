import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/paths.js";

const SOURCES = readdirSync(join(ROOT, "src"), { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => [path.replaceAll(sep, "/"), readFileSync(join(ROOT, "src", path), "utf8")]);

/** The rows of the architecture page's table of folders, top first. */
const LAYERS = readFileSync(join(ROOT, "docs/architecture.md"), "utf8")
  .split(/^## /m)
  .find((section) => section.startsWith("Folders"))
  .match(/^\| `[^|]+/gm)
  .map((cell) => Array.from(cell.matchAll(/`(\w+)/g), ([, name]) => name));

const partOf = (path) => /^\w+/.exec(path)[0];
const layerOf = (path) => LAYERS.findIndex((parts) => parts.includes(partOf(path)));

test("imports point down the architecture page's table, never up or sideways", () => {
  assert.deepEqual(new Set(LAYERS.flat()), new Set(SOURCES.map(([path]) => partOf(path))));
  const imports = SOURCES.flatMap(([from, code]) =>
    Array.from(code.matchAll(/(?:from |import\()"(\.[^"]+)"/g), ([, to]) => [from, posix.join(from, "..", to)]),
  );
  assert.ok(imports.length > SOURCES.length);
  assert.deepEqual(
    imports.filter(([from, to]) => partOf(from) !== partOf(to) && layerOf(to) <= layerOf(from)),
    [],
  );
});

test("an exported name has one meaning", () => {
  const names = SOURCES.filter(([path]) => path !== "index.ts" && !path.startsWith("cli/commands/")).flatMap(
    ([, code]) =>
      Array.from(
        code.matchAll(/^export (?:async )?(?:function\*?|const|class|interface|type) (\w+)/gm),
        ([, name]) => name,
      ),
  );
  assert.ok(names.includes("rankLanguages"));
  assert.deepEqual(
    names.filter((name, at) => names.indexOf(name) !== at),
    [],
  );
});
