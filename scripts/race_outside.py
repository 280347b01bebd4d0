#!/usr/bin/env python3
"""Times someone else's model in hopscope and in `transformers`, on the same claims and cores.

    race_outside.py target/release/hopscope claims.jsonl MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli

The claims bring their sentences. Loading is left out on both sides. It needs torch and transformers.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BATCH_SIZES = [1, 16]
INSTANT_MODEL = """
import json, sys
for line in sys.stdin:
    print(json.dumps({"id": json.loads(line)["id"], "label": "SUPPORTS"}), flush=True)
"""


def in_hopscope(binary: str, claims: Path, model: str) -> float:
    said = subprocess.run([binary, "run", claims, "--model", model], capture_output=True, text=True, check=True).stderr
    return float(re.findall(r"at ([\d.]+) ms a claim", said)[-1])


def read_pairs(claims: Path) -> list[tuple[str, str]]:
    """Each premise as hopscope joins it, with its claim. They are sorted by length, so that batches need little padding."""
    pairs = []
    for row in map(json.loads, claims.read_text(encoding="utf-8-sig").strip().split("\n")):
        texts = [f"{part['title']}: {part['text']}" if part.get("title") else part["text"] for part in row["sentences"]]
        pairs.append((" ".join(texts), row["claim"]))
    return sorted(pairs, key=lambda pair: len(pair[0]) + len(pair[1]))


def in_transformers(name: str, pairs: list[tuple[str, str]], dtype: torch.dtype, batch_size: int) -> float:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype=dtype).eval()
    start = time.perf_counter()
    with torch.inference_mode():
        for first in range(0, len(pairs), batch_size):
            batch = pairs[first : first + batch_size]
            model(**tokenizer(batch, padding=True, truncation=True, max_length=512, return_tensors="pt"))
    return (time.perf_counter() - start) * 1000 / len(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hopscope")
    parser.add_argument("claims", type=Path)
    parser.add_argument("model")
    args = parser.parse_args()
    instant = in_hopscope(args.hopscope, args.claims, "exec:" + shlex.join([sys.executable, "-c", INSTANT_MODEL]))
    ours, pairs = in_hopscope(args.hopscope, args.claims, f"hf:{args.model}"), read_pairs(args.claims)
    print(f"| | ms a claim | ratio |\n|---|---|---|\n| a program that answers at once | {instant:.1f} | |")
    print(f"| `hf:` | {ours:.1f} | |")
    for dtype in [torch.float32, torch.bfloat16]:
        for batch_size in BATCH_SIZES:
            theirs = in_transformers(args.model, pairs, dtype, batch_size)
            print(f"| transformers, {dtype}, batches of {batch_size} | {theirs:.1f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
