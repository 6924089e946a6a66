"""Measure a generated network, knowing it only by asking a member for its neighbours."""

import networkx as nx

import chainwalk as cw

network = nx.barabasi_albert_graph(20_000, 4, seed=1)
asked = cw.ImplicitChain(network.neighbors)
found = cw.measure_graph(asked, 10_000, start=0, rng=1)

truths = len(network), network.size(), 2 * network.size() / len(network)
for name, truth in zip(("n_states", "n_edges", "mean_degree"), truths, strict=True):
    low, high = getattr(found, name).interval()
    print(f"{name:<12} is {truth:.1f}; the walk says {low:.1f} to {high:.1f}")
print(f"Members asked: {asked.calls}")
