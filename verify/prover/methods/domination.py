"""Convergence of a sum or integral from that of others, or from a bound on its body."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from verify.formula import ONE, ZERO, Expr, node, number, replace, substitute
from verify.formula.logic import canonicalize, is_finite, relate
from verify.formula.tree import apply_binder, list_nested_subterms
from verify.kernel import Context, Sequent
from verify.kernel.axioms.integrals import create_absolute

from ..antiderivatives.products import expand_products, factor_term
from ..engine import Derivation, Proof, Search
from ..terms import list_terms, round_bound, shorten_term
from .logic import split_on
from .pieces import (
    Body,
    Rewrite,
    enter_body,
    find_rewrite,
    is_convergent,
    is_provable,
    set_body,
)
from .saturation import saturate_goal
from .signs import seems_false
from .transforms import (
    align_argument,
    combine_linearly,
    exchange_order,
    expand_linearly,
)

_MAX_KNOWN_COUNT = 6


def prove_finite_convergence(search: Search, goal: Sequent, level: int) -> Proof | None:
    """A sum or product of finitely many terms converges wherever it is defined."""
    if goal.conclusion.op != "converges" or not _is_finite_aggregate(goal.conclusion.args[0]):
        return None
    target, derivation = goal.conclusion.args[0], Derivation(search, goal, level)
    return derivation.finish(0) if derivation.have(relate(target, "==", target)) else None


def _is_finite_aggregate(term: Expr) -> bool:
    return term.op not in ("integral", "limit") and all(map(is_finite, term.args[2:]))


def prove_convergence(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Derive `converges` from the convergent sums and integrals among the facts."""
    target = goal.conclusion.args[0] if goal.conclusion.op == "converges" else ZERO
    if target.op not in ("sum", "integral") or _is_finite_aggregate(target):
        return None
    derivation = Derivation(search, goal, level)
    known = _list_convergent(goal.context, target)
    if (rewrite := find_rewrite(derivation, target)) is not None:
        if isinstance(rewrite, Expr):
            return split_on(search, goal, rewrite, level)
        if proof := _prove_by_parts(derivation, rewrite):
            return proof
    same = [other for other in known if other.args[2:] == target.args[2:]]
    attempts: list[Callable[[Derivation, Expr], bool]] = [
        partial(_combine_known, known=same),
        _bound_by_constant,
        *(partial(_compare_with, part=other) for other in same),
        partial(_dominate_by_total, known=same),
    ]
    for attempt in attempts:
        derivation = Derivation(search, goal, level)
        if attempt(derivation, target) and (proof := derivation.finish(0)):
            return proof
    for rewrite in _list_rewrites(Derivation(search, goal, level), target, known):
        if proof := _prove_by_parts(Derivation(search, goal, level), rewrite):
            return proof
    return None


def _prove_by_parts(derivation: Derivation, rewrite: Rewrite) -> Proof | None:
    claims = (node("converges", part) for part in rewrite.parts)
    is_applied = all(map(derivation.have, claims)) and rewrite.apply(derivation)
    return derivation.finish(0) if is_applied else None


def _list_convergent(context: Context, target: Expr) -> list[Expr]:
    """Return the convergent aggregates among the facts that may bear on `target`."""
    terms = (
        x
        for fact in context.facts
        for x in (fact.args if fact.op == "converges" else list_terms([fact]))
    )
    functions = {name for name in target.variables if name.endswith("()")}
    linked = (x.variables for x in context.facts if x.op == "forall" and functions & x.variables)
    functions |= {name for names in linked for name in names if name.endswith("()")}
    known = [
        term
        for term in dict.fromkeys(terms)
        if term.op == target.op and (not functions or not functions.isdisjoint(term.variables))
    ]
    known.sort(key=lambda x: (x.args[0] is not target.args[0], x.args[2:] != target.args[2:]))
    return known[:_MAX_KNOWN_COUNT]


def _list_rewrites(derivation: Derivation, target: Expr, known: list[Expr]) -> Iterator[Rewrite]:
    if not known:
        return
    exchanged = exchange_order(derivation, target)
    if exchanged and any(x.args[2:] == exchanged.value.args[2:] for x in known):
        yield exchanged
    yield from filter(
        None, (expand_linearly(derivation, target), align_argument(derivation, target))
    )


