import networkx as nx
import pytest

import chainwalk as cw

from samples import ROOT, arcs, assert_close


def test_each_data_set_is_what_its_entry_says():
    load, listing = cw.datasets.load, (ROOT / "datasets" / "README.md").read_text()
    assert all(f"`{name}`" in listing for name in cw.datasets.names())
    for name in ("karate_club", "les_miserables", "florentine_families"):
        assert arcs(load(name)) == arcs(cw.as_chain(getattr(nx, f"{name}_graph")()))
    assert load("weather") == cw.models.weather()
    assert_close(cw.stationary(load("land-of-oz")), [0.4, 0.2, 0.4])
    assert_close(cw.absorption(load("drunkards-walk"), "1").probabilities["home"], 0.75)
    assert load("postgresql-manual").n_states == 1167


def test_an_unknown_name_lists_the_known():
    with pytest.raises(cw.InputError, match="karate-club"):
        cw.datasets.load("../README")
