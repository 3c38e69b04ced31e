import assert from "node:assert/strict";
import { test } from "node:test";
import { coverage } from "../support/coverage.js";
import { normals } from "../support/numbers.js";

const WIDTH = 8;

test("the jackknife's 95% interval covers the true alignment of 20 simulated pairs, where a plain one falls short", async (t) => {
  const normal = normals(1);
  const draw = () => Array.from({ length: WIDTH }, normal);
  const embedded = (vectors) => ({
    states: vectors.map((vector) => Float32Array.from([...vector, ...vector, ...vector])),
    facts: vectors.map(() => {
      const content = Array.from({ length: 30 * Math.exp(normal() / 3) }, () => Math.round(200 * normal()) + 2000);
      return { text: String.fromCharCode(...content), tokens: content.length, content };
    }),
  });
  const { jackknife, plain } = await coverage(1000, { layers: 1, addsLast: false, width: WIDTH }, () => {
    const meanings = Array.from({ length: 20 }, draw);
    const side = () => embedded(meanings.map((meaning) => meaning.map((value) => 1 + value + 1.5 * normal())));
    return [side(), side()];
  });
  t.diagnostic(`jackknife ${jackknife}, plain ${plain}`);
  assert.ok(jackknife > 0.935 && jackknife < 0.97);
  assert.ok(plain < jackknife);
});
