"""Writes test/fixtures/statistics.json: what SciPy and statsmodels make of a few seeded samples."""

import json
from pathlib import Path

import numpy as np
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

rng = np.random.default_rng(1)


def sample(size, digits):
    a = rng.normal(size=size)
    a, b = a.round(digits), (a + rng.normal(0.3, 1.5, size)).round(digits)
    return {
        "a": a.tolist(),
        "b": b.tolist(),
        "median": np.median(a),
        "ranks": stats.rankdata(a).tolist(),
        "pearson": stats.pearsonr(a, b).statistic,
        "spearman": stats.spearmanr(a, b).statistic,
        "kendall": stats.kendalltau(a, b).statistic,
        "interval90": stats.ttest_1samp(a, 0).confidence_interval(0.9),
        "paired": stats.ttest_rel(a, b).pvalue,
        "welch": stats.ttest_ind(a, b[1:], equal_var=False).pvalue,
    }


degrees = [1, 2, 4.5, 19, 99, 1999, 100_000]
p_values = (rng.random(12) ** 4).tolist()
cases = {
    "samples": [sample(3, 3), sample(12, 0), sample(40, 1), sample(150, 1)],
    "tails": [[t, df, 2 * stats.t.sf(t, df)] for df in degrees for t in [0, 0.01, 1.7, 4, 25]],
    "critical": [[level, df, stats.t.ppf((1 + level) / 2, df)] for df in degrees for level in [0.9, 0.95, 0.999]],
    "wilson": [[k, n, *proportion_confint(k, n, method="wilson")] for k, n in [(0, 5), (3, 10), (40, 40), (512, 900)]],
    "holm": [p_values, multipletests(p_values, method="holm")[1].tolist()],
}
(Path(__file__).parents[1] / "fixtures/statistics.json").write_text(json.dumps(cases) + "\n")
