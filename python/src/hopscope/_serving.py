"""The program's side of `--model exec:COMMAND`."""

import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from typing import TypedDict

from ._json import json_line


class Sentence(TypedDict):
    title: str
    text: str


Model = Callable[[str, list[Sentence]], object]


def serve(model: Model) -> None:
    """Answers hopscope's questions with `model(claim, sentences)`, until there are no more.

    The model returns a label, probabilities, or a whole answer: a dict with `probs` or `label`, and any of
    `rationale`, `spans` and `attention`. An exception fails that claim alone.
    """
    # From here on, only answers reach stdout.
    with os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        for line in sys.stdin.buffer:
            question = json.loads(line)
            try:
                fields = _fields(model(question["claim"], question["sentences"]))
                answer = json_line({**fields, "id": question["id"]})
            except Exception as error:  # noqa: BLE001
                place = traceback.extract_tb(error.__traceback__)[-1]
                cause = f"{os.path.basename(place.filename)}, line {place.lineno}: {error!r}"
                answer = json_line({"id": question["id"], "error": cause})
            answers.write(answer)
            answers.flush()


def _fields(result: object) -> Mapping[str, object]:
    if isinstance(result, str):
        return {"label": result}
    if isinstance(result, Mapping) and ("probs" in result or "label" in result):
        return result
    return {"probs": result}
