"""What commands say on standard error."""

import re
import sys
from contextlib import AbstractContextManager
from functools import cache

import click

from chainwalk.core.wording import printable

# The library's advice names its arguments and functions; a command has options for them.
_COMMAND_TERMS = {
    r"directed=True": "--directed",
    r"directed=False": "--undirected",
    r"header=True": "--header",
    r"header=False": "--no-header",
    r"weight=None": "--weight=none",
    r"columns=True": "--columns",
    r"fresh=True": "--fresh",
    r"add_pages=": "--add-page",
    r"call crawl": "use `chainwalk crawl`",
    r"day_first=True": "--day-first",
    r"day_first=False": "--month-first",
    r"ignore_case=True": "--ignore-case",
    r"ignore_case=False": "--match-case",
    r"regular=False": "--events",
    r"relabel=True": "--relabel",
    r"format= with one": "--to with one",
    r"(weight|source|target|format|separator|sheet|method|start)=": r"--\1=",
    r"(store|delay|scratch|partitions|state|id|time|layout)=": r"--\1=",
    r"or lazy\(chain\)": "or --method=exact",
    r"tol\b": "--tol",
    r"largest_class": "--largest-class",
    r"fill_dead_ends": "--fill-dead-ends",
    r"pagerank": "`chainwalk rank`",
    r"stationary_distributions": "`chainwalk stationary --all`",
    r"long_run": "`chainwalk stationary --start`",
    r"stationary(?= for)": "--method=exact",
}


class Refusal(click.ClickException):
    """Bad input: one message, and exit status 2."""

    exit_code = 2

    def format_message(self) -> str:
        return without_passwords(printable(self.message))


def without_passwords(message: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", message)


def in_command_terms(message: str) -> str:
    fault, semicolon, advice = message.partition("; ")
    for term, option in _COMMAND_TERMS.items():
        advice = re.sub(rf"(?<=[ (]){term}", option, advice)
    return fault + semicolon + re.sub(r"\bcall (?=[-`])", "use ", advice)


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def shows_progress() -> bool:
    return sys.stderr.isatty()


@cache
def _explain_wait() -> None:
    print("Compiling for this machine, which takes some seconds, once.", file=sys.stderr)


def working(title: str) -> AbstractContextManager[object]:
    """Show on a terminal that work of unknown length is going on."""
    from chainwalk.core.compiling import before_compiling
    from chainwalk.core.threads import Crew

    if shows_progress():
        before_compiling[:] = [_explain_wait]
    return Crew(progress=shows_progress(), title=title)
