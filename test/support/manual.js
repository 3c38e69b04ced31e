import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./paths.js";

const markdownIn = (folder) =>
  readdirSync(join(ROOT, folder)).flatMap((name) => (name.endsWith(".md") ? join(folder, name) : []));

/** Every Markdown page, by its path from the root. */
export const PAGES = new Map(
  [...markdownIn("."), ...markdownIn("docs")].map((path) => [path, readFileSync(join(ROOT, path), "utf8")]),
);

const SNIPPET = /^ *```(\w*)\n(.*?)^ *```|\| `(lingrank \w+ [^`\n]+)` +(?=\|)/gms;

/**
 * What a reader would run, in the page's order: each line of a `sh` block, each `$` line of a `console` block, each
 * table cell that is a whole lingrank command, and each `js` block that imports the package.
 */
export function snippetsOf(page) {
  return [...page.matchAll(SNIPPET)].flatMap(([, language, block, cell]) => {
    if (cell) return { command: cell };
    if (language === "js") return block.includes('from "lingrank"') ? { script: block } : [];
    const lines = block
      .replaceAll("\\\n", " ")
      .split("\n")
      .map((line) => line.replace(/(^| )#.*/, "").trim());
    if (language === "console")
      return lines.flatMap((line) => (line.startsWith("$ ") ? { command: line.slice(2) } : []));
    return language === "sh" || language === "bash" ? lines.flatMap((command) => (command ? { command } : [])) : [];
  });
}
