import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const root = mkdtempSync(join(tmpdir(), "lingrank-test-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

// Importing this file keeps a test, and the commands it starts, away from the user's own cache.
process.env.LINGRANK_CACHE = join(root, "cache");

/** A new folder that holds `files` (relative path to contents) and goes when the test process ends. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(root, "folder-"));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** The files under `folders`, as `scratch` and `mockHub` take them. */
export const filesIn = (...folders) =>
  Object.fromEntries(
    folders.flatMap((folder) =>
      readdirSync(folder, { recursive: true })
        .filter((name) => statSync(join(folder, name)).isFile())
        .map((name) => [name, readFileSync(join(folder, name))]),
    ),
  );
