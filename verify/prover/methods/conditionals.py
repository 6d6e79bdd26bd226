"""Unit propagation through the facts that are conditional on convergence.

The other methods cannot start from such a fact, as it is what makes the goal's terms defined.
"""

from verify.formula import Expr
from verify.formula.logic import negate
from verify.kernel import Sequent

from ..engine import Derivation, Proof, Search
from .logic import is_satisfied


def prove_by_conditionals(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Add B from each fact `converges(S) implies B` where S is known to converge, and finish."""
    derivation = Derivation(search, goal, level)
    while (unit := _find_unit(derivation.goal)) is not None:
        fact, index = unit
        premise = negate(fact.args[1 - index])
        if not (derivation.have(premise, 0) and derivation.apply(["cases", fact], 0, index)):
            return None
    return derivation.finish() if derivation.goal != goal else None


def _find_unit(goal: Sequent) -> tuple[Expr, int] | None:
    """Return an open fact with two cases, one of them `not converges`, and the other's index."""
    for fact in goal.context.facts:
        for index, case in enumerate(fact.args if fact.op == "or" and len(fact.args) == 2 else ()):
            is_excluded = (
                case.op == "not"
                and case.args[0].op == "converges"
                and case.args[0].args[0] in goal.context.defined
            )
            if is_excluded and not is_satisfied(fact, goal):
                return fact, 1 - index
    return None
