// Times lingrank: npm run bench -- [CASE...] [options]. docs/validation.md has the figures.

import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { againstPeers } from "./against-peers.js";
import { bySize } from "./by-size.js";
import { FEATURE_CASES } from "./feature-cases.js";
import { MODEL_CASES } from "./model-cases.js";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    device: { type: "string", default: "cpu" },
    precision: { type: "string", default: "auto" },
    rounds: { type: "string", default: "3" },
    // The first line of the test data to use, so that anyone can pick an input that nobody has tuned to.
    first: { type: "string", default: "700" },
    // A regular expression that chooses peers by name.
    peers: { type: "string", default: "" },
    // A folder that keeps converted weights between benchmarks. Without it, the first run is a cold one.
    cache: { type: "string" },
    // Beside the peers, also times the library, and measures the error against the float32 oracle.
    full: { type: "boolean", default: false },
    // Times lingrank alone, on these multiples of the case's input. Cases without peers take 1,10.
    sizes: { type: "string" },
  },
});

if (flags.cache) process.env.LINGRANK_CACHE = flags.cache;

const CASES = { ...MODEL_CASES, ...FEATURE_CASES };
const GROUPS = {
  models: Object.keys(MODEL_CASES).filter((name) => !name.startsWith("gpu-")),
  features: Object.keys(FEATURE_CASES),
};
const names = (positionals.length ? positionals : ["smollm2"]).flatMap((name) => GROUPS[name] ?? name);
const unknown = names.find((name) => !Object.hasOwn(CASES, name));
if (unknown) {
  throw new Error(`No case is called ${unknown}. There are: ${Object.keys({ ...GROUPS, ...CASES }).join(", ")}.`);
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}, median of ${flags.rounds} rounds.`);
const { device, precision } = flags;
const rounds = Number(flags.rounds);
for (const name of names) {
  const jobAt = (scale) => CASES[name]({ engine: { device, precision }, first: Number(flags.first), scale });
  if (name in MODEL_CASES && !flags.sizes) await againstPeers(name, await jobAt(1), { ...flags, rounds });
  else await bySize(name, jobAt, (flags.sizes ?? "1,10").split(",").map(Number), rounds);
}
