import matplotlib
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import chainwalk as cw
from chainwalk.cli import main

from servers import Server

matplotlib.use("agg")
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


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in an empty folder, with `stdin` as the graph."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, stdin="a b\nb c\nc a\nc b\n", status=0):
        words = [
            word for part in arguments for word in (part.split() if type(part) is str else [part])
        ]
        result = CliRunner().invoke(main, list(map(str, words)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke
