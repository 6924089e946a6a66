import pytest
from hypothesis import HealthCheck, settings

import chainwalk as cw

from servers import Server

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def read_text(tmp_path):
    """Save text or bytes under a name, and read it."""

    def read(contents, name="graph.txt", **options):
        path = tmp_path / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return cw.read(path, **options)

    return read


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Start servers, and keep crawl stores out of the user's own cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    servers = []

    def start(*arguments):
        servers.append(Server(*arguments))
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
