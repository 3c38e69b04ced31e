import { type PrecisionCheck, prepareEngine } from "../engine/device/precision.js";
import { planWorkers } from "../engine/device/resources.js";
import type { Program } from "../engine/programs/program.js";
import { type Engine, loadEngine } from "../engine/runtime/engine.js";
import type { Control } from "../options.js";
import type { EngineSetup } from "../record/engine.js";
import type { Handler } from "./handler.js";

/** A program and the way to turn texts into its input. Opening one reads only the model's configuration. */
export interface OpenProgram<Encoder> {
  program: Program;
  openEncoder(): Promise<Encoder>;
}

type Loaded<Opened extends OpenProgram<unknown>> = Opened & {
  encode: Awaited<ReturnType<Opened["openEncoder"]>>;
  engine: Engine;
};

/** A handler whose work runs one program on the engine. Checking, planning, loading and freeing are done for it. */
export function defineEngineHandler<
  Setup extends { engine: EngineSetup },
  Opened extends OpenProgram<unknown>,
  Work,
  Result,
>({
  open,
  check,
  ...handler
}: Pick<Handler<Setup, Work>, "kind" | "setup" | "work"> & {
  open(task: Omit<Setup, "engine">, control: Control): Promise<Opened>;
  check(opened: Opened): PrecisionCheck;
  run(loaded: Loaded<Opened>, work: Work, control: Control): Promise<Result>;
}): Handler<Setup, Work, Result, Loaded<Opened>> {
  return {
    ...handler,
    async prepare(task, options) {
      const opened = await open(task, options);
      return prepareEngine(opened.program, check(opened), options);
    },
    planWorkers: async (setup) => planWorkers((await open(setup, {})).program, setup.engine),
    async load(setup, slot, control) {
      const opened = await open(setup, control);
      const [encode, engine] = await Promise.all([
        opened.openEncoder(),
        loadEngine(opened.program, setup.engine, slot, control),
      ]);
      return { ...opened, encode, engine } as Loaded<Opened>;
    },
    unload: ({ engine }) => engine.release(),
  };
}
