#!/usr/bin/env python3
"""Times hopscope and another checker on the same claims, in turns, and prints the ratios.

    race_peer.py target/release/hopscope dev.jsonl fever -- python peer.py {} --corpus wiki-pages.zip

The peer's command gets a claim file in the place of {}, and must end its stderr with "median M ms, mean M ms".
Loading is left out on both sides. Each turn takes claims that the ones before did not.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=True)


def number(pattern: str, text: str) -> float:
    return float(re.findall(pattern, text)[-1])


def turn(args: argparse.Namespace, claims: str, folder: str) -> dict[str, tuple[float, float]]:
    """Milliseconds for a claim: the peer's and ours."""
    said = run(*(claims if word == "{}" else word for word in args.peer)).stderr
    peer_mean, peer_median = number(r"mean ([\d.]+) ms", said), number(r"median ([\d.]+) ms", said)

    def whole_file(*options: str) -> float:
        said = run(args.hopscope, "run", claims, "-o", f"{folder}/run", "--corpus", args.corpus, *options).stderr
        return number(r"at ([\d.]+) ms a claim", said)

    stages = run(args.hopscope, "bench", claims, "--corpus", args.corpus, "--only=stages", "--json").stdout
    figures = {line["what"]: line["value"] for line in map(json.loads, stages.splitlines())}
    return {
        "run --verifier glaf, mean": (peer_mean, whole_file("--verifier=glaf")),
        "run --traces, mean": (peer_mean, whole_file(f"--traces={folder}/traces")),
        "one claim at a time, median": (peer_median, figures["a claim: verdict, median"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("hopscope")
    parser.add_argument("claims", type=Path)
    parser.add_argument("corpus")
    parser.add_argument("peer", nargs="+")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--count", type=int, default=200, help="claims in a turn")
    args = parser.parse_args()
    lines = args.claims.read_text(encoding="utf-8-sig").strip().split("\n")
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        claims = Path(folder, "claims.jsonl")
        for index in range(args.turns):
            claims.write_text("\n".join(lines[index :: args.turns][: args.count]) + "\n", encoding="utf-8")
            for what, times in turn(args, str(claims), folder).items():
                results[what].append(times)
    print("| ms a claim | peer | hopscope | speed ratio | in each turn |\n|---|---|---|---|---|")
    for what, turns in results.items():
        theirs, ours = (median(side) for side in zip(*turns))
        ratios = [peer / own for peer, own in turns]
        each = ", ".join(f"{ratio:.2f}" for ratio in ratios)
        print(f"| {what} | {theirs:.0f} | {ours:.0f} | {median(ratios):.2f} | {each} |")


if __name__ == "__main__":
    main()
