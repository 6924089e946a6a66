import re
import runpy

import pytest

from samples import ROOT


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
