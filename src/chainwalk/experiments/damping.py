"""How the top of a ranking depends on the damping."""

from collections.abc import Iterable

import numpy as np

from chainwalk.core.checks import fraction, whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.errors import InputError
from chainwalk.core.wording import counted, quoted
from chainwalk.experiments.outcome import Experiment, table_of
from chainwalk.experiments.places import Places, exact_scores, overlap

DAMPINGS = 0.5, 0.7, 0.85, 0.9, 0.95, 0.99


def damping_sweep(
    chain: ChainLike, dampings: Iterable[float] = DAMPINGS, *, top: int = 10
) -> Experiment:
    """The score and place, at each damping, of every state that is in the top at any of them.

    Overlaps are with the damping nearest to 0.85.
    """
    chain = as_chain(chain)
    top = min(whole_number("top", top, least=1), chain.n_states)
    swept = np.unique([fraction("damping", each, one=False) for each in dampings])
    if len(swept) < 2:
        raise InputError("a sweep needs at least two different dampings")
    scores = [exact_scores(chain, damping) for damping in swept]
    places = [Places.of(each) for each in scores]
    usual = int(abs(swept - 0.85).argmin())
    leaders = np.unique([each.top(top) for each in places])
    leaders = leaders[np.argsort(places[usual].place[leaders], kind="stable")]
    place = np.array([each.place[leaders] for each in places])
    overlaps = [overlap(places[usual], each, top) for each in places]
    winners = chain.states.take(np.array([each.top(1)[0] for each in places]))

    always, least = int((place <= top).all(axis=0).sum()), int(np.argmin(overlaps))
    findings = [
        f"From damping {swept[0]:g} to {swept[-1]:g}, the top {top:,} always holds "
        f"{counted(always, 'state')}, and at some point {len(leaders):,}."
    ]
    if overlaps[least] < top - 1e-9:
        findings.append(
            f"It differs most from that at {swept[usual]:g} at {swept[least]:g}, "
            f"with {overlaps[least]:.3g} in common."
        )
    changes = [at for at in range(1, len(swept)) if winners[at] != winners[at - 1]]
    then = "".join(f", then {quoted(winners[at])} from {swept[at]:g}" for at in changes)
    findings.append(f"The leader is {quoted(winners[0])}{then or ' throughout'}.")
    tables = {
        "places": {
            "state": chain.states.take(leaders.repeat(len(swept))),
            "damping": np.tile(swept, len(leaders)),
            "place": place.T.ravel(),
            "score": np.array([each[leaders] for each in scores]).T.ravel(),
        },
        "overlaps": {"damping": swept, "top_overlap": overlaps, "leader": winners},
    }
    wide = {f"at {damping:g}": row for damping, row in zip(swept, place, strict=True)}
    display = {"places": table_of({"state": chain.states.take(leaders), **wide})}
    return Experiment("damping", findings, {n: table_of(t) for n, t in tables.items()}, display)
