// Writes test/fixtures/languages/expected.json with language_statistics.py. Only the groups come from lingrank.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { cutGroups } from "../../dist/languages/input.js";
import { corpusFolder, untidyTexts } from "../support/made-up-corpus.js";
import { PYTHON } from "../support/needs.js";
import { fixture, oracle } from "../support/paths.js";

const { eng, ...others } = untidyTexts();
const rowsOf = (translation) =>
  cutGroups({ baseline: eng, translation }).groups.map(({ ids }) => ids.map((line) => line - 1));
const groups = JSON.stringify(Object.fromEntries(Object.entries(others).map(([id, texts]) => [id, rowsOf(texts)])));
const script = [oracle("language_statistics.py"), fixture("models/llama"), corpusFolder(untidyTexts())];
const expected = execFileSync(PYTHON, [...script, "--layers", "1", "2", "3", "--loss", "--groups", groups]);
writeFileSync(fixture("languages/expected.json"), expected);
