import re
import runpy

import pytest

from samples import ROOT


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["example"])


def numbers_printed_by(name, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    lines = capsys.readouterr().out.splitlines()
    return [row for line in lines if (row := list(map(float, re.findall(r"\d+\.?\d*", line))))]


def test_pi(capsys):
    rows = [row[-5:-3] for row in numbers_printed_by("estimate_pi", capsys)]
    assert all(abs(value - 3.14159) < 4 * error for value, error in rows)
    assert rows[0][1] < rows[2][1] < rows[1][1]


def test_step_size(capsys):
    rows = numbers_printed_by("step_size", capsys)
    assert max(rows, key=lambda row: row[2])[0] == 4
    assert rows[1][1] == pytest.approx(0.8046, abs=0.01)


def test_rejection_loses_in_high_dimensions(capsys):
    rows = numbers_printed_by("rejection_against_metropolis", capsys)
    assert [rejection > metropolis for _, rejection, metropolis in rows] == [True] * 3 + [False] * 2


def test_the_stoat_is_found(capsys):
    _, (mean, least, _), (distance,) = numbers_printed_by("missing_stoat", capsys)
    assert mean > 100 > 10 * distance
    assert least > 10


def test_the_picture_comes_back(capsys):
    samples, blurred, noise, drawn = (row[0] for row in numbers_printed_by("diffusion", capsys))
    assert drawn < 2 * samples < 0.1 < 0.7 < min(blurred, noise)


def test_analysing_a_graph(capsys, tmp_path):
    assert numbers_printed_by("analyse_graph", capsys)[3] == [0.10656]
    assert (tmp_path / "top_states.png").exists()


def test_two_state(capsys):
    assert [row[1] for row in numbers_printed_by("two_state", capsys)] == [0.6, 0.5, 0.486, 0.5, 1]


def test_weather(capsys):
    assert numbers_printed_by("weather", capsys) == [[0.15], [round(9 / 11, 4)], [10]]


def test_three_ways_agree(capsys):
    rows = numbers_printed_by("stationary_three_ways", capsys)
    assert len(rows) == 7
    for _, exact, one, one_error, many, many_error in rows:
        assert abs(one - exact) < 4 * one_error
        assert abs(many - exact) < 4 * many_error


def test_size_from_a_walk(capsys):
    *rows, (asked,) = numbers_printed_by("size_from_a_walk", capsys)
    for truth, low, high in rows:
        assert abs(truth - (low + high) / 2) < high - low < 0.3 * truth
    assert asked < 10_000


def test_unbounded_walks(capsys):
    (variance,), (length, error, _), (dies, theory) = numbers_printed_by("unbounded_walks", capsys)
    assert (variance, dies) == (100, theory)
    assert abs(length - 1.5) < 4 * error


def test_crawl_and_rank(capsys):
    assert numbers_printed_by("crawl_and_rank", capsys)[1][:2] == [200, 200]


def test_a_link_farm_holds_less_under_trust(capsys):
    uniform, trusted = (row[0] for row in numbers_printed_by("link_farm", capsys))
    assert uniform > 2 * trusted


def test_fitting(capsys):
    rows = numbers_printed_by("fitting", capsys)
    assert all(abs(truth - found) < 4 * error for truth, found, error in rows[-3:-1])
