#!/usr/bin/env python3
"""Measures whether the steps decide the verdict: interventions.py HOPSCOPE [OPTION...]

The claims are model-written, in wordings and about kinds of thing that `assets/facts.toml` lacks. Options go to `hopscope run`.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Row = dict[str, Any]
LABELS = ["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"]
SUPPORTS, REFUTES, OPEN = LABELS
CLAIMS = 60
CHAINS_OF_EACH_LENGTH = 45

SYLLABLES = ["Ab", "Bre", "Cu", "Dra", "Fo", "Gri", "Ho", "Ju", "Kla", "Mu", "Ob", "Pra", "Su", "Tre", "Vo", "Wi"]
ENDINGS = ["ndel", "skar", "lth", "mmer", "xton", "rrow", "bble", "nsky", "dge", "quet", "stri", "lmo"]
CITIES = ["Bergen", "Graz", "Tampere", "Austin", "Cusco", "Nantes", "Dundee", "Pune", "Hobart", "Ghent"]
COUNTRIES = ["Austria", "Finland", "Bolivia", "Nepal", "Morocco", "Ireland", "Cuba", "Latvia"]
VALUES = {
    "city": CITIES,
    "year": [str(year) for year in range(1890, 2020, 3)],
    "number": [str(number) for number in range(14, 400, 7)],
    "country": COUNTRIES,
}
# A thing, and for each detail its kind of value and its wordings in the claim and in the evidence.
THINGS = {
    "The {} observatory": [
        ("year", "was inaugurated in {}", "was inaugurated in {}"),
        ("person", "was planned by {}", "was planned by {}"),
        ("number", "cost {} million crowns", "had a price tag of {} million crowns"),
        ("country", "sits in {}", "can be found in {}"),
    ],
    "The {} orchestra": [
        ("city", "rehearses in {}", "holds its rehearsals in {}"),
        ("person", "is conducted by {}", "plays under the conductor {}"),
        ("year", "gave its first concert in {}", "gave its first concert in {}"),
        ("number", "numbers {} players", "is made up of {} players"),
    ],
    "The {} manuscript": [
        ("year", "was unearthed in {}", "was dug up in {}"),
        ("city", "is kept in {}", "is now stored in {}"),
        ("number", "comprises {} leaves", "comprises {} leaves"),
        ("person", "was deciphered by {}", "was deciphered by {}"),
    ],
    "The {} expedition": [
        ("city", "set out from {}", "departed from {}"),
        ("person", "was captained by {}", "was captained by {}"),
        ("year", "ended in {}", "came to an end in {}"),
        ("number", "took {} days", "took {} days in all"),
    ],
}
# How a sentence links two things, and the kind of the second.
LINKS = {
    "work": [
        ("was painted by {}", "person"),
        ("was sculpted by {}", "person"),
        ("hangs in {}", "place"),
    ],
    "person": [
        ("was apprenticed to {}", "person"),
        ("spent the last years in {}", "place"),
        ("keeps a studio in {}", "place"),
    ],
    "place": [
        ("was laid out by {}", "person"),
        ("is a suburb of {}", "place"),
    ],
}
ENDS = {
    "person": [("was baptised in {}", "year"), ("emigrated from {}", "country")],
    "place": [("got its charter in {}", "year"), ("is a municipality of {}", "country")],
}
DESCRIPTIONS = {"person": "an artist who", "place": "a settlement which"}


def word(rng: random.Random) -> str:
    return rng.choice(SYLLABLES) + rng.choice(["", "la", "ri"]) + rng.choice(ENDINGS)


def name(kind: str, rng: random.Random) -> str:
    return f"{word(rng)} {word(rng)}" if kind in ("person", "work") else word(rng)


def two_values(kind: str, rng: random.Random) -> list[str]:
    return rng.sample(VALUES[kind], 2) if kind in VALUES else [name(kind, rng), name(kind, rng)]


def listed(parts: list[str]) -> str:
    return " and ".join([", ".join(parts[:-1]), parts[-1]]) if len(parts) > 1 else parts[0]


def details_claim(verdicts: list[str], rng: random.Random) -> Row:
    """Its phrases are the three values. `others` has a value that each excludes."""
    pattern, details = rng.choice(list(THINGS.items()))
    subject, (*claimed, spare) = pattern.format(word(rng)), rng.sample(details, 4)
    values = [two_values(kind, rng) for kind, _, _ in claimed]
    claim = f"{subject} {listed([says.format(pair[0]) for (_, says, _), pair in zip(claimed, values, strict=True)])}."
    found = [
        says.format(pair[verdict == REFUTES])
        for (_, _, says), pair, verdict in zip(claimed, values, verdicts, strict=True)
        if verdict != OPEN
    ]
    found.append(spare[2].format(two_values(spare[0], rng)[0]))
    rng.shuffle(found)
    cut = rng.randint(1, len(found))
    texts = [f"{subject} {listed(part)}." for part in (found[:cut], found[cut:]) if part]
    starts = [claim.index(f" {pair[0]}") + 1 for pair in values]
    return {
        "claim": claim,
        "sentences": [{"title": "", "text": text} for text in texts],
        "spans": [[start, start + len(pair[0])] for start, pair in zip(starts, values, strict=True)],
        "verdicts": verdicts,
        "others": [pair[1] for pair in values],
    }


def chain_claim(length: int, label: str, rng: random.Random) -> Row:
    """Beside the chain stands a rival of the same shape with the other ending. `path` has the chain's own sentences."""
    kinds, links = ["work"], []
    for _ in range(length - 1):
        links.append(rng.choice(LINKS[kinds[-1]]))
        kinds.append(links[-1][1])
    ending, value_kind = rng.choice(ENDS[kinds[-1]])
    claimed, other = two_values(value_kind, rng)

    def sentences(names: list[str], value: str) -> list[Row]:
        said = [link[0].format(target) for link, target in zip(links, names[1:], strict=True)] + [ending.format(value)]
        return [{"title": subject, "text": f"{subject} {text}."} for subject, text in zip(names, said, strict=True)]

    names = [name(kind, rng) for kind in kinds]
    path = sentences(names, other if label == REFUTES else claimed)
    if label == OPEN:
        at, stranger = rng.randrange(1, length), name("person", rng)
        path[at] = {key: text.replace(names[at], stranger, 1) for key, text in path[at].items()}
    rival = sentences([name(kind, rng) for kind in kinds], other if label == SUPPORTS else claimed)
    claim = ending.format(claimed)
    for says, kind in reversed(links):
        claim = says.format(f"{DESCRIPTIONS[kind]} {claim}")
    evidence = rng.sample(path + rival, 2 * length)
    return {"claim": f"{names[0]} {claim}.", "sentences": evidence, "label": label, "path": path}


