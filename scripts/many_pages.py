#!/usr/bin/env python3
"""Writes FEVER's number of pages from a smaller wiki-pages.zip, to test at scale.

    many_pages.py wiki-pages.zip | hopscope corpus add large /dev/stdin

The first copy is as it was. In each further one, every title and the words of it in the text get a new ending, so
names stay rare while common words grow as they do in Wikipedia.
"""

import json
import sys
import zipfile
from collections.abc import Iterator
from itertools import count, islice

PAGES = 5_416_537


def pages(path: str) -> Iterator[str]:
    with zipfile.ZipFile(path) as archive:
        for copy in count():
            ending = f"q{chr(ord('a') + copy % 26)}" * (1 + copy // 26) if copy else ""
            for page in (json.loads(line) for name in archive.namelist() for line in archive.open(name)):
                words = page["id"].split("_")
                lines = page["lines"]
                for word in {word for word in words if word.istitle()}:
                    lines = lines.replace(f"{word} ", f"{word}{ending} ")
                title = "_".join(word + ending if word.istitle() or word is words[0] else word for word in words)
                yield json.dumps({"id": title, "lines": lines}) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.stdout.writelines(islice(pages(sys.argv[1]), PAGES))
