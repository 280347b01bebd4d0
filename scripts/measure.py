#!/usr/bin/env python3
"""Prints the figures of docs/benchmarks.md that `hopscope score` does not: measure.py PREDICTIONS CLAIMS

The claims are FEVER's lines, in the order of the predictions. One with "phrases" may list the indices of its "culprits".
"""

import json
import sys
from pathlib import Path
from statistics import mean
from typing import Any

Row = dict[str, Any]
LABELS = {"supports": "SUPPORTS", "refutes": "REFUTES", "nei": "NOT ENOUGH INFO"}
BINS = 10


def read(path: str) -> list[Row]:
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8-sig").split("\n") if line.strip()]


def label(probs: dict[str, float]) -> str:
    return LABELS[max(probs, key=probs.__getitem__)]


def calibration_error(pairs: list[tuple[Row, Row]]) -> float:
    gaps = [0.0] * BINS
    for prediction, claim in pairs:
        confidence = max(prediction["probs"].values())
        gaps[min(int(confidence * BINS), BINS - 1)] += confidence - (prediction["predicted_label"] == claim["label"])
    return sum(map(abs, gaps)) / len(pairs)


def culprit_f1(prediction: Row, claim: Row) -> float:
    blamed = {at for at, phrase in enumerate(prediction["loren"]["phrases"]) if phrase["label"] == "REFUTES"}
    return 2 * len(blamed & set(claim["culprits"])) / (len(blamed) + len(claim["culprits"]))


def figures(pairs: list[tuple[Row, Row]]) -> dict[str, float]:
    samples = {
        "accuracy": [row["predicted_label"] == claim["label"] for row, claim in pairs],
        "GLAF accuracy": [row["glaf"]["label"] == claim["label"] for row, claim in pairs if "glaf" in row],
        "LOREN accuracy": [row["loren"]["label"] == claim["label"] for row, claim in pairs if "loren" in row],
        "soft logic agrees": [
            label(row["loren"]["logic"]) == row["loren"]["label"] for row, _ in pairs if "loren" in row
        ],
        "culprit F1": [culprit_f1(row, claim) for row, claim in pairs if "loren" in row and claim.get("culprits")],
        "calibration error": [calibration_error(pairs)],
    }
    return {name: mean(values) for name, values in samples.items() if values}


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for name, value in figures(list(zip(read(sys.argv[1]), read(sys.argv[2]), strict=True))).items():
        print(f"{name:<20}{value:.3f}")
