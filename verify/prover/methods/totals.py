"""Termwise comparison after a constant is written as a known sum, such as 1 as a total mass."""

from itertools import combinations

from verify.formula import ZERO, Expr
from verify.formula.logic import canonicalize, get_difference, relate
from verify.kernel import Sequent

from ..engine import Derivation, Proof, Search
from ..terms import list_comparisons, shorten_term, simplify_term
from .aggregates import prove_termwise, split_aggregates

_MAX_FACT_COUNT = 3


def prove_by_known_totals(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Cancel the part of the goal outside its sums against equal multiples of some facts."""
    conclusion = goal.conclusion
    if conclusion.op not in ("<", "<=", "=="):
        return None
    pairs, rest = split_aggregates(difference := get_difference(conclusion))
    if not pairs or (rest := shorten_term(rest)).value == 0:
        return None
    totals = _list_totals(search, goal, pairs[0][1])
    for count in range(len(totals), 0, -1):
        for group in combinations(totals, count):
            total = sum((simplify_term(rest / (count * y)) * x for x, y in group), ZERO)
            claim = canonicalize(relate(0, conclusion.op, difference - total))
            if proof := prove_termwise(search, goal.with_conclusion(claim), level):
                derivation = Derivation(search, goal, level)
                derivation.have(claim, proof=proof)
                return derivation.finish()
    return None


def _list_totals(search: Search, goal: Sequent, aggregate: Expr) -> list[tuple[Expr, Expr]]:
    """Return facts on one sum over the range of `aggregate`: the difference, and its constant."""
    functions = {name for name in goal.conclusion.variables if name.endswith("()")}
    totals = []
    for fact in list_comparisons(goal.context):
        if fact.op == "!=" or fact in search.derived or functions.isdisjoint(fact.variables):
            continue
        pairs, rest = split_aggregates(difference := get_difference(fact))
        shapes = [(x.op, x.args[2:]) for _, x in pairs]
        if shapes == [(aggregate.op, aggregate.args[2:])] and shorten_term(rest).value:
            totals.append((difference, shorten_term(rest)))
    return totals[:_MAX_FACT_COUNT]
