import numpy as np
import pytest

import chainwalk as cw

from samples import graph


def teleport_of(chain, given):
    return cw.pagerank(chain, damping=0, teleport=given)


def test_a_state_vector_answers_by_label_and_as_an_array():
    result = teleport_of(graph("a>b b>c"), {"a": 1, "b": 2, "c": 1})
    assert result["b"] == 0.5
    assert result.top(2) == [("b", 0.5), ("a", 0.25)]
    assert dict(result) == result.to_dict() == dict(result.to_frame().rows())
    assert np.asarray(result).tolist() == [0.25, 0.5, 0.25]
    with pytest.raises(cw.InputError, match="unknown state 'z'"):
        result["z"]


def test_labels_stay_text_in_a_terminal_and_a_notebook():
    result = cw.pagerank(cw.Chain.from_edges([("<script>", "\x1b[2J")]))
    assert "\x1b" not in repr(result)
    assert "<script>" not in result._repr_html_()


@pytest.mark.parametrize(
    "given", [{1: 3, 9: 3}, {1, 9}, [1, 9], [0.5, 0, 0.5], {1: 1e308, 9: 1e308}]
)
def test_the_forms_of_a_distribution(given):
    chain = graph("1>2 2>9")
    result = teleport_of(chain, given)
    assert result.values.tolist() == [0.5, 0, 0.5]
    assert teleport_of(chain, result).values.tolist() == [0.5, 0, 0.5]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (7, "teleport: unknown state 7"),
        ({0: 1, 1: -2}, "weight -2 on 1 is negative"),
        ({0: 0}, "no state has a positive weight"),
        ([0, 1, 0], "could be states or their weights"),
        ([0.5, 0.5], "for 3 states"),
    ],
)
def test_a_bad_distribution_is_named(given, message):
    with pytest.raises(cw.InputError, match=message):
        teleport_of(graph("0>1 1>2"), given)
