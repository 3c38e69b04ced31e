// Runs lingrank and its peers in turn on the same input: npm run bench -- [CASE...] [options]
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "../dist/stats/descriptive.js";
import { CLI } from "../test/support/paths.js";
import { CASES } from "./cases.js";
import { measure } from "./measure.js";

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
    // Also times the library, and measures the error against the float32 oracle.
    full: { type: "boolean", default: false },
  },
});

if (flags.cache) process.env.LINGRANK_CACHE = flags.cache;

const FUNCTIONS = {
  languages: "rankLanguages",
  score: "scoreTranslations",
  translations: "rankTranslations",
  accuracy: "measureAccuracy",
};
/** These would hold the peers' linear algebra to kernels of an older processor. */
const PEER_ENVIRONMENT = { OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined };

function asFlags(options) {
  return Object.entries(options).flatMap(([key, value]) => {
    if (value === false) return `--no-${key}`;
    if (key === "models") return Object.entries(value).flatMap((pair) => ["--models", pair.join("=")]);
    return [`--${key}`, String(value)];
  });
}

async function runCase(name) {
  const { device, precision } = flags;
  const { command, input, options, peers = {}, oracle, error } = CASES[name]({ device, first: Number(flags.first) });
  const ours = (extra) => [
    process.execPath,
    CLI,
    command,
    input,
    ...asFlags({ ...options, device, precision, ...extra }),
    "--json",
  ];
  const library = [process.execPath, fileURLToPath(new URL("library.js", import.meta.url)), FUNCTIONS[command], input];

  const first = await measure(ours());
  const cached = await measure(ours());
  const sides = [
    { name: "lingrank", settings: [ours({ cache: false })] },
    ...(flags.full
      ? [
          {
            name: "lingrank, library",
            settings: [[...library, JSON.stringify({ ...options, device, precision, cache: false })]],
          },
        ]
      : []),
    ...Object.entries(peers)
      .map(([name, settings]) => ({ name, settings }))
      .filter(({ name }) => new RegExp(flags.peers).test(name)),
  ].map((side) => ({ ...side, runs: [] }));

  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const side of sides) {
      // The first round finds a peer's fastest setting, and the others keep to it.
      const tries = [];
      for (const setting of side.settings) tries.push({ setting, ...(await measure(setting, PEER_ENVIRONMENT)) });
      const [best] = tries.sort((a, b) => scoringSeconds(a) - scoringSeconds(b));
      side.settings = [best.setting];
      side.runs.push(best);
    }
  }

  const { timing, signature } = sides[0].runs[0].result;
  console.log(`\n${name}: ${timing.tokens} tokens. ${signature}`);
  printTable(sides, timing.tokens);
  const seconds = (value) => `${value.toFixed(2)} s`;
  console.log(
    `First run ${seconds(first.wholeSeconds)}, loading later ${seconds(timing.loadSeconds)}, fully cached ${seconds(cached.wholeSeconds)}.`,
  );
  if (flags.full && oracle) console.log(`Against float32: ${error(first.result, (await measure(oracle)).result)}.`);
}

const scoringSeconds = ({ result }) => result.timing?.scoreSeconds ?? result.seconds;

function printTable(sides, tokens) {
  const rows = sides.map(({ name, runs, settings }) => {
    const of = (figure) => median(runs.map(figure));
    const row = {
      "scoring s": of(scoringSeconds).toFixed(2),
      "tokens/s": (tokens / of(scoringSeconds)).toFixed(0),
      "lingrank is": `${of((run, round) => scoringSeconds(run) / scoringSeconds(sides[0].runs[round])).toFixed(2)}x`,
      "whole s": of((run) => run.wholeSeconds).toFixed(2),
      "peak MiB": (of((run) => run.peakBytes) / 2 ** 20).toFixed(0),
      setting: name.startsWith("lingrank") ? "" : / --dtype .*|$/.exec(settings[0].join(" "))[0].trim(),
    };
    return [name, row];
  });
  console.table(Object.fromEntries(rows));
}

const unknown = positionals.find((name) => !Object.hasOwn(CASES, name));
if (unknown) throw new Error(`No case is called ${unknown}. There are: ${Object.keys(CASES).join(", ")}.`);
console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}, median of ${flags.rounds} rounds.`);
for (const name of positionals.length ? positionals : Object.keys(CASES).slice(0, 1)) await runCase(name);
