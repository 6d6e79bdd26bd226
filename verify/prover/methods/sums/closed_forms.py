"""Closed forms of sums and products, by telescoping and from the standard series."""

from collections.abc import Iterator

from verify.formula import ZERO, Expr, node, number, substitute, subterms
from verify.formula.logic import COMPARISONS, canonicalize, is_finite, list_conjuncts, relate
from verify.formula.tree import INFINITY, apply_binder, create_function
from verify.kernel import Sequent
from verify.kernel.atoms import are_equal
from verify.kernel.axioms.aggregates import create_shifted
from verify.kernel.axioms.series import get_series

from ...engine import Derivation, Proof, Search
from ...terms import list_relevant_facts, simplify_term
from .gosper import find_antidifference, find_antiquotient
from .summands import split_body
from .terms import (
    finish_with_value,
    get_value,
    list_sums,
    open_body,
    simplify_hypergeometric,
    split_head,
)

_MAX_OFFSET = 6
_UNROLLED_TERM_COUNT = 128


def prove_polynomial_sum(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Take closed forms before other methods, where an equation has only sums of polynomials."""
    sums = list(list_sums(goal, "sum")) if level and goal.conclusion.op == "==" else []
    if not sums or not goal.context.defined.isdisjoint(sums):
        return None
    terms = (x for term in sums for x in subterms(term.args[0]) if x.args and x.variables)
    is_polynomial = all(
        x.op in ("+", "-", "*", "neg") or (x.op in ("^", "/") and x.args[1].value is not None)
        for x in terms
    )
    return prove_by_closed_form(search, goal, level) if is_polynomial else None


def prove_by_closed_form(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Replace a sum or product of the conclusion by a closed form."""
    for term in list_sums(goal, "sum", "product"):
        derivation = Derivation(search, goal, level)
        low, high = term.args[2:]
        if is_finite(high) and not derivation.have(relate(low, "<=", high + 1), 0):
            continue
        if (value := add_closed_form(derivation, term)) is not None:
            return finish_with_value(derivation, term, value)
    return _unroll_sum(search, goal, level) or _simplify_facts(search, goal, level)


def _unroll_sum(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Write out a sum of constant length, if evaluation cannot decide the goal."""
    for term in list_sums(goal, "sum", "product"):
        length = (
            simplify_term(term.args[3] - term.args[2] + 1).value
            if is_finite(term.args[3])
            else None
        )
        if length is not None and 0 < length <= _UNROLLED_TERM_COUNT * level**2:
            derivation = Derivation(search, goal, level)
            is_unrolled = derivation.apply(["unroll", term, int(length.floor())])
            return finish_with_value(derivation, term) if is_unrolled else None
    return None


def _simplify_facts(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Where the conclusion's own sums have inner ones, evaluate those that peeling has exposed."""
    if not any(x.op == "sum" and not x.args[0].is_elementary for x in subterms(goal.conclusion)):
        return None
    derivation = Derivation(search, goal, level)
    for fact in list_relevant_facts(goal):
        for term in list_sums(goal.with_conclusion(fact), "sum"):
            if value := add_closed_form(derivation, term):
                derivation.apply(["substitute", term, value])
                return derivation.finish()
    return None


def add_closed_form(derivation: Derivation, term: Expr) -> Expr | None:
    """Add the fact `term == value` for an elementary value or a limit, and return that value."""
    value = _telescope_terms(derivation, term) or _match_series(derivation, term)
    if value is not None or term.op == "product" or term.args[3] is not INFINITY:
        return value
    pairs, total = split_body(derivation.goal.context, term), ZERO
    for factor, part in pairs if len(pairs) > 1 else ():
        if (value := _telescope_terms(derivation, part) or _match_series(derivation, part)) is None:
            return None
        total += factor * value
    arguments = [x for pair in pairs for x in pair]
    if len(pairs) < 2 or not derivation.apply(["termwise", term, "==", *arguments]):
        return None
    return canonicalize(total) if derivation.have(relate(term, "==", total)) else None


def _telescope_terms(derivation: Derivation, term: Expr) -> Expr | None:
    search = derivation.search
    context, index, body = open_body(derivation.goal.context, term)
    find = find_antidifference if term.op == "sum" else find_antiquotient
    primitive = search.cache(("telescope", body, index, term.op), lambda: find(body, index))
    guesses = _guess_primitives(body, index) if term.op == "sum" else ()
    for candidate in guesses if primitive is None else [primitive]:
        domain = Sequent(context, context.express_defined(canonicalize(candidate)))
        if search.solve(domain, derivation.level) is None:
            continue
        for condition in list_conjuncts(domain.conclusion):
            if index.name not in condition.variables and condition.op in COMPARISONS:
                derivation.have(condition)  # The limit of the primitive depends on these signs.
        if derivation.apply(["telescope", term, "==", create_function([index], candidate)]):
            return get_value(derivation, term)
    return None


def _guess_primitives(body: Expr, index: Expr) -> Iterator[Expr]:
    """Yield F for a body that is written as F(k + 1) - F(k), or as a logarithm or an arctangent."""
    if body.op == "-":
        left, right = body.args
        for sign, current, following in ((1, right, left), (-1, left, right)):
            if are_equal(canonicalize(substitute(current, {index.name: index + 1})), following):
                yield sign * current
    if body.op == "log" and (product := find_antiquotient(body.args[0], index)):
        yield node("log", product)
    if body.op == "atan":
        # atan(u) - atan(v) has the argument (u - v)/(1 + u*v). Try u and v linear in k.
        cotangent = simplify_term(1 / body.args[0])
        first, second, third = (
            simplify_term(substitute(cotangent, {index.name: k})) for k in (-1, 0, 1)
        )
        slope = simplify_term((first + third) / 2 - second)
        if slope.value is not None and slope.value != 0:
            offset = simplify_term(((third - first) / 2 - slope) / 2)
            yield node("atan", slope * index + offset)


def _match_series(derivation: Derivation, term: Expr) -> Expr | None:
    """Express a series by a standard one, up to a constant factor, a shift and the first terms."""
    if term.op != "sum" or term.args[3] is not INFINITY:
        return None
    _, index, body = open_body(derivation.goal.context, term)
    matches = derivation.search.cache(("series", term), lambda: list(_find_matches(index, body)))
    for name, values, shift, factor in matches:
        standard, value = canonicalize(substitute(get_series(name).conclusion, values)).args
        gap = simplify_term(term.args[2] + shift - standard.args[2]).value
        if gap is None or abs(gap) > 64 or not derivation.apply(["series", name, values]):
            continue
        standard_head, standard_tail = split_head(standard, max(int(gap), 0))
        head, tail = split_head(term, max(-int(gap), 0))
        steps = [["split-range", standard, standard_head.args[3]]] if gap > 0 else []
        if shift:
            steps.append(["shift", standard_tail, 1, number(shift)])
            standard_tail = canonicalize(create_shifted(standard_tail, 1, number(shift)))
        if tail is not standard_tail:
            steps.append(["termwise", tail, "==", factor, standard_tail])
        if gap < 0:
            steps.append(["join-ranges", term, head.args[3]])
        total = canonicalize(head + factor * (value - standard_head))
        if all(map(derivation.apply, steps)) and derivation.have(relate(term, "==", total)):
            return total
    return None


def _find_matches(index: Expr, body: Expr) -> Iterator[tuple[str, dict[str, Expr], int, Expr]]:
    """Yield a standard series, its parameters, s and c, with body(k) == c*standard(k + s)."""

    def evaluate_at(term: Expr, shift: int) -> Expr:
        return canonicalize(substitute(term, {index.name: index + shift}))

    ratio = simplify_hypergeometric(evaluate_at(body, 1) / body)
    exponents = [
        x.args[1] for x in subterms(body) if x.op == "^" and index.name not in x.args[1].variables
    ]
    for shift in sorted(range(-_MAX_OFFSET // 2, _MAX_OFFSET), key=abs):
        k = index + shift
        candidates: list[tuple[str, dict[str, Expr]]] = [("zeta-2", {}), ("zeta-4", {})]
        candidates += [("zeta", {"s": canonicalize(s * x)}) for x in exponents for s in (1, -1)]
        candidates += [
            ("exp", {"x": simplify_term(ratio * (k + 1))}),
            ("log", {"x": simplify_term(ratio * (k + 1) / k)}),
        ]
        for name, values in candidates:
            if any(index.name in value.variables for value in values.values()):
                continue
            standard = substitute(get_series(name).conclusion.args[0], values)
            factor = simplify_hypergeometric(body / apply_binder(standard, k))
            if index.name not in factor.variables:
                yield name, values, shift, factor
                return
