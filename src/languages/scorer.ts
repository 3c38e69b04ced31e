import { openRunner } from "../jobs/runner.js";
import type { Baseline, LanguageSetup } from "../record/language-units.js";
import type { Geometry } from "../record/languages.js";
import type { RunOptions } from "../run-options.js";
import { contentHash } from "../store/content-hash.js";
import { ScoreCache } from "../store/score-cache.js";
import { embedBaseline, inSharedMemory } from "./baselines.js";
import { MAX_GEOMETRY_TEXTS, measureGeometry } from "./geometry.js";
import { type GroupResult, languagesHandler, type ScoredGroup } from "./handler.js";
import type { Embedded, Shape } from "./states.js";
import type { Unit } from "./subjects.js";

/** Computes units and geometry for one model, and keeps them in the score cache. */
export class Scorer {
  readonly runner;
  /** How many tokens went through the model. */
  tokens = 0;
  readonly #cache: ScoreCache;
  readonly #shape: Shape;
  /** Units come in the order of their baselines, so only the latest is held. */
  #latest: { hash: string; baseline: Promise<Baseline> } | undefined;

  constructor(setup: LanguageSetup, shape: Shape, options: RunOptions) {
    this.runner = openRunner(languagesHandler, setup, options);
    this.#cache = new ScoreCache(setup.model.name, options);
    this.#shape = shape;
  }

  cached(units: readonly Unit[]): Promise<(GroupResult | undefined)[]> {
    return this.#cache.getMany(units.map((unit) => this.#key("scores", unit.hash)));
  }

  async score(unit: Unit): Promise<ScoredGroup> {
    const { subject, translation, identical } = unit;
    const baseline = subject.sharesBaseline
      ? await this.#baseline(unit)
      : subject.baseline === null
        ? null
        : unit.baseline;
    const scored = (await this.runner.run({ task: "score", texts: translation, baseline, identical })) as ScoredGroup;
    this.tokens += scored.result.tokens + (subject.sharesBaseline ? 0 : scored.result.baselineTokens);
    await this.#cache.putMany([
      [this.#key("scores", unit.hash), scored.result],
      [this.#key("vectors", unit.hash), scored.vectors],
    ]);
    return scored;
  }

  /** The vectors are read back from the cache, so that only one language's are in memory at a time. */
  async geometry(units: readonly Unit[], components: number): Promise<Geometry | null> {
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

  #baseline(unit: Unit): Promise<Baseline> {
    if (this.#latest?.hash !== unit.baselineHash) {
      this.#latest = { hash: unit.baselineHash, baseline: this.#loadBaseline(unit).then(inSharedMemory) };
    }
    return this.#latest.baseline;
  }

  async #loadBaseline(unit: Unit): Promise<Baseline> {
    const key = this.#key("baseline", unit.baselineHash);
    const [stored] = await this.#cache.getMany<Baseline>([key]);
    if (stored) return stored;
    const embed = (texts: string[]) => this.runner.run({ task: "embed", texts }) as Promise<Embedded>;
    const baseline = await embedBaseline(unit.baseline, this.#shape, embed);
    for (const tokens of baseline.tokens) this.tokens += tokens;
    await this.#cache.putMany([[key, baseline]]);
    return baseline;
  }

  #key(kind: string, content: unknown): string {
    return contentHash([this.runner.scope, kind, content]);
  }
}
