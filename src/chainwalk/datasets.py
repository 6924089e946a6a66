"""Small graphs and chains that come with the package."""

from pathlib import Path

from chainwalk.core.chain import Chain
from chainwalk.core.errors import InputError
from chainwalk.io.reading import read

# A wheel carries the folder inside the package; a checkout has it at the top.
_FOLDERS = Path(__file__).with_name("data"), Path(__file__).parents[2] / "datasets"


def _files() -> dict[str, Path]:
    folder = next(folder for folder in _FOLDERS if folder.is_dir())
    return {file.stem: file for file in sorted(folder.glob("*.[ct]sv"))}


def names() -> list[str]:
    """The names that `load` takes."""
    return list(_files())


def path(name: str) -> Path:
    """The file of a data set."""
    files, key = _files(), name.lower().replace("_", "-")
    if key not in files:
        raise InputError(f"unknown data set {name!r}; there are: {', '.join(files)}")
    return files[key]


def load(name: str) -> Chain:
    """A data set as a chain.

    Examples
    --------
    >>> load("karate-club")
    <Chain: 34 states, 156 arcs>
    """
    return read(path(name))
