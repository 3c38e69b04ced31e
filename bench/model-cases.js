// The jobs that run a model, each with the Python programs that do the same.
import { existsSync, readFileSync } from "node:fs";
import { PYTHON, requireData } from "../test/support/needs.js";
import { answerError, lossError, scoreError, similarityError } from "./errors.js";
import { generatedModel, hubModel, LABSE, newsCorpus, own, randomModel, submissions } from "./inputs.js";

const hasBfloat16 = existsSync("/proc/cpuinfo") && /_bf16/.test(readFileSync("/proc/cpuinfo", "utf8"));

/** Without hardware for it, bfloat16 cannot be the fastest. */
const typesOn = (device) => (device === "cuda" ? ["bfloat16"] : hasBfloat16 ? ["bfloat16", "float32"] : ["float32"]);

/** Every combination of a peer's settings that could be its fastest. */
function settings(command, device, batchFlag, batches) {
  return typesOn(device).flatMap((type) =>
    batches[device].map((batch) => [...command, "--dtype", type, batchFlag, String(batch)]),
  );
}

const languages =
  (model, corpus, layers = [5, 10, 15, 20, 25], cpuBatches = [512, 1024]) =>
  ({ engine, first, scale }) => {
    const { device } = engine;
    const [name, folder] = [model(), newsCorpus({ ...corpus, texts: scale * corpus.texts }, first)];
    const peer = [
      PYTHON,
      own("peers/language_scores.py"),
      name,
      folder,
      "--device",
      device,
      "--layers",
      ...layers.map(String),
    ];
    const tuned = settings([...peer, "--mode", "tuned"], device, "--batch-tokens", {
      cpu: cpuBatches,
      cuda: [8192, 16384],
    });
    const other =
      device === "cuda"
        ? { "PyTorch, as in the paper": [[...peer, "--mode", "paper"]] }
        : { OpenVINO: [[...peer, "--mode", "openvino"]] };
    return {
      command: "languages",
      inputs: [name],
      // The peers stop at the last layer too.
      options: { corpus: folder, layers, loss: false, ...engine },
      peers: { "PyTorch, tuned": tuned, ...other },
      oracle: [...peer, "--dtype", "float32", "--batch-tokens", device === "cuda" ? "8192" : "512"],
      error: similarityError,
    };
  };

const loss =
  (model, corpus) =>
  ({ engine, first, scale }) => {
    const { device } = engine;
    const [name, folder] = [model(), newsCorpus({ ...corpus, texts: scale * corpus.texts }, first)];
    const peer = [PYTHON, own("peers/text_loss.py"), name, folder, "--device", device];
    const batch = ["--batch-tokens", device === "cuda" ? "16384" : "512"];
    return {
      command: "languages",
      inputs: [name],
      options: { corpus: folder, ...engine },
      peers: Object.fromEntries(
        typesOn(device).map((type) => [`PyTorch, ${type}`, [[...peer, ...batch, "--dtype", type]]]),
      ),
      oracle: [...peer, "--dtype", "float32"],
      error: lossError,
    };
  };

const embedding =
  (metric, model, size) =>
  ({ engine, first, scale }) => {
    const { device } = engine;
    const { table, files } = submissions({ ...size, segments: scale * size.segments }, first);
    const peer = [PYTHON, own("peers/embedding_scores.py"), ...files, "--model", hubModel(model), "--device", device];
    return {
      command: "score",
      inputs: [table],
      options: { metrics: [metric], models: { [metric]: hubModel(model) }, ...engine },
      peers: {
        "sentence-transformers": settings(peer, device, "--batch-size", { cpu: [16, 32], cuda: [256, 512] }),
        ...(device === "cpu" && { OpenVINO: [[...peer, "--openvino", "--batch-size", "16"]] }),
      },
      oracle: [...peer, "--dtype", "float32"],
      error: scoreError(metric),
    };
  };

