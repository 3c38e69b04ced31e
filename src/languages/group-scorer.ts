import { openRunner } from "../jobs/runner.js";
import { splitByBytes } from "../jobs/split.js";
import type { RunOptions } from "../options.js";
import type { Device } from "../record/engine.js";
import type { Geometry } from "../record/languages.js";
import { contentHash } from "../store/content-hash.js";
import { ScoreCache } from "../store/score-cache.js";
import { GROUP_SIZE, type GroupInput } from "./input.js";
import { MAX_GEOMETRY_TEXTS, measureGeometry } from "./scores/geometry.js";
import { type GroupResult, type ScoredGroup, scoreGroup } from "./scores/group.js";
import { type Baseline, type LanguageSetup, languagesHandler } from "./scores/handler.js";
import { type Embedded, inSharedMemory, prepareBaseline, type Shape, VIEWS } from "./scores/states.js";

/** Enough for 2,000 pairs of a 7B model. */
const MAX_BASELINES = 20;
const MAX_BASELINE_BYTES = 500e6;

/** Computes units and geometry for one model, and keeps them in the score cache. */
export class GroupScorer {
  readonly runner;
  /** How many tokens went through the model. */
  tokens = 0;
  /** How many groups' baselines stay in memory. Others are read from the cache again. */
  readonly baselinesHeld: number;
  readonly #cache: ScoreCache;
  readonly #shape: Shape;
  readonly #device: Device;
  /** By the hash of their texts, oldest first. */
  readonly #baselines = new Map<string, Promise<Baseline>>();
  #split: ReturnType<typeof splitByBytes> | undefined;

  constructor(setup: LanguageSetup, shape: Shape, options: RunOptions) {
    this.runner = openRunner(languagesHandler, setup, options);
    this.#cache = new ScoreCache(setup.model.name, options);
    this.#shape = shape;
    this.#device = setup.engine.device;
    const bytes = GROUP_SIZE * shape.layers * VIEWS * shape.width * Float32Array.BYTES_PER_ELEMENT;
    this.baselinesHeld = Math.min(MAX_BASELINES, Math.ceil(MAX_BASELINE_BYTES / bytes));
  }

  cached(units: readonly GroupInput[]): Promise<(GroupResult | undefined)[]> {
    return this.#cache.getMany(units.map((unit) => this.#key("scores", unit.hash)));
  }

  async score(unit: GroupInput): Promise<ScoredGroup> {
    const isLocalCpu = this.#device === "cpu" && this.runner.options.queue === undefined;
    const scored = await (isLocalCpu ? this.#scoreOnAllCores(unit) : this.#scoreOnOneWorker(unit));
    this.tokens += scored.result.tokens + (unit.language.sharesBaseline ? 0 : scored.result.baselineTokens);
    await this.#cache.putMany([
      [this.#key("scores", unit.hash), scored.result],
      [this.#key("vectors", unit.hash), scored.vectors],
    ]);
    return scored;
  }

  /** The vectors are read back from the cache, so that only one language's are in memory at a time. */
  async geometry(units: readonly GroupInput[], components: number): Promise<Geometry | null> {
    const key = this.#key("geometry", [components, units.map((unit) => unit.hash)]);
    const [known] = await this.#cache.getMany<Geometry | null>([key]);
    if (known !== undefined) return known;

    const vectors: Int16Array[] = [];
    let texts = 0;
    for (const unit of units) {
      if (texts >= MAX_GEOMETRY_TEXTS) break;
      const [stored] = await this.#cache.getMany<Int16Array>([this.#key("vectors", unit.hash)]);
      vectors.push(stored ?? (await this.score(unit)).vectors);
      texts += vectors.at(-1)!.length / this.#shape.width;
    }
    const geometry = await measureGeometry(vectors, this.#shape.width, components);
    await this.#cache.putMany([[key, geometry]]);
    return geometry;
  }

  async close(): Promise<void> {
    await this.runner.close();
    await this.#cache.close();
  }

  /** Local cores share each group, so that none idles in a short run or at the end of a long one. */
  async #scoreOnAllCores(unit: GroupInput): Promise<ScoredGroup> {
    const { language, translation, identical } = unit;
    const [baseline, own] = await Promise.all([
      language.baseline === null ? null : language.sharesBaseline ? this.#shared(unit) : this.#computeBaseline(unit),
      this.#embed(translation),
    ]);
    return scoreGroup(own, baseline, identical, this.#shape);
  }

  async #scoreOnOneWorker(unit: GroupInput): Promise<ScoredGroup> {
    const { language, translation, identical } = unit;
    const baseline =
      language.baseline === null ? null : language.sharesBaseline ? await this.#shared(unit) : unit.baseline;
    return (await this.runner.run({ task: "score", texts: translation, baseline, identical })) as ScoredGroup;
  }

  #shared(unit: GroupInput): Promise<Baseline> {
    const held = this.#baselines;
    if (!held.has(unit.baselineHash)) held.set(unit.baselineHash, this.#loadBaseline(unit).then(inSharedMemory));
    if (held.size > this.baselinesHeld) held.delete(held.keys().next().value!);
    return held.get(unit.baselineHash)!;
  }

  async #loadBaseline(unit: GroupInput): Promise<Baseline> {
    const key = this.#key("baseline", unit.baselineHash);
    const [stored] = await this.#cache.getMany<Baseline>([key]);
    if (stored) return stored;
    const baseline = await this.#computeBaseline(unit);
    for (const tokens of baseline.tokens) this.tokens += tokens;
    // A GPU computes a baseline sooner than a disk stores it.
    if (this.#device === "cpu") await this.#cache.putMany([[key, baseline]]);
    return baseline;
  }

  async #computeBaseline(unit: GroupInput): Promise<Baseline> {
    return prepareBaseline(await this.#embed(unit.baseline), this.#shape);
  }

  /** A GPU wants all the texts at once, and so does a lone worker, which may load its model in stages for each call. */
  async #embed(texts: string[]): Promise<Embedded> {
    const embed = (texts: string[]) => this.runner.run({ task: "embed", texts }) as Promise<Embedded>;
    const concurrency = await this.runner.concurrency();
    if (this.#device !== "cpu" || concurrency <= 1) return embed(texts);
    this.#split ??= splitByBytes(embed, this.runner.options.queue === undefined ? concurrency : undefined);
    return this.#split(texts);
  }

  #key(kind: string, content: unknown): string {
    return contentHash([this.runner.scope, kind, content]);
  }
}
