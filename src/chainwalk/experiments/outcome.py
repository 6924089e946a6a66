"""What an experiment returns."""

import html
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from chainwalk.core.states import States
from chainwalk.core.text_tables import aligned, html_table
from chainwalk.core.wording import printable

_ROWS_SHOWN = 30


@dataclass(frozen=True, eq=False, repr=False)
class Experiment:
    """Findings in words, and the polars data frames behind them, by name.

    `display` holds any table that is shown in another form than the tidy one.
    """

    name: str
    findings: list[str]
    tables: dict[str, pl.DataFrame]
    display: dict[str, pl.DataFrame] = field(default_factory=dict)

    @property
    def table(self) -> pl.DataFrame:
        """The main table, which is the first."""
        return next(iter(self.tables.values()))

    def _heads(self) -> dict[str, dict[str, list[Any]]]:
        heads = {}
        for name, tidy in self.tables.items():
            table = self.display.get(name, tidy)
            cut = f" (the first {_ROWS_SHOWN} of {len(table):,} rows)" * (len(table) > _ROWS_SHOWN)
            if len(table):
                heads[name.capitalize() + cut] = table.head(_ROWS_SHOWN).to_dict(as_series=False)
        return heads

    def __repr__(self) -> str:
        tables = [
            "\n".join([name, *aligned(head, digits=4)]) for name, head in self._heads().items()
        ]
        return "\n\n".join(["\n".join(map(printable, self.findings)), *tables])

    def _repr_html_(self) -> str:
        tables = (html_table(name, head) for name, head in self._heads().items())
        return f"<p>{html.escape(' '.join(self.findings))}</p>{''.join(tables)}"


def table_of(columns: Mapping[str, Any]) -> pl.DataFrame:
    """A data frame in which a column of `States` keeps its labels, whatever their type."""
    return pl.DataFrame(
        {
            name: cells.to_series() if isinstance(cells, States) else cells
            for name, cells in columns.items()
        }
    )
