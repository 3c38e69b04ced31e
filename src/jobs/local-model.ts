// Joins the engine to the pipeline: the worker's side as a handler, and the coordinator's as a `ScoringModel`.

import { planDownload, planEngine, takesLong } from "../engine/device/estimate.js";
import { type PrecisionCheck, prepareEngine } from "../engine/device/precision.js";
import { planWorkers } from "../engine/device/resources.js";
import type { Program } from "../engine/programs/program.js";
import { type Engine, loadEngine } from "../engine/runtime/engine.js";
import { engineModules } from "../engine/runtime/weights.js";
import type { Control, RunOptions } from "../options.js";
import { counted } from "../present/format.js";
import { type EngineSetup, engineSetupSchema } from "../record/engine.js";
import { type Plan, type PlanStep, planOf } from "../record/plan.js";
import { sum } from "../stats/descriptive.js";
import { buildId, codeHash } from "../store/code-hash.js";
import { contentHash } from "../store/content-hash.js";
import { ScoreCache } from "../store/score-cache.js";
import {
  type Backend,
  type Handler,
  type ModelTask,
  type Setup,
  type UnitResult,
  validate,
  WORKER_ENTRY,
} from "./handler.js";
import type { ScoringModel } from "./model-run.js";
import { parseQueueAddress, type QueueAddress } from "./queue/address.js";
import { inputBytes } from "./split.js";
import { openThreadPool } from "./threads/pool.js";

const NOT_THE_WORKERS = "These figures are for this machine, not for the queue's workers.";
const SAMPLE_INPUTS = 400;
const LARGE_DOWNLOAD_BYTES = 1e9;
/** Cautious, and good enough to tell a long run from a short one without loading the tokenizer. */
const BYTES_PER_TOKEN = 2;

/** A program and the way to turn inputs into its tokens. Opening one reads only the model's configuration. */
interface OpenProgram<Input> {
  program: Program;
  openEncoder(): Promise<(inputs: readonly Input[]) => Promise<{ ids: number[][] }>>;
}

type Loaded<Opened extends OpenProgram<never>> = Opened & {
  encode: Awaited<ReturnType<Opened["openEncoder"]>>;
  engine: Engine;
};

/** A handler whose work runs one program on the engine. Checking, planning, loading and freeing are done for it. */
export function defineEngineHandler<Task extends ModelTask, Opened extends OpenProgram<never>, Work, Result>(
  parts: Pick<Handler<Task, Work>, "kind" | "module" | "task" | "work"> & {
    open(task: Task, control: Control): Promise<Opened>;
    check(opened: Opened): PrecisionCheck;
    run(loaded: Loaded<Opened>, work: Work): Promise<Result>;
  },
): Handler<Task, Work, Result> {
  const { open, check, ...handler } = parts;
  return {
    ...handler,
    async prepare(task, options) {
      const opened = await open(task, options);
      return prepareEngine(opened.program, check(opened), codeOf(handler, opened.program), options);
    },
    planWorkers: async (setup) => planWorkers((await open(setup, {})).program, setup.engine),
    async load(setup, slot, control) {
      const opened = await open(setup, control);
      const [encode, engine] = await Promise.all([
        opened.openEncoder(),
        loadEngine(opened.program, setup.engine, slot, control),
      ]);
      return { ...opened, encode, engine };
    },
    unload: ({ engine }: Loaded<Opened>) => engine.release(),
  };
}

const codeOf = (handler: { module: string }, { model }: Program) => codeHash([handler.module, ...engineModules(model)]);

/** `opened` is `task` as the handler opens it, or something that costs about the same. */
export function localModel<Input extends string | object, Task extends ModelTask, Work, Result extends UnitResult>(
  handler: Handler<Task, Work, Result>,
  task: Task,
  opened: OpenProgram<Input>,
  options: RunOptions,
  choose = () => chooseEngine(handler, task, options),
): ScoringModel<Input, Work, Result> {
  const { name, revision } = task.model;
  const { program } = opened;
  // A queue's workers are other machines, whose costs are unknown here.
  const isHere = options.queue === undefined;
  // The run itself says which device it chose.
  const quiet = { ...options, onProgress: undefined };
  return {
    name,
    needsDownload: async () => isHere && (await planDownload(program, quiet)) > 0,
    isCostly: async (inputs) =>
      isHere &&
      ((await planDownload(program, quiet)) > LARGE_DOWNLOAD_BYTES ||
        (await takesLong(program, bytesOf(inputs) / BYTES_PER_TOKEN, quiet))),
    estimate: async (inputs) => (await estimateCost(opened, inputs, quiet)).step,
    async prepare() {
      const engine = await choose();
      const setup = { ...task, engine };
      const code = codeOf(handler, program);
      const scope = contentHash([code, handler.kind, setup]);
      const { device, precision } = engine;
      return {
        engine,
        signature: { model: `${name}@${revision}`, device, precision, code: code.slice(0, 8) },
        key: (content) => contentHash([scope, content]),
        open: () => openBackend(handler, setup, options),
      };
    },
  };
}

