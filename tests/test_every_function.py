"""Corners that apply to every public function alike."""

import os
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import chainwalk as cw
from benchmarks import calls

from samples import MANUAL, tangle

EVERY = calls.EXACT | calls.DENSE | calls.OTHERS
CORNERS = [[[0]], [[1]], [[0, 0], [0, 0]], [[0, 1], [1, 0]], [[0, 1], [0, 0]]]


@pytest.mark.filterwarnings("ignore::chainwalk.MixingWarning")
@pytest.mark.parametrize("name", EVERY)
def test_the_smallest_chains_get_an_answer_that_pickles_or_a_reason(name):
    for matrix in CORNERS:
        with suppress(cw.ChainwalkError):
            answer = EVERY[name](cw.Chain.from_adjacency(matrix))
            assert type(pickle.loads(pickle.dumps(answer))) is type(answer)
            assert not np.isnan(getattr(answer, "values", 0)).any()


@pytest.mark.parametrize(
    "empty", [lambda: cw.Chain.from_edges([]), lambda: cw.pagerank(np.zeros((0, 0)))]
)
def test_a_chain_with_no_states_is_refused(empty):
    with pytest.raises(cw.InputError, match="at least one state"):
        empty()


def answers(chain):
    return [cw.pagerank(chain).values, cw.walk(chain, 40, walkers=50_000, rng=1).indices]


def test_threads_share_a_chain_and_a_forked_child_carries_on():
    expected, shared = answers(tangle(60_000)), tangle(60_000)
    with ThreadPoolExecutor(3) as pool:
        for found in pool.map(answers, [shared] * 3):
            assert all(map(np.array_equal, found, expected))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python and polars warn of any fork among threads.
        if (child := os.fork()) == 0:
            os._exit(not all(map(np.array_equal, answers(tangle(60_000)), expected)))
    assert os.waitpid(child, 0)[1] == 0


def test_a_closed_pipe_and_a_full_disk_give_no_traceback():
    command = [sys.executable, "-m", "chainwalk", "walk", MANUAL, "--walkers", "100000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    if sys.platform == "linux":
        full = subprocess.run([*command, "-o", "/dev/full"], capture_output=True, text=True)
        assert (full.returncode, "No space left" in full.stderr) == (2, True)
