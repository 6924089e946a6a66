"""Excel workbooks. A sheet becomes delimited text, for the one table reader."""

import io
import re
import zipfile
from dataclasses import replace

import fastexcel
import polars as pl

from chainwalk.core.wording import listed
from chainwalk.io.formats import adjacency_list, delimited
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.source import Source

MOST_CELLS = 200_000_000
_EDGE_SHEETS = ("edges", "links", "edge list", "arcs")


def read(source: Source, options: Options) -> ParsedGraph:
    name = load_as_text(source, options.sheet)
    reader = adjacency_list if options.format == "adjlist" else delimited
    graph: ParsedGraph = reader.read(source, replace(options, separator=","))
    graph.notes = [f"sheet {name!r}", *(note for note in graph.notes if "separated" not in note)]
    return graph


def load_as_text(source: Source, sheet: str | None) -> str:
    """Set the source's text to a sheet as CSV, and give the sheet's name."""
    try:
        _require_modest_sheets(source)
        workbook = fastexcel.read_excel(source.data)
        name = _choose_sheet(source, workbook, sheet)
        texts, numbers = (
            workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()
            for kind in ("string", "float")
        )
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        cause = str(error).splitlines()[0]
        raise source.error(f"the workbook is damaged or cut short ({cause})") from None
    cells = pl.DataFrame(list(map(_in_full, texts, numbers)))
    source.text = cells.write_csv(include_header=False)
    return name


def _in_full(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """A number that is read as text is rounded to nine decimals, so put the rest back."""
    was_rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(was_rounded, texts)


def _choose_sheet(source: Source, workbook: fastexcel.ExcelReader, asked: str | None) -> str:
    names = workbook.sheet_names
    if asked is not None:
        if asked not in names:
            raise source.error(f"there is no sheet {asked!r}; the sheets are {listed(names, 12)}")
        return asked
    if len(names) > 1:
        names = [name for name in names if name.casefold() in _EDGE_SHEETS] or [
            name for name in names if workbook.load_sheet(name, header_row=None).height
        ]
    if len(names) != 1:
        raise source.error(f"the workbook has data in the sheets {listed(names, 12)}; pass sheet=")
    return names[0]


def _require_modest_sheets(source: Source) -> None:
    """A sheet is loaded as a full rectangle, however few of its cells are filled."""
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                xml = archive.read(name)
                columns = set(re.findall(rb'c r="([A-Z]{2,3})', xml)) or {b"Z"}
                width = max(_column_number(column) for column in columns)
                height = max(map(int, re.findall(rb'row r="(\d{1,9})', xml)), default=0)
                if width * height > MOST_CELLS:
                    raise source.error(f"a sheet spans more than {MOST_CELLS:,} cells")


def _column_number(letters: bytes) -> int:
    return sum((code - ord("A") + 1) * 26**place for place, code in enumerate(letters[::-1]))
