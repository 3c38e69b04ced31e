import { setTimeout as sleep } from "node:timers/promises";
import { type Cohere, CohereClientV2, CohereError } from "cohere-ai";
import { LingrankError } from "../../errors.js";
import type { Control } from "../../options.js";

export const TEXTS_PER_CALL = 96;
export const TEXTS_PER_MINUTE = 2000;
/** The vector depends on it. Both sides get the same one, since neither is a query for the other. */
export const INPUT_TYPE = "search_document";

const MINUTE_MS = 60_000;
/** Waits of 1, 2, 4 ... 60 s outlast a limit that is counted per minute. */
const RETRIES_WHEN_BUSY = 7;
const RETRIES_WHEN_UNREACHABLE = 3;

/** Keeps the texts sent in any one minute under the service's limit. */
export class Pace {
  #calls: { time: number; texts: number }[] = [];

  /** Books a call and returns how many milliseconds it has to wait. */
  book(texts: number, now: number): number {
    let time = now;
    this.#calls = this.#calls.filter((call) => call.time + MINUTE_MS > now);
    while (this.#calls.reduce((sum, call) => sum + call.texts, texts) > TEXTS_PER_MINUTE) {
      time = this.#calls.shift()!.time + MINUTE_MS;
    }
    this.#calls.push({ time, texts });
    return time - now;
  }
}

export class CohereApi {
  readonly #key: string;
  readonly #client: CohereClientV2;
  readonly #model: string;
  readonly #control: Control;
  readonly #pace = new Pace();
  #networkProblem = "no complete reply";

  constructor(model: string, control: Control) {
    this.#key = process.env.CO_API_KEY?.trim() ?? "";
    if (this.#key === "") {
      throw new LingrankError("bad-option", "Cohere needs an API key in CO_API_KEY. `--pairs open` needs none.");
    }
    if (/[^!-~]/.test(this.#key)) {
      throw new LingrankError("bad-option", "CO_API_KEY holds a space or another character that no key has.");
    }
    // The SDK's own retries cannot be cancelled while they wait, and leave out network errors.
    this.#client = new CohereClientV2({
      token: this.#key,
      baseUrl: process.env.CO_API_URL || undefined,
      maxRetries: 0,
      fetch: (url, init) => this.#fetch(url, init),
    });
    this.#model = model;
    this.#control = control;
  }

  /** One unit-length vector per text, and the tokens that were billed. */
  async embed(texts: string[]): Promise<{ vectors: Float32Array[]; tokens: number }> {
    const { signal } = this.#control;
    await sleep(this.#pace.book(texts.length, performance.now()), undefined, { signal });
    const reply = await this.#call({
      model: this.#model,
      texts,
      inputType: INPUT_TYPE,
      embeddingTypes: ["float"],
      truncate: "END",
    });
    const tokens = reply?.meta?.billedUnits?.inputTokens ?? 0;
    const vectors = reply?.embeddings?.float?.map(unitLength) ?? [];
    const isSound = (vector: Float32Array) => vector.length === vectors[0]!.length && Number.isFinite(vector[0]);
    if (vectors.length === texts.length && vectors.every(isSound)) return { vectors, tokens };
    throw new LingrankError(
      "service",
      `Cohere's reply does not hold one usable vector for each of the ${texts.length} texts sent.`,
    );
  }

  /** Never rejects, and takes the caller's signal itself: the SDK would leak a five-minute timer and a listener. */
  async #fetch(url: string | URL | Request, init: RequestInit | undefined): Promise<Response> {
    const signal = AbortSignal.any([init?.signal, this.#control.signal].flatMap((one) => one ?? []));
    try {
      return await fetch(url, { ...init, signal });
    } catch (error) {
      this.#networkProblem = String((error as Error).cause ?? error);
      return Response.error();
    }
  }

  async #call(request: Cohere.V2EmbedRequest): Promise<Cohere.EmbedByTypeResponse | undefined> {
    const { signal, onProgress } = this.#control;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#client.embed(request);
      } catch (error) {
        signal?.throwIfAborted();
        const seconds = secondsBeforeRetry(error, attempt);
        const problem = describeProblem(error, this.#networkProblem).replaceAll(this.#key, "[key]");
        // The cause is left off, because a service or proxy may echo the key in it.
        if (seconds === null)
          throw new LingrankError("service", `${problem} Vectors received so far are in the cache.`);
        onProgress?.({ type: "notice", message: `${problem} Trying again in ${seconds} s.` });
        await sleep(seconds * 1000, undefined, { signal });
      }
    }
  }
}

function unitLength(values: number[]): Float32Array {
  const length = Math.hypot(...values);
  return Float32Array.from(values, (value) => value / length);
}

/** Null where another try is pointless. */
function secondsBeforeRetry(error: unknown, attempt: number): number | null {
  const refusal = error instanceof CohereError && error.statusCode ? error : null;
  const status = refusal?.statusCode;
  const retries = !status
    ? RETRIES_WHEN_UNREACHABLE
    : status === 408 || status === 429 || status >= 500
      ? RETRIES_WHEN_BUSY
      : 0;
  if (attempt >= retries) return null;
  const header = refusal?.rawResponse?.headers.get("retry-after") ?? "";
  const asked = /^\d+$/.test(header) ? Number(header) : Math.ceil((Date.parse(header) - Date.now()) / 1000);
  return Math.min(60, asked >= 0 ? asked : 2 ** attempt);
}

function describeProblem(error: unknown, networkProblem: string): string {
  if (!(error instanceof CohereError) || !error.statusCode) return `Cohere could not be reached (${networkProblem}).`;
  const said = (error.body as { message?: unknown } | undefined)?.message;
  const answer = `Cohere answered ${error.statusCode}${typeof said === "string" ? ` (${said})` : ""}.`;
  return error.statusCode === 401 || error.statusCode === 498 ? `${answer} Check CO_API_KEY.` : answer;
}
