"""Classes and periods beside QuantEcon."""

import math
from contextlib import suppress
from functools import partial

import scipy.sparse

import chainwalk as cw
from benchmarks import graphs
from benchmarks.harness import Missing, Row, best_time, peer, require_agreement, time_ours


def jobs(settings):
    for name, load in {"cnr-2000": graphs.cnr, **settings.files}.items():
        yield partial(compare, name, load)


def compare(name, load):
    def ours(chain):
        found = cw.classify(chain)
        return found.n_classes, len(found.recurrent_classes), found.periods

    def theirs(chain):
        period = chain.period
        return chain.num_communication_classes, chain.num_recurrent_classes, period

    weights = load()
    seconds, (classes, recurrent, periods) = time_ours(ours, weights)
    row = Row(f"Classes and periods, {name}", seconds, 20, "QuantEcon")
    with suppress(Missing):
        matrix = scipy.sparse.csr_matrix(cw.Chain.from_adjacency(weights).matrix.copy())
        build = partial(peer("quantecon").MarkovChain, matrix)
        row.peers["QuantEcon"], found = best_time(theirs, build)
        require_agreement("QuantEcon", found != (classes, recurrent, math.lcm(*set(periods))), 0)
    return row
