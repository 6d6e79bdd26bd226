"""An inequality between two terms of one shape, from inequalities between their parts."""

from verify.formula import ONE, Expr, node
from verify.formula.logic import canonicalize, negate, relate
from verify.kernel import Sequent

from ..engine import Derivation, Proof, Search
from .signs import seems_false


def prove_by_congruence(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Compare the arguments of exp, log or a power, or the factors of a product or quotient."""
    conclusion = goal.conclusion
    if conclusion.op not in ("<", "<=") or level > 1:
        return None
    left, right = conclusion.args
    if ONE in (left, right) and (power := right if left is ONE else left).op == "^":
        sides = [node("^", ONE, power.args[1]) if x is ONE else x for x in (left, right)]
        derivation = Derivation(search, goal, 0)
        is_compared = derivation.apply(["monotone", sides[0], conclusion.op, sides[1], 1])
        return derivation.finish() if is_compared else None
    if left.op != right.op or left.value is not None or right.value is not None:
        return None
    if left.op in ("*", "/"):
        return _compare_factors(search, goal) if level or _seems_ordered(search, goal) else None
    if left.op in ("+", "-") and left.args[0] is right.args[0] and left.args[0].value is not None:
        smaller, larger = (left.args[1], right.args[1])[:: 1 if left.op == "+" else -1]
        derivation = Derivation(search, goal, 0)
        is_compared = smaller.op == larger.op and derivation.have(
            relate(smaller, conclusion.op, larger)
        )
        return derivation.finish() if is_compared else None
    if left.op in ("exp", "log", "^"):
        for direction in (1, -1) if left.op == "^" else (1,):
            if proof := search.apply(goal, ["monotone", left, conclusion.op, right, direction], 0):
                return proof
    return None


def _seems_ordered(search: Search, goal: Sequent) -> bool:
    """Return False if sample points contradict the comparison of two elementary factors."""
    left, right = goal.conclusion.args
    (a, b), (c, d) = left.args, right.args
    return not any(
        seems_false(search, goal.with_conclusion(relate(smaller, "<=", larger)))
        for smaller, larger in ((a, c), (b, d) if left.op == "*" else (d, b))
        if smaller is not larger and smaller.is_elementary and larger.is_elementary
    )


def _compare_factors(search: Search, goal: Sequent) -> Proof | None:
    """Use c*d - a*b == (c - a)*b + c*(d - b), or c/d - a/b == (c - a)/b + c*(b - d)/(b*d)."""
    conclusion, is_positive = goal.conclusion, goal.context.is_positive
    (a, b), (c, d) = (side.args for side in conclusion.args)
    is_product = conclusion.args[0].op == "*"
    weights = (b, c) if is_product else (node("/", ONE, b), node("/", c, node("*", b, d)))
    pairs = ((a, c), (b, d) if is_product else (d, b))
    parts = [(x, pair) for x, pair in zip(weights, pairs, strict=True) if pair[0] is not pair[1]]
    if not all(is_positive(weight, strict=False) for weight, _ in parts):
        return None
    derivation = Derivation(search, goal, 0)
    summands: list[list[object]] = [[ONE, [negate(conclusion)], ONE]]
    for weight, (smaller, larger) in parts:
        fact = _add_comparison(derivation, smaller, conclusion.op, larger)
        if fact is None:
            return None
        summands.append([weight, [fact], ONE])
        if fact.op == "<" and goal.context.is_integer(larger - smaller):
            summands.append([weight, [], ONE])  # The kernel reads this fact as a gap of 1.
    if not derivation.apply(["contradiction"]):
        return None
    return derivation.close(search.apply(derivation.goal, ["combine", summands], 0))


def _add_comparison(derivation: Derivation, left: Expr, relation: str, right: Expr) -> Expr | None:
    """Add and return `left relation right`, or failing that `left <= right`."""
    facts = (canonicalize(relate(left, op, right)) for op in dict.fromkeys((relation, "<=")))
    return next((fact for fact in facts if derivation.have(fact)), None)
