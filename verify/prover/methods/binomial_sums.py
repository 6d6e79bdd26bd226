"""Sums that are a constant multiple of the binomial theorem."""

from verify.formula import ONE, ZERO, Expr, node, replace, subterms
from verify.formula.logic import canonicalize
from verify.formula.parser import expand_abbreviations
from verify.kernel import Sequent

from ..engine import Derivation, Proof, Search
from ..terms import simplify_term
from .sums.terms import finish_with_value, list_sums, open_body


def prove_by_binomial_theorem(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Replace a sum of w*binomial(n, k)*x^k*y^(n - k) over k in 0..n by w*(x + y)^n."""
    for term in list_sums(goal, "sum") if level else ():
        if term.args[2] is not ZERO or (match := _match_body(goal, term)) is None:
            continue
        factor, values = match
        derivation = Derivation(search, goal, level)
        if derivation.apply(["series", "binomial", values]):
            standard = next(reversed(derivation.goal.context.facts)).args[0]
            if standard is term or derivation.apply(["termwise", term, "==", factor, standard]):
                return finish_with_value(derivation, term)
    return None


def _match_body(goal: Sequent, term: Expr) -> tuple[Expr, dict[str, Expr]] | None:
    """Return w, and the values of n, x and y. The kernel checks that they fit the body."""
    _, index, body = open_body(goal.context, term)
    count = term.args[3]
    powers = [x for x in subterms(body) if x.op == "^" and index.name in x.args[1].variables]
    if count.op == "oo" or not any(x.op == "rgamma" for x in subterms(body)):
        return None
    values = {"n": count, "x": ONE, "y": ONE}
    for power in powers:
        name = "x" if power.args[1] is index else "y"
        if name == "y" and simplify_term(power.args[1] + index - count) is not ZERO:
            return None
        values[name] = power.args[0] if values[name] is ONE else values[name] * power.args[0]
    coefficient = canonicalize(expand_abbreviations(node("binomial", count, index)))
    factor = replace(body, dict.fromkeys([coefficient, *powers], ONE))
    is_constant = not any(index.name in x.variables for x in (factor, *values.values()))
    return (factor, values) if is_constant else None
