"""Time the functions and commands that take a graph, and each way in, on awkward shapes.

It lists the calls on a ten-state chain that take over a millisecond, those that slow down by more
than the job's size when a graph grows tenfold, and those that a peer does sooner.
"""

import argparse
import tempfile
import time
import warnings
from contextlib import chdir, redirect_stdout, suppress
from functools import partial
from pathlib import Path

import networkx as nx
from click.testing import CliRunner

import chainwalk as cw
from benchmarks import calls, rivals
from benchmarks.graphs import Missing
from benchmarks.shapes import SHAPES, Forms
from chainwalk.cli import main as command_line

# Tenfold size may cost up to this much more, which allows for caches and logarithms.
MOST_GROWTH = 25
NOTICEABLE = 0.1
COMMANDS = [
    "analyze",
    "rank -o out.csv",
    "rank --method walk",
    "stationary --all",
    "hit --to p0",
    "propagate --steps 10",
    "walk --per-state 1 --steps 10 -o out.txt",
    "convert out.gexf",
    "plot -o out.png",
    "report -o out.html",
]


def seconds_for(call, make):
    """The least time, with a new argument for each run; None if the call is refused."""
    times = []
    while len(times) < 2 or (len(times) < 20 and sum(times) < 0.1):
        argument, began = make(), time.perf_counter()
        try:
            call(argument)
        except (cw.ChainwalkError, nx.NetworkXError):
            return None
        times.append(time.perf_counter() - began)
        if times[-1] > 1:
            break
    return min(times)


def run(command, file):
    name, *options = command.split()
    with chdir(file.parent):
        done = CliRunner().invoke(command_line, [name, file.name, *options], catch_exceptions=False)
    if done.exit_code:
        raise cw.InputError(done.stderr)


def our_jobs(with_dense):
    chains = calls.EXACT | calls.OTHERS | (calls.DENSE if with_dense else {})
    return (
        {name: ("chain", call) for name, call in chains.items()}
        | {name: job[:2] for name, job in rivals.JOBS.items()}
        | {f"chainwalk {command}": ("file", partial(run, command)) for command in COMMANDS}
    )


def time_all(shape, states, only):
    with tempfile.TemporaryDirectory() as folder:
        forms, times = Forms(SHAPES[shape](states), Path(folder)), {}
        for name, (form, call) in our_jobs(states <= 1_000).items():
            if not only or name in only:
                make = partial(getattr, forms, form) if form else lambda: forms
                times[name] = seconds_for(call, make)
        for name, (_, _, peers) in rivals.JOBS.items():
            for peer, call in peers.items() if times.get(name) else ():
                if states > rivals.MOST_STATES.get((peer, shape), states):
                    continue
                with suppress(Missing, ValueError, RuntimeError):  # The peer is absent, or fails.
                    theirs = seconds_for(call, lambda: forms)
                    if theirs and theirs < times[name]:
                        say(shape, states, name, f"{times[name]:.2g} s, {peer} {theirs:.2g} s")
    return times


def say(shape, states, name, finding):
    print(f"{shape}, {states:,}, {name}: {finding}", flush=True)


def survey(shape, states, only):
    with redirect_stdout(None):
        time_all(shape, 10, only)  # This compiles.
    for name, seconds in time_all(shape, 10, only).items():
        if (name in calls.EXACT or name in calls.DENSE) and (seconds or 0) > 1e-3:
            say(shape, 10, name, f"{seconds * 1e3:.1f} ms")
    _, small, large = (time_all(shape, size, only) for size in (1_000, states, 10 * states))
    for name, seconds in large.items():
        if seconds and small[name] and seconds > max(NOTICEABLE, MOST_GROWTH * small[name]):
            say(shape, 10 * states, name, f"{seconds:.2g} s, from {small[name]:.2g} s at a tenth")
        elif small[name] and not seconds:
            say(shape, 10 * states, name, "refused")
    slowest = sorted(large.items(), key=lambda item: -(item[1] or 0))[:6]
    say(
        shape,
        10 * states,
        "slowest",
        ", ".join(f"{job} {took or 0:.2g} s" for job, took in slowest),
    )


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.survey", description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"any of {', '.join(SHAPES)}")
    parser.add_argument("--states", type=int, default=10_000, help="the smaller of the two sizes")
    parser.add_argument("--only", action="append", metavar="JOB", help="time this job alone")
    settings = parser.parse_args()
    warnings.simplefilter("ignore")
    for shape in settings.shapes or SHAPES:
        survey(shape, settings.states, settings.only)


if __name__ == "__main__":
    main()
