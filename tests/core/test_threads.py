import signal
import threading

import pytest

import chainwalk as cw


@pytest.mark.parametrize(
    "job",
    [
        lambda chain, size: cw.estimate_distribution(chain, 0, size, walkers=1000),
        lambda chain, size: cw.pagerank_by_walking(chain, walks=size),
    ],
)
def test_ctrl_c_ends_a_job_of_hours_and_its_threads(job):
    chain = cw.datasets.load("karate-club")  # Reading imports polars, which changes signals.
    job(chain, 16)
    threads, timer = (
        threading.active_count(),
        threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]),
    )
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        job(chain, 10**12)
    timer.join()
    assert threading.active_count() == threads
