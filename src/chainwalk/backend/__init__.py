"""chainwalk as a networkx backend: ``nx.pagerank(G, backend="chainwalk")``."""
