"""Solving the equations among some facts, so that sample points can lie on them."""

from collections.abc import Iterator, Mapping
from itertools import islice

from verify.formula import Expr, NoDerivativeError, Range, derivative, node, substitute, variable
from verify.formula.logic import canonicalize, get_difference
from verify.kernel import Context
from verify.kernel.atoms import are_equal

from .terms import simplify_term, solve_linear

_MAX_PARAMETERIZATIONS = 4


def list_parameterizations(context: Context, spans: Mapping[str, Range]) -> list[dict[str, Expr]]:
    """Return ways to write some variables in terms of the others, one for each equation solved.

    Each value may use the variables that come before it in its dictionary.
    """
    differences = [
        get_difference(fact)
        for fact in context.facts
        if fact.op == "==" and fact.args[0] is not fact.args[1]
        if any(side.is_elementary for side in fact.args)
    ]
    return list(islice(_solve_system(differences, spans), _MAX_PARAMETERIZATIONS))


def _solve_system(differences: list[Expr], spans: Mapping[str, Range]) -> Iterator[dict[str, Expr]]:
    if not differences:
        yield {}
        return
    first, *rest = differences
    names = sorted(first.variables & spans.keys(), key=lambda name: (spans[name].integer, name))
    solved = [(name, x[1]) for name in names if (x := solve_linear(first, variable(name)))]
    solved = solved or [(name, x) for name in names for x in _solve_quadratic(first, name)]
    if not solved:
        yield from _solve_system(rest, spans)
    for name, root in solved:
        remaining = [canonicalize(substitute(x, {name: root})) for x in rest]
        for solutions in _solve_system(remaining, spans):
            yield solutions | {name: root}


def _solve_quadratic(difference: Expr, name: str) -> list[Expr]:
    """Return the roots in `name`, if the numerator of `difference` has degree 1 or 2 in it."""
    if not difference.is_elementary:
        return []
    normal = simplify_term(difference)
    numerator = normal.args[0] if normal.op == "/" else normal
    try:
        slope = simplify_term(derivative(numerator, name))
        curvature = simplify_term(derivative(slope, name))
    except NoDerivativeError:
        return []
    if name in curvature.variables:
        return []
    c, b = (simplify_term(substitute(x, {name: 0})) for x in (numerator, slope))
    x = variable(name)
    if not are_equal(numerator, c + b * x + curvature * x**2 / 2):
        return []  # It has a corner, as abs(x) does, although its curvature is constant.
    if curvature.value == 0:
        return [] if b.value == 0 else [canonicalize(-c / b)]
    root = node("sqrt", b**2 - 2 * curvature * c)
    return [canonicalize((sign * root - b) / curvature) for sign in (1, -1)]
