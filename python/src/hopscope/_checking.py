"""Checks claims by running the binary."""

import html
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from ._json import json_line

_FRAME_HEIGHT = 760


class HopscopeError(RuntimeError):
    """The binary is missing, or it refused. The message is its own."""


@runtime_checkable
class DataFrame(Protocol):
    def to_json(self, *, orient: Any, lines: bool) -> str: ...


@dataclass(frozen=True)
class Result:
    """One claim's verdict. In a notebook, one with a trace draws the explorer."""

    label: str
    probs: dict[str, float]
    error: str | None
    line: dict[str, Any] = field(repr=False)
    """The whole prediction line."""

    @property
    def trace(self) -> dict[str, Any] | None:
        return self.line.get("trace")

    def export(self, form: str = "text") -> str:
        """The trace in one of the formats of `hopscope export`."""
        with _file("trace.json", json_line(self.line)) as path:
            return _run(["export", str(path), f"--format={form}"])

    def _repr_html_(self) -> str | None:
        if self.trace is None:
            return None
        page = html.escape(self.export("html"))
        style = f"width: 100%; height: {_FRAME_HEIGHT}px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def check(claim: str, evidence: str | Sequence[str] | None = None, **options: object) -> Result:
    """Checks a claim against these sentences, or else against the corpus.

    The options are those of `hopscope check`, as in `model="hf:NAME"` or `edit=["drop 1"]`.
    """
    if evidence is not None:
        sentences = [evidence] if isinstance(evidence, str) else list(evidence)
        options |= {"evidence": sentences, "no_evidence": not sentences}
    return _result(_run(["check", "--json", *_arguments(options), "--", claim]))


def check_all(
    claims: DataFrame | Iterable[str | Mapping[str, object]], *, traces: bool = False, **options: object
) -> list[Result]:
    """Checks each row, with the models loaded once. A claim that cannot be checked has an `error`.

    The rows are read as a data set's are, and the options are those of `hopscope run`.
    """
    if isinstance(claims, DataFrame):
        lines = claims.to_json(orient="records", lines=True)
    else:
        lines = "".join(json_line({"claim": row} if isinstance(row, str) else row) for row in claims)
    with _file("claims.jsonl", lines) as path:
        output, traced = path.with_name("run.jsonl"), path.with_name("traces.jsonl")
        options |= {"output": output, "traces": traced if traces else None}
        ran = _start(["run", str(path), *_arguments(options)])
        written = (traced if traces else output).read_bytes().splitlines() if output.exists() else []
    # A row that is no claim gets no line, and the rest would then stand beside the wrong rows.
    if not written or len(written) != lines.count("\n"):
        raise HopscopeError(ran.stderr.strip())
    return [_result(line) for line in written]


def _result(text: str | bytes) -> Result:
    line = json.loads(text)
    return Result(line["predicted_label"], line["probs"], line.get("error"), line)


def _arguments(options: Mapping[str, object]) -> Iterator[str]:
    for name, values in options.items():
        flag = "--" + name.replace("_", "-")
        for value in values if isinstance(values, list | tuple) else [values]:
            if value is not None and value is not False:
                yield flag if value is True else f"{flag}={value}"


@contextmanager
def _file(name: str, text: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_text(text, encoding="utf-8")
        yield path


def _run(arguments: list[str]) -> str:
    ran = _start(arguments)
    if ran.returncode != 0:
        raise HopscopeError(ran.stderr.strip())
    return ran.stdout


def _start(arguments: list[str]) -> subprocess.CompletedProcess[str]:
    command = [os.environ.get("HOPSCOPE_BINARY", "hopscope"), *arguments]
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=False)
    except FileNotFoundError:
        raise HopscopeError(f"{command[0]} was not found: put it on PATH, or set HOPSCOPE_BINARY") from None
