import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dataPath, PYTHON } from "./needs.js";

export const SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct";
export const XLMR = "FacebookAI/xlm-roberta-base";
export const NTREX = dataPath("ntrex/NTREX-128");

export const linesOf = (file) => readFileSync(`${NTREX}/${file}`, "utf8").trimEnd().split(/\r?\n/);
export const ntrex = (id) => linesOf(`newstest2019-${id === "eng" ? "src" : "ref"}.${id}.txt`);

/** The JSON on the last line that a Python program prints. */
export function python(args, input) {
  // On a busy machine PyTorch's threads spend most of their time waiting for each other.
  const env = { ...process.env, OMP_NUM_THREADS: "1" };
  const printed = execFileSync(PYTHON, args, { input, env, encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe" });
  return JSON.parse(printed.trimEnd().split("\n").at(-1));
}
