"""Numerically hard chains, whose answers were computed with 100 or more digits."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import chainwalk as cw

import samples

FILES = Path(__file__).with_name("hard-chains").glob("*.json")
CASES = {path.stem: json.loads(path.read_text()) for path in sorted(FILES)}
QUESTIONS = [(name, question) for name, case in CASES.items() for question in case["expect"]]


assert_close = partial(samples.assert_close, rtol=1e-9)


@pytest.mark.parametrize(("name", "question"), QUESTIONS)
def test_hard_chain(name, question):
    case = CASES[name]
    chain, expected = (
        cw.Chain.from_edges(case["edges"], states=range(case["n"])),
        case["expect"][question],
    )
    match question, expected:
        case "recurrent_classes" | "transient" | "periods", _:
            assert getattr(cw.classify(chain), question) == expected
        case "stationary" | "kemeny", _:
            assert_close(getattr(cw, question)(chain), expected)
        case "reversible", _:
            assert cw.is_reversible(chain) == expected
        case "hitting_time" | "hitting_probability", {"targets": targets, "value": values}:
            values = [np.inf if value is None else value for value in values]
            assert_close(getattr(cw, question)(chain, targets), values)
        case "limit", {"start": start, "value": None}:
            with pytest.raises(cw.NoLimitError, match="period"):
                cw.limiting(chain, start)
        case "limit", {"start": start, "value": values}:
            assert_close(cw.limiting(chain, start), values)
        case "propagate", {"start": start, "steps": steps, "value": values}:
            assert_close(cw.propagate(chain, start, steps), values)
        case "pagerank", {"damping": damping, "value": values}:
            assert abs(cw.pagerank(chain, damping=damping).values - values).sum() <= 1e-9
        case _:
            pytest.fail(f"unknown question {question}")
