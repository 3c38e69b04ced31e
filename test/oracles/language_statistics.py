"""Every score of `lingrank languages`, from transformers in float32 and NumPy, the slow and obvious way.

CORPUS is a folder of line-aligned LANGUAGE.txt files, one of them eng.txt. Prints JSON.
"""
import argparse
import json
from pathlib import Path

import numpy as np
import torch
from scipy import stats
from transformers import AutoModel, AutoTokenizer


def embed(model, tokenizer, layers, texts):
    """Returns [text, layer, view, width] and the token counts. One text at a time, so there is no padding."""
    blocks = next(m for m in model.modules() if isinstance(m, torch.nn.ModuleList) and len(m) == model.config.num_hidden_layers)
    encoder = hasattr(model, "pooler")
    states, pooled, counts = [], [], []
    keep = lambda _module, _inputs, output: states.append((output[0] if isinstance(output, tuple) else output)[0].double().numpy())
    hooks = [blocks[layer - 1].register_forward_hook(keep) for layer in layers]
    for text in texts:
        ids = tokenizer(text, return_tensors="pt")["input_ids"]
        states.clear()
        with torch.inference_mode():
            model(input_ids=ids)
        weights = np.arange(1, ids.shape[1] + 1)
        pooled.append([[s.mean(0) if encoder else s[-1], unit(s).mean(0), np.average(s, 0, weights)] for s in states])
        counts.append(ids.shape[1])
    for hook in hooks:
        hook.remove()
    return np.array(pooled), np.array(counts)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def cosines(a, b):
    """[layer, text of a, text of b]"""
    return unit(a).transpose(1, 0, 2) @ unit(b).transpose(1, 2, 0)


def alignment(english, other, counts, centre):
    """[layer, pair], centred on the pairs in `centre`. The four nearest in length weigh a quarter each, and equally near ones share the last places."""
    distance = np.abs(np.log(counts)[:, None] - np.log(counts)).round(12)
    np.fill_diagonal(distance, np.inf)
    fourth = np.sort(distance, 1)[:, 3:4]
    nearer, tied = distance < fourth, distance == fourth
    weights = (nearer + tied * (4 - nearer.sum(1, keepdims=True)) / tied.sum(1, keepdims=True)) / 4
    matrix = cosines(english - english[centre].mean(0), other - other[centre].mean(0))
    return (matrix * (np.eye(len(counts)) - weights)).sum(2)


def mexa(matrix):
    rivals = np.where(np.eye(len(matrix), dtype=bool), -np.inf, matrix)
    return np.mean(np.diag(matrix) > np.maximum(rivals.max(0), rivals.max(1)))


def interval(values):
    low, high = stats.t.interval(0.95, len(values) - 1, np.mean(values), stats.sem(values))
    return {"value": np.mean(values), "low": low, "high": high}


def score(english, other, counts, distinct, groups):
    similarity, pseudo, layers, sizes = [], [], [], []
    for rows in groups:
        last = cosines(english[rows, :, 0], other[rows, :, 0])
        similarity.extend(last.diagonal(0, 1, 2).mean(0))
        kept = rows[distinct[rows]]
        align = lambda some: alignment(english[kept, :, 1], other[kept, :, 1], counts[kept], some)[:, some]
        every = np.arange(len(kept))
        without = np.array([align(np.delete(every, out)).mean() for out in every])
        jackknife = align(every).mean() + (len(kept) - 1) * (without.mean() - without)
        pseudo.extend(jackknife if len(kept) < 100 else align(every).mean(0))
        layers.append([
            align(every).mean(1),
            last.diagonal(0, 1, 2).mean(1),
            last[:, ~np.eye(len(rows), dtype=bool)].mean(1),
            [mexa(matrix) for matrix in cosines(english[rows, :, 2], other[rows, :, 2])],
        ])
        sizes.append([[len(kept)]] + 3 * [[len(rows)]])
    per_layer = (np.array(layers) * sizes).sum(0) / np.sum(sizes, 0)

    vectors = unit(other[np.concatenate(groups), other.shape[1] // 2, 0])
    vectors -= vectors.mean(0)
    _, singular, axes = np.linalg.svd(vectors, full_matrices=False)
    eigenvalues = singular[:10] ** 2 / len(vectors)
    return {
        "alignment": interval(pseudo),
        "similarity": interval(similarity),
        "shuffled": per_layer[2].mean(),
        "mexa": per_layer[3].mean(),
        "doubleVariance": np.var(eigenvalues / eigenvalues.mean()),
        "perLayer": [dict(zip(["alignment", "similarity", "shuffled", "mexa"], layer)) for layer in per_layer.T],
        "eigenvalues": eigenvalues.tolist(),
        "absolutePoints": np.abs(vectors[:3] @ axes[:2].T).tolist(),
        "similarityBox": np.percentile(similarity, [5, 25, 50, 75, 95]).tolist(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--layers", type=int, nargs="+", default=[5, 10, 15, 20, 25])
    parser.add_argument("--groups", type=json.loads, help="lists of line numbers from 0; default: all in one")
    args = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(args.model)
    model = AutoModel.from_pretrained(args.model, dtype=torch.float32).eval()
    corpus = {f.stem: f.read_text("utf-8").rstrip("\n").split("\n") for f in sorted(args.corpus.glob("*.txt"))}
    baseline = corpus.pop("eng")
    english, english_counts = embed(model, tokenizer, args.layers, baseline)
    results = {}
    for language, texts in corpus.items():
        other, counts = embed(model, tokenizer, args.layers, [text or "-" for text in texts])
        groups = [np.array([row for row in rows if texts[row]]) for rows in args.groups or [range(len(texts))]]
        used = np.concatenate(groups)
        results[language] = score(english, other, counts, np.array(texts) != np.array(baseline), groups)
        results[language]["tokenRatio"] = counts[used].sum() / english_counts[used].sum()
    print(json.dumps(results))


if __name__ == "__main__":
    main()
