"""``chainwalk walk``"""

from __future__ import annotations

import json
import re
import shutil
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

import chainwalk as cw
from chainwalk.cli import options
from chainwalk.cli.messages import Refusal, note, shows_progress
from chainwalk.cli.output import Output
from chainwalk.core.wording import counted

if TYPE_CHECKING:
    from chainwalk.walks.stepping import DeadEndRule

_BREAKS_A_WORD = r"\s\x00-\x1f\x7f-\x9f"


@click.command()
@options.writes_result
@options.reads_graph
@click.option("--steps", type=options.COUNT, default=20, show_default=True)
@click.option("--walkers", type=options.COUNT, default=1, show_default=True)
@click.option("--start", multiple=True, metavar="STATES", help="Start at a, a,b or a=2,b=1.")
@click.option(
    "--at-dead-end",
    type=click.Choice(["stay", "stop", "restart"]),
    default="stay",
    show_default=True,
)
@click.option("--per-state", type=options.COUNT, help="So many walks from each state, as a corpus.")
@click.option("--restart", default=0.0, help="The chance of a jump to the start at each step.")
@click.option("--non-backtracking", is_flag=True, help="Do not step straight back.")
@click.option("-p", "--p", "p", default=1.0, help="node2vec: a step back weighs 1/p.")
@click.option("-q", "--q", "q", default=1.0, help="node2vec: a step away weighs 1/q.")
@options.seed_option
def walk(
    chain: cw.Chain,
    output: Output,
    steps: int,
    walkers: int,
    start: tuple[str, ...],
    at_dead_end: DeadEndRule,
    per_state: int | None,
    restart: float,
    non_backtracking: bool,
    p: float,
    q: float,
    seed: int | None,
) -> None:
    """Simulate walks, and write one on each line."""
    from chainwalk.core.threads import Crew
    from chainwalk.walks.biased import Bias
    from chainwalk.walks.corpus import Corpus

    if per_state is not None:
        if start or walkers != 1 or restart:
            raise Refusal("--per-state sets the starts; leave out --start, --walkers and --restart")
        walkers = per_state * chain.n_states
    starts = options.distribution(chain, start)
    corpus = Corpus(
        chain,
        steps,
        start=starts,
        walkers=walkers,
        at_dead_end=at_dead_end,
        bias=Bias.of(restart, non_backtracking, p, q),
        from_each_state=per_state is not None,
        rng=seed,
    )
    _require_room(output, walkers, steps)
    progress = shows_progress() and output.path is not None
    crew = Crew(progress=progress, title="Walking", total=walkers * steps)
    with crew, output.stream() as stream:
        if output.as_json:
            stream.write(b'{"walks": [[')
            stream.writelines(corpus.text([*map(json.dumps, chain.states)], ", ", "],\n[", crew))
            stream.write(b']], "n_met_dead_end": %d}\n' % corpus.n_met_dead_end)
        else:
            stream.writelines(corpus.text(_as_words(chain), " ", "\n", crew))
            stream.write(b"\n")
    if corpus.n_met_dead_end:
        met = f"{corpus.n_met_dead_end:,} of {counted(walkers, 'walker')} met a dead end"
        note(f"{met} (--at-dead-end={at_dead_end})")


def _as_words(chain: cw.Chain) -> list[str]:
    words = [str(state) for state in chain.states]
    if not re.search(f"[{_BREAKS_A_WORD}]", "".join(words)):
        return words
    note("some labels hold white space, so it and % are written as in a URL: New%20York")
    return [re.sub(f"[%{_BREAKS_A_WORD}]", lambda found: quote(found[0]), word) for word in words]


def _require_room(output: Output, walkers: int, steps: int) -> None:
    from chainwalk.core.memory import require_memory

    states = walkers * (steps + 1)
    paths = f"the paths of {counted(walkers, 'walker')} over {counted(steps, 'step')}"
    if output.path is None:  # Text for a terminal or a pipe is bounded as `cw.walk` is.
        require_memory(4 * states, paths, "ask for fewer, or stream them to a file with -o")
    elif output.path.is_file() or not output.path.exists():
        free = shutil.disk_usage(output.path.parent).free
        if 2 * states > free:
            raise Refusal(
                f"{paths} would take at least {2 * states / 1e9:,.1f} GB, "
                f"and {free / 1e9:,.1f} GB is free for {output.path}; ask for fewer"
            )
