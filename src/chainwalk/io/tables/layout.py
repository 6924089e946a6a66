"""Work out from its first rows how a table is laid out: separator, title and comments."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice

from chainwalk.io.tables.rows import (
    COMMENT_MARKS,
    WHITESPACE,
    Row,
    RowError,
    is_marked,
    looks_numeric,
    split_plain,
    split_rows,
)

HeaderTest = Callable[[Sequence[str]], bool]

_SEPARATORS = ("\t", ";", ",", "|", WHITESPACE)
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 10_000
_FEWEST_SAMPLE_ROWS = 8
_MOST_TITLE_ROWS = 20
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|[A-Z/0]+!)")
_PERCENT_ESCAPE = re.compile(r"%(?:[0-9A-F]{2}|[0-9][0-9a-f]|[c-f][0-9a-f]%)")


class Layout:
    """A text seen as a table with the given separator.

    Attributes
    ----------
    head
        The table's first rows, its header among them.
    title
        The rows above the table that are not comments.
    width
        The usual number of cells in a row.
    doubtful_comments
        The lines met so far that were taken as comments, but have the shape of a row.
    """

    def __init__(self, text: str, separator: str, is_header: HeaderTest) -> None:
        self.text, self.separator, self._is_header = text, separator, is_header
        self.doubtful_comments: set[str] = set()
        unmarked = self._sample(is_marked)
        self._only_marked = not any(not is_header(row.cells) for row in unmarked)
        self.width = _usual_width(unmarked)
        self._numbered = bool(unmarked) and _start_with_numbers(unmarked[len(unmarked) // 2 :])
        has_marks = any(mark in text for mark in COMMENT_MARKS)
        rows = self._sample(self.is_comment) if has_marks else unmarked
        self.width = _usual_width(rows)
        title_rows = self._count_title_rows(rows)
        self.title, self.head = rows[:title_rows], rows[title_rows:]
        self.width = _usual_width(self.head)

    @property
    def comments(self) -> list[str]:
        """The comments above the table."""
        above = self.text[: self.head[0].start if self.head else None]
        return [line.strip() for line in above.split("\n") if is_marked(line)]

    def is_comment(self, line: str) -> bool:
        """Whether a line that starts with # or % is a comment, and not a name that starts so."""
        line = line.strip(" \t")
        if line[1:2] in ("", " ", "\t", *COMMENT_MARKS):
            return True
        cells = [cell for cell in split_plain(line, self.separator) if cell]
        if len(cells) < 2 or self._is_header([cells[0][1:], *cells[1:]]):
            return True
        if _SPREADSHEET_ERROR.fullmatch(cells[0]):
            return False
        if self._numbered:
            return True
        if self._only_marked or _PERCENT_ESCAPE.match(line):
            return False
        if len(cells) == self.width and line[0] not in self._marks_in_names:
            self.doubtful_comments.add(line)
        return len(cells) != self.width or line in self.doubtful_comments

    @cached_property
    def _marks_in_names(self) -> set[str]:
        """The marks that begin a cell somewhere in the middle of a row."""
        between = "[ \t]" if self.separator == WHITESPACE else re.escape(self.separator) + " *"
        return {mark for mark in COMMENT_MARKS if re.search(rf"{between}{mark}\w", self.text)}

    def _sample(self, is_comment: Callable[[str], bool]) -> list[Row]:
        rows, cells = [], 0
        for row in islice(split_rows(self.text, self.separator, is_comment), _SAMPLE_ROWS):
            rows.append(row)
            cells += len(row.cells)
            if cells > _SAMPLE_CELLS and len(rows) >= _FEWEST_SAMPLE_ROWS:
                break
        return rows

    def _count_title_rows(self, rows: list[Row]) -> int:
        top = rows[: min(_MOST_TITLE_ROWS, len(rows) - 1)]
        if not top or self._is_header(top[0].cells):
            return 0
        # Text that comes back further down is a state's name, so its row is no title.
        last_row = {cell: at for at, row in enumerate(rows) for cell in row.cells}
        is_unique = [
            all(last_row[cell] == at for cell in row.cells if cell and not looks_numeric(cell))
            for at, row in enumerate(top)
        ]
        for at, row in enumerate(top):
            if is_unique[at] and self._is_header(row.cells):
                unlike_data = [len(above.cells) != self.width for above in top[:at]]
                if all(map(max, unlike_data, is_unique)) and (at <= 2 or any(unlike_data)):
                    return at
        titles = (
            is_unique[at] and self._reads_as_title(row, rows[at + 1]) for at, row in enumerate(top)
        )
        return next((at for at, is_title in enumerate(titles) if not is_title), len(top))

    def _reads_as_title(self, row: Row, below: Row) -> bool:
        if looks_numeric(row.cells[0]) or not row.cells[0]:
            return False
        if len(row.cells) == 1:
            # One cell that another separator would split may be a row, and this the wrong guess.
            splits_otherwise = re.search(r"[;,|\t]\S", row.cells[0]) or (
                self.separator == "\t" and len(row.cells[0].split()) == self.width
            )
            return not splits_otherwise or self._stands_apart(row, below)
        if len(row.cells) != self.width:
            return self._stands_apart(row, below) or (self._numbered and self.separator == " ")
        return self._numbered and not any(map(looks_numeric, below.cells))

    def _stands_apart(self, row: Row, below: Row) -> bool:
        gap = self.text[row.end : below.start]
        return bool(gap) and not gap.strip(" \t\n" + self.separator)


def find_layout(text: str, is_header: HeaderTest, separator: str | None = None) -> Layout:
    """The layout under the given separator, or under the one that fits best."""
    if separator is not None:
        return Layout(text, separator, is_header)
    layouts, faults = [], []
    for candidate in _SEPARATORS:
        if candidate not in ("\t", WHITESPACE) and candidate not in text:
            continue
        try:
            layouts.append(Layout(text, candidate, is_header))
        except RowError as fault:  # Quotes may close properly under the true separator alone.
            faults.append(fault)
    named = [each for each in layouts if each.head and is_header(each.head[0].cells)]
    if named and _share_of_rows_split(named[0]) > 0.5:
        return named[0]
    best = max(layouts, key=_share_of_rows_split, default=None)
    if best is None or (faults and not _explains_quotes(best)):
        raise faults[0]
    spaced = layouts[-1]
    return spaced if spaced.separator == WHITESPACE and _spaces_fit_better(spaced, best) else best


def _explains_quotes(layout: Layout) -> bool:
    if layout.separator == WHITESPACE:
        return not any('"' in cell for row in layout.head for cell in row.cells)
    return layout.width > 1


def _share_of_rows_split(layout: Layout) -> float:
    """Nine rows in ten count as all, so that a ragged line does not change the separator."""
    split = sum(len(row.cells) > 1 for row in layout.head)
    return min(0.9, split / max(1, len(layout.head)))


def _spaces_fit_better(spaced: Layout, other: Layout) -> bool:
    """Whether the other separator is a decimal comma, or a tab among spaces."""
    body = spaced.head[1:] or spaced.head
    if spaced.width <= other.width or any(len(row.cells) != spaced.width for row in body):
        return False
    if other.separator == "\t":
        return all(looks_numeric(cell) for row in body for cell in row.cells)
    return other.separator == "," and all(
        looks_numeric(cell) for row in body for cell in row.cells if "," in cell
    )


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _start_with_numbers(rows: list[Row]) -> bool:
    return all(looks_numeric(cell) for row in rows for cell in row.cells[:2])
