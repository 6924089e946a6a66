"""Random small chains: asymmetric, weighted, often periodic or reducible, with dead ends."""

from hypothesis import strategies as st

import chainwalk as cw

MILD = st.integers(1, 9).map(float)
WILD = st.builds(lambda digit, power: digit * 10.0**power, MILD, st.integers(-30, 30))


@st.composite
def chains(draw, weights=MILD, most_states=8, irreducible=False):
    n = draw(st.integers(1, most_states))
    state = st.integers(0, n - 1)
    edges = draw(st.lists(st.tuples(state, state, weights), max_size=3 * n))
    if irreducible:
        ring = draw(st.permutations(range(n)))
        edges += [(ring[at - 1], ring[at], draw(weights)) for at in range(n)]
    return cw.Chain.from_edges(edges, states=range(n))
