"""The package against the real binary, which HOPSCOPE_BINARY names."""

import importlib.util
import shlex
import sys
import unittest
from pathlib import Path
from unittest import mock

import hopscope
import pandas as pd

FOLDER = Path(__file__).parent
FACT = "Zoë lives in Oslo."


def served(script: Path) -> str:
    return "exec:" + shlex.join([sys.executable, str(script)])


TOY = served(FOLDER / "toy_model.py")


class Checking(unittest.TestCase):
    def test_a_claim_is_checked_by_a_served_function_and_draws_itself(self) -> None:
        result = hopscope.check("-5 is where Zoë lives.", FACT, model=TOY, threads=1)
        self.assertEqual((result.label, result.probs["refutes"], result.error), ("REFUTES", 0.75, None))
        self.assertIn("rationale: It isn't <there>.", result.export())
        drawn = result._repr_html_() or ""
        self.assertTrue(drawn.startswith("<iframe sandbox") and "&amp;lt;there" in drawn and drawn.count("<") == 2)

    def test_each_row_of_a_frame_gets_its_result_even_after_an_exception(self) -> None:
        frame = pd.DataFrame({"hypothesis": [FACT, "It went boom.", "Zoë sings."], "premise": FACT})
        results = hopscope.check_all(frame, model=TOY, threads=1)
        self.assertEqual([result.label for result in results], ["SUPPORTS", "NOT ENOUGH INFO", "REFUTES"])
        self.assertRegex(results[1].error or "", r"toy_model.py, line \d+: ValueError\('no such word'\)")
        self.assertIsNone(results[0].trace)

    def test_rows_can_have_traces(self) -> None:
        [result] = hopscope.check_all([{"claim": FACT, "sentences": []}], traces=True, model=TOY, threads=1)
        self.assertEqual((result.label, (result.trace or {})["model"]["sentences"]), ("NOT ENOUGH INFO", []))

    def test_a_row_that_is_no_claim_does_not_shift_the_others(self) -> None:
        with self.assertRaisesRegex(hopscope.HopscopeError, "claim"):
            hopscope.check_all([{"id": 1}, {"claim": FACT, "sentences": []}], model=TOY, threads=1)

    def test_a_refusal_has_the_message_of_the_binary(self) -> None:
        with self.assertRaisesRegex(hopscope.HopscopeError, "the claim is empty"):
            hopscope.check(" ")

    def test_a_missing_binary_is_named(self) -> None:
        missing = mock.patch.dict("os.environ", HOPSCOPE_BINARY=str(FOLDER / "nothing"))
        with missing, self.assertRaisesRegex(hopscope.HopscopeError, "put it on PATH"):
            hopscope.check(FACT)


@unittest.skipUnless(importlib.util.find_spec("transformers"), "the examples need torch and transformers")
class Examples(unittest.TestCase):
    def refuted_by(self, example: str) -> hopscope.Result:
        model = served(FOLDER.parent / "examples" / example)
        result = hopscope.check("Zoë lives in Rome.", FACT, model=model, model_timeout=600)
        self.assertEqual(result.label, "REFUTES")
        return result

    def test_bart(self) -> None:
        self.refuted_by("bart_mnli.py")

    def test_attention(self) -> None:
        answer = (self.refuted_by("with_attention.py").trace or {})["model"]
        self.assertEqual((len(answer["attention"]), answer["warnings"]), (12, []))
