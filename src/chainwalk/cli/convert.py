"""``chainwalk convert``"""

from __future__ import annotations

import click

import chainwalk as cw
from chainwalk.cli import options
from chainwalk.cli.messages import Refusal, note
from chainwalk.core.wording import counted


@click.command()
@options.protects_input
@options.reads_graph
@click.argument("destination", required=False)
@click.option("-o", "--output", metavar="FILE", help="The same as DESTINATION.")
@click.option("--to", metavar="FORMAT", help="The format to write, if the name does not tell.")
@click.option("--relabel", is_flag=True, help="Write labels that the format cannot hold as text.")
def convert(
    chain: cw.Chain, destination: str | None, output: str | None, to: str | None, relabel: bool
) -> None:
    """Write a graph in another format.

    DESTINATION ends in .csv, .tsv, .parquet, .mtx, .graphml, .gexf, .dot or .npz, and then
    perhaps in .gz, .bz2, .xz or .zst.
    """
    path = destination or output
    if path is None or (destination and output):
        raise Refusal("name one file to write, as in: chainwalk convert links.csv links.graphml")
    cw.write(chain, path, format=to, relabel=relabel)
    note(f"{path}: {counted(chain.n_states, 'state')}, {counted(chain.weights.nnz, 'arc')}")
