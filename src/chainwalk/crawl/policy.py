"""Which links count. This moves a ranking far more than any solver does."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class LinkPolicy:
    """By default, each distinct followed link between two different pages counts once.

    Attributes
    ----------
    repeats
        Weigh a link by the number of its anchors.
    self_links, nofollow
        Count links from a page to itself, and links or pages marked ``nofollow``.
    external
        Keep links that leave the scope, as dead ends. Their targets are never fetched.
    broken
        Keep a broken or non-HTML target, as a dead end.
    redirects, canonical
        Fold a redirect into its target, and a page into its in-scope ``rel=canonical``.
    """

    repeats: bool = False
    self_links: bool = False
    nofollow: bool = False
    external: bool = False
    broken: bool = True
    redirects: bool = True
    canonical: bool = True

    def __str__(self) -> str:
        def kept(links: str, flag: bool) -> str:
            return f"{links} {'kept' if flag else 'left out'}"

        clauses = [
            "every anchor counts" if self.repeats else "each distinct link counts once",
            "fragments dropped",
            kept("self-links", self.self_links),
            kept("nofollow", self.nofollow),
            kept("external links", self.external),
            kept("broken and non-HTML targets", self.broken),
            f"redirects {'folded' if self.redirects else 'kept as pages'}",
            f"rel=canonical {'honoured' if self.canonical else 'ignored'}",
        ]
        return ", ".join(clauses)
