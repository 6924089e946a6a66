"""One self-contained HTML page about a chain.

Figures are images, in which no script can run, and the page's policy allows its own script alone.
"""

import os
import warnings
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import Any

from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.extras import import_extra
from chainwalk.core.results import Estimate, StateVector, largest_first
from chainwalk.core.streams import Seed
from chainwalk.core.wording import printable
from chainwalk.experiments import traps
from chainwalk.experiments.places import Places
from chainwalk.io.atomic import replacing
from chainwalk.plot.diagrams import diagram
from chainwalk.plot.rankings import estimate_against_exact, rank_against_degree
from chainwalk.plot.saving import rendered
from chainwalk.plot.style import Axes
from chainwalk.ranking.exact import pagerank
from chainwalk.ranking.surfer import pagerank_by_walking
from chainwalk.summary.findings import summarize
from chainwalk.summary.prose import facts

_MOST_RANKED, _MOST_TRAPS = 2_000, 20
_MOST_LABEL = 300
# Escaped, a character takes at most five bytes, which keeps the page under 3 MB.
_CHARACTERS_RANKED = 250_000


def report(
    chain: ChainLike, path: str | os.PathLike[str], *, title: str = "A chain", rng: Seed = None
) -> None:
    """Write a page that works offline: structure, diagram, ranking, its checks, and traps."""
    trapped, chain = traps(chain), as_chain(chain)
    findings = summarize(chain)
    exact = pagerank(chain)
    estimate = pagerank_by_walking(chain, rng=rng)
    with warnings.catch_warnings():  # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figures = {
            "diagram": _image(diagram(chain, exact, top=24)),
            "estimate": _image(estimate_against_exact(estimate, exact)),
            "degree": _image(rank_against_degree(chain)),
        }
    assets = files("chainwalk.plot")
    script = assets.joinpath("page.js").read_text("utf-8")
    environment = import_extra("jinja2", "plot").Environment(autoescape=True, trim_blocks=True)
    environment.filters["label"] = _label
    page = environment.from_string(assets.joinpath("page.html").read_text("utf-8")).render(
        title=title,
        findings=findings,
        facts=facts(findings),
        figures=figures,
        ranking=_ranking(chain, exact, estimate),
        trap_findings=trapped.findings,
        traps=trapped.table.head(_MOST_TRAPS).rows(),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    with replacing(path) as stream:
        stream.write(page.encode())


def _image(ax: Axes) -> dict[str, Any]:
    width, settings = ax.figure.bbox.width / ax.figure.dpi, {"svg.fonttype": "none"}
    contents = b64encode(rendered(ax, "svg", **settings)).decode()
    return {"source": f"data:image/svg+xml;base64,{contents}", "width": round(100 * width)}


def _label(label: object, most: int = _MOST_LABEL) -> str:
    text = printable(label)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"


def _ranking(chain: Chain, exact: StateVector, estimate: Estimate) -> list[tuple[Any, ...]]:
    arcs, (low, high), rows, characters = arcs_of(chain), estimate.interval(), [], 0
    columns = Places.of(exact.values).place, exact.values, estimate.values, (high - low) / 2
    degrees = arcs.in_degrees(), arcs.out_degrees()
    for at in largest_first(exact.values, _MOST_RANKED).tolist():
        rows.append(
            (_label(chain.states[at]), *(column[at].item() for column in (*columns, *degrees)))
        )
        if (characters := characters + len(rows[-1][0])) > _CHARACTERS_RANKED:
            break
    return rows
