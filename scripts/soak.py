#!/usr/bin/env python3
"""Types claims into the explorer and prints its memory as it goes: soak.py MINUTES CLAIMS HOPSCOPE [OPTION...]

It types five keys a second, submits each claim, steps through it and makes an edit. It needs Linux.
"""

import json
import os
import pty
import re
import select
import sys
import termios
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

BETWEEN_KEYS = 0.2
REPORTS = 12
FIELDS = ("RssAnon", "VmRSS")


def keys(path: str) -> Iterator[str]:
    for line in cycle(Path(path).read_text(encoding="utf-8-sig").strip().split("\n")):
        yield from json.loads(line)["claim"] + "\r" + "1234    562xu" + "i\x15"


def main(minutes: str, claims: str, *command: str) -> None:
    child, terminal = pty.fork()
    if child == 0:
        os.execvp(command[0], list(command))
    termios.tcsetwinsize(terminal, (50, 160))
    start, length, reported = time.monotonic(), float(minutes) * 60, 0
    for count, key in enumerate(keys(claims), 1):
        while (wait := start + 3 + count * BETWEEN_KEYS - time.monotonic()) > 0:
            if select.select([terminal], [], [], wait)[0]:
                os.read(terminal, 1 << 16)
        os.write(terminal, key.encode())
        if count * BETWEEN_KEYS >= (reported + 1) * length / REPORTS:
            status = Path(f"/proc/{child}/status").read_text()
            anonymous, resident = (int(re.findall(rf"{name}:\s*(\d+)", status)[0]) // 1024 for name in FIELDS)
            elapsed = f"{count * BETWEEN_KEYS / 60:5.1f} minutes, {count:6} keys"
            print(f"{elapsed}, {anonymous:5} MiB anonymous, {resident:5} MiB with mapped files", flush=True)
            reported += 1
        if reported == REPORTS:
            break
    os.close(terminal)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
