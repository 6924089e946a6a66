"""Read a column of times, and find the times that were skipped."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from chainwalk.core.arrays import Flags
from chainwalk.core.errors import InputError
from chainwalk.core.numbering import holds_text
from chainwalk.core.wording import counted
from chainwalk.io.tables.dates import parse_times

Fault = Callable[[str, int | None], InputError]

CLOCK, TIME_OF_DAY = "microsecond", "microsecond of the day"


def ticks_of(columns: Sequence[Any], day_first: bool | None, error: Fault) -> tuple[Any, str]:
    """Times as numbers in their natural unit, in which a regular series has equal steps.

    Several columns are read as one text, as a date and a time are, or a year and a month.
    """
    parts = [_as_polars(column, error) for column in columns]
    if len(parts) > 1:
        texts = pl.DataFrame({str(at): part.cast(pl.String) for at, part in enumerate(parts)})
        parts = [texts.select(pl.concat_str(pl.all(), separator=" ")).to_series()]
    column = parts[0]
    if column.dtype == pl.String and not column.cast(pl.Float64, strict=False).has_nulls():
        whole = column.cast(pl.Int64, strict=False)
        column = column.cast(pl.Float64) if whole.has_nulls() else whole
    if column.dtype.is_integer():
        for low, high, day in ((15000101, 22001231, ""), (190001, 210012, "01")):
            if column.is_between(low, high).all():
                dates = (column.cast(pl.String) + day).str.to_date("%Y%m%d", strict=False)
                return (
                    (column.to_numpy(), "unit") if dates.has_nulls() else _natural(dates.to_numpy())
                )
    if column.dtype.is_numeric():
        return column.cast(pl.Int64 if column.dtype.is_integer() else pl.Float64).to_numpy(), "unit"
    if column.dtype == pl.Duration:
        return column.dt.total_microseconds().to_numpy(), CLOCK
    if column.dtype == pl.Datetime:
        # A daily series keeps its hour on the wall, and not in UTC, when the clocks change.
        local = column.dt.replace_time_zone(None)
        return _natural((local if local.dt.time().n_unique() == 1 else column).to_numpy())
    return _natural(
        (column if column.dtype == pl.Date else parse_times(column, day_first, error)).to_numpy()
    )


def find_skips(
    waits: NDArray[np.number], unit: str, regular: bool | None
) -> tuple[Flags, str] | None:
    """Which waits skip an observation, and a note; or None for events at odd times."""
    positive = waits[waits > 0]
    if not len(positive) or regular is False:
        return None
    step = positive.min() if regular else np.sort(positive)[(len(positive) - 1) // 2]
    multiples, has_clock = positive / step, unit.startswith(CLOCK)
    is_usual = np.mean(multiples < 1.5) >= (0.75 if has_clock else 0.5)
    if not (regular or (is_usual and (abs(multiples - multiples.round()) < 1e-6).all())):
        return None
    skips = waits > 1.5 * step
    size = f"{step / 1e6:g} s" if has_clock else f"{step:g} {unit}{'s' * bool(step != 1)}"
    longer = counted(int(skips.sum()), "longer one")
    return skips, f"a step is {size}, and nothing is counted across {longer}"


def _as_polars(column: Any, error: Fault) -> pl.Series:
    if not isinstance(column, pl.Series):
        if getattr(column.dtype, "tz", None) is not None:
            local = column.dt.tz_localize(None)
            column = local if local.dt.time.nunique() == 1 else column.dt.tz_convert(None)
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufMm":
            column = pl.Series(column.to_numpy())
        else:
            column = pl.Series(list(map(str, column))).set(
                pl.Series(column.isna().to_numpy()), None
            )
    is_missing = column.fill_nan(None).is_null() if column.dtype.is_float() else column.is_null()
    if is_missing.any():
        raise error("the time is missing", is_missing.arg_true()[0])
    return pl.Series(column.cast(pl.String) if holds_text(column) else column)


def _natural(times: NDArray[Any]) -> tuple[Any, str]:
    days = times.astype("M8[D]")
    if np.ptp(times - days):
        unit = CLOCK if days.astype(np.int64).any() else TIME_OF_DAY
        return times.astype("M8[us]").astype(np.int64), unit
    months = days.astype("M8[M]")
    is_monthly = len(np.unique(months)) == len(np.unique(days))
    if is_monthly and np.ptp((days - months).astype(int)) <= 5:  # A month's end varies so much.
        return months.astype(np.int64), "month"
    if np.is_busday(days).all() and len(np.unique(days.astype(np.int64) % 7)) == 5:
        return np.busday_count(days.min(), days), "weekday"
    return days.astype(np.int64), "day"
