"""``chainwalk rank --cluster``"""

from __future__ import annotations

import logging
from functools import partial
from typing import Any

import chainwalk as cw
from chainwalk.cli.messages import Refusal, note, shows_progress
from chainwalk.cli.options import distribution, reading_arguments
from chainwalk.cli.output import Output, provenance
from chainwalk.core.wording import counted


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
    flags = {name: True for name in ("columns", "largest_class") if given.pop(name)}
    options: dict[str, Any] = reading_arguments(given) | flags
    options |= {
        "damping": damping,
        "top": top or 20,
        "output": output.path,
        "progress": shows_progress(),
    }
    options["teleport"] = partial(distribution, arguments=teleport)
    rank = cw.cluster.pagerank if method == "exact" else cw.cluster.pagerank_by_walking
    logging.disable(logging.ERROR)  # Dask would log the traceback of what is reported below.
    try:
        options |= {"tol": tol} if method == "exact" else {"walks": walks, "rng": seed}
        found = rank(files, **options)
    finally:
        logging.disable(logging.NOTSET)
    note(f"{files}: {'; '.join(found.notes)}")
    note(f"{counted(found.n_arcs, 'arc')} in {counted(found.partitions, 'partition')}")
    names = "n_states", "method", "error_bound", "partitions", "rounds", "bytes_moved"
    fields = {"damping": damping} | {name: getattr(found, name) for name in names}
    title += f", top {len(found.table):,} of {found.n_states:,} states, {provenance(found)}"
    Output(None, output.json_asked).write_rows(
        title, fields, "ranking", found.table.to_dict(as_series=False)
    )
