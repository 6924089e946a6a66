import pytest
from click.testing import CliRunner

from chainwalk.cli import main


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
