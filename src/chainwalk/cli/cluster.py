"""``chainwalk rank --cluster``"""

from __future__ import annotations

import logging
import re
from typing import Any

import chainwalk as cw
from chainwalk.cli.messages import Refusal, note, shows_progress
from chainwalk.cli.output import Output, provenance


def rank_on_cluster(
    files: str,
    output: Output,
    title: str,
    top: int | None,
    given: dict[str, Any],
    method: str,
    damping: float,
    teleport: tuple[str, ...],
    tol: float,
    walks: int | None,
    seed: int | None,
) -> None:
    if top == 0 or (output.path and output.path.suffix.lower() not in ("", ".parquet")):
        raise Refusal("on a cluster, all the scores go to a folder of Parquet, as in: -o ranks")
    options = {
        name: value
        for name, value in given.items()
        if value is not None and (value is not False or name in ("directed", "header"))
    }
    if options.get("weight", "").lower() == "none":
        options["weight"] = None
    options |= {
        "damping": damping,
        "top": top or 20,
        "output": output.path,
        "progress": shows_progress(),
    }
    options["teleport"] = _teleport(teleport)
    rank = cw.cluster.pagerank if method == "exact" else cw.cluster.pagerank_by_walking
    logging.disable(logging.ERROR)  # Dask would log the traceback of what is reported below.
    try:
        options |= {"tol": tol} if method == "exact" else {"walks": walks, "rng": seed}
        found = rank(files, **options)
    finally:
        logging.disable(logging.NOTSET)
    note(f"{files}: {'; '.join(found.notes)}")
    note(f"{found.n_arcs:,} arcs in {found.partitions:,} partitions; {found.rounds:,} rounds")
    names = "n_states", "method", "error_bound", "partitions", "rounds", "bytes_moved"
    fields = {"damping": damping} | {name: getattr(found, name) for name in names}
    title += f", top {len(found.table):,} of {found.n_states:,} states, {provenance(found)}"
    Output(None, output.json_asked).write_rows(
        title, fields, "ranking", found.table.to_dict(as_series=False)
    )


def _teleport(arguments: tuple[str, ...]) -> dict[str, float] | None:
    """With no labels at hand, an address is taken whole, and anything else as a,b or a=2,b=1."""
    weights: dict[str, float] = {}
    for argument in arguments:
        for part in [argument] if "/" in argument else map(str.strip, argument.split(",")):
            weighed = None if "?" in part else re.fullmatch(r"(.+)=(\d*\.?\d+)", part)
            name, weight = (weighed[1], float(weighed[2])) if weighed else (part, 1.0)
            weights[name] = weights.get(name, 0) + weight
    return weights or None
