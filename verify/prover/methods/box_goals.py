"""Goals that are inequalities on a box as they stand, for which the other methods are a detour."""

from verify.formula import subterms, variable
from verify.kernel import Sequent

from ..engine import Proof, Search
from ..terms import list_comparisons
from .boxes import prove_on_box

_MAX_VARIABLE_COUNT = 2
# The box search needs this many more levels than the general methods for a routine goal.
_EXTRA_LEVEL_COUNT = 2


def prove_box_goal(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Try the box search on a transcendental inequality whose variables no fact relates."""
    conclusion, names = goal.conclusion, goal.conclusion.variables
    if not level or conclusion.op not in ("<", "<=") or not 0 < len(names) <= _MAX_VARIABLE_COUNT:
        return None
    if not all(side.is_elementary for side in conclusion.args):
        return None
    terms = [term for term in subterms(conclusion) if term.variables]
    if any(term.op in ("floor", "ceil") for term in terms):
        return None  # Subdivision stalls at each jump.
    is_transcendental = any(
        term.op in ("exp", "log") or (term.op == "^" and term.args[1].variables) for term in terms
    )
    is_related = len(names) > 1 and any(
        fact.variables >= names for fact in list_comparisons(goal.context)
    )
    has_integer = any(goal.context.is_integer(variable(name)) for name in names)
    if is_related or has_integer or not is_transcendental:
        return None
    return prove_on_box(search, goal, level + _EXTRA_LEVEL_COUNT)