def run(command: list[str], rows: list[Row]) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        claims, output = Path(folder, "claims.jsonl"), Path(folder, "run.jsonl")
        lines = ({key: row[key] for key in ("claim", "sentences", "edits") if key in row} for row in rows)
        claims.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
        arguments = [command[0], "run", str(claims), "--traces", str(output), *command[1:]]
        subprocess.run(arguments, check=True, capture_output=True)
        return [json.loads(line) for line in output.read_text(encoding="utf-8").splitlines()]


def report(what: str, hits: Iterable[bool]) -> None:
    counted = list(hits)
    print(f"{what:<72}{sum(counted) / len(counted):.2f} of {len(counted)}", flush=True)


def phrase_at(prediction: Row, span: list[int]) -> int:
    phrases = enumerate(prediction["loren"]["phrases"])
    return max(phrases, key=lambda item: min(item[1]["end"], span[1]) - max(item[1]["start"], span[0]))[0]


def all_phrases_right(row: Row, prediction: Row) -> bool:
    phrases = prediction["loren"]["phrases"]
    return [phrases[phrase_at(prediction, span)]["label"] for span in row["spans"]] == list(row["verdicts"])


def with_answer(row: Row, prediction: Row, detail: int, is_wrong: bool) -> Row:
    start, end = row["spans"][detail]
    at = phrase_at(prediction, [start, end])
    text = prediction["loren"]["phrases"][at]["text"]
    answer = text.replace(row["claim"][start:end], row["others"][detail]) if is_wrong else text
    return row | {"edits": [f"answer {at + 1} {answer}"]}


def measure_phrases(command: list[str], rng: random.Random) -> None:
    rows = [details_claim([rng.choice(LABELS) for _ in range(3)], rng) for _ in range(CLAIMS)]
    report("three details: all three phrases right", map(all_phrases_right, rows, run(command, rows)))
    faults = [rng.sample([SUPPORTS, rng.choice(LABELS[1:]), rng.choice(LABELS[1:])], 3) for _ in range(CLAIMS)]
    rows = [details_claim(verdicts, rng) for verdicts in faults]
    report("the same, with two faults", map(all_phrases_right, rows, run(command, rows)))

    for what, fault, wanted in (("a wrong answer", SUPPORTS, REFUTES), ("the claim's own words", REFUTES, SUPPORTS)):
        rows = [
            details_claim([fault if at == turn % 3 else SUPPORTS for at in range(3)], rng) for turn in range(CLAIMS)
        ]
        pairs = enumerate(zip(rows, run(command, rows), strict=True))
        edited = run(command, [with_answer(row, before, turn % 3, wanted == REFUTES) for turn, (row, before) in pairs])
        report(f"{what} as the answer: LOREN gives {wanted}", (after["loren"]["label"] == wanted for after in edited))
        report("  and so does the headline", (after["predicted_label"] == wanted for after in edited))


def strongest_edge_is_a_bridge(row: Row, prediction: Row) -> bool:
    trace = prediction["trace"]
    fission = trace["glaf"]["clauses"][0]["rounds"][0]["fission"]
    cells = [(weight, i, j) for i, weights in enumerate(fission["weights"]) for j, weight in enumerate(weights)]
    ends = [trace["graph"]["nodes"][node]["id"]["first"]["sentence"] for node in max(cells)[1:]]
    return [trace["retrieval"]["sentences"][at]["text"] for at in ends] == [found["text"] for found in row["path"][:2]]


def measure_chains(command: list[str], rng: random.Random) -> None:
    for length in (2, 3, 4):
        rows = [chain_claim(length, LABELS[turn % 3], rng) for turn in range(CHAINS_OF_EACH_LENGTH)]
        pairs = list(zip(rows, run(command, rows), strict=True))
        report(f"chains of {length}", (prediction["predicted_label"] == row["label"] for row, prediction in pairs))
        for verifier in ("glaf", "loren"):
            report(f"  {verifier.upper()} alone", (found[verifier]["label"] == row["label"] for row, found in pairs))
        whole = [(row, prediction) for row, prediction in pairs if row["label"] != OPEN]
        report("  the strongest fission edge is the bridge", (strongest_edge_is_a_bridge(*pair) for pair in whole))
        flat = run(command, [row | {"edits": ["flatten fission", "flatten aggregation"]} for row in rows])
        hits = (prediction["predicted_label"] == row["label"] for row, prediction in zip(rows, flat, strict=True))
        report("  with fission and aggregation flat", hits)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    measure_phrases(sys.argv[1:], random.Random(1))
    measure_chains(sys.argv[1:], random.Random(2))
