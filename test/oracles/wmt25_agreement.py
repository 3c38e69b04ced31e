"""Writes test/fixtures/gate/wmt25.json: SciPy's agreement of CometKiwi-XL and MetricX-24 in each pair of WMT25.

Usage: wmt25_agreement.py FOLDER, the clone of github.com/wmt-conference/wmt25-general-mt.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import stats

# Without the texts, translations with equal scores count as one.
segments = defaultdict(lambda: defaultdict(set))
for path in sorted(Path(sys.argv[1], "data/automatic_scores").glob("*.jsonl")):
    for document in map(json.loads, path.read_text().splitlines()):
        scores = document["metric_scores"]
        for index, both in enumerate(zip(scores["CometKiwi-XL"], scores["MetricX-24-Hybrid-XL"])):
            segments[document["language_pair"]][document["domain"], document["document_id"], index].add(both)

agreement = {}
for pair, own in sorted(segments.items()):
    tables = [np.array(sorted(scores)) for scores in own.values() if len(scores) >= 3]
    values = [stats.spearmanr(*table.T).statistic for table in tables if np.ptp(table, axis=0).all()]
    low, _ = stats.t.interval(0.9, len(values) - 1, np.mean(values), stats.sem(values))
    agreement[pair] = {"value": round(np.mean(values), 6), "low": round(low, 6)}
(Path(__file__).parents[1] / "fixtures/gate/wmt25.json").write_text(json.dumps(agreement) + "\n")
