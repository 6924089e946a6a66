"""Time chainwalk beside the installed peers, check that they agree, and print the ratios."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

import chainwalk as cw
from benchmarks.graphs import Missing

SUITES = ["walks", "ranking", "edge_lists", "formats", "structure", "exact", "sampling"]
SUITES += ["crawling", "learning", "processes"]
MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}")
    parser.add_argument("--states", type=int, default=1_000_000, help="size of generated graphs")
    parser.add_argument("--file", type=Path, action="append", default=[], help="a further graph")
    parser.add_argument("--site", type=Path, default=MANUAL, help="a folder of HTML to serve")
    parser.add_argument("--pecanpy", metavar="PYTHON", help="an interpreter that has PecanPy")
    parser.add_argument("--graph-tool", metavar="PYTHON", help="an interpreter that has graph-tool")
    parser.add_argument("--every-peer", action="store_true", help="at damping 0.99 too (slow)")
    settings = parser.parse_args()
    if unknown := set(settings.suites) - set(SUITES):
        parser.error(f"unknown suite {unknown.pop()!r}")
    settings.files = {
        path.name: lambda path=path: cw.read(path).weights.copy() for path in settings.file
    }
    print("| Job | chainwalk | Peers (their time over ours) | Target |\n|---|---|---|---|")
    for suite in settings.suites or SUITES:
        for job in import_module(f"benchmarks.{suite}").jobs(settings):
            try:
                print(job(), flush=True)
            except Missing as missing:
                print(f"skipped for want of {missing}", file=sys.stderr)


if __name__ == "__main__":
    main()
