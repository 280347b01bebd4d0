"""A model that is as untidy as real ones: it prints, raises, and returns arrays."""

from array import array

import hopscope


def verify(claim: str, sentences: list[hopscope.Sentence]) -> object:
    print("thinking")
    if "boom" in claim:
        raise ValueError("no such word")
    if not sentences:
        return "NOT ENOUGH INFO"
    if any(claim == sentence["text"] for sentence in sentences):
        return {"entailment": 1.0}
    return {"probs": array("d", [0.25, 0.75, 0.0]), "rationale": "It isn't <there>."}


hopscope.serve(verify)
