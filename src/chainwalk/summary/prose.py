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
    else:
        lines |= _reducible_facts(findings)
    if findings.mixing_time is not None:
        steps = counted(findings.mixing_time, "step")
        lines["Mixing"] = f"within 1/4 of stationary after {steps}, from the worst start"
    return lines


def _reducible_facts(findings: Findings) -> dict[str, str]:
    periods = [f"{period:,} ({counted(n, 'class')})" for period, n in findings.periods.items()]
    lines = {
        "Classes": f"{findings.n_classes:,}, of which {findings.n_recurrent_classes:,} recurrent; "
        f"the largest has {counted(findings.largest_class, 'state')}",
        "Transient": counted(findings.n_transient_states, "state"),
        "Periods": ", ".join(periods[:_PERIODS_SHOWN] + ["..."] * (len(periods) > _PERIODS_SHOWN)),
        "Dead ends": f"{findings.n_dead_ends:,}",
        "Traps": f"{findings.n_traps:,}",
    }
    if findings.steps_to_end:
        lines["Transient"] += (
            f"; a walker from a random state spends {findings.steps_to_end:.4g} steps in them"
        )
    if findings.share_in_dead_ends:
        lines["Dead ends"] += f"; {findings.share_in_dead_ends:.1%} of walkers end in one"
    if findings.n_traps:
        largest = counted(findings.largest_trap, "state")
        lines["Traps"] += f" (groups that no arc leaves); the largest has {largest}"
    return lines
