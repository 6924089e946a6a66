"""The command line: parse, call, print.

Commands import the library only when they run, so that ``--help`` answers at once.
"""

import warnings
from typing import Any

import click

from chainwalk.cli.analyze import analyze
from chainwalk.cli.convert import convert
from chainwalk.cli.crawl import crawl
from chainwalk.cli.experiment import experiment
from chainwalk.cli.fit import fit
from chainwalk.cli.hit import hit
from chainwalk.cli.messages import Refusal, in_command_terms, note, without_passwords
from chainwalk.cli.plot import plot, report
from chainwalk.cli.propagate import propagate
from chainwalk.cli.rank import rank
from chainwalk.cli.stationary import stationary
from chainwalk.cli.walk import walk
from chainwalk.core.errors import ChainwalkError, MixingWarning


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("always", MixingWarning)
            warnings.showwarning = _show_warning
            try:
                return super().invoke(ctx)
            except ChainwalkError as error:
                raise Refusal(in_command_terms(str(error))) from None
            except click.exceptions.NoArgsIsHelpError:
                raise
            except click.UsageError as error:
                raise click.UsageError(
                    without_passwords(error.format_message()), error.ctx
                ) from None
            except MemoryError:
                raise Refusal("there is not enough memory for this job") from None


def _show_warning(message: Warning | str, *details: Any, **more_details: Any) -> None:
    if str(message).startswith("Glyph "):  # matplotlib warns of each character.
        warnings.filterwarnings("ignore", "Glyph ")
        message = "no font has some of the labels' characters; install one such as Noto Sans CJK"
    note(f"Warning: {in_command_terms(str(message))}")


@click.group(
    cls=_Commands,
    commands=[
        analyze,
        convert,
        crawl,
        experiment,
        fit,
        hit,
        plot,
        propagate,
        rank,
        report,
        stationary,
        walk,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="chainwalk")
def main() -> None:
    """Random walks on graphs: structure, ranking and simulation.

    Each command reads a graph FILE, plain or compressed; - is standard input.
    """
