import { readFile, writeFile } from "node:fs/promises";
import { cpus } from "node:os";
import { join } from "node:path";
import { LingrankError } from "../../errors.js";
import type { Control, RunOptions } from "../../options.js";
import type { Device, EngineSetup, Precision } from "../../record/engine.js";
import { contentHash } from "../../store/content-hash.js";
import { publishFile } from "../../store/publish.js";
import type { Target } from "../graph/graph.js";
import type { Program } from "../programs/program.js";
import { loadEngine, OverflowError } from "../runtime/engine.js";
import { runReference } from "../runtime/reference.js";
import { weightsFolder } from "../runtime/weights.js";
import { chooseDevice, listGpus } from "./gpu.js";
import { planWorkers, usableCores } from "./resources.js";

/** How a program's user tells whether a precision is good enough. */
export interface PrecisionCheck {
  sequences(): Promise<number[][]>;
  /** The error of `tried` over its limit, so 1 or less passes. */
  errorRatio(exact: Float32Array[], tried: Float32Array[]): number | Promise<number>;
  /** A further check on a run's own texts, for the 8-bit precisions, whose error depends on them. */
  own?: PrecisionCheck & { key: string };
}

/** Fastest first. */
const LADDERS: Record<Device, Precision[]> = {
  cpu: ["int8", "mixed", "float32"],
  cuda: ["float16", "bfloat16", "float32"],
};

/** The precisions to try, in order: the one that was asked for, or all that suit the device and the model. */
export function precisionsToTry(
  program: Program,
  device: Device,
  wanted: RunOptions["precision"] = "auto",
): Precision[] {
  const ladder = LADDERS[device];
  if (wanted === "auto")
    return ladder.filter((precision) => !(precision === "float16" && program.model.overflowsFloat16));
  if (ladder.includes(wanted)) return [wanted];
  throw new LingrankError(
    "bad-option",
    `The ${device} device has no precision ${wanted}. Choose auto, ${ladder.join(", ")}.`,
  );
}

/** A precision that only one device has settles `--device auto`. */
export function deviceFor({ device = "auto", precision = "auto", ...control }: RunOptions): Promise<Device> {
  const able = (["cpu", "cuda"] as const).filter((candidate) => LADDERS[candidate].some((rung) => rung === precision));
  return chooseDevice(device === "auto" && able.length === 1 ? able[0]! : device, control);
}

/** Settles the device and the precision. The check runs once for each model, program, `code` and kind of processor. */
export async function prepareEngine(
  program: Program,
  check: PrecisionCheck,
  code: string,
  options: RunOptions,
): Promise<EngineSetup> {
  const model = program.model.source;
  const device = await deviceFor(options);
  const ladder = precisionsToTry(program, device, options.precision);
  if (ladder.length === 1) return { model, device, precision: ladder[0]! };

  const processor = device === "cuda" ? (await listGpus())[0]?.name : cpus()[0]?.model;
  async function settle(by: PrecisionCheck, rungs: Precision[], ...keys: string[]): Promise<Precision> {
    const name = `precision-${contentHash([code, program.name, device, processor ?? "", ...keys])}.txt`;
    const path = join(weightsFolder(program.model), name);
    const remembered = await readFile(path, "utf8").catch(() => undefined);
    const known = rungs.find((rung) => rung === remembered);
    if (known) return known;
    const passed = await fastestAccurate(program, by, device, rungs, options);
    await publishFile(path, (temporary) => writeFile(temporary, passed));
    return passed;
  }

  const precision = await settle(check, ladder);
  if (check.own && device === "cpu" && precision !== "float32") {
    return {
      model,
      device,
      precision: await settle(check.own, ladder.slice(ladder.indexOf(precision)), check.own.key),
    };
  }
  if (precision !== ladder[0]) {
    options.onProgress?.({
      type: "notice",
      message: `${ladder[0]} is too inexact for ${model.name}, so it runs in ${precision}.`,
    });
  }
  return { model, device, precision };
}

async function fastestAccurate(
  program: Program,
  check: PrecisionCheck,
  device: Device,
  ladder: Precision[],
  control: Control,
): Promise<Precision> {
  const sequences = await check.sequences();
  const exact = await runReference(program, sequences, control);
  for (const precision of ladder.slice(0, -1)) {
    const tried = await tryTarget(program, { device, precision }, sequences, control);
    if (tried && (await check.errorRatio(exact, tried)) <= 1) return precision;
  }
  return "float32";
}

async function tryTarget(program: Program, target: Target, sequences: number[][], control: Control) {
  const [slot] = await planWorkers(program, target);
  const engine = await loadEngine(program, target, { ...slot!, threads: usableCores() }, control);
  try {
    return await engine.run(sequences);
  } catch (error) {
    if (error instanceof OverflowError) return undefined;
    throw error;
  } finally {
    await engine.release();
  }
}
