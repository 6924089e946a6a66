import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from samples import MANUAL


def test_analyze_fits_a_screen_and_says_what_it_found(run):
    result = run("analyze", MANUAL)
    for fact in ("1,167 states, 10,751 arcs", "one dead end", "0.1065598318", "/index.html"):
        assert fact in result.stdout
    assert len(result.stdout.splitlines()) < 40
    assert "directed (assumed)" in result.stderr


def test_analyze_gives_the_stationary_distribution_where_there_is_one(run):
    findings = json.loads(run("analyze - --undirected --json", stdin="a b\nb c\n").stdout)
    assert findings["stationary"][0] == {"state": "b", "probability": 0.5, "in_degree": 2}
    assert findings["periods"] == {"2": 1}


@pytest.mark.parametrize("method", ["exact", "walk"])
def test_rank_as_json(run, method):
    ranking = json.loads(run("rank", MANUAL, f"--json --seed 1 --method {method}").stdout)[
        "ranking"
    ]
    assert (len(ranking), ranking[0]["state"]) == (20, "/index.html")
    assert ranking[0]["score"] == pytest.approx(0.10656, abs=0.001)
    assert ("stderr" in ranking[0]) == (method == "walk")


@pytest.mark.parametrize(
    ("teleport", "stdin", "expected"),
    [
        ("1=3,2", "1 2\n", {1: 0.75, 2: 0.25}),
        ("/p?a=1,2", "/p?a=1,2\t/q\n", {"/p?a=1,2": 1, "/q": 0}),
        ("1 --teleport x", "1 x\n", {"1": 0.5, "x": 0.5}),
    ],
)
def test_states_are_named_as_in_the_file(run, teleport, stdin, expected):
    result = run(f"rank - --json --damping 0 --teleport {teleport}", stdin=stdin)
    assert {r["state"]: r["score"] for r in json.loads(result.stdout)["ranking"]} == expected


def test_a_ranking_file_has_every_state(run):
    run("rank", MANUAL, "-o ranks.csv")
    rows = list(csv.DictReader(Path("ranks.csv").read_text().splitlines()))
    assert len(rows) == 1167
    assert sum(float(row["score"]) for row in rows) == pytest.approx(1)


def test_labels_stay_text(run):
    links = "=cmd()\t\x1b[2J [red]\n"
    assert "\\x1b[2J [red]" in run("rank -", stdin=links).stdout
    assert run("walk - --steps 1 --start =cmd()", stdin=links).stdout == "=cmd() %1B[2J%20[red]\n"
    run("rank - -o ranks.csv", stdin=links)
    assert "\n'=cmd()," in Path("ranks.csv").read_text()


def test_walks_as_lines_and_as_json(run):
    command = "walk - --steps 6 --walkers 3 --start a --seed 2"
    walks = json.loads(run(command, "--json").stdout)["walks"]
    assert [line.split() for line in run(command).stdout.splitlines()] == walks
    assert [(path[:3], len(path)) for path in walks] == [(["a", "b", "c"], 7)] * 3


