"""The arguments that commands share, and how their text becomes chains and states."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeVar

import click

import chainwalk as cw
from chainwalk.cli.messages import Refusal, note, working
from chainwalk.cli.output import Output
from chainwalk.core.paths import user_path

if TYPE_CHECKING:
    from chainwalk.core.states import State

Command = Callable[..., None]
Decorated = TypeVar("Decorated", bound=Callable[..., Any])


class _Count(click.ParamType[int]):
    name = "count"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        with suppress(ArithmeticError):
            number = Decimal(str(value))
            if 0 <= number < 10**100 and number == int(number):
                return int(number)
        raise click.BadParameter(f"{value!r} is not a whole number, 0 or more", ctx, param)


COUNT = _Count()  # Also takes 1e6 and 1_000_000.

seed_option = click.option("--seed", type=COUNT, help="Make the result repeatable.")
tol_option = click.option(
    "--tol", default=1e-10, show_default=True, help="The error allowed where a solver iterates."
)
damping_option = click.option(
    "--damping", default=0.85, show_default=True, help="The chance of following an arc."
)
top_option = click.option(
    "--top", type=COUNT, help="How many states to list; 0 is all.  [default: 20, or all with -o]"
)

_TABLE = [
    click.option("--header/--no-header", default=None, help="Whether row one names the columns."),
    click.option("--separator", metavar="CHARACTER", help="What stands between cells."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
]
_READING = [
    click.argument("file"),
    click.option("--directed/--undirected", default=None, help="Override what the file says."),
    click.option("--weight", metavar="COLUMN", help="The weights' name or position, or 'none'."),
    click.option("--source", metavar="COLUMN", help="The sources' name, or position from 0."),
    click.option("--target", metavar="COLUMN", help="The targets' name, or position from 0."),
    *_TABLE,
    click.option("--columns", is_flag=True, help="The matrix goes from column to row."),
    click.option("--format", metavar="NAME", help="The file's format, if it is not recognised."),
    click.option("--largest-class", is_flag=True, help="Keep only the largest class."),
    click.option("--fill-dead-ends", metavar="STATE", help="Link each dead end to this state."),
]
READING = ["directed", "weight", "source", "target", "header", "separator", "columns", "sheet"]
READING += ["format", "largest_class", "fill_dead_ends"]
_WRITING = [
    click.option("--json", "as_json", is_flag=True, help="Give the result as JSON."),
    click.option("-o", "--output", metavar="FILE", help="Write the result to this file."),
]


def read_graph(
    file: str, largest_class: bool, fill_dead_ends: str | None, **given: Any
) -> cw.Chain:
    """The chain that the reading options describe."""
    with working("Reading") if file != "-" else nullcontext():
        chain = cw.read(file, **reading_arguments(given))
    if chain.notes:
        note(f"{'standard input' if file == '-' else file}: {'; '.join(chain.notes)}")
    if fill_dead_ends is not None:
        chain = cw.fill_dead_ends(chain, to=distribution(chain, [fill_dead_ends]))
    return cw.largest_class(chain) if largest_class else chain


def reading_arguments(given: dict[str, Any]) -> dict[str, Any]:
    arguments = {name: value for name, value in given.items() if value is not None}
    if arguments.get("weight", "").lower() == "none":
        arguments["weight"] = None
    return arguments


def table_options(command: Decorated) -> Decorated:
    return _with_options(command, _TABLE)


def reading_options(command: Decorated) -> Decorated:
    return _with_options(command, _READING)


def reads_graph(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the reading options, and call it with the `chain` that they describe."""

    @functools.wraps(command)
    def with_chain(file: str, **given: Any) -> Any:
        chain = read_graph(file, **{name: given.pop(name) for name in READING})
        return command(chain=chain, **given)

    return reading_options(with_chain)


def writes_result(command: Command) -> Command:
    """Give a command ``--json`` and ``-o``, and call it with the `output` that they describe."""

    @functools.wraps(command)
    def with_output(as_json: bool, output: str | None, **given: Any) -> None:
        path = None if output in (None, "-") else user_path(output)
        command(output=Output(path, as_json), **given)

    return protects_input(_with_options(with_output, _WRITING))


def protects_input(command: Command) -> Command:
    """Refuse, before any work, an output that is the input or that has no folder."""

    @functools.wraps(command)
    def checked(**given: Any) -> None:
        files = given["file"] if isinstance(given["file"], tuple) else [given["file"]]
        for name in filter(None, map(given.get, ("output", "destination", "pages", "plot"))):
            path = user_path(name)
            for file in filter(None, [*files, given.get("other")]):
                with suppress(OSError):
                    if path.samefile(user_path(file)):
                        raise Refusal(f"{path} is the input; choose another name for the output")
            if not path.parent.is_dir():
                raise Refusal(f"cannot write {path}: there is no folder {path.parent}")
        command(**given)

    return checked


def _with_options(command: Decorated, options: Sequence[Callable[[Any], Any]]) -> Decorated:
    """Add arguments before the command's own, and options after them."""
    own = vars(command).pop("__click_params__", [])
    for option in reversed(options):
        command = option(command)
    # click lists parameters from the last to the first.
    arguments = [each for each in own if isinstance(each, click.Argument)]
    vars(command)["__click_params__"][:0] = arguments
    vars(command)["__click_params__"] += [each for each in own if each not in arguments]
    return command


def state(chain: cw.Chain | cw.Sequences, text: str) -> State:
    with suppress(ValueError):
        if text not in chain.states and str(int(text)) == text:
            return int(text)
    return text


def distribution(chain: cw.Chain, arguments: Sequence[str]) -> dict[State, float] | None:
    """States given as ``a``, ``a,b`` or ``a=2,b=1``. A whole label wins over either reading."""
    weights: dict[State, float] = {}
    for argument in arguments:
        is_one = argument in chain.states or argument.rpartition("=")[0] in chain.states
        for part in [argument] if is_one else map(str.strip, argument.split(",")):
            label, weight = state(chain, part), 1.0
            name, equals, number = part.rpartition("=")
            if label not in chain.states and equals and state(chain, name) in chain.states:
                with suppress(ValueError):
                    label, weight = state(chain, name), float(number)
            weights[label] = weights.get(label, 0) + weight
    return weights or None
