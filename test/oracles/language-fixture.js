// Writes test/fixtures/languages/expected.json with language_statistics.py. Only the seeded order comes from lingrank.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { shuffled } from "../../dist/stats/random.js";
import { corpusFolder, untidyTexts } from "../support/made-up-corpus.js";
import { PYTHON } from "../support/needs.js";
import { fixture, oracle } from "../support/paths.js";

const order = shuffled(Array(260).keys(), 1);
const groups = JSON.stringify([order.slice(0, 100), order.slice(100, 200), order.slice(200)]);
const script = [oracle("language_statistics.py"), fixture("models/llama"), corpusFolder(untidyTexts())];
const expected = execFileSync(PYTHON, [...script, "--layers", "1", "2", "3", "--groups", groups]);
writeFileSync(fixture("languages/expected.json"), expected);
