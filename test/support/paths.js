import { fileURLToPath } from "node:url";

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const ROOT = fromRoot("");
export const CLI = fromRoot("dist/cli/main.js");
export const fixture = (path) => fromRoot(`test/fixtures/${path}`);
export const oracle = (name) => fromRoot(`test/oracles/${name}`);
export const peerScript = (name) => fromRoot(`bench/peers/${name}`);
