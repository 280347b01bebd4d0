"""Serves facebook/bart-large-mnli, whose architecture hopscope's own encoder does not run.

pip install ./python torch transformers
hopscope --model 'exec:python python/examples/bart_mnli.py'
"""

import sys

import hopscope
from transformers import pipeline

classifier = pipeline("text-classification", sys.argv[1] if len(sys.argv) > 1 else "facebook/bart-large-mnli")


def verify(claim: str, sentences: list[hopscope.Sentence]) -> dict[str, float]:
    premise = " ".join(f"{sentence['title']}: {sentence['text']}".removeprefix(": ") for sentence in sentences)
    outputs = classifier({"text": premise, "text_pair": claim}, top_k=None, truncation="only_first")
    return {output["label"]: output["score"] for output in outputs}


hopscope.serve(verify)
