#!/usr/bin/env python3
"""Prints tests/fixtures/reference_vectors.json: what Hugging Face's transformers computes for the pretrained models.

It needs `pip install torch transformers`. The tests only read its output.
"""

import json

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

VERIFIER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MODELS = ["cross-encoder/ms-marco-MiniLM-L6-v2", "deepset/tinyroberta-squad2", VERIFIER]
PAIRS = [
    ("Penélope Cruz: She was born in Alcobendas in 1974 🙂.", "Penélope Cruz was born in Spain."),
    ("The bridge opened in 1932.", "The bridge opened in 1990."),
    # Long enough to reach DeBERTa's logarithmic distance buckets.
    (" ".join(f"Lock {number} lies below weir {number + 1}." for number in range(24)), "The canal is deep."),
]
# Keeping every 389th number visits most tokens and channels, and keeps the file small.
STRIDE = 389


def vectors(name: str) -> list[float]:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name, dtype=torch.float32)
    rows = [model(**tokenizer(*pair, return_tensors="pt")).last_hidden_state.flatten() for pair in PAIRS]
    return [round(value, 4) for value in torch.cat(rows)[::STRIDE].tolist()]


def verdicts() -> list[dict[str, float]]:
    tokenizer = AutoTokenizer.from_pretrained(VERIFIER)
    model = AutoModelForSequenceClassification.from_pretrained(VERIFIER, dtype=torch.float32)
    names = {"entailment": "supports", "contradiction": "refutes", "neutral": "nei"}
    rows = [model(**tokenizer(*pair, return_tensors="pt")).logits[0].softmax(0).tolist() for pair in PAIRS]
    return [{names[model.config.id2label[at]]: round(value, 5) for at, value in enumerate(row)} for row in rows]


if __name__ == "__main__":
    with torch.no_grad():
        sampled = {name: vectors(name) for name in MODELS}
        print(json.dumps({"pairs": PAIRS, "stride": STRIDE, "vectors": sampled, "verdicts": verdicts()}))
