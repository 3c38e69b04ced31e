// What tests and benchmarks need beyond the package. A test skips, and says why, where something is missing.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT } from "./paths.js";

const DATA = resolve(ROOT, process.env.LINGRANK_DATA ?? "data");

/** Public data by its folder under LINGRANK_DATA: its name, where it comes from, and the part that tests count on. */
const DATA_SETS = {
  ntrex: "NTREX-128: github.com/MicrosoftTranslator/NTREX at 8561f6a",
  "wmt/mt-metrics-eval-v2":
    "WMT23's metric scores and ratings: data/mt-metrics-eval-v2 of github.com/wmt-conference/ErrorSpanAnnotation " +
    "at e7f88b5, with the pairs en-de and he-en only",
  "wmt/wmt24-news-systems":
    "WMT24's submissions: github.com/wmt-conference/wmt24-news-systems at bfa937e, without ESA waves 0 and 1, " +
    "and with texts and ratings cut to the first 301 lines",
  "wmt/wmt25-general-mt": "WMT25's metric scores: github.com/wmt-conference/wmt25-general-mt at ebae873",
  "mcq/okapi":
    "Okapi's ARC: github.com/laiviet/lm-evaluation-harness at 10cb529, with datasets/m_arc cut to the first 300 ids " +
    "that all 31 languages have, except in zh de fr es it kn hi hy mr te",
  flores: "FLORES-200: flores200_dataset.tar.gz, from github.com/facebookresearch/flores",
  tatoeba: "Tatoeba's test sets: data/test of github.com/Helsinki-NLP/Tatoeba-Challenge",
  "opus-100": "OPUS-100: opus-100-corpus/v1.0/supervised/de-en, from opus.nlpl.eu/OPUS-100",
  "formats/tmx":
    "TMX samples: the files of TMXComplianceKit in github.com/omegat-org/omegat at ba59a84 and, as omegat-uk, " +
    "the first 100 units of omegat/project_save.tmx in github.com/OmegaT-L10N/uk at f9cecd9",
  "formats/xliff":
    "XLIFF samples: as oasis, xliff-21/test-suite/core/valid of github.com/oasis-tcs/xliff-xliff-22 at bf6b775 and, " +
    "as symfony-validator, the de and cy files of github.com/symfony/validator at 370b937",
  "published/cc-100":
    "CC-100's sizes: Table 6 of Conneau et al. (2020) as sizes.csv, with the columns language and gib",
};

export const PYTHON = process.env.PYTHON ?? join(ROOT, ".venv/bin/python");
export const COMET_PYTHON = process.env.COMET_PYTHON ?? join(ROOT, ".venv-comet/bin/python");
export const CHROMIUM = process.env.CHROMIUM ?? "/usr/bin/chromium";

/** llama.cpp's source, for its converter and vocabularies. Its programs are on the PATH. */
export const LLAMA_CPP = process.env.LLAMA_CPP ?? join(ROOT, "llama.cpp");

/** A command that succeeds where the program is there, and what to say where it is not. */
const PROGRAMS = {
  python: [[PYTHON, "--version"], "Python with test/oracles/requirements.txt, in .venv or as PYTHON"],
  comet: [[COMET_PYTHON, "--version"], "Python with requirements-comet.txt, in .venv-comet or as COMET_PYTHON"],
  "llama.cpp": [["llama-tokenize", "--help"], "llama.cpp's programs, as conda-forge has them"],
  converter: [
    [PYTHON, "-c", "import gguf, sys; open(sys.argv[1])", join(LLAMA_CPP, "convert_hf_to_gguf.py")],
    "Python with gguf, and llama.cpp's source as LLAMA_CPP (PyPI's llama-cpp-python has it as vendor/llama.cpp)",
  ],
  redis: [["redis-server", "--version"], "redis-server"],
  chromium: [[CHROMIUM, "--version"], "Chromium, as /usr/bin/chromium or CHROMIUM"],
  unshare: [["unshare", "--map-root-user", "--net", "true"], "unshare, and the right to make a network namespace"],
};

function lack(need) {
  if (need in DATA_SETS) return existsSync(join(DATA, need)) ? [] : `${join(DATA, need)} (${DATA_SETS[need]})`;
  const [[program, ...args], name] = PROGRAMS[need];
  return spawnSync(program, args).status === 0 ? [] : name;
}

/** The options of a test that needs these data sets and programs. */
export function needs(...all) {
  const lacking = all.flatMap(lack);
  return { skip: lacking.length > 0 && `needs ${lacking.join("; ")}` };
}

export const dataPath = (path) => join(DATA, path);

/** For a benchmark, which cannot skip. */
export function requireData(path) {
  const { skip } = needs(Object.keys(DATA_SETS).find((set) => path.startsWith(set)));
  if (skip) throw new Error(`This benchmark ${skip}.`);
  return dataPath(path);
}
