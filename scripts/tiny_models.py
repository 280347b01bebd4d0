#!/usr/bin/env python3
"""Writes tests/fixtures/tiny: models with random weights, and what Hugging Face's transformers computes with the T5.

It needs `pip install torch transformers`. The tests only read its output.
"""

import json
import string
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, processors
from transformers import BertConfig, BertModel, RobertaConfig, RobertaModel, T5Config, T5ForConditionalGeneration

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "fixtures" / "tiny"
TOKENS = ["<s>", "</s>", "<unk>", *string.ascii_lowercase, *string.digits, *" .,?_"]
SOURCES = ["ola berg is a norwegian director, and he lives in oslo. " * 3, "who?", "it was shot in bergen."]
TARGETS = ["oslo", "ola berg", "a"]


def save(model: Any, name: str) -> Any:
    tokenizer = Tokenizer(models.BPE({token: index for index, token in enumerate(TOKENS)}, [], unk_token="<unk>"))
    tokenizer.add_special_tokens(TOKENS[:3])
    tokenizer.normalizer, tokenizer.decoder = normalizers.Lowercase(), decoders.Fuse()
    marks = [("<s>", 0), ("</s>", 1)]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", "<s> $A </s> $B:1 </s>:1", marks)
    model.save_pretrained(FOLDER / name)
    (FOLDER / name / "generation_config.json").unlink(missing_ok=True)
    tokenizer.save(str(FOLDER / name / "tokenizer.json"), pretty=False)
    return tokenizer


def t5_reference(model: Any, tokenizer: Any) -> dict[str, object]:
    def ids(text: str) -> Any:
        return torch.tensor([[*tokenizer.encode(text, add_special_tokens=False).ids, 1]])

    def written(**options: object) -> list[list[str]]:
        results = (model.generate(ids(source), max_new_tokens=12, **options) for source in SOURCES)
        return [[tokenizer.decode(row.tolist()) for row in rows] for rows in results]

    sums = [model(ids(source), labels=ids(target)).loss * (len(target) + 1) for source, target in zip(SOURCES, TARGETS)]
    beams = {"num_beams": 3, "num_return_sequences": 3, "early_stopping": True}
    return {
        "sources": SOURCES,
        "targets": TARGETS,
        "loss": float(sum(sums)) / sum(len(target) + 1 for target in TARGETS),
        "greedy": written(no_repeat_ngram_size=3),
        "beams": written(**beams, length_penalty=1.2, repetition_penalty=1.2),
    }


if __name__ == "__main__":
    torch.manual_seed(1)
    shape = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    save(BertModel(BertConfig(vocab_size=len(TOKENS), **shape)).half(), "bert")
    save(RobertaModel(RobertaConfig(vocab_size=len(TOKENS), **shape, max_position_embeddings=514)).half(), "roberta")
    sizes = {"d_model": 16, "d_kv": 4, "d_ff": 32, "num_layers": 2, "num_heads": 2, "decoder_start_token_id": 0}
    t5 = T5ForConditionalGeneration(T5Config(vocab_size=len(TOKENS), **sizes, feed_forward_proj="gated-gelu")).eval()
    with torch.no_grad():
        for weight in t5.parameters():
            weight.normal_(std=0.7)
        (FOLDER / "t5.json").write_text(json.dumps(t5_reference(t5, save(t5, "t5"))) + "\n")
