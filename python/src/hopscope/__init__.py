"""Serves a model to the hopscope binary, and checks claims with that binary."""

from ._checking import HopscopeError, Result, check, check_all
from ._serving import Sentence, serve

__all__ = ["HopscopeError", "Result", "Sentence", "check", "check_all", "serve"]
