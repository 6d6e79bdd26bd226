"""Positivity of an integral of function variables whose body is positive on part of the range."""

from verify.formula import ZERO, Expr, node
from verify.formula.logic import is_finite
from verify.formula.tree import apply_binder
from verify.kernel import Sequent
from verify.kernel.axioms import create_index
from verify.kernel.axioms.aggregates import set_bounds

from ...engine import Derivation, Proof, Search
from ..propositional import prove_by_propositional_logic


def prove_integral_positive(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Prove `0 < integral` from a fact on a subinterval, or from another positive integral."""
    integral = _get_positive_term(goal.conclusion) if goal.conclusion.op == "<" else ZERO
    functions = {name for name in integral.variables if name.endswith("()")}
    if integral.op != "integral" or not functions or level > 1:
        return None
    for fact in reversed(goal.context.facts):
        if functions.isdisjoint(fact.variables):
            continue
        derivation, other = Derivation(search, goal, level), _get_positive_term(fact)
        if other.op == "integral" and other.args[2:] == integral.args[2:]:
            is_applied = derivation.apply(["support", integral, other, _find_exception(goal)])
        elif _is_body_positive(fact, integral):
            is_applied = _add_part_signs(derivation, integral, *fact.args[2].args)
        else:
            continue
        if is_applied and (proof := prove_by_propositional_logic(search, derivation.goal, 0)):
            return derivation.close(proof)
    return None


def _get_positive_term(proposition: Expr) -> Expr:
    """Return t for `0 < t` or for `t == c` with a constant c > 0, and otherwise zero."""
    if proposition.op == "<" and proposition.args[0].value == 0:
        return proposition.args[1]
    is_positive = proposition.op == "==" and (proposition.args[1].value or 0) > 0
    return proposition.args[0] if is_positive else ZERO


def _find_exception(goal: Sequent) -> Expr:
    """Return c from the latest fact `forall x: x != c implies ...`, and otherwise zero."""
    for fact in reversed(goal.context.facts):
        if fact.op == "forall" and fact.args[0].op == "or":
            case, index = fact.args[0].args[0], fact.args[1]
            is_exception = case.op == "==" and case.args[0] is index
            if is_exception and index.name not in case.args[1].variables:
                return case.args[1]
    return ZERO


def _is_body_positive(fact: Expr, integral: Expr) -> bool:
    """Return whether `fact` states that the body of `integral` is positive on an open interval."""
    if fact.op != "forall" or fact.args[2].name != "()":
        return False
    index = create_index(fact, integral)
    return _get_positive_term(apply_binder(fact, index)) is apply_binder(integral, index)


def _add_part_signs(derivation: Derivation, integral: Expr, low: Expr, high: Expr) -> bool:
    """Split `integral` at `low` and `high`: the part between them is positive, the rest >= 0."""
    if not derivation.have(node("converges", integral)):
        return False
    for side, cut in enumerate((low, high)):
        start, end = integral.args[2:]
        if cut is integral.args[2 + side]:
            continue
        if not (is_finite(cut) and derivation.apply(["split-range", integral, cut])):
            return False
        parts = set_bounds(integral, start, cut), set_bounds(integral, cut, end)
        if not derivation.apply(["termwise", parts[side], ">="]):
            return False
        integral = parts[1 - side]
    return derivation.apply(["termwise", integral, ">"])
