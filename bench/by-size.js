import { median } from "../dist/stats/descriptive.js";
import { commandLine, isCacheable, libraryCall, uncached } from "./interfaces.js";
import { measure } from "./measure.js";

/** Runs lingrank alone on each size of input in turn. A job with peers has its library timed beside those. */
export async function bySize(name, jobAt, scales, rounds) {
  const sizes = [];
  for (const scale of scales) {
    const job = await jobAt(scale);
    const ways = {
      command: commandLine(uncached(job)),
      ...(!job.peers && { library: libraryCall(uncached(job)) }),
      ...(isCacheable(job) && { cached: commandLine(job) }),
    };
    sizes.push({ job, ways, runs: Object.fromEntries(Object.keys(ways).map((way) => [way, []])) });
  }
  // Converting the weights is no part of any size.
  if (isCacheable(sizes[0].job)) await measure(commandLine(sizes[0].job));
  for (let round = 0; round < rounds; round++) {
    for (const { ways, runs } of sizes) {
      for (const [way, command] of Object.entries(ways)) {
        const { result, ...figures } = await measure(command);
        runs[way].push({ ...figures, ...result?.timing });
      }
    }
  }

  console.log(`\n${name}`);
  const rows = sizes.map(({ job, runs }, index) => [job.size ?? `${scales[index]}x`, figuresOf(runs, sizes[0].runs)]);
  console.table(Object.fromEntries(rows));
}

function figuresOf(runs, smallest) {
  const of = (way, figure) => median(runs[way].map((run) => run[figure]));
  const growth = (figure) => median(runs.command.map((run, round) => run[figure] / smallest.command[round][figure]));
  return {
    ...Object.fromEntries(Object.keys(runs).map((way) => [`${way} s`, of(way, "wholeSeconds").toFixed(2)])),
    "peak MiB": (of("command", "peakBytes") / 2 ** 20).toFixed(0),
    "whole time": `${growth("wholeSeconds").toFixed(2)}x`,
    ...(runs.cached && {
      tokens: of("command", "tokens"),
      "scoring s": of("command", "scoreSeconds").toFixed(2),
      "scoring time": `${growth("scoreSeconds").toFixed(2)}x`,
      "tokens grew": `${growth("tokens").toFixed(2)}x`,
    }),
  };
}
