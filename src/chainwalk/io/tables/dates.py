"""Dates and times, in the spellings that people and spreadsheets use."""

from collections.abc import Callable

import polars as pl

from chainwalk.core.errors import InputError
from chainwalk.core.wording import quoted

_CLOCK = (
    r"(?:^|[T\s,]+)(?<h>[01]?\d|2[0-4]):(?<m>[0-5]\d)(?::(?<s>[0-6]\d(?:[.,]\d+)?))?\s*(?<half>[AP]M)?"
    r"\s*(?:Z|UTC|GMT|(?<zone>[-+]\d\d):?(?<zone_m>\d\d)?)?$"
)
_ISO = "%Y-%m-%dT%H:%M:%S%.f"
_WEEKDAY = r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*"
# Each shape, once its separators are spaces and a month's name is three letters.
_SPELLINGS = {
    r"\d{4} \d\d? \d\d?": "%Y %m %d",
    r"\d{8}": "%Y%m%d",
    r"\d\d? [A-Z]{3} \d{4}": "%d %b %Y",
    r"\d\d? [A-Z]{3} \d\d": "%d %b %y",
    r"[A-Z]{3} \d\d? \d{4}": "%b %d %Y",
    r"\d{4} [A-Z]{3} \d\d?": "%Y %b %d",
}
_FIRST_DAYS = {
    r"^(\d{4}) (\d\d?)$": "$1 $2 1",
    r"^(\d\d?) (\d{4})$": "$2 $1 1",
    r"^([A-Z]{3}) (\d{4})$": "$1 1 $2",
    **{rf"^(?:(\d{{4}}) ?Q{q}|Q{q} (\d{{4}}))$": f"$1$2 {3 * q - 2} 1" for q in (1, 2, 3, 4)},
    r"^([A-Z]{3}) (\d\d)$": "1 $1 $2",
}


def parse_times(
    cells: pl.Series, day_first: bool | None, error: Callable[[str, int], InputError]
) -> pl.Series:
    """The cells as datetimes, in UTC if they name a zone. `error` places a message at a cell."""
    texts = cells.cast(pl.String).str.strip_chars().str.to_uppercase()
    iso = texts.str.replace(" ", "T", literal=True).str.to_datetime(_ISO, strict=False)
    if not iso.has_nulls() and texts.str.contains(r"^\d{4}-").all():  # Logs, which can be long.
        return iso
    texts = texts.str.replace(r"^(\d{8}T\d\d)(\d\d)(\d\d)", "$1:$2:$3")
    days = texts.str.replace(_CLOCK, "").replace("", "1970-01-01")  # For a time of day alone.
    distinct = days.unique(maintain_order=True)
    readings = [
        _dates(distinct, first) for first in ((True, False) if day_first is None else [day_first])
    ]
    readings.sort(key=pl.Series.null_count)
    if readings[0].has_nulls():
        row = days.eq_missing(distinct[readings[0].is_null().arg_true()[0]]).arg_true()[0]
        raise error(f"{quoted(cells[row])} is not a number or a date like the others", row)
    if not readings[-1].has_nulls() and (differs := readings[0] != readings[-1]).any():
        row = (days == distinct[differs.arg_true()[0]]).arg_true()[0]
        raise error(
            f"{quoted(cells[row])} may have the day or the month first; "
            "pass day_first=True or day_first=False",
            row,
        )
    dated = readings[0]
    if days.str.contains(r"^\d\d-\d\d-\d\d$").all() and day_first is None:
        raise error(f"{quoted(cells[0])} may have the year first or last; write it in full", 0)
    if dated.dt.year().is_in([1969, 1970]).any() and (dated.dt.year() > 2060).any():
        raise error("a year of two digits could be in either century; write it in full", 0)
    clock = texts.str.extract_groups(_CLOCK).struct.unnest()

    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64).fill_null(0)

    hours = (number("h") % 12 + 12 * (pl.col("half") == "PM")).fill_null(number("h"))
    west = pl.col("zone").str.starts_with("-").fill_null(False)
    minutes = 60 * (hours - number("zone")) + number("m") - number("zone_m") * (1 - 2 * west)
    micros = clock.select(((60 * minutes + number("s")) * 1e6).round().cast(pl.Int64)).to_series()
    dates = days.replace_strict(distinct, dated).cast(pl.Datetime("us"))
    return dates + micros.cast(pl.Duration("us"))


def _dates(texts: pl.Series, day_first: bool) -> pl.Series:
    texts = texts.str.replace(_WEEKDAY, "").str.replace(r"(\d)(?:ST|ND|RD|TH)\b", "$1")
    texts = texts.str.replace(r"([A-Z]{3})[A-Z]+", "$1").str.replace_all(r"[-/.,\s]+", " ")
    texts = texts.str.strip_chars()
    for shape, completed in _FIRST_DAYS.items():
        texts = texts.str.replace(shape, completed)
    order = "%d %m" if day_first else "%m %d"
    spellings = _SPELLINGS | {
        r"\d\d? \d\d? \d{4}": f"{order} %Y",
        r"\d\d? \d\d? \d\d": f"{order} %y",
    }
    text = pl.col("text")
    attempts = (
        pl.when(text.str.contains(f"^{shape}$")).then(text).str.to_date(spelling, strict=False)
        for shape, spelling in spellings.items()
    )
    return texts.to_frame("text").select(pl.coalesce(attempts)).to_series()
