#!/usr/bin/env python3
"""Measures whether one text has one verdict: invariance.py HOPSCOPE CLAIMS [OPTION...]

Each claim is checked with retrieval, and then with those sentences pasted in three ways. Options go to `hopscope run`.
"""

import json
import sys
from pathlib import Path

from interventions import Row, report, run


def read_sentences(prediction: Row) -> list[Row]:
    found = prediction["trace"]["retrieval"]["sentences"]
    return [{"title": part["title"], "text": part["text"]} for part in found if part["status"] == "read"]


def main(command: list[str], claims: Path) -> None:
    rows = [{"claim": json.loads(line)["claim"]} for line in claims.read_text(encoding="utf-8-sig").splitlines()]
    retrieved = run(command, rows)
    evidence = [read_sentences(prediction) for prediction in retrieved]

    def labels(texts: list[list[Row]]) -> list[str]:
        given = [row | {"sentences": sentences} for row, sentences in zip(rows, texts, strict=True)]
        return [prediction["predicted_label"] for prediction in run(command, given)]

    def compare(what: str, before: list[str], after: list[str]) -> None:
        report(f"same label {what}", (old == new for old, new in zip(before, after, strict=True)))

    pasted = labels(evidence)
    compare(
        "when the retrieved sentences are pasted", [prediction["predicted_label"] for prediction in retrieved], pasted
    )
    compare("when they are reversed and doubled", pasted, labels([found[::-1] * 2 for found in evidence]))
    beside = [found + evidence[at - 1][:3] for at, found in enumerate(evidence)]
    compare("beside three sentences of another claim", pasted, labels(beside))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main([sys.argv[1], *sys.argv[3:]], Path(sys.argv[2]))
