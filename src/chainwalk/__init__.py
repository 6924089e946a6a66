"""Random walks on graphs.

A Markov chain is a weighted directed graph, and a weighted directed graph is a Markov chain.
There is one type, `Chain`, and the analyses are functions of it.

>>> import chainwalk as cw
>>> chain = cw.Chain.from_edges([("a", "b"), ("b", "c"), ("c", "a"), ("c", "b")])
>>> [state for state, score in cw.pagerank(chain).top(2)]
['b', 'c']
"""

import lazy_loader

# The public names are listed in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
