"""Every score of `lingrank languages`, from transformers in float32 and NumPy, the slow and obvious way.

CORPUS is a folder of line-aligned LANGUAGE.txt files, one of them eng.txt. Prints JSON.
"""
import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from scipy import stats
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer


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


def frequencies(english, other):
    """Lists of items as [text, 1, item], for each side."""
    items = sorted({item for text in english + other for item in text})
    return [np.array([[[counts[item] / len(text) for item in items]] for text in side for counts in [Counter(text)]]) for side in (english, other)]


def pseudo_values(english, other, counts):
    """[layer, pair]. In a small group, from a jackknife that centres again."""
    align = lambda some: alignment(english, other, counts, some)[:, some]
    every = np.arange(len(counts))
    if len(every) >= 100:
        return align(every)
    without = np.array([align(np.delete(every, out)).mean(1) for out in every]).T
    return align(every).mean(1, keepdims=True) + (len(every) - 1) * (without.mean(1, keepdims=True) - without)


def intercept(y, x):
    """Least squares on x to the power of 0.85, with one further row that pulls the slope towards 0.65."""
    rows = np.vstack([np.c_[np.ones(len(x)), np.sign(x) * np.abs(x) ** 0.85], [0, 0.1**0.5]])
    return np.linalg.lstsq(rows, np.append(y, 0.65 * 0.1**0.5), rcond=None)[0][0]


def fitted(y, x):
    without = np.array([intercept(np.delete(y, out), np.delete(x, out)) for out in range(len(y))])
    return interval(intercept(y, x) + (len(y) - 1) * (without.mean() - without))


def losses(model, tokenizer, texts):
    """Per text: the bits of its tokens after the first, and their bytes."""
    found = []
    for text in texts:
        encoded = tokenizer(text, return_offsets_mapping=True)
        ids = torch.tensor(encoded["input_ids"])
        with torch.inference_mode():
            nats = torch.nn.functional.cross_entropy(model(input_ids=ids[None]).logits[0, :-1].double(), ids[1:], reduction="sum")
        found.append([nats.item() / np.log(2), len(text[encoded["offset_mapping"][0][1] :].encode())])
    return np.array(found).T


def ratio(above, below):
    """With the delta method's interval."""
    value = above.sum() / below.sum()
    return interval(value + (above - value * below) / below.mean())


def mexa(matrix):
    rivals = np.where(np.eye(len(matrix), dtype=bool), -np.inf, matrix)
    return np.mean(np.diag(matrix) > np.maximum(rivals.max(0), rivals.max(1)))


def interval(values):
    low, high = stats.t.interval(0.95, len(values) - 1, np.mean(values), stats.sem(values))
    return {"value": np.mean(values), "low": low, "high": high}


def score(english, other, counts, distinct, groups, bags):
    similarity, pseudo, surfaces, layers, sizes = [], [], [], [], []
    for rows in groups:
        last = cosines(english[rows, :, 0], other[rows, :, 0])
        similarity.extend(last.diagonal(0, 1, 2).mean(0))
        kept = rows[distinct[rows]]
        pseudo.append(pseudo_values(english[kept, :, 1], other[kept, :, 1], counts[kept]))
        surfaces.append([pseudo_values(*frequencies(*[[side[row] for row in kept] for side in bag]), counts[kept])[0] for bag in bags])
        layers.append([
            last.diagonal(0, 1, 2).mean(1),
            last[:, ~np.eye(len(rows), dtype=bool)].mean(1),
            [mexa(matrix) for matrix in cosines(english[rows, :, 2], other[rows, :, 2])],
        ])
        sizes.append(len(rows))
    pseudo, surfaces = np.concatenate(pseudo, 1), np.concatenate(surfaces, 1)
    per_layer = np.vstack([[intercept(layer, surfaces.mean(0)) for layer in pseudo], np.average(layers, 0, sizes)])

    vectors = unit(other[np.concatenate(groups), other.shape[1] // 2, 0])
    vectors -= vectors.mean(0)
    _, singular, axes = np.linalg.svd(vectors, full_matrices=False)
    eigenvalues = singular[:10] ** 2 / len(vectors)
    return {
        "alignment": fitted(pseudo.mean(0), surfaces.mean(0)),
        "surface": surfaces[0].mean(),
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
    parser.add_argument("--groups", type=json.loads, help="by language, lists of line numbers from 0; default: all in one")
    parser.add_argument("--loss", action="store_true", help="also bits per byte and parity")
    args = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(args.model)
    model = AutoModel.from_pretrained(args.model, dtype=torch.float32).eval()
    decoder = args.loss and AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.float32).eval()
    corpus = {f.stem: f.read_text("utf-8").rstrip("\n").split("\n") for f in sorted(args.corpus.glob("*.txt"))}
    baseline = corpus.pop("eng")
    english, english_counts = embed(model, tokenizer, args.layers, baseline)
    results = {}
    for language, texts in corpus.items():
        other, counts = embed(model, tokenizer, args.layers, [text or "-" for text in texts])
        groups = [np.array([row for row in rows if texts[row]]) for rows in (args.groups[language] if args.groups else [range(len(texts))])]
        used = np.concatenate(groups)
        distinct = np.array(texts) != np.array(baseline)
        tokens = [tokenizer(side, add_special_tokens=False)["input_ids"] for side in (baseline, texts)]
        trigrams = [[[text[at : at + 3] for at in range(max(1, len(text) - 2))] for text in side] for side in (baseline, texts)]
        results[language] = score(english, other, counts, distinct, groups, [tokens, trigrams])
        if args.loss:
            (bits, size), (english_bits, _) = [losses(decoder, tokenizer, [side[row] for row in used]) for side in (texts, baseline)]
            results[language]["bitsPerByte"] = ratio(bits, size)
            results[language]["parity"] = ratio(english_bits[distinct[used]], bits[distinct[used]])
        results[language]["tokenRatio"] = counts[used].sum() / english_counts[used].sum()
    print(json.dumps(results))


if __name__ == "__main__":
    main()
