import json
from pathlib import Path

import pytest

import chainwalk as cw

from samples import MANUAL
from servers import links

SITE = {"/": links("/a", "/b"), "/a": links("/", "/c"), "/b": links(), "/c": links("/")}


def test_crawl_writes_links_that_read_back_and_says_what_it_left(run, serve):
    server = serve(SITE)
    said = run(f"crawl {server.url} --max-pages 3 -o links.tsv --pages pages.csv").stderr
    assert "cut short by the budget of 3 pages" in said
    assert "1 true dead end; 1 page whose links are unknown" in said
    assert "link policy" in said
    assert cw.read("links.tsv").weights.nnz == 4
    assert f'{server.url}/c,"not fetched"' in Path("pages.csv").read_text()
    assert run(f"crawl {server.url} --max-pages 3").stdout == Path("links.tsv").read_text()
    run(f"crawl {server.url} -o links.json")
    assert cw.read("links.json").weights.nnz == 5


def test_a_bad_output_is_refused_before_any_request(run, serve):
    server = serve(SITE)
    for options in (
        "-o links.docx",
        "-o a.tsv --pages a.tsv",
        "--pages no/a.tsv",
        "--delay -1",
        "-o a.tsv --store a.tsv",
    ):
        run(f"crawl {server.url} {options}", status=2)
    assert server.log == []


@pytest.mark.parametrize("more", ["", "--method walk", "--strategy surfer --method walk"])
def test_rank_a_site(run, serve, more):
    server = serve(SITE)
    answer = json.loads(run(f"rank {server.url} --json --seed 1 --jump-to seeds {more}").stdout)
    exact = cw.pagerank(cw.crawl(server.url), teleport=server.url + "/")
    assert (answer["jump_to"], answer["crawl"]["stopped_by"]) == ("the seeds", None)
    for row in answer["ranking"]:
        assert row["score"] == pytest.approx(exact[row["state"]], abs=0.005 if more else 1e-9)
    assert not more or answer["ranking"][0]["worst_place"] == 1


def test_options_for_the_other_kind_of_input_are_refused(run, serve):
    assert "--max-pages is for a site" in run("rank - --max-pages 5", status=2).stderr
    assert "--weight is for a graph" in run(f"rank {serve({}).url} --weight w", status=2).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "compare",
        "convergence",
        "damping --dampings 0.5,0.9",
        "crawl-budget --budgets 10,50",
        "what-if --add /index.html /new --add-page /new --trusted /index.html",
        "best-links --page /bug-reporting.html",
        "traps",
    ],
)
def test_each_experiment_is_seeded_and_gives_text_json_and_a_table(run, arguments):
    command = "experiment", arguments, MANUAL, "--seed 1"
    answer = json.loads(run(*command, "--json").stdout)
    assert run(*command).stdout.startswith("\n".join(answer["findings"]))
    run(*command, "-o table.csv")
    rows = list(answer.values())[2]
    lines = Path("table.csv").read_text().splitlines()
    assert (lines[0].split(","), len(lines)) == (list(rows[0]), len(rows) + 1)


@pytest.mark.parametrize("name", ["ranks.csv", "ranks.tsv.gz", "ranks.json"])
def test_compare_a_graph_with_its_saved_ranking(run, name):
    run("rank", MANUAL, "-o", name)
    (row,) = json.loads(run("experiment compare", MANUAL, name, "--json").stdout)["measures"]
    assert (row["overlap"], row["kendall_tau"]) == (10, pytest.approx(1, abs=1e-4))
