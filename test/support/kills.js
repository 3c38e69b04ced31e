import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { scratch } from "./scratch.js";
import { newMachine, resultOf, startTinyRun, tinyHub } from "./tiny-run.js";

const RUN = ["--languages", "de,fr,es,ru,hi,sw", "--limit", "20", "--precision", "int8"];

export function filesUnder(folder, pattern) {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
  return names.filter((name) => pattern.test(name)).map((name) => join(folder, name));
}

const sizeOf = (paths) => paths.reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0);

/** What each phase has put on the disk so far. A run is killed when that passes a random share of a whole run's. */
const PHASES = {
  download: ({ HF_HUB_CACHE }) => sizeOf(filesUnder(HF_HUB_CACHE, /blobs.\w{64}/)),
  conversion: ({ LINGRANK_CACHE }) => filesUnder(LINGRANK_CACHE, /\.bin/).length,
  scoring: ({ LINGRANK_CACHE }) => sizeOf(filesUnder(LINGRANK_CACHE, /\.db$/)),
  writing: ({ out }) => filesUnder(out, /./).length,
};

/** Kills a run `rounds` times in each phase, each time from empty caches, and compares every resumed run with a whole one. */
export async function killAndResume(t, rounds, seed) {
  const hub = await tinyHub();
  hub.send = async (response, bytes) => {
    for (let start = 0; start < bytes.length; start += 8192) {
      response.write(bytes.subarray(start, start + 8192));
      await sleep(1);
    }
    response.end();
  };
  const machineWithOut = () => ({ ...newMachine(hub), out: join(scratch(), "run") });
  const start = (machine) => startTinyRun(machine, ...RUN, "--out", machine.out);
  const savedBy = ({ out }) => ({
    ...JSON.parse(readFileSync(join(out, "run.json"))),
    timing: null,
    files: readdirSync(out),
  });
  const whole = machineWithOut();
  const expected = await resultOf(start(whole));

  const random = mersenne(seed);
  for (const [phase, measure] of Array(rounds).fill(Object.entries(PHASES)).flat()) {
    const percent = uniformInt(random, 5, 75);
    await t.test(`${percent}% into ${phase}`, async () => {
      const machine = machineWithOut();
      const run = start(machine);
      const moment = (measure(whole) * percent) / 100;
      while (!run.over && measure(machine) < moment) await sleep(0);
      assert.equal((await run.kill()).signal, "SIGKILL", run.stderr);

      const resumed = await resultOf(start(machine));
      assert.deepEqual(resumed.result, expected.result);
      assert.deepEqual(savedBy(machine), savedBy(whole));
      if (phase === "writing") assert.equal(resumed.tokens, 0);
      assert.deepEqual(filesUnder(machine.HF_HOME, /\.(tmp|incomplete)$/), []);
    });
  }
}
