#!/usr/bin/env python3
"""Times `check --file --source` beside another checker: ten sentences of an answer against one source.

    race_sources.py target/release/hopscope claims.jsonl.gz -- python peer.py {}

The claims bring their sentences, and those with the same source make an answer. The peer's command gets a claim file in the
place of {}, and must end its stderr with "mean M ms". Its loading is left out, and ours is not.
"""

import gzip
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

SENTENCES = 10
SOURCE_WORDS = range(400, 601)
ANSWERS = 5


def main(binary: str, claims: Path, peer: list[str]) -> None:
    by_source = defaultdict(list)
    with gzip.open(claims, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            by_source[" ".join(part["text"] for part in row["sentences"])].append(row)
    fitting = [item for item in by_source.items() if len(item[0].split()) in SOURCE_WORDS and len(item[1]) >= SENTENCES]
    answers, ours = [(source, rows[:SENTENCES]) for source, rows in fitting[:ANSWERS]], []
    with tempfile.TemporaryDirectory() as folder:
        answer_file, source_file, all_claims = (
            Path(folder, name) for name in ["answer.txt", "source.txt", "all.jsonl"]
        )
        for source, rows in answers:
            answer_file.write_text("\n\n".join(row["claim"] for row in rows), encoding="utf-8")
            source_file.write_text(source, encoding="utf-8")
            start = time.perf_counter()
            subprocess.run(
                [binary, "check", "--file", answer_file, "--source", source_file], capture_output=True, check=True
            )
            ours.append(time.perf_counter() - start)
        all_claims.write_text("".join(json.dumps(row) + "\n" for _, rows in answers for row in rows), encoding="utf-8")
        command = [str(all_claims) if word == "{}" else word for word in peer]
        said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    theirs = float(re.findall(r"mean ([\d.]+) ms", said)[-1]) * SENTENCES / 1000
    print(f"seconds for each of {len(answers)} answers: the peer {theirs:.2f}, hopscope {median(ours):.2f}")


if __name__ == "__main__":
    if len(sys.argv) < 5 or sys.argv[3] != "--":
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[4:])
