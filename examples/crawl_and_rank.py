"""Serve a generated site on this machine, crawl it, and say how sure its ranking is."""

import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import networkx as nx

import chainwalk as cw


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *details):
        pass


site = nx.scale_free_graph(200, seed=1)
site.add_edges_from((page, page + 1) for page in range(199))
with tempfile.TemporaryDirectory() as folder:
    for page in site:
        anchors = (f'<a href="{target}.html">{target}</a>' for target in site[page])
        Path(folder, f"{page}.html").write_text("\n".join(anchors))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        start = f"http://127.0.0.1:{server.server_port}/0.html"
        found = cw.crawl(start, store=Path(folder, "progress"))
        server.shutdown()

print(found, end="\n\n")
print(cw.experiments.convergence(found, top=5, rng=1))
estimate = cw.pagerank_by_walking(found, walks=2_000, rng=1)
cw.plot.save(cw.plot.ranking(estimate, 10, exact=found.pagerank()), "ranking.png")