/** Settles the device and the precision, on the machine that will do the work. */
export function chooseEngine<Task extends ModelTask>(
  handler: Pick<Handler<Task>, "kind" | "prepare">,
  task: Task,
  options: RunOptions,
): Promise<EngineSetup> {
  if (options.queue === undefined) return handler.prepare(task, options);
  return askWorkers(parseQueueAddress(options.queue), handler.kind, task, options);
}

/** Local threads or, with `options.queue`, that queue's workers. */
export async function openBackend<Task extends ModelTask, Work, Result>(
  handler: Handler<Task, Work, Result>,
  setup: Setup<Task>,
  options: RunOptions,
  entry = WORKER_ENTRY,
): Promise<Backend<Work, Result>> {
  const { queue, precision = "auto" } = options;
  const { engine, ...task } = setup;
  const assignment = { action: "run", kind: handler.kind, task, engine, selfChecked: precision === "auto" } as const;
  const backend =
    queue === undefined
      ? await openThreadPool(handler, setup, options, entry)
      : await connectQueue(parseQueueAddress(queue), assignment, options);
  return backend as Backend<Work, Result>;
}

/** Most runs use no queue, and its libraries take a while to load. */
const connectQueue: typeof import("./queue/coordinator.js").openQueue = async (...parameters) =>
  (await import("./queue/coordinator.js")).openQueue(...parameters);

/** Has a worker choose the device and the precision. The answer is kept, so that a resumed run finds its scores. */
export async function askWorkers(
  address: QueueAddress,
  kind: string,
  task: ModelTask,
  options: RunOptions,
): Promise<EngineSetup> {
  const { device = "auto", precision = "auto" } = options;
  const assignment = { action: "prepare", kind, task, device, precision } as const;
  const key = contentHash([buildId(), address.label, assignment]);
  const cache = new ScoreCache(task.model.name, options);
  try {
    let [engine] = await cache.getMany<EngineSetup>([key]);
    if (engine) {
      const message = `Using ${engine.precision} on ${engine.device}, as this queue's workers chose before (--no-cache asks them again).`;
      if (device === "auto") options.onProgress?.({ type: "notice", message });
      return engine;
    }
    const queue = await connectQueue(address, assignment, { ...options, cache: false });
    engine = validate(engineSetupSchema, await queue.run(null).finally(() => queue.close()), "answer from a worker");
    await cache.putMany([[key, engine]]);
    return engine;
  } finally {
    await cache.close();
  }
}

/** What reading `inputs` would take on this machine, from the tokens of a sample. */
export async function estimateCost<Input extends string | object>(
  { program, openEncoder }: OpenProgram<Input>,
  inputs: readonly Input[],
  options: RunOptions,
): Promise<{ step: PlanStep; tokens: number }> {
  const { tokensPerSecond, ...needs } = await planEngine(program, options);
  const every = Math.ceil(inputs.length / SAMPLE_INPUTS);
  const sample = inputs.filter((_, index) => index % every === 0);
  const { ids } = await (await openEncoder())(sample);
  const tokens = Math.round((ids.flat().length * bytesOf(inputs)) / (bytesOf(sample) || 1));
  const seconds = tokensPerSecond && tokens / tokensPerSecond;
  return { step: { label: program.model.source.name, ...needs, seconds, apiTexts: null }, tokens };
}

/** The answer to a dry run of one model. `size` says in words how many texts there are. */
export async function planTexts(
  opened: OpenProgram<string>,
  texts: string[],
  size: string,
  options: RunOptions & { within?: number },
): Promise<Plan> {
  const { step, tokens } = await estimateCost(opened, texts, options);
  const savings = options.within ? "--within and cached scores make" : "Cached scores make";
  const summary = `${size}, about ${counted(Number(tokens.toPrecision(2)), "token")}. ${savings} it less.`;
  return planOf(summary, [step], options.queue ? [NOT_THE_WORKERS] : []);
}

const bytesOf = (inputs: readonly (string | object)[]) => sum(inputs.map(inputBytes));
