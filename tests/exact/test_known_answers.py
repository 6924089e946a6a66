import networkx as nx
import numpy as np
import pytest

import chainwalk as cw

from samples import PUBLIC, assert_close, graph, needs_public_data


def test_an_undirected_graph_has_the_closed_form():
    result = cw.stationary(graph("a>b:3 b>c c>c:2", directed=False))
    assert (result.method, result.to_dict()) == ("degree / 2M", {"a": 0.3, "b": 0.4, "c": 0.3})


def test_a_dead_end_is_refused_and_not_given_everything():
    with pytest.raises(cw.NotUniqueError, match=r"\(2\).*pagerank.*largest_class.*fill_dead_ends"):
        cw.stationary(graph("0>1 1>0 1>2"))


def test_two_classes_one_of_them_periodic():
    chain = [[0.25, 0.25, 0.5, 0], [0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]]
    distributions = cw.stationary_distributions(chain)
    assert distributions.matrix.toarray().tolist() == [[0, 1, 0, 0], [0, 0, 0.5, 0.5]]
    assert_close(cw.long_run(chain, 0), [0, 1 / 3, 1 / 3, 1 / 3])
    with pytest.raises(cw.NotUniqueError, match="2 recurrent classes"):
        cw.stationary(chain)
    with pytest.raises(cw.NoLimitError, match="period 2"):
        cw.limiting(chain, 0)
    assert_close(cw.limiting(chain, 1), [0, 1, 0, 0])


def test_times_are_infinite_exactly_where_the_target_may_be_missed():
    chain = [[0.5, 0.5, 0, 0], [0, 0, 0, 1], [0, 0.25, 0.5, 0.25], [0, 0, 0, 1]]
    assert cw.hitting_probability(chain, 1).values.tolist() == [1, 1, 0.5, 0]
    assert cw.hitting_time(chain, 1).values.tolist() == [2, 0, np.inf, np.inf]
    assert cw.return_time(chain).values.tolist() == [np.inf, np.inf, np.inf, 1]


def test_exits_too_small_to_subtract_from_one():
    ending = cw.absorption([[1 - 3e-20, 1e-20, 2e-20], [0, 1, 0], [0, 0, 1]], 0)
    assert_close(
        [ending.probabilities[1], ending.time, ending.visits[0]], [1 / 3, 1e20 / 3, 1e20 / 3]
    )


def test_a_finite_time_beyond_floats_is_not_called_infinite():
    with pytest.raises(cw.ChainwalkError, match="finite, but at about 1e3"):
        cw.hitting_time(cw.models.birth_death(350, 0.05, 0.5), 349)


def test_first_passage_has_the_hitting_time_as_its_mean():
    chain = cw.models.weather()
    chances = cw.first_passage(chain, "grey", "rain", 1000)
    assert_close(chances[:3], [0, 0, 0.15])
    assert_close(chances @ np.arange(1001), cw.hitting_time(chain, "rain")["grey"])


def test_commute_time_and_kemeny_match_networkx():
    club = nx.karate_club_graph()
    resistance = nx.resistance_distance(club, 0, 33, weight="weight", invert_weight=False)
    assert_close(cw.commute_time(club, 0, 33), 2 * club.size("weight") * resistance)
    assert_close(cw.kemeny(club), nx.kemeny_constant(club, weight="weight"))


@pytest.mark.parametrize("gap", [3_000, 10**12])
def test_evidence_too_unlikely_for_a_float_is_still_possible(gap):
    chain = graph("a>a a>b a>end b>b b>a b>end:3")
    found = cw.conditional(chain, gap, {0: "a", 2 * gap: {"a", "b"}})
    inside = chain.matrix.toarray()[:2, :2]
    left, right = (abs(v[:, w.argmax()]) for w, v in map(np.linalg.eig, (inside.T, inside)))
    assert_close(found, [*(left * right / (left @ right)), 0], rtol=1e-9)


def test_hopeless_or_empty_requests_are_refused():
    ring = cw.models.ring_walk(20_000)
    for request, message in [
        (lambda: cw.propagate(ring, 0, 10**18), "would take hours"),
        (lambda: cw.history(ring, 0, 10**9), "GB of memory"),
        (lambda: cw.kemeny(ring), "limited to 12,000"),
        (lambda: cw.hitting_time(ring, []), "at least one state"),
        (lambda: cw.hitting_time(ring, [3, "x"]), "targets: unknown state 'x'"),
    ]:
        with pytest.raises(cw.InputError, match=message):
            request()


@needs_public_data
def test_the_long_run_of_a_real_crawl_is_unchanged_by_a_step():
    chain = cw.read(PUBLIC / "graphs/cnr-2000.txt.gz")
    shares = cw.long_run(chain)
    assert (len(cw.stationary_distributions(chain)), shares.method) == (88_050, "elimination")
    assert_close([shares.values.sum(), *(shares.values @ chain.matrix)], [1, *shares], rtol=1e-10)


def test_targets_may_be_a_mask():
    ruin = cw.models.gamblers_ruin(4)
    assert_close(cw.hitting_probability(ruin, [False] * 4 + [True]), np.arange(5) / 4)
