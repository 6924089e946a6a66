"""What networkx reads each time that it is imported. This module must import nothing heavy."""

from typing import Any

_NOTES = {
    "pagerank": "The L1 error is proven to be at most 1e-10, or `tol` if that is smaller.",
    "kemeny_constant": "Accurate also where the graph is nearly disconnected.",
    "is_aperiodic": "Takes linear time.",
    "attracting_components": "Components come in the order of their first nodes.",
    "number_attracting_components": "Takes linear time.",
}


def get_info() -> dict[str, Any]:
    return {
        "backend_name": "chainwalk",
        "project": "chainwalk",
        "package": "chainwalk",
        "short_summary": "Random walks on graphs, with proven accuracy.",
        "functions": {name: {"additional_docs": note} for name, note in _NOTES.items()},
    }
