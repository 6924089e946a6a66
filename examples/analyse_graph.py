"""Read a graph file, classify its states, rank them, and draw the top ones."""

import sys

import chainwalk as cw

path = sys.argv[1] if sys.argv[1:] else cw.datasets.path("postgresql-manual")
chain = cw.read(path)
print(chain, "read as:", "; ".join(chain.notes))
print(cw.classify(chain))
print("Dead ends:", chain.dead_ends)

ranks = cw.pagerank(chain)
print(ranks)
cw.plot.save(cw.plot.diagram(chain, ranks, top=16), "top_states.png")
