"""Convergence and divergence of series and infinite products."""

from collections.abc import Iterator

from flint import fmpq

from verify.formula import Expr, node, number, replace, subterms
from verify.formula.logic import canonicalize, is_finite
from verify.formula.tree import INFINITY, NEGATIVE_INFINITY, ZERO, apply_binder
from verify.kernel import Context, Sequent
from verify.kernel.axioms import create_index
from verify.kernel.axioms.aggregates import create_shifted, set_bounds

from ...engine import Derivation, Proof, Search
from ...terms import split_parity
from .closed_forms import add_closed_form
from .terms import open_body

_EXPONENTS = (fmpq(3, 2), fmpq(33, 32), fmpq(1025, 1024))


def prove_series_convergence(search: Search, goal: Sequent, level: int) -> Proof | None:
    series = goal.conclusion.args[0] if goal.conclusion.op == "converges" else ZERO
    if series.op not in ("sum", "product") or all(map(is_finite, series.args[2:])):
        return None
    for step in _propose_steps(series, goal.context):
        derivation = Derivation(search, goal, level)
        if derivation.apply(step) and (proof := derivation.finish(0)):
            return proof
    derivation = Derivation(search, goal, level)
    if series.args[2] is NEGATIVE_INFINITY and is_finite(series.args[3]):
        # Reflecting the reflected series gives the series again, up to normal form.
        reflected = canonicalize(create_shifted(series, -1, ZERO))
        again = canonicalize(create_shifted(reflected, -1, ZERO))
        if derivation.apply(["shift", reflected, -1, ZERO]):
            derivation.apply(["termwise", series, "==", number(1), again])
    elif is_finite(series.args[2]) and series.args[0].is_elementary:
        add_closed_form(derivation, series)
    return derivation.finish(0)


def prove_by_partial_sums(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Prove convergence of a nonnegative series, or a bound, from a bound on its partial sums."""
    conclusion = goal.conclusion
    series = conclusion.args[0] if conclusion.op in ("converges", "<=") else ZERO
    if series.op != "sum" or series.args[3] is not INFINITY or not is_finite(series.args[2]):
        return None
    for fact in goal.context.facts:
        if fact.op != "forall" or fact.args[0].op != "<=":
            continue
        index = create_index(series, fact)
        partial_sum, bound = canonicalize(apply_binder(fact, index)).args
        is_match = partial_sum is canonicalize(set_bounds(series, series.args[2], index))
        derivation = Derivation(search, goal, level)
        if (
            is_match
            and index.name not in bound.variables
            and derivation.apply(["partial-bound", series, bound])
            and (proof := derivation.finish(0))
        ):
            return proof
    return None


def _propose_steps(series: Expr, context: Context) -> Iterator[list[object]]:
    body, index, low, high = series.args
    if low is NEGATIVE_INFINITY and high is INFINITY:
        yield ["join-ranges", series, ZERO]
    if not body.is_elementary or not is_finite(low):
        return
    if series.op == "product":
        yield ["log-product", series]
        return
    if (unsigned := remove_signs(series, context)) is not series:
        yield ["termwise", series, "==", number(1), unsigned]
        return
    powers = [
        x.args[1] for x in subterms(body) if x.op == "^" and index.name in x.args[0].variables
    ]
    symbolic = [
        sign * x
        for x in powers
        if x.variables and index.name not in x.variables
        for sign in (1, -1)
    ]
    for exponent in (
        *symbolic,
        *(x + k for x in symbolic for k in (1, -1)),
        *map(number, _EXPONENTS),
    ):
        yield ["power-test", series, exponent]
    if has_alternating_sign(series):
        yield ["group", series, 2]


def has_alternating_sign(series: Expr) -> bool:
    powers = (term for term in subterms(series.args[0]) if term.op == "^")
    return any(
        (x.args[0].value or 0) < 0 and series.args[1].name in x.args[1].variables for x in powers
    )


def remove_signs(series: Expr, context: Context) -> Expr:
    """Return the series without those powers of a negative constant whose parity is known."""
    inner, index, body = open_body(context, series)
    values = {}
    for power in subterms(body):
        if power.op != "^" or power.value is not None or (power.args[0].value or 0) >= 0:
            continue
        base, exponent = power.args
        if parity := split_parity(exponent, inner):
            size = number(1) if base.value == -1 else (base**2) ** parity[0]
            values[power] = size * base ** parity[1]
    return canonicalize(node("sum", replace(body, values), index, *series.args[2:]))


def prove_series_divergence(search: Search, goal: Sequent, level: int) -> Proof | None:
    conclusion = goal.conclusion
    if conclusion.op != "not" or conclusion.args[0].op != "converges":
        return None
    series = conclusion.args[0].args[0]
    if series.op != "sum" or not series.args[0].is_elementary:
        return None
    for sign in (1, -1):
        derivation = Derivation(search, goal, level)
        if derivation.apply(["harmonic-test", series, sign]):
            return derivation.finish(0)
    # Otherwise the terms may fail to tend to 0, which an expansion of their size shows.
    derivation = Derivation(search, goal, level)
    if not (derivation.apply(["contradiction"]) and derivation.apply(["null-terms", series])):
        return None
    return derivation.finish()
