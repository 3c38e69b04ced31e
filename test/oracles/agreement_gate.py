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
judge = (70 + 8 * (quality + rng.normal(size=quality.shape)) - 25 * (np.arange(len(NAMES)) == 0)).round()
sources = [f"a long plain sentence {segment}" for segment in range(SEGMENTS)]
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
    writer.writerow(["language", "solution", "source", "translation", "comet-kiwi", "metricx", "judge"])
    for g, s in np.ndindex(quality.shape):
        writer.writerow(["de", NAMES[s], sources[g], texts[g][s], kiwi[g, s], metricx[g, s], judge[g, s]])

failed = np.zeros(quality.shape, bool)
failed[1, 0] = failed[2, 1] = True
correlations, worst, best = [], [], []
for g, row in enumerate(texts):
    row = [unicodedata.normalize("NFC", text).strip() for text in row]
    first = [row.index(text) for text in row]
    kiwi[g], metricx[g], judge[g] = kiwi[g, first], metricx[g, first], judge[g, first]
    unique = [s for s in sorted(set(first)) if not failed[g, s]]
    if len(unique) < 3 or np.ptp(metricx[g, unique]) == 0:
        continue
    correlations.append(stats.spearmanr(kiwi[g, unique], -metricx[g, unique]).statistic)
    errors = metricx[g, sorted(unique, key=lambda s: kiwi[g, s])]
    worst.extend(errors[: len(unique) // 3])
    best.extend(errors[-(len(unique) // 3) :])


def board(*signals):
    """A failed output gets no more than the segment's worst score, and a deviation less than its mean."""
    z = np.mean([(x - x[~failed].mean()) / x[~failed].std(ddof=1) for x in signals], 0)
    valid = np.where(failed, np.nan, z)
    cap = np.minimum(np.nanmin(valid, 1), np.nanmean(valid, 1) - 1)[:, None]
    return np.where(failed, np.minimum(z, cap), z)


def ahead(x, a, b):
    test = stats.ttest_rel(x[:, a], x[:, b])
    return test.statistic > 0 and test.pvalue <= 0.05


scores = board(kiwi, -metricx)
scores -= scores.mean(1, keepdims=True)
pairs = list(combinations(np.argsort(-scores.mean(0)), 2))
differs = multipletests([stats.ttest_rel(scores[:, a], scores[:, b]).pvalue for a, b in pairs], method="holm")[0]
confirmed = [p for p, holds in zip(pairs, differs) if holds and ahead(board(kiwi), *p) and ahead(board(-metricx), *p)]
claimed = [(a, b) for a, b in confirmed if not ahead(board(judge), b, a)]
assert len(claimed) < len(confirmed)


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
            "means": {"comet-kiwi": estimate(kiwi[:, s], 0.95), "metricx": estimate(metricx[:, s], 0.95)},
            "beats": sorted(NAMES[b] for a, b in claimed if a == s),
            "disputed": sorted(NAMES[b] for a, b in confirmed if a == s and (a, b) not in claimed),
        }
        for s, name in enumerate(NAMES)
    },
}
(folder / "expected.json").write_text(json.dumps(expected) + "\n")
