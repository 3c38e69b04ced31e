import type { ModelRun } from "../jobs/model-run.js";
import { splitByBytes, type TextsCall } from "../jobs/split.js";
import type { Geometry } from "../record/languages.js";
import { GROUP_SIZE, type GroupInput } from "./input.js";
import { MAX_GEOMETRY_TEXTS, measureGeometry } from "./scores/geometry.js";
import { type GroupResult, type ScoredGroup, scoreGroup } from "./scores/group.js";
import type { Baseline, LanguageWork, LanguageWorkResult } from "./scores/handler.js";
import {
  type Embedded,
  type EmbeddedText,
  inSharedMemory,
  joinEmbedded,
  prepareBaseline,
  probedLayers,
  type Shape,
  VIEWS,
} from "./scores/states.js";

/** Enough for 2,000 pairs of a 7B model. */
const MAX_BASELINES = 20;
const MAX_BASELINE_BYTES = 500e6;

const vectorsKey = ({ hash }: GroupInput) => ["vectors", hash];

export type LanguagesRun = ModelRun<string, LanguageWork, LanguageWorkResult>;

/** Computes groups and geometry. Languages that share a baseline share its states. */
export class GroupScorer {
  /** How many groups' baselines stay in memory. Others are read from the cache again. */
  readonly baselinesHeld: number;
  readonly #isCpu: boolean;
  /** By the hash of their texts, oldest first. */
  readonly #baselines = new Map<string, Promise<Baseline>>();
  #split: TextsCall<EmbeddedText> | undefined;

  constructor(
    private readonly run: LanguagesRun,
    private readonly shape: Shape,
  ) {
    this.#isCpu = run.model.engine!.device === "cpu";
    const bytes = GROUP_SIZE * probedLayers(shape) * VIEWS * shape.width * Float32Array.BYTES_PER_ELEMENT;
    this.baselinesHeld = Math.min(MAX_BASELINES, Math.ceil(MAX_BASELINE_BYTES / bytes));
  }

  /** A group's result, with the vectors that `geometry` looks for in the cache. */
  async compute(unit: GroupInput): Promise<{ values: GroupResult[]; beside: [unknown, Int16Array][] }> {
    const { result, vectors } = await this.#score(unit);
    return { values: [result], beside: [[vectorsKey(unit), vectors]] };
  }

  /** The vectors are read back from the cache, so that only one language's are in memory at a time. */
  async geometry(units: readonly GroupInput[], components: number): Promise<Geometry | null> {
    const key = ["geometry", components, units.map((unit) => unit.hash)];
    const known = await this.run.read<Geometry | null>(key);
    if (known !== undefined) return known;

    const vectors: Int16Array[] = [];
    let texts = 0;
    for (const unit of units) {
      if (texts >= MAX_GEOMETRY_TEXTS) break;
      vectors.push((await this.run.read<Int16Array>(vectorsKey(unit))) ?? (await this.#score(unit)).vectors);
      texts += vectors.at(-1)!.length / this.shape.width;
    }
    const geometry = await measureGeometry(vectors, this.shape.width, components);
    await this.run.write([[key, geometry]]);
    return geometry;
  }

  #score(unit: GroupInput): Promise<ScoredGroup> {
    return this.#isCpu && this.run.options.queue === undefined
      ? this.#scoreOnAllCores(unit)
      : this.#scoreOnOneWorker(unit);
  }

  /** Local cores share each group, so that none idles in a short run or at the end of a long one. */
  async #scoreOnAllCores(unit: GroupInput): Promise<ScoredGroup> {
    const { language, translation, identical } = unit;
    const [baseline, own] = await Promise.all([
      language.baseline === null ? null : language.sharesBaseline ? this.#shared(unit) : this.#computeBaseline(unit),
      this.#embed(translation),
    ]);
    return scoreGroup(own, baseline, identical, this.shape);
  }

  async #scoreOnOneWorker(unit: GroupInput): Promise<ScoredGroup> {
    const { language, translation, identical } = unit;
    const baseline =
      language.baseline === null ? null : language.sharesBaseline ? await this.#shared(unit) : unit.baseline;
    return (await this.run.compute({ task: "score", texts: translation, baseline, identical })).scored!;
  }

  #shared(unit: GroupInput): Promise<Baseline> {
    const held = this.#baselines;
    if (!held.has(unit.baselineHash)) held.set(unit.baselineHash, this.#loadBaseline(unit).then(inSharedMemory));
    if (held.size > this.baselinesHeld) held.delete(held.keys().next().value!);
    return held.get(unit.baselineHash)!;
  }

  async #loadBaseline(unit: GroupInput): Promise<Baseline> {
    const key = ["baseline", unit.baselineHash];
    const stored = await this.run.read<Baseline>(key);
    if (stored) return stored;
    const baseline = await this.#computeBaseline(unit);
    // A GPU computes a baseline sooner than a disk stores it.
    if (this.#isCpu) await this.run.write([[key, baseline]]);
    return baseline;
  }

  async #computeBaseline(unit: GroupInput): Promise<Baseline> {
    return prepareBaseline(await this.#embed(unit.baseline), this.shape);
  }

  /** A GPU wants all the texts at once, and so does a model that is loaded in stages for each call. */
  async #embed(texts: string[]): Promise<Embedded> {
    const embed = async (texts: string[]) => (await this.run.compute({ task: "embed", texts })).embedded!;
    const backend = await this.run.backend();
    if (!this.#isCpu || backend.isStaged() || backend.concurrency() <= 1) return joinEmbedded(await embed(texts));
    this.#split ??= splitByBytes(embed, this.run.options.queue === undefined ? backend.concurrency() : undefined);
    return joinEmbedded(await this.#split(texts));
  }
}
