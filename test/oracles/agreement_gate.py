"""Writes test/fixtures/gate: a small seeded table, and what SciPy and statsmodels make of it."""

import csv
import json
import unicodedata
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy import stats
from statsmodels.stats.multitest import multipletests

SEGMENTS, NAMES = 26, list("ABCDEFG")
rng = np.random.default_rng(2)
quality = np.linspace(1.5, -1.5, len(NAMES)) + rng.normal(size=(SEGMENTS, len(NAMES)))
kiwi = (0.6 + 0.05 * (quality + 0.5 * rng.normal(size=quality.shape))).round(2)
metricx = (6 - 1.2 * (quality + 0.5 * rng.normal(size=quality.shape))).round(1)
sources = [f"s{segment}" for segment in range(SEGMENTS)]
texts = [[f"é{name}{segment}" for name in NAMES] for segment in range(SEGMENTS)]
texts[0][3] = unicodedata.normalize("NFD", texts[0][1]) + " "  # a repeat with scores of its own
texts[1][0] = ""
texts[2][1] = sources[2]
texts[3][:4] = [sources[3]] * 4  # most leave it unchanged
texts[4] = ["x"] * 4 + ["y"] * 3  # too few unique translations
metricx[5] = 3.0  # a constant metric
kiwi[2, 1] = 0.99

folder = Path(__file__).parents[1] / "fixtures/gate"
folder.mkdir(exist_ok=True)
with open(folder / "table.csv", "w", newline="", encoding="utf8") as file:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["language", "solution", "source", "translation", "comet-kiwi", "metricx"])
    for g, s in np.ndindex(quality.shape):
        writer.writerow(["de", NAMES[s], sources[g], texts[g][s], kiwi[g, s], metricx[g, s]])

failed = np.zeros(quality.shape, bool)
failed[1, 0] = failed[2, 1] = True
correlations, worst, best = [], [], []
for g, row in enumerate(texts):
    row = [unicodedata.normalize("NFC", text).strip() for text in row]
    first = [row.index(text) for text in row]
    kiwi[g], metricx[g] = kiwi[g, first], metricx[g, first]
    unique = [s for s in sorted(set(first)) if not failed[g, s]]
    if len(unique) < 3 or np.ptp(metricx[g, unique]) == 0:
        continue
    correlations.append(stats.spearmanr(kiwi[g, unique], -metricx[g, unique]).statistic)
    errors = metricx[g, sorted(unique, key=lambda s: kiwi[g, s])]
    worst.extend(errors[: len(unique) // 3])
    best.extend(errors[-(len(unique) // 3) :])

scores = sum((x - x[~failed].mean()) / x[~failed].std(ddof=1) for x in (kiwi, -metricx)) / 2
scores = np.where(failed, np.minimum(scores, np.where(failed, np.inf, scores).min(1, keepdims=True)), scores)
scores -= scores.mean(1, keepdims=True)
pairs = list(combinations(np.argsort(-scores.mean(0)), 2))
differs = multipletests([stats.ttest_rel(scores[:, a], scores[:, b]).pvalue for a, b in pairs], method="holm")[0]
claimed = [pair for pair, is_claimed in zip(pairs, differs) if is_claimed]


def estimate(values, level):
    low, high = stats.ttest_1samp(values, 0).confidence_interval(level)
    return {"value": np.mean(values), "low": low, "high": high}


expected = {
    "quality": {
        "agreement": estimate(correlations, 0.9),
        "segments": len(correlations),
        "skipped": SEGMENTS - len(correlations),
        "discrimination": np.mean(worst) / np.mean(best),
    },
    "solutions": {
        name: {
            "rank": {
                "best": 1 + sum(int(b == s) for _, b in claimed),
                "worst": len(NAMES) - sum(int(a == s) for a, _ in claimed),
            },
            "score": estimate(scores[:, s], 0.95),
        }
        for s, name in enumerate(NAMES)
    },
}
(folder / "expected.json").write_text(json.dumps(expected) + "\n")
