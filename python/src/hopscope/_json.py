"""JSON for the values that models and data frames really hold."""

import json
from typing import Any


def json_line(value: object) -> str:
    return json.dumps(value, default=_plain, allow_nan=False) + "\n"


def _plain(value: Any) -> object:
    """NumPy's and PyTorch's arrays and numbers all have `tolist`."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"JSON has no {type(value).__name__}")
