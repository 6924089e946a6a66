"""The findings in words."""

from chainwalk.core.wording import counted
from chainwalk.summary.findings import Findings

_PERIODS_SHOWN = 5


def facts(findings: Findings) -> dict[str, str]:
    """A short line under each of a few headings."""
    size = f"{counted(findings.n_states, 'state')}, {counted(findings.n_arcs, 'arc')}"
    if findings.n_self_loops:
        size += f" ({counted(findings.n_self_loops, 'self-loop')})"
    lines = {"Size": size + (", symmetric" if findings.is_symmetric else "")}
    if findings.is_irreducible:
        lines["Classes"] = "1 (irreducible)"
        lines["Period"] = "1 (ergodic)" if findings.is_ergodic else f"{max(findings.periods):,}"
        return lines
    lines["Classes"] = (
        f"{findings.n_classes:,}, of which {findings.n_recurrent_classes:,} recurrent; "
        f"the largest has {counted(findings.largest_class, 'state')}"
    )
    lines["Transient"] = counted(findings.n_transient_states, "state")
    periods = [f"{period:,} ({counted(n, 'class')})" for period, n in findings.periods.items()]
    lines["Periods"] = ", ".join(
        periods[:_PERIODS_SHOWN] + ["..."] * (len(periods) > _PERIODS_SHOWN)
    )
    lines["Dead ends"] = f"{findings.n_dead_ends:,}"
    lines["Traps"] = f"{findings.n_traps:,}"
    if findings.n_traps:
        largest = counted(findings.largest_trap, "state")
        lines["Traps"] += f" (groups that no arc leaves); the largest has {largest}"
    return lines