@pytest.mark.parametrize(
    ("command", "stdin", "message"),
    [
        ("rank absent.txt", "", "absent.txt: no such file"),
        ("analyze -", "", "standard input: the file is empty"),
        ("rank -", "1 2\n3\n4 5\n", "line 2"),
        ("rank -", "a b -1\n", "'a' -> 'b' is negative"),
        ("rank -", "from,to,x\na,b,1\n", "--weight='x'"),
        ("rank - --teleport z", "a b\n", "unknown state 'z'"),
        ("rank - --damping 1.2", "a b\n", "damping must be"),
        ("walk - --steps 1e12 --walkers 1e6", "a b\n", "GB"),
        ("rank out.txt", "", "out.txt is the input"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_output_alone(run, command, stdin, message):
    Path("out.txt").write_text("a b\n")
    result = run(command, "-o out.txt", stdin=stdin, status=2)
    assert message in result.stderr.splitlines()[-1]
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.txt", "a b\n")]


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "chainwalk", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "numba", "scipy", "polars", "igraph", "networkx", "matplotlib"}


RUIN = "1 0\n1 2\n2 1\n2 3\n"


def test_analyze_shows_where_walkers_end_and_how_soon_they_mix(run):
    findings = json.loads(run("analyze - --json", stdin=RUIN + "4 3\n").stdout)
    assert findings["endings"][0] == {"state": 3, "probability": pytest.approx(0.6), "size": 1}
    assert findings["steps_to_end"] == pytest.approx(1)
    assert "within 1/4 of stationary after 4 steps" in run("analyze -").stdout


@pytest.mark.parametrize("method", ["exact", "ergodic", "parallel"])
def test_stationary_by_each_method(run, method):
    rows = json.loads(run(f"stationary - --json --seed 0 --method {method}").stdout)["distribution"]
    found = {row["state"]: row["probability"] for row in rows}
    assert found == pytest.approx({"a": 0.2, "b": 0.4, "c": 0.4}, abs=0.02)


def test_stationary_on_a_reducible_graph_offers_options_that_work(run):
    refusal = run("stationary -", stdin=RUIN, status=2).stderr
    assert "--largest-class" in refusal
    assert "--fill-dead-ends" in refusal
    assert "0.5000000000  1" in run("stationary - --largest-class", stdin=RUIN).stdout
    assert "0.6666666667  0" in run("stationary - --start 1", stdin=RUIN).stdout
    assert "0.4444444444  1" in run("stationary - --fill-dead-ends 1", stdin=RUIN).stdout
    assert "2 recurrent classes" in run("stationary - --all", stdin=RUIN).stdout


def test_hit_and_propagate(run):
    rows = json.loads(run("hit - --to 0 --start 1 --json", stdin=RUIN).stdout)["hitting"]
    assert rows == [{"state": 1, "probability": pytest.approx(2 / 3), "time": None}]
    assert "2.000000000  1" in run("hit - --to 0,3", stdin=RUIN).stdout
    assert "0.6666666667  0" in run("propagate - --start 1 --steps 1e18", stdin=RUIN).stdout


def test_convert_writes_what_other_commands_read(run):
    run("convert - graph.gexf.gz")
    assert run("rank graph.gexf.gz").stdout == run("rank -").stdout
    assert "is the input" in run("convert graph.gexf.gz graph.gexf.gz", status=2).stderr
    assert "--to with one of" in run("convert - graph.xyz", status=2).stderr


def test_a_node2vec_corpus_starts_from_each_state_in_turn(run):
    run("walk - --per-state 2 --steps 5 -p 0.5 -q 2 -o corpus.txt")
    lines = [line.split() for line in Path("corpus.txt").read_text().splitlines()]
    assert [(line[0], len(line)) for line in lines] == [(state, 6) for state in "abcabc"]


@pytest.mark.parametrize("name", ["model.csv", "model.npz", "model.json"])
@pytest.mark.parametrize(("order", "state", "share"), [(1, "a", 2 / 3), (2, "a>a", 1 / 3)])
def test_fit_writes_a_chain_that_other_commands_read(run, name, order, state, share):
    run(f"fit - --order {order} -o {name}", stdin="a a b " * 20 + "a")
    rows = json.loads(run(f"stationary {name} --json").stdout)["distribution"]
    assert {row["state"]: row["probability"] for row in rows}[state] == pytest.approx(share)


def test_fit_shows_intervals_and_whether_there_is_memory(run):
    lines = run("fit - --states a,b,c", stdin="a a b b " * 50).stdout.splitlines()
    assert "unknown and left as dead ends: 'c'" in lines[2]
    assert "is independent is not rejected" in lines[3]
    assert "the last one is rejected" in lines[4]
    assert lines[7].split()[:4] == ["a", "a", "50", "0.5"]