def _combine_known(derivation: Derivation, target: Expr, known: list[Expr]) -> bool:
    """Write the body of `target` as a linear combination of the bodies of `known`."""
    context, index, term = enter_body(derivation.goal.context, target)
    for summands in ([term], expand_products(term, index.name)) if known else ():
        pairs: list[tuple[Expr, Expr]] = []
        for summand in summands:
            ratios = ((factor_term(summand / apply_binder(x, index), context), x) for x in known)
            pairs += islice((pair for pair in ratios if index.name not in pair[0].variables), 1)
        if len(pairs) == len(summands):
            return combine_linearly(target, pairs).apply(derivation)
    return False


def _compare_with(derivation: Derivation, target: Expr, part: Expr) -> bool:
    """Show that the body of `target` is a bounded multiple of that of the convergent `part`."""
    body = enter_body(derivation.goal.context, target)
    other = canonicalize(apply_binder(part, body.variable))
    ratio = factor_term(body.term / other, body.context)
    bounds = [ONE, *_list_bounds(derivation, target, body._replace(term=ratio))]
    if not (bounds := [x for x in dict.fromkeys(bounds) if _may_bound(derivation, body, ratio, x)]):
        return False
    if target.op == "integral" and not is_provable(
        derivation, relate(other, ">=", 0), body.context
    ):
        derivation.apply(["modulus", part])
        part = canonicalize(create_absolute(part))
    return any(_dominate(derivation, target, [(bound, part)]) for bound in bounds)


def _may_bound(derivation: Derivation, body: Body, term: Expr, bound: Expr) -> bool:
    claim = canonicalize(relate(node("abs", term), "<=", bound))
    return not seems_false(derivation.search, Sequent(body.context, claim))


def _dominate_by_total(derivation: Derivation, target: Expr, known: list[Expr]) -> bool:
    """Dominate by the sum of several bodies, as x^2 by 1 + x^4."""
    if len(known) < 2:
        return False
    body = enter_body(derivation.goal.context, target)
    total = sum((apply_binder(part, body.variable) for part in known), ZERO)
    is_plausible = _may_bound(derivation, body, factor_term(body.term / total, body.context), ONE)
    return is_plausible and _dominate(derivation, target, [(ONE, part) for part in known])


def _dominate(derivation: Derivation, target: Expr, pairs: list[tuple[Expr, Expr]]) -> bool:
    _, index, _ = enter_body(derivation.goal.context, target)
    bound = sum((factor * apply_binder(part, index) for factor, part in pairs), ZERO)
    majorant = set_body(target, bound, index)
    if not (
        is_convergent(derivation, majorant) or combine_linearly(majorant, pairs).apply(derivation)
    ):
        return False
    return derivation.apply(["dominate", target, majorant], max(derivation.level - 1, 1))


def _bound_by_constant(derivation: Derivation, target: Expr) -> bool:
    if not all(map(is_finite, target.args[2:])):
        return False
    body = enter_body(derivation.goal.context, target)
    steps = (
        ["dominate", target, set_body(target, bound, body.variable)]
        for bound in _list_bounds(derivation, target, body)
    )
    return body.variable.name in body.term.variables and any(
        derivation.apply(step, max(derivation.level - 1, 1)) for step in steps
    )


def _list_bounds(derivation: Derivation, target: Expr, body: Body) -> Iterator[Expr]:
    """Propose bounds on |body| by intervals, and by its values at the ends of the range."""
    name, ends = body.variable.name, [end for end in target.args[2:] if is_finite(end)]
    goal = Sequent(body.context, canonicalize(relate(body.term, "<=", 0)))
    context = saturate_goal(derivation.search, goal, 1).goal.context
    low, high, _ = context.enclose(body.term)
    bounds = round_bound(low, -1), round_bound(high, 1)
    if bounds[0] is not None and bounds[1] is not None:
        yield number(max(-bounds[0], bounds[1]).ceil())
        return
    calls = [x for x in list_nested_subterms(body.term) if x.op == "apply" and name in x.variables]
    candidates = []
    for end in ends:
        frozen = replace(body.term, {call: substitute(call, {name: end}) for call in calls})
        candidates += [canonicalize(substitute(frozen, {name: other})) for other in ends]
    for candidate in dict.fromkeys(candidates):
        if derivation.search.solve(derivation.goal.require_defined(candidate), 1) is not None:
            if is_provable(derivation, relate(candidate, ">=", 0)):
                yield shorten_term(candidate)
            elif candidate.is_elementary or derivation.level > 1:
                yield node("abs", candidate)
