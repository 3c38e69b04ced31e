// How far lingrank's scores lie from a float32 oracle's, in the terms of the project's accuracy limits.
import { spearman } from "../dist/stats/correlation.js";
import { mean } from "../dist/stats/descriptive.js";

export function similarityError(record, oracle) {
  const errors = record.languages.map(({ id, similarity }) => Math.abs(similarity.value - oracle.similarity[id]));
  return `worst error in a language's similarity ${Math.max(...errors).toFixed(5)}`;
}

export function lossError({ languages, baselines }, oracle) {
  const errors = [...languages, ...baselines].map(
    ({ id, bitsPerByte }) => bitsPerByte.value / oracle.bitsPerByte[id] - 1,
  );
  return `worst error in a language's bits per byte ${(100 * Math.max(...errors.map(Math.abs))).toFixed(3)}%`;
}

export function answerError({ languages }, oracle) {
  const same = languages.flatMap(({ id, perQuestion }) =>
    Array.from(perQuestion.picked, (letter, index) => letter === oracle.picked[id][index]),
  );
  return `the same letter on ${same.filter(Boolean).length} of ${same.length} questions`;
}

export const scoreError = (metric) => (record, oracle) => {
  const exact = Object.values(oracle.scores).flat();
  const bySource = new Map();
  record.rows.forEach((row, index) => {
    const unique = bySource.get(row.segment) ?? bySource.set(row.segment, new Map()).get(row.segment);
    unique.set(row.translation, [row[metric], exact[index]]);
  });
  const groups = [...bySource.values()].map((unique) => [...unique.values()]).filter(({ length }) => length > 2);
  const order = groups
    .map((pairs) => spearman(...[0, 1].map((side) => pairs.map((pair) => pair[side]))))
    .filter(Number.isFinite);
  const rms = Math.sqrt(mean(record.rows.map((row, index) => (row[metric] - exact[index]) ** 2)));
  return `RMS error ${rms.toFixed(5)}, Spearman within a source ${mean(order).toFixed(4)} over ${order.length} sources`;
};
