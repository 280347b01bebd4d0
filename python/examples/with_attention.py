"""Serves an encoder from transformers, with each layer's attention from the claim to the evidence.

pip install ./python torch transformers
hopscope --model 'exec:python python/examples/with_attention.py [NAME]'
"""

import sys

import hopscope
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

NAME = sys.argv[1] if len(sys.argv) > 1 else "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MAX_TOKENS = 512

tokenizer = AutoTokenizer.from_pretrained(NAME)
# The fused kernels give no weights.
model = AutoModelForSequenceClassification.from_pretrained(NAME, attn_implementation="eager").float()


def verify(claim: str, sentences: list[hopscope.Sentence]) -> dict[str, object]:
    premise = " ".join(sentence["text"] for sentence in sentences)
    inputs = tokenizer([premise], [claim], truncation="only_first", max_length=MAX_TOKENS, return_tensors="pt")
    with torch.inference_mode():
        outputs = model(**inputs, output_attentions=True)
    words, texts = inputs.tokens(), inputs.sequence_ids()
    columns, rows = ([at for at, text in enumerate(texts) if text == wanted] for wanted in (0, 1))
    attention = [
        {
            "name": f"layer {number}, mean of the heads",
            "rows": [words[at] for at in rows],
            "columns": [words[at] for at in columns],
            "weights": layer[0].mean(0)[rows][:, columns],
        }
        for number, layer in enumerate(outputs.attentions, 1)
        if columns
    ]
    probs = {model.config.id2label[index]: share for index, share in enumerate(outputs.logits[0].softmax(0))}
    return {"probs": probs, "attention": attention}


hopscope.serve(verify)
