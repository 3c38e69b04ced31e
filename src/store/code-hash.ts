// The package's version says nothing of a clone or a git install, so stored results go by the code itself.

import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { VERSION } from "../version.js";
import { textsHash } from "./content-hash.js";

const ROOT = new URL("../", import.meta.url);
/** Code that fetches, stores, schedules or words things, and so cannot change a number. */
const INERT =
  /^(hub|net|store|jobs|record|present|engine\/device)\/|^(errors|options|telemetry|version|formats\/input)\.js$/;
/** It imports every family of models. Each model names its own. */
const FAMILY_TABLE = "engine/architectures/index.js";
const LIBRARIES = ["onnxruntime-node", "tokenizers"];

const COMMENT = /^\s*(\/\*[\s\S]*?\*\/|\/\/.*)\n/gm;
const RELATIVE_IMPORT = /(?:from |import\()"(\.[^"]+)"/g;

const known = new Map<string, string>();

/** Identifies the code in `modules` (URLs), in all that they import that could change a result, and in the runtime. */
export function codeHash(modules: readonly string[]): string {
  const key = modules.join();
  if (!known.has(key)) {
    const require = createRequire(import.meta.url);
    known.set(
      key,
      textsHash([...codeUnder(modules), ...LIBRARIES.map((name) => require(`${name}/package.json`).version)]),
    );
  }
  return known.get(key)!;
}

function codeUnder(modules: readonly string[]): string[] {
  const reached = new Set(modules);
  const texts: string[] = [];
  for (const module of reached) {
    const code = readFileSync(new URL(module), "utf8").replace(COMMENT, "");
    texts.push(code);
    for (const [, path] of code.matchAll(RELATIVE_IMPORT)) {
      const { href } = new URL(path!, module);
      const name = href.slice(ROOT.href.length);
      if (name !== FAMILY_TABLE && !INERT.test(name)) reached.add(href);
    }
  }
  return texts;
}

let build: string | undefined;

/** The version with a hash of all the code. The machines on a queue must agree in it. */
export function buildId(): string {
  if (build) return build;
  const files = readdirSync(ROOT, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".js"));
  const modules = files.map((path) => new URL(path, ROOT).href).sort();
  build = `${VERSION}+${codeHash(modules).slice(0, 8)}`;
  return build;
}
