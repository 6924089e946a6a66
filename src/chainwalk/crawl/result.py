"""What a crawl found, and how far it can be trusted."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from chainwalk.core.arrays import Flags
from chainwalk.core.chain import Chain, arcs_of, is_dead_end
from chainwalk.core.results import Estimate, StateVector
from chainwalk.core.states import States
from chainwalk.core.wording import counted
from chainwalk.crawl.pages import Status
from chainwalk.crawl.policy import LinkPolicy
from chainwalk.crawl.surfing import InDegrees, JumpRule
from chainwalk.ranking.exact import pagerank

if TYPE_CHECKING:
    import polars as pl

_LINKS_UNKNOWN = Status.NOT_FETCHED, Status.FAILED, Status.DISALLOWED, Status.EXTERNAL


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Crawl:
    """Any function that takes a chain takes this too.

    Attributes
    ----------
    chain
        The links seen, among the pages that were fetched or linked to.
    status, detail
        For each page, in the order of the states: "ok", "broken", "not HTML", "failed",
        "disallowed" or "not fetched" (under some policies also "external" or "redirect"); and
        the cause.
    stopped_by
        What cut the crawl short, or None.
    visits, in_degree
        The surfer's estimates, or None under another strategy.
    """

    chain: Chain
    start: str
    status: list[Status]
    detail: list[str]
    policy: LinkPolicy
    stopped_by: str | None
    n_external_links: int
    n_nofollow_links: int
    n_folded: int
    damping: float
    jump_to: JumpRule
    visits: Estimate | None = None
    in_degree: InDegrees | None = None

    @property
    def not_fetched(self) -> States:
        """The pages whose links are unknown. In `chain` they look like dead ends."""
        return self.chain.states.take(self._is_unknown)

    @property
    def dead_ends(self) -> States:
        """The pages that are known to have no link."""
        return self.chain.states.take(is_dead_end(self.chain) & ~self._is_unknown)

    @property
    def teleport(self) -> str | None:
        """The argument of `pagerank` that stands for the rule `jump_to`."""
        return self.start if self.jump_to == "seeds" else None

    def pagerank(self) -> StateVector:
        """PageRank solved on the links seen, under the crawl's damping and rule for jumps."""
        return pagerank(self.chain, damping=self.damping, teleport=self.teleport)

    def pages(self) -> pl.DataFrame:
        """A row for each page."""
        import polars as pl

        arcs = arcs_of(self.chain)
        return pl.DataFrame(
            {
                "state": list(self.chain.states),
                "status": list(map(str, self.status)),
                "detail": [detail or None for detail in self.detail],
                "links_in": arcs.in_degrees(),
                "links_out": arcs.out_degrees(),
            }
        )

    def summary(self) -> list[str]:
        """A few lines on what was found, what was left out, and under what policy."""
        kinds = ", ".join(f"{n:,} {status}" for status, n in Counter(self.status).most_common())
        links = counted(len(arcs_of(self.chain).targets), "link")
        unknown = len(self.not_fetched)
        ending = f"cut short by {self.stopped_by}" if self.stopped_by else "no budget cut it short"
        return [
            f"{counted(self.chain.n_states, 'page')} ({kinds}) and {links}; {ending}",
            f"{counted(len(self.dead_ends), 'true dead end')}; "
            f"{counted(unknown, 'page')} whose links are unknown",
            f"{counted(self.n_external_links, 'external link')}, "
            f"{counted(self.n_nofollow_links, 'nofollow link')}, "
            f"{counted(self.n_folded, 'address')} folded into another",
            f"link policy: {self.policy}",
        ]

    @property
    def _is_unknown(self) -> Flags:
        return np.array([status in _LINKS_UNKNOWN for status in self.status])

    def __chain__(self) -> Chain:
        return self.chain

    def __repr__(self) -> str:
        return "\n".join([f"Crawl from {self.start}", *self.summary()])
