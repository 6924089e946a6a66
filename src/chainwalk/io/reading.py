"""Read a graph file of any format."""

from types import EllipsisType

from chainwalk.core.chain import Chain
from chainwalk.core.errors import InputError
from chainwalk.io.parsed import Column, Options, build_chain
from chainwalk.io.registry import FORMATS, module_of, recognize
from chainwalk.io.source import Location, Source

# These say how to read a table, which a workbook may also hold.
_TABLE_FORMATS = ("edgelist", "matrix", "adjacency", "adjlist")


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
    columns: bool = False,
    sheet: str | None = None,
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
        Overrides what the file's name and contents suggest: "edgelist", "adjlist", "matrix",
        "adjacency" (a matrix whose sums are not checked), "xlsx", "parquet", "mtx", "graphml",
        "gexf", "gml", "pajek", "dimacs", "json", "dot" or "npz".
    source, target
        The columns of a table that hold the ends of the edges. A column is given by its name,
        or by its position, counted from 0.
    header
        Whether the first row of a table names its columns.
    separator
        The character between the cells of a table; a space stands for any white space.
    columns
        Whether a matrix table goes from column to row.
    sheet
        The sheet of a workbook.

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
    options = Options(directed, weight, source, target, header, separator, format, columns, sheet)
    file = Source(path)
    is_binary_table = format in _TABLE_FORMATS and file.opening.startswith(("PK\x03", "PAR1\x15"))
    name = recognize(file) if format is None or is_binary_table else format
    try:
        graph = module_of(name).read(file, options)
    except UnicodeEncodeError:
        raise file.error("a label holds half of a surrogate pair, which is no character") from None
    return graph if isinstance(graph, Chain) else build_chain(graph, file, options)