const quality =
  (metric, blocks, size) =>
  ({ engine, first, scale }) => {
    const { device } = engine;
    const depth = blocks ? ["--blocks", String(blocks)] : [];
    const model = generatedModel(`${metric}-${blocks ?? "xl"}`, (folder) => [
      PYTHON,
      own("random_quality_model.py"),
      metric,
      folder,
      ...depth,
    ]);
    const { table } = submissions({ ...size, segments: scale * size.segments }, first);
    const peer = [PYTHON, own("peers/quality_scores.py"), metric, model, table, "--device", device];
    const original = {
      "PyTorch, original way": settings(peer, device, "--batch-size", {
        cpu: [metric === "metricx" ? 1 : 16],
        cuda: [],
      }),
    };
    return {
      command: "score",
      inputs: [table],
      options: { metrics: [metric], models: { [metric]: model }, ...engine },
      peers: {
        ...(device === "cpu" && original),
        "PyTorch, tuned": settings([...peer, "--mode", "tuned"], device, "--batch-size", {
          cpu: [8],
          cuda: metric === "metricx" ? [16, 48] : [128, 256],
        }),
      },
      oracle: [...peer, "--mode", "tuned", "--dtype", "float32"],
      error: scoreError(metric),
    };
  };

const accuracy =
  (model, languages, limit) =>
  ({ engine, scale }) => {
    const { device } = engine;
    const task = requireData("mcq/okapi/datasets/m_arc");
    const size = ["--limit", String(scale * limit), "--languages", ...languages];
    const peer = [PYTHON, own("peers/accuracy.py"), model(), task, ...size, "--device", device];
    return {
      command: "accuracy",
      inputs: [model()],
      options: { task, languages, limit: scale * limit, ...engine },
      peers: { "PyTorch, one prompt at a time": typesOn(device).map((type) => [...peer, "--dtype", type]) },
      oracle: [...peer, "--dtype", "float32"],
      error: answerError,
    };
  };

const smol = () => hubModel("HuggingFaceTB/SmolLM2-135M-Instruct");
const MANY = "deu fra spa ita nld pol ces tur ind vie swa som rus ukr zho-CN jpn".split(" ");

/** With the number of weights that each token is multiplied by, a case can state its share of the machine's rate. */
const weighed = (weightsPerToken, makeJob) => (setting) => ({ ...makeJob(setting), weightsPerToken });
const SMOL_WEIGHTS = 25 * 576 * (2 * 576 + 2 * 192 + 3 * 1536);
const FOUR_BLOCK_WEIGHTS = 4 * 4096 * (4 * 4096 + 3 * 11_008);
const EXPERT_WEIGHTS = 4 * 2048 * (2 * 4096 + 2 * 512 + 8 * 3 * 768);
/** In the last block, only the first token goes past attention. */
const LABSE_WEIGHTS = 11 * 768 * (4 * 768 + 2 * 3072) + 3 * 768 * 768;

export const MODEL_CASES = {
  smollm2: weighed(SMOL_WEIGHTS, languages(smol, { languages: ["deu", "fra", "swa", "zho-CN"], texts: 40 })),
  "smollm2-loss": loss(smol, { languages: ["deu", "fra", "swa", "zho-CN"], texts: 40 }),
  "smollm2-small": languages(smol, { languages: ["spa"], texts: 20 }),
  "smollm2-long": languages(smol, { languages: ["ita", "ind"], texts: 8, joined: 10 }),
  "smollm2-many": languages(smol, { languages: MANY, texts: 8 }),
  "7b": weighed(FOUR_BLOCK_WEIGHTS, languages(randomModel("llama2-7b", 4), { languages: ["deu"], texts: 32 }, [2, 4])),
  experts: weighed(
    EXPERT_WEIGHTS,
    languages(randomModel("qwen3-30b-a3b", 4), { languages: ["deu"], texts: 100 }, [2, 4], [512, 1024, 2048]),
  ),
  accuracy: accuracy(smol, ["es"], 30),
  labse: weighed(LABSE_WEIGHTS, embedding("labse", LABSE, { pair: "he-en", segments: 40 })),
  "labse-small": embedding("labse", LABSE, { pair: "he-en", segments: 8 }),
  "labse-long": embedding("labse", LABSE, { pair: "en-de", segments: 8 }),
  "comet-kiwi": quality("comet-kiwi", 4, { pair: "he-en", segments: 6 }),
  metricx: quality("metricx", 4, { pair: "en-de", segments: 3 }),
  "gpu-8b": languages(randomModel("llama3-8b", 32), { languages: MANY.slice(0, 11), texts: 1000 }),
  "gpu-8b-small": languages(randomModel("llama3-8b", 32), { languages: MANY.slice(0, 11), texts: 100 }),
  "gpu-labse": embedding("labse", LABSE, { pair: "he-en", segments: 1900 }),
  "gpu-comet-kiwi": quality("comet-kiwi", undefined, { pair: "he-en", segments: 600 }),
  "gpu-metricx": quality("metricx", undefined, { pair: "en-de", segments: 200 }),
};
