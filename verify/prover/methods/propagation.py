"""Constant bounds on variables that interval arithmetic derives from a fact relating several."""

from verify.formula import Expr, variable
from verify.formula.logic import canonicalize, negate, relate
from verify.kernel import Sequent

from ..engine import Derivation, Proof, Search
from ..terms import list_comparisons

_BOUNDS = [2**exponent for exponent in range(11)]


def prove_by_propagation(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Bound each unbounded variable of the conclusion where a fact allows it, and finish."""
    derivation = Derivation(search, goal, level)
    for name in sorted(x for x in goal.conclusion.variables if not x.endswith("()")):
        span = goal.context.get_range(name)
        facts = [
            fact
            for fact in list_comparisons(goal.context)
            if fact.op != "!=" and name in fact.variables and variable(name) not in fact.args
        ]
        for sign, end in ((-1, span.low), (1, span.high)):
            if end is None:
                _ = any(_add_bound(derivation, name, sign, fact) for fact in facts)
    return None if derivation.goal == goal else derivation.finish()


def _add_bound(derivation: Derivation, name: str, sign: int, fact: Expr) -> bool:
    """Add the tightest of `_BOUNDS`, times `sign`, beyond which `fact` evidently fails."""
    left, right = fact.args
    failures = [relate(left, ">", right), *[relate(left, "<", right)] * (fact.op == "==")]
    op = "<=" if sign > 0 else ">="
    claims = [canonicalize(relate(variable(name), op, sign * bound)) for bound in _BOUNDS]
    context = derivation.goal.context
    for failure in failures:
        if context.extend(negate(claims[-1])).is_evident(failure):
            claim = next(x for x in claims if context.extend(negate(x)).is_evident(failure))
            inner = derivation.branch(claim)
            proof = inner.apply(["contradiction"]) and inner.have(failure, 0) and inner.finish(0)
            return bool(proof) and derivation.have(claim, proof=proof or None)
    return False
