"""Writes test/fixtures/accuracy: made-up questions, two tokenizers, and the letters that transformers picks for them.

Some tiny decoders answer with their own tokenizer, and the tiny Llama with each of the two others.
"""
import json
import random
import string
import sys
from pathlib import Path

from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

ROOT = Path(__file__).parent.parent.parent
sys.path.insert(0, str(ROOT / "bench" / "peers"))
from accuracy import examine, load

FOLDER = ROOT / "test" / "fixtures" / "accuracy"
TASK = FOLDER / "m_arc"
# The other tiny decoders pick nearly always the same letter, which would show little.
MODELS = ["llama", "qwen2", "gemma", "gpt2"]
QUESTIONS = 24
SPECIALS = ["<s>", "<pad>", "</s>"]


def write_questions(language):
    """Two of them are long: one leaves room for fewer examples in 512 tokens, and one for none."""
    rng = random.Random(language)
    word = lambda length: "".join(rng.choices(string.ascii_letters + string.digits, k=length))
    rows = [
        {
            "id": f"q{n}",
            "instruction": word({3: 330, 5: 560}.get(n, rng.randint(3, 14))),
            **{f"option_{letter}": word(rng.randint(1, 4)) for letter in "abcd"},
            "answer": "ABCD"[n % 4],
        }
        for n in range(QUESTIONS)
    ]
    (TASK / f"{language}_test.json").write_text(json.dumps(rows))


def tokenizer_of(alphabet, merges, pre_tokenizer, template):
    vocabulary = {token: id for id, token in enumerate(SPECIALS + sorted(alphabet) + ["".join(pair) for pair in merges])}
    tokenizer = Tokenizer(models.BPE(vocabulary, merges))
    tokenizer.pre_tokenizer = pre_tokenizer
    tokenizer.post_processor = processors.TemplateProcessing(single=template, special_tokens=[("<s>", 0), ("</s>", 2)])
    return tokenizer


TOKENIZERS = {
    # Only two letters merge with the colon, so the others take a second pass. Every text gets a closing token.
    "merging": tokenizer_of(
        pre_tokenizers.ByteLevel.alphabet(),
        [(":", "A"), (":", "B")],
        pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        "<s> $A </s>",
    ),
    # As in SentencePiece, a letter by itself is another token than after the colon.
    "leading-space": tokenizer_of(
        set(string.ascii_letters + string.digits + ":\n▁"), [("▁", letter) for letter in "ABCD"], pre_tokenizers.Metaspace(), "<s> $A"
    ),
}


def answers(name, tokenizer=None):
    model, own = load(str(FOLDER.parent / "models" / name), "float32", attn_implementation="eager")
    result = examine(model, PreTrainedTokenizerFast(tokenizer_object=tokenizer) if tokenizer else own, TASK, None, QUESTIONS)
    return {"tokens": result["tokens"], "picked": result["picked"]}


if __name__ == "__main__":
    TASK.mkdir(parents=True, exist_ok=True)
    for language in ["de", "en"]:
        write_questions(language)
    for name, tokenizer in TOKENIZERS.items():
        tokenizer.save(str(FOLDER / f"{name}.json"), pretty=False)
    expected = {
        "models": {name: answers(name) for name in MODELS},
        "tokenizers": {name: answers("llama", tokenizer) for name, tokenizer in TOKENIZERS.items()},
    }
    (FOLDER / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")
