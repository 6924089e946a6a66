"""State diagrams: of a small chain, of a large one's top states, or of its classes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import scipy

from chainwalk.core.arcs import Sparse
from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.chain import arcs_of, moves_of, probabilities_of
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import StateFunction, as_function
from chainwalk.core.errors import InputError
from chainwalk.core.results import largest_first
from chainwalk.core.states import State
from chainwalk.plot.labels import short_names
from chainwalk.plot.placing import lay_out
from chainwalk.plot.sketch import MOST_ARROWS, Sketch
from chainwalk.plot.style import Axes, drawing
from chainwalk.ranking.exact import pagerank
from chainwalk.structure.classification import is_recurrent
from chainwalk.structure.components import components_of

MOST_DISCS = 200
# The style's colours, lightened so that text reads on them.
_CLASS_COLOURS = ["#8CC0DC", "#F4D48C", "#8CD4C0", "#ECB78C", "#E8C3D7", "#F8F3AA"]
_ALONE = "#EEEEEE"


def diagram(
    chain: ChainLike,
    sizes: StateFunction = None,
    *,
    top: int = 30,
    layout: str | Mapping[State, tuple[float, float]] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The states and their transitions. Classes are coloured, and recurrent states ringed.

    Parameters
    ----------
    sizes
        A number for each state, such as a `StateVector`, that sets the area of its disc, down
        to a sixteenth of the largest.
    top
        A larger chain shows so many states: the largest by `sizes`, or else by PageRank.
    layout
        The name of one of igraph's layouts, or a position for each state.
    """
    chain, top = as_chain(chain), _disc_count(top)
    everyone = np.arange(chain.n_states)
    if sizes is not None:
        values = abs(as_function(chain.states, sizes, "sizes")(everyone))
    else:
        values = pagerank(chain).values if chain.n_states > top else np.ones(chain.n_states)
    shown = np.sort(largest_first(values, top))
    steps = moves_of(chain).among(shown).to_sparse()
    colours = _colours(components_of(chain).of_state[shown], components_of(chain).sizes)
    sketch = _sketch(
        short_names(chain.states.take(shown), 30),
        values[shown],
        steps,
        layout if isinstance(layout, str) else None,
    )
    sketch = replace(
        sketch,
        colours=colours,
        is_ringed=is_recurrent(chain)[shown] & (len(components_of(chain).sizes) > 1),
    )
    if isinstance(layout, Mapping):
        if missing := [state for state in chain.states.take(shown) if state not in layout]:
            raise InputError(f"layout has no position for the state {missing[0]!r}")
        sketch.points = np.array([layout[state] for state in chain.states.take(shown)], float)
    notes = [f"The top {top:,} of {chain.n_states:,} states"] * (chain.n_states > top)
    crop = ax is None
    with drawing(ax, *sketch.figure_size()) as ax:
        sketch.draw(ax, keep_points=isinstance(layout, Mapping), numbered=True, crop=crop)
        _caption(ax, notes, sketch, steps.nnz)
    return ax


def class_diagram(chain: ChainLike, *, top: int = 20, ax: Axes | None = None) -> Axes:
    """The classes that hold the most PageRank, sized by it, with the arcs between them."""
    chain, top = as_chain(chain), _disc_count(top)
    class_of, sizes = components_of(chain)[:2]
    ranks, arcs = pagerank(chain).values, arcs_of(chain)
    shares = np.bincount(class_of, ranks).astype(float)
    shown = np.sort(largest_first(shares, top))
    place = np.full(len(sizes), -1)
    place[shown] = np.arange(len(shown))
    sources, targets = place[class_of][arcs.sources()], place[class_of][arcs.targets]
    between = (sources != targets) & (sources >= 0) & (targets >= 0)
    flows = (ranks[arcs.sources()] * probabilities_of(chain))[between]
    steps: Sparse = scipy.sparse.csr_array(
        (flows, (sources[between], targets[between])), (len(shown),) * 2
    )
    steps.data /= steps.data.max(initial=1e-300)
    by_rank = np.argsort(-ranks, kind="stable")
    leaders = by_rank[np.unique(class_of[by_rank], return_index=True)[1]][shown]
    names = [
        name + f" (of {size:,})" * (size > 1)
        for name, size in zip(
            short_names(chain.states.take(leaders), 26), sizes[shown].tolist(), strict=True
        )
    ]
    sketch = _sketch(names, shares[shown], steps, None)
    sketch.is_ringed = is_recurrent(chain)[leaders]
    sketch.colours = [_CLASS_COLOURS[is_ringed] for is_ringed in sketch.is_ringed.tolist()]
    which = f"The top {top:,} of {len(sizes):,} classes" if len(sizes) > top else "Classes"
    crop = ax is None
    with drawing(ax, *sketch.figure_size()) as ax:
        sketch.draw(ax, keep_points=False, numbered=False, crop=crop)
        _caption(ax, [f"{which}, each with its best state and size"], sketch, steps.nnz)
    return ax


def _disc_count(top: int) -> int:
    if (top := whole_number("top", top, least=1)) > MOST_DISCS:
        raise InputError(
            f"a diagram holds at most {MOST_DISCS} discs; lower top, or draw the matrix"
        )
    return top


def _sketch(names: list[str], values: Floats, steps: Sparse, layout: str | None) -> Sketch:
    arcs = steps.tocoo()
    kept = largest_first(arcs.data, MOST_ARROWS)
    ends = arcs.row[kept], arcs.col[kept]
    shares, is_ringed = values / (values.max() or 1), np.zeros(len(names), bool)
    return Sketch(
        names, lay_out(len(names), *ends, layout), shares, [], is_ringed, *ends, arcs.data[kept]
    )


def _colours(class_of: Integers, sizes: Integers) -> list[str]:
    """The classes with the most discs get a colour each. A state alone in its class gets none."""
    classes, counts = np.unique(class_of, return_counts=True)
    leading = [each for each in classes[np.argsort(-counts, kind="stable")] if sizes[each] > 1]
    colour = dict(zip(leading, _CLASS_COLOURS, strict=False))
    return [colour.get(each, _ALONE) for each in class_of]


def _caption(ax: Axes, notes: list[str], sketch: Sketch, n_arcs: int) -> None:
    notes += [f"the {MOST_ARROWS} likeliest of {n_arcs:,} arcs"] * (n_arcs > MOST_ARROWS)
    notes += ["ringed: recurrent"] * bool(sketch.is_ringed.any())
    caption = "; ".join(notes)
    ax.set_title(caption[:1].upper() + caption[1:], size=9)
