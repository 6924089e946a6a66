import json
import os
import signal
import socket

import dask.dataframe
import numpy as np
import polars as pl
import psutil
import pytest

import chainwalk as cw
from chainwalk.cluster import exchange, graph, pieces
from chainwalk.io.rankings import read_ranking

from samples import MANUAL, tangle
from samples import graph as graph_of

# Dask leaves sockets of dead workers to the collector.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture(scope="module")
def cluster():
    with cw.cluster.connect("local", workers=2) as opened:
        yield opened


def edges(seed=0, count=3_000):
    """Weighted, with repeats, loops, zeros, dead ends and gaps among the labels."""
    rng = np.random.default_rng(seed)
    source, target = (
        3 * rng.integers(400, size=count),
        3 * (500 * rng.random(count) ** 2).astype(int),
    )
    return pl.DataFrame(
        {"source": source, "target": target, "weight": rng.integers(4, size=count) / 2}
    )


def save(folder, table, parts=3):
    for number, rows in enumerate(table.iter_slices(-(-len(table) // parts))):
        rows.write_parquet(folder / f"edges-{number}.parquet")
    return str(folder / "edges-*.parquet")


def assert_within_bound(found, folder, exact):
    scores = dict(pl.read_parquet(folder).rows())
    assert scores.keys() == set(exact.states)
    error = sum(abs(scores[state] - value) for state, value in exact.items())
    assert error - exact.error_bound <= found.error_bound <= 1e-10
    assert [score for _, score in found.top()] == sorted(scores.values(), reverse=True)[:20]


@pytest.mark.parametrize(
    "options", [{}, {"teleport": {3: 1, 900: 3}, "damping": 0.97}, {"damping": 0}]
)
def test_weighted_parquet(cluster, tmp_path, options):
    found = cw.cluster.pagerank(
        save(tmp_path, edges()), cluster=cluster, output=tmp_path / "out", partitions=3, **options
    )
    assert_within_bound(
        found, tmp_path / "out", cw.pagerank(cw.Chain.from_edges(edges()), tol=1e-12, **options)
    )
    assert not list(tmp_path.glob(".*"))


def test_urls_in_a_dask_frame(cluster, tmp_path):
    frame = dask.dataframe.read_csv(MANUAL, sep="\t", blocksize=100_000)
    for _ in range(2):  # An earlier ranking is replaced.
        found = cw.cluster.pagerank(frame, cluster=cluster.client, output=tmp_path / "out")
    assert_within_bound(found, tmp_path / "out", cw.pagerank(cw.read(MANUAL), tol=1e-13))


@pytest.mark.parametrize(
    "head", ["# Undirected graph\n# Nodes: 9 Edges: 3001\n", "A title\n\nto\tfrom\n", ""]
)
def test_a_text_file_in_pieces_reads_as_it_does_whole(cluster, tmp_path, head, monkeypatch):
    path = tmp_path / "edges.txt"
    path.write_text(head + edges()[:, :2].write_csv(separator="\t", include_header=False) + "x\t3")
    monkeypatch.setattr(pieces, "_OPENING", 2_000)
    small = pieces.cut(path, graph.Options(), 300)
    assert len(small) > 3
    monkeypatch.setattr(graph, "cut", lambda *given: small)
    found = cw.cluster.pagerank(path, cluster=cluster, output=tmp_path / "out", partitions=3)
    assert_within_bound(found, tmp_path / "out", cw.pagerank(cw.read(path), tol=1e-13))


def write_files(folder, texts):
    folder.mkdir(exist_ok=True)
    for number, text in enumerate(texts):
        (folder / f"{number}.csv").write_text(text.replace(" / ", "\n") + "\n")
    return folder


def test_a_folder_is_its_visible_files_without_the_output(cluster, tmp_path):
    folder = write_files(tmp_path / "in", ["from,to", "from,to / /a,/b / /b,x=1", "/b,/a / x=1,x"])
    write_files(folder / "_temporary", ["x,y"])
    exact = cw.pagerank(graph_of("/a>/b /b>x=1 /b>/a x=1>x"), tol=1e-13)
    for _ in range(2):
        found = cw.cluster.pagerank(folder, cluster=cluster, output=folder / "out")
        assert_within_bound(found, folder / "out", exact)
    assert read_ranking(str(folder / "out")).to_dict() == pytest.approx(exact.to_dict())


@pytest.mark.parametrize(
    ("texts", "fault"),
    [
        (["# Undirected graph / 2,1 / 2,3", "3,4"], "undirected, and .*1.csv as directed"),
        (["target,source / b,a", "d,c"], "columns differ"),
        (["source,target,weight / 1,2,3", "user,item,count / 2,1,3"], "columns differ"),
        (["from,to / b,#t / #t,c", "from,to / #t,a / c,a"], "begin with #"),
        (["# Nodes: 4 Edges: 9 / 2,1", "3,1"], "cut short"),
        (["Type,Source,Destination,Follow / Hyperlink,/a,/b,true"] * 2, "read whole"),
        (["1,2,3 / 4,5,6 / 7,8,9"], "could be a matrix"),
    ],
)
def test_files_that_would_not_make_one_table_are_refused(cluster, tmp_path, texts, fault):
    with pytest.raises(cw.InputError, match=fault):
        cw.cluster.pagerank(write_files(tmp_path, texts), cluster=cluster)


def test_a_lone_matrix_is_read_as_one(cluster, tmp_path):
    folder = write_files(tmp_path / "in", [".2,.6,.2 / .3,0,.7 / 0,.5,.5"])
    found = cw.cluster.pagerank(folder, cluster=cluster, output=tmp_path / "out", top=2)
    assert dict(found.top()) == pytest.approx(dict(cw.pagerank(cw.read(folder / "0.csv")).top(2)))
    with pytest.raises(cw.InputError, match="top=3"):
        found.top(3)


def test_walking_is_seeded_and_its_intervals_cover(cluster, tmp_path):
    options = {"cluster": cluster, "rng": 1, "damping": 0.7, "output": tmp_path / "out"}
    runs = [cw.cluster.pagerank_by_walking(MANUAL, **options) for _ in range(2)]
    assert runs[0].table.equals(runs[1].table)
    table, exact = pl.read_parquet(tmp_path / "out"), cw.pagerank(cw.read(MANUAL), damping=0.7)
    truth = pl.Series([exact[state] for state in table["state"]])
    assert (table["score"] - truth).abs().sum() < 0.02
    assert 0.92 <= truth.is_between(table["low"], table["high"]).mean() <= 0.99


def test_the_schedulers_memory_of_tasks_stays_bounded(cluster, tmp_path, monkeypatch):
    counts, run = [], exchange.Exchange.run

    def counting(*arguments):
        counts.append(
            cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        )
        return run(*arguments)

    monkeypatch.setattr(exchange.Exchange, "run", counting)
    ring = pl.DataFrame({"source": [0, 9, 1, 8], "target": [9, 1, 8, 0]})
    cw.cluster.pagerank(save(tmp_path, ring, 1), cluster=cluster, teleport=0, damping=0.7)
    assert len(counts) > 50
    assert max(counts[30:]) <= max(counts[:30]) + 10


def test_simulations_give_the_single_machines_result(cluster):
    chain = tangle(50)
    for simulate in (
        lambda **on: cw.walk(chain, 30, walkers=7, p=2, restart=0.1, rng=1, **on).indices,
        lambda **on: cw.estimate_distribution(chain, 0, 5, rng=1, **on).values,
        lambda **on: cw.estimate_stationary(chain, walkers=3, steps=9_000, rng=1, **on).values,
        lambda **on: (
            cw.metropolis(lambda x: -x @ x, [0, 1], 2_000, warmup=200, rng=1, **on).samples
        ),
    ):
        assert np.array_equal(simulate(workers=cluster), simulate())


def test_the_command(cluster, run, tmp_path):
    command = (
        "rank",
        save(tmp_path, edges()),
        "--teleport 3,6=2 --json --cluster",
        cluster.client.scheduler.address,
    )
    rows = json.loads(run(*command, "-o out").stdout)["ranking"]
    exact = cw.pagerank(cw.Chain.from_edges(edges()), teleport={3: 1, 6: 2}).top(20)
    assert [row["state"] for row in rows] == [state for state, _ in exact]
    assert "is not an earlier ranking" in run(*command, "-o .", status=2).stderr


def test_bad_input_is_named(cluster, tmp_path, monkeypatch):
    pattern = save(tmp_path, edges())

    def refused(fault, files=pattern, **options):
        with pytest.raises(cw.InputError, match=fault):
            cw.cluster.pagerank(files, **{"cluster": cluster, "output": tmp_path / "out"} | options)
        assert not (tmp_path / "out").exists()

    refused("absent.*no such file", tmp_path / "absent*")
    refused("unknown state 4", teleport=4)
    edges().with_columns(weight=-1.0).write_parquet(tmp_path / "edges-9.parquet")
    refused("edges-9.*weight -1 on the edge")
    edges().rename({"target": "to"}).write_parquet(tmp_path / "edges-9.parquet")
    refused("columns differ.*edges-9")
    monkeypatch.setattr("chainwalk.cluster.connection._PATIENCE", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        refused("cannot reach", cluster=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_a_local_cluster_listens_on_loopback_only(cluster):
    processes = psutil.Process(), *psutil.Process().children(recursive=True)
    sockets = [each for process in processes for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_killed_workers_cost_only_time(cluster, tmp_path, monkeypatch):
    run, killed = exchange.Exchange.run, []

    def killing(self, *arguments):
        if self.rounds in (3, 10):
            cluster.client.wait_for_workers(2)
            holder = next(iter(cluster.client.who_has([self.kept[0]]).values()))[0]
            killed.append(cluster.client.run(os.getpid, workers=[holder])[holder])
            os.kill(killed[-1], signal.SIGKILL)
        return run(self, *arguments)

    monkeypatch.setattr(exchange.Exchange, "run", killing)
    found = cw.cluster.pagerank(save(tmp_path, edges()), cluster=cluster, output=tmp_path / "out")
    assert len(set(killed)) == 2
    assert_within_bound(
        found, tmp_path / "out", cw.pagerank(cw.Chain.from_edges(edges()), tol=1e-13)
    )
