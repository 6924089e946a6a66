"""Read a graph file of any format."""

from importlib import import_module
from types import EllipsisType

from chainwalk.core.chain import Chain
from chainwalk.core.errors import InputError
from chainwalk.io.parsed import Column, Options, build_chain
from chainwalk.io.source import Location, Source

# Each format's module under `formats`, which is imported only when it is needed.
FORMATS = {"edgelist": "edge_list"}


def read(
    path: Location,
    *,
    directed: bool | None = None,
    weight: Column | EllipsisType | None = ...,
    format: str | None = None,
    source: Column | None = None,
    target: Column | None = None,
    header: bool | None = None,
    separator: str | None = None,
) -> Chain:
    """Read a graph file, plain or compressed. ``chain.notes`` says what was assumed.

    No option is needed unless the file is ambiguous, and then the error names the one to pass.

    Parameters
    ----------
    path
        A path, an open file, or ``"-"`` for standard input.
    directed
        Overrides what the file says. A file that says nothing is directed.
    weight
        The column or attribute that holds the weights, or None to ignore them.
    format
        Overrides what the file's name and contents suggest.
    source, target
        The columns of a table that hold the ends of the edges. A column is given by its name,
        or by its position, counted from 0.
    header
        Whether the first row of a table names its columns.
    separator
        The character between the cells of a table; a space stands for any white space.

    Examples
    --------
    >>> import io
    >>> chain = read(io.StringIO("from,to,count\\na,b,3\\nb,a,1\\n"))
    >>> chain.weights.toarray()
    array([[0., 3.],
           [1., 0.]])
    """
    if format is not None and format not in FORMATS:
        raise InputError(f"unknown format {format!r}; the formats are {', '.join(FORMATS)}")
    if isinstance(weight, bool):
        weight = ... if weight else None
    options = Options(directed, weight, source, target, header, separator)
    file = Source(path)
    reader = import_module(f"chainwalk.io.formats.{FORMATS[format or 'edgelist']}")
    return build_chain(reader.read(file, options), file, options)
