import { median } from "../dist/stats/descriptive.js";
import { commandLine, libraryCall, uncached } from "./interfaces.js";
import { measure } from "./measure.js";
import { productRate } from "./product-rate.js";

/** These would hold the peers' linear algebra to kernels of an older processor. */
const PEER_ENVIRONMENT = { OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined };

/** Runs lingrank and its peers in turn on the same input. */
export async function againstPeers(name, job, { rounds, full, peers }) {
  const first = await measure(commandLine(job));
  const cached = await measure(commandLine(job));
  const sides = [
    { name: "lingrank", settings: [commandLine(uncached(job))] },
    ...(full ? [{ name: "lingrank, library", settings: [libraryCall(uncached(job))] }] : []),
    ...Object.entries(job.peers)
      .map(([name, settings]) => ({ name, settings }))
      .filter(({ name }) => new RegExp(peers).test(name)),
  ].map((side) => ({ ...side, runs: [] }));

  for (let round = 0; round < rounds; round++) {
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
  if (job.weightsPerToken && signature.includes("int8")) {
    const reached = (2 * job.weightsPerToken * timing.tokens) / median(sides[0].runs.map(scoringSeconds));
    const most = await productRate();
    const rate = (value) => (value / 1e9).toFixed(0);
    console.log(`${rate(reached)} of the machine's ${rate(most)} int8 GOP/s: ${((100 * reached) / most).toFixed(0)}%.`);
  }
  if (full) console.log(`Against float32: ${job.error(first.result, (await measure(job.oracle)).result)}.`);
}

const scoringSeconds = ({ result }) => result.timing?.scoreSeconds ?? result.seconds;

function printTable(sides, tokens) {
  const rows = sides.map(({ name, runs, settings }) => {
    const of = (figure) => median(runs.map(figure));
    const ratios = runs.map((run, round) => scoringSeconds(run) / scoringSeconds(sides[0].runs[round]));
    const row = {
      "scoring s": of(scoringSeconds).toFixed(2),
      "tokens/s": (tokens / of(scoringSeconds)).toFixed(0),
      "lingrank is": `${median(ratios).toFixed(2)}x`,
      "by round": ratios.map((ratio) => ratio.toFixed(2)).join(" "),
      "whole s": of((run) => run.wholeSeconds).toFixed(2),
      "peak MiB": (of((run) => run.peakBytes) / 2 ** 20).toFixed(0),
      setting: name.startsWith("lingrank") ? "" : / --dtype .*|$/.exec(settings[0].join(" "))[0].trim(),
    };
    return [name, row];
  });
  console.table(Object.fromEntries(rows));
}
