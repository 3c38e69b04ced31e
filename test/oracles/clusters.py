"""Writes test/fixtures/gate/clusters.json: clustered means, exact sign flips and two-way fits by SciPy and statsmodels."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.formula.api import ols

rng = np.random.default_rng(3)


def jackknife(sizes):
    documents = np.repeat(np.arange(len(sizes)), sizes)
    values = (rng.normal(size=len(sizes))[documents] + rng.normal(size=len(documents))).round(2)
    without = np.array([values[documents != d].mean() for d in range(len(sizes))])
    error = np.sqrt((len(sizes) - 1) * without.var())
    low, high = stats.t.interval(0.95, sum(sizes) ** 2 / np.square(sizes).sum() - 1, values.mean(), error)
    expected = {"value": values.mean(), "low": low, "high": high}
    return {"documents": documents.tolist(), "values": values.tolist(), "expected": expected}


def flips(count, spread):
    terms = ((rng.normal(size=count) + 0.9) * np.exp(spread * rng.normal(size=count))).round(3)
    test = stats.permutation_test([terms], np.sum, permutation_type="samples", n_resamples=np.inf)
    return {"terms": terms.tolist(), "p": test.pvalue}


# The strict rater sees most of a, the best solution.
rows = [
    {"segment": segment, "solution": name, "rater": rater, "rating": round(level + ease - strictness + 3 * rng.normal())}
    for segment, ease in enumerate(8 * rng.normal(size=24))
    for name, level, share in [("a", 75, 0.85), ("b", 65, 0.15), ("c", 55, 0.5)]
    for rater, strictness in [("strict", 30) if rng.random() < share else ("lenient", 0)]
]
fit = ols("rating ~ solution + C(segment) + rater", pd.DataFrame(rows)).fit().params

cases = {
    "means": [jackknife(sizes) for sizes in ([4] * 6, [1, 2, 3, 5, 8, 13, 2, 2])],
    "flips": [flips(count, spread) for count in (8, 12, 16) for spread in (0, 0, 1, 1)],
    "ratings": {"rows": rows, "behindA": {name: -fit[f"solution[T.{name}]"] for name in "bc"}},
}
(Path(__file__).parents[1] / "fixtures/gate/clusters.json").write_text(json.dumps(cases) + "\n")
