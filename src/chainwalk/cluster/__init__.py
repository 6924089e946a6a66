"""Graphs larger than one machine, on Dask. The client and the workers must see the same files."""

from chainwalk.core.extras import import_extra

import_extra("distributed", "cluster")

from chainwalk.cluster.connection import Cluster, connect  # noqa: E402
from chainwalk.cluster.results import Ranking  # noqa: E402
from chainwalk.cluster.solving import pagerank  # noqa: E402
from chainwalk.cluster.surfing import pagerank_by_walking  # noqa: E402

__all__ = ["Cluster", "Ranking", "connect", "pagerank", "pagerank_by_walking"]
