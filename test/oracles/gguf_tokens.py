"""Writes test/fixtures/gguf/vocabulary-<kind>.gguf, and in tokens.json the ids that llama-tokenize gives with them.

The merges are learnt on unsplit text, so that a piece which is cut in another place gets other ids.
Where llama.cpp only approximates a pattern, the ids are the tokenizers library's, with the original that its source quotes.
Usage: gguf_tokens.py LLAMA_CPP_SOURCE
"""
import json
import re
import subprocess
import sys
from pathlib import Path

import gguf
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

FOLDER = Path(__file__).parent.parent / "fixtures" / "gguf"
TEXTS = [
    "The ferry's at 7, and THEY'RE back by 1234567 o'clock/\n/ or iPhone ÉTATS hÉireann.",
    "  Fähre   legt\tab.\n\n\nПаромОтходит 渡轮七点 \ufeffनौका सात बजे ٧٧٧٧ \r\n",
    "a<pad> b <user>ferry",
]
UNSEEN = "ж𝄞"
PRES = "llama-bpe dbrx qwen2 qwen35 tekken gpt-4o tiny_aya smollm gpt-2".split()
APPROXIMATED = {"tekken": "TEKKEN", "gpt-4o": "GPT4O", "tiny_aya": "TINY_AYA"}
TYPES = {"<unk>": 2, "<s>": 3, "</s>": 3, "<pad>": 3, "<user>": 4}
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]


def learn(kind):
    tokenizer = Tokenizer(models.BPE())
    if kind == "gpt2":
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet() if kind == "gpt2" else []
    texts = [text if kind == "gpt2" else text.replace(" ", "▁") for text in TEXTS]
    pairs = [text[at : at + 2] for text in texts for at in range(len(text))]
    trainer = trainers.BpeTrainer(vocab_size=450 if alphabet else 430, special_tokens=[*TYPES, *([] if alphabet else BYTES)], initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(pairs * 3 + texts, trainer)
    model = json.loads(tokenizer.to_str())["model"]
    # No merges lead to the last token.
    return [*sorted(model["vocab"], key=model["vocab"].get), "Ġferry"], [" ".join(merge) for merge in model["merges"]]


def write(path, kind, tokens, merges, pre=None):
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model(kind)
    if pre:
        writer.add_tokenizer_pre(pre)
    writer.add_token_list(tokens)
    writer.add_token_types([TYPES.get(token, 6 if token in BYTES else 1) for token in tokens])
    writer.add_token_scores([-float(index) for index in range(len(tokens))]) if kind == "llama" else writer.add_token_merges(merges)
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(2)
    if kind == "gemma4":
        writer.add_add_bos_token(False)
    if kind == "llama":
        writer.add_add_eos_token(True)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    command = ["llama-tokenize", "-m", path, "--stdin", "--ids", "--no-escape", "--log-disable"]
    return [json.loads(subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout) for text in [*TEXTS, UNSEEN]]


def original_ids(pre, tokens, merges):
    source = Path(sys.argv[1], "src/llama-vocab.cpp").read_text().split(f"case LLAMA_VOCAB_PRE_TYPE_{APPROXIMATED[pre]}:")[1].split("break;")[0]
    splits = [pre_tokenizers.Split(Regex(json.loads(quoted)), "isolated") for quoted in re.findall(r'// .*?(".*")', source)]
    is_tekken = pre == "tekken"
    tokenizer = Tokenizer(models.BPE({token: id for id, token in enumerate(tokens)}, [tuple(merge.split(" ")) for merge in merges], ignore_merges=is_tekken))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*splits, pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)])
    tokenizer.add_special_tokens(list(TYPES))
    return [[1] * is_tekken + tokenizer.encode(text).ids for text in [*TEXTS, UNSEEN]]


cases = []
for kind in ["gpt2", "llama", "gemma4"]:
    vocabulary = learn(kind)
    for pre in PRES if kind == "gpt2" else [None]:
        ids = original_ids(pre, *vocabulary) if pre in APPROXIMATED else write(FOLDER / f"vocabulary-{kind}.gguf", kind, *vocabulary, pre)
        cases.append(dict(kind=kind, pre=pre, ids=ids))
(FOLDER / "tokens.json").write_text(json.dumps(dict(texts=[*TEXTS, UNSEEN], cases=cases), ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")
