"""Numbers as people write them: decimal commas, grouped thousands, fractions and percentages."""

from collections.abc import Callable

import polars as pl

from chainwalk.core.errors import InputError
from chainwalk.core.wording import quoted

_GROUPED = r"^[-+]?[1-9]\d{{0,2}}(?:{mark}\d{{3}})+(?:{point}\d*)?%?$"
_GROUPED_BY_COMMAS = _GROUPED.format(mark=",", point=r"\.")
_GROUPED_BY_POINTS = _GROUPED.format(mark=r"\.", point=",")
_TWO_MEANINGS = "may mark decimals or thousands; save the numbers with no grouping, as 1500 or 1.5"


def parse_numbers(
    cells: pl.Series, separator: str | None, error: Callable[[str, int], InputError]
) -> pl.Series:
    """The cells as floats, keeping nulls. `error` places a message, given the cell's index."""
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        return cells.cast(pl.Float64)
    cells = cells.cast(pl.String)
    numbers = cells.cast(pl.Float64, strict=False)
    if separator == ";":
        _refuse_doubtful_points(cells, error)
    if numbers.null_count() == cells.null_count():
        return numbers
    text = cells.str.replace_all("−", "-").str.replace_all(r"(\d)[\s'’](\d{3}|%)", "$1$2")
    text = with_decimal_points(text.str.replace_all(r"(\d)[\s'’](\d{3})", "$1$2"), separator, error)
    parts = text.str.strip_suffix("%").str.splitn("/", 2).struct.unnest()
    above, below = (part.str.strip_chars() for part in (parts[:, 0], parts[:, 1].fill_null("1")))
    numbers = above.cast(pl.Float64, strict=False) / below.cast(pl.Float64, strict=False)
    if (unread := numbers.is_null() & cells.is_not_null()).any():
        index = unread.arg_true()[0]
        raise error(f"{quoted(cells[index])} is not a number", index)
    return numbers / (1 + 99 * text.str.ends_with("%").cast(pl.Float64))


def _refuse_doubtful_points(cells: pl.Series, error: Callable[[str, int], InputError]) -> None:
    """Where semicolons separate, 1.500 may be fifteen hundred, unless another cell shows."""
    has_point = cells.str.contains(".", literal=True)
    dotted = cells.filter(has_point)
    could_group = len(dotted) and dotted.str.contains(_GROUPED_BY_POINTS).all()
    if could_group and not cells.str.contains(r",|\..*\.").any():
        index = has_point.arg_true()[0]
        raise error(f"the point in {quoted(cells[index])} {_TWO_MEANINGS}", index)


def with_decimal_points(
    text: pl.Series, separator: str | None, error: Callable[[str, int], InputError]
) -> pl.Series:
    """Rewrite commas, by the one convention that the whole column can follow."""
    has_comma = text.str.contains(",", literal=True)
    if not has_comma.any():
        return text
    could_group = text.filter(has_comma).str.contains(_GROUPED_BY_COMMAS).all()
    if could_group and (separator == "," or text.str.contains(r"\.|,.*,").any()):
        return text.str.replace_all(",", "", literal=True)
    if could_group and separator != ";":
        index = has_comma.arg_true()[0]
        raise error(f"the comma in {quoted(text[index])} {_TWO_MEANINGS}", index)
    ungrouped = text.str.replace_all(".", "", literal=True)
    is_grouped = text.str.contains(_GROUPED_BY_POINTS).fill_null(False)
    return ungrouped.zip_with(is_grouped, text).str.replace(",", ".", literal=True)
