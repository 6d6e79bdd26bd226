"""Splitting a sum or integral at its breakpoints, and selecting the branches of its body."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from verify.formula import ONE, ZERO, Expr, fold, node, number, subterms, variable
from verify.formula.logic import (
    COMPARISONS,
    canonicalize,
    conjoin,
    get_difference,
    is_finite,
    negate,
    relate,
)
from verify.formula.tree import ARITHMETIC, INFINITY, NEGATIVE_INFINITY, rebuild
from verify.kernel import Context, Sequent, Step
from verify.kernel.atoms import are_equal, list_strict_subterms
from verify.kernel.axioms.aggregates import set_bounds
from verify.kernel.domains import get_index_range

from ..engine import Derivation, Search, try_step
from ..roots import list_roots
from ..terms import shorten_term
from .signs import propose_signs, seems_false

BRANCHING = ("abs", "min", "max", "piecewise", "floor", "ceil")
_MAX_STEP_COUNT = 24  # Of the values of a floor or a ceiling on one range.


class Body(NamedTuple):
    """The body `term` of a sum or integral at the new `variable`, which `context` bounds."""

    context: Context
    variable: Expr
    term: Expr


class Rewrite(NamedTuple):
    """An aggregate equals `value`, whose sums or integrals are `parts`. `apply` adds that fact."""

    value: Expr
    parts: list[Expr]
    apply: Callable[[Derivation], bool]


def enter_body(context: Context, aggregate: Expr) -> Body:
    name = context.create_index(aggregate, "t" if aggregate.op == "integral" else "k")
    inner, term = context.enter_binder(aggregate, get_index_range(aggregate), name)
    return Body(inner, variable(name), term)


def set_body(aggregate: Expr, term: Expr, index: Expr) -> Expr:
    """Return the canonical aggregate of `term` in `index` over the range of `aggregate`."""
    return canonicalize(node(aggregate.op, term, index, *aggregate.args[2:]))


def is_provable(derivation: Derivation, claim: Expr, context: Context | None = None) -> bool:
    """Return whether the routine methods prove `claim`, by default from the present facts."""
    goal = Sequent(context or derivation.goal.context, canonicalize(claim))
    if goal.context.is_evident(negate(goal.conclusion)) or seems_false(derivation.search, goal):
        return False
    return derivation.search.solve(goal, min(derivation.level, 1)) is not None


def guess_signs(search: Search, body: Body) -> Body:
    """Return `body` with the signs of its parts at sample points as facts, for proposals only."""
    signs = propose_signs(search, body.context, [body.term])
    waves = [x.args[0] for x in subterms(body.term) if x.op in ("sin", "cos", "tan")]
    signs += propose_signs(
        search, body.context, [node("abs", node(op, x)) for x in waves for op in ("sin", "cos")]
    )
    return body._replace(context=body.context.extend(conjoin(*signs)))


def is_ordered(derivation: Derivation, low: Expr, op: str, high: Expr) -> bool:
    """Return whether `low op high` is provable, for bounds that may be infinite."""
    if is_finite(low) and is_finite(high):
        return is_provable(derivation, relate(low, op, high))
    return low is not INFINITY and high is not NEGATIVE_INFINITY


def is_convergent(derivation: Derivation, aggregate: Expr) -> bool:
    return aggregate in derivation.goal.context.defined


def find_rewrite(derivation: Derivation, aggregate: Expr) -> Rewrite | Expr | None:
    """Return one step towards ordered bounds and a body with no branches.

    The result is a proposition if the step depends on whether that holds, and None if there is no
    step.
    """
    key = ("rewrite", derivation.goal.context, aggregate, min(derivation.level, 1))
    return derivation.search.cache(key, lambda: _find_rewrite(derivation, aggregate))


def _find_rewrite(derivation: Derivation, aggregate: Expr) -> Rewrite | Expr | None:
    low, high = aggregate.args[2:]
    if aggregate.op == "integral":
        is_forward = is_ordered(derivation, low, "<=", high)
        if is_ordered(derivation, high, "<=", low):
            if is_forward:
                return Rewrite(ZERO, [], lambda d: d.apply(["empty", aggregate]))
            other = set_bounds(aggregate, high, low)
            return Rewrite(node("neg", other), [other], lambda d: d.apply(["reverse", aggregate]))
        if not is_forward:
            return canonicalize(relate(low, "<=", high)) if is_finite(low) else None
    body = enter_body(derivation.goal.context, aggregate)
    if body.term is ZERO:
        return rewrite_body(aggregate, ZERO, body.variable)
    values: dict[Expr, Expr] = {}
    conditions, differences = [], []
    for term in _list_branching(body.term):
        options = _list_options(term, body)
        for condition, value in options:
            if is_provable(derivation, condition, body.context):
                values[term] = value
                conditions.append(condition)
                break
        else:
            comparisons = (x for option in options for x in subterms(option[0]))
            differences += [x for x in comparisons if x.op in COMPARISONS]
    if values:
        return rewrite_body(
            aggregate, _replace_branches(body.term, values), body.variable, conditions
        )
    points = (x for c in differences for x in _list_breakpoints(c, body, aggregate.op))
    return find_split(derivation, aggregate, points)


def _list_branching(term: Expr) -> Iterator[Expr]:
    for subterm in list_strict_subterms(term):
        if subterm.op == "piecewise":
            yield from (x for x in subterms(subterm.args[1]) if x.op in BRANCHING and x.variables)
        if subterm.op in BRANCHING and subterm.variables:
            yield subterm


def _list_options(term: Expr, body: Body) -> list[tuple[Expr, Expr]]:
    """Return conditions, each with the value of `term` where it holds."""
    first, last = term.args[0], term.args[-1]
    if term.op != "piecewise" and body.variable.name not in term.variables:
        return []
    match term.op:
        case "piecewise":
            return [(term.args[1], first), (negate(term.args[1]), last)]
        case "abs":
            return [(relate(0, "<=", first), first), (relate(first, "<=", 0), -first)]
        case "min" | "max":
            op = "<=" if term.op == "min" else ">="
            return [(relate(first, op, last), first), (relate(last, op, first), last)]
    low, high, _ = body.context.enclose(term)
    if low is None or high is None or not (high - low < _MAX_STEP_COUNT and abs(low) < 2**40):
        return []
    ops, offset = (("<=", "<"), 0) if term.op == "floor" else (("<", "<="), 1)
    return [
        (
            conjoin(relate(k - offset, ops[0], first), relate(first, ops[1], k + 1 - offset)),
            number(k),
        )
        for k in range(math.floor(float(low)), math.ceil(float(high)) + 1)
    ]


def _replace_branches(term: Expr, values: dict[Expr, Expr]) -> Expr:
    """Replace subterms, and drop the products that become 0."""

    def visit(subterm: Expr, args: list[Expr]) -> Expr:
        if subterm in values:
            return _replace_branches(values[subterm], values)
        if subterm.op in ARITHMETIC and args:
            result: Expr = ARITHMETIC[subterm.op](*args)
            return result
        return rebuild(subterm, args) if args else subterm

    return canonicalize(fold(subterms(term), visit))


def _list_breakpoints(comparison: Expr, body: Body, op: str) -> Iterator[Expr]:
    """Yield the upper bounds of first parts on which `comparison` may have one truth value."""
    if body.variable.name not in comparison.variables:
        yield comparison
        return
    difference = get_difference(comparison)
    for root in list_roots(difference, body.variable, body.context):
        if op == "integral":
            yield root
        elif not body.context.is_integer(root):
            yield from (node("floor", root), node("ceil", root) - 1)
        elif comparison.op in ("==", "!="):
            yield from (root, shorten_term(root - 1))
        else:
            is_left = body.variable.name in comparison.args[0].variables
            points = [root, shorten_term(root - 1)]
            yield from points if is_left == (comparison.op == "<=") else points[::-1]


def find_split(
    derivation: Derivation, aggregate: Expr, points: Iterable[Expr]
) -> Rewrite | Expr | None:
    """Return a split at the first of `points` that lies inside the range, as `find_rewrite` does.

    A comparison among `points` is one that has to be decided.
    """
    low, high = aggregate.args[2:]
    undecided = None
    for point in dict.fromkeys(map(canonicalize, points)):
        if point.op in COMPARISONS:
            if not (is_provable(derivation, point) or is_provable(derivation, negate(point))):
                undecided = undecided or point
            continue
        after = point if aggregate.op == "integral" else shorten_term(point + 1)
        if (
            are_equal(after, low)
            or are_equal(point, high)
            or not is_provable(derivation, relate(point, "==", point))
        ):
            continue
        if is_ordered(derivation, after, "<=", low) or is_ordered(derivation, high, "<=", point):
            continue
        if not is_ordered(derivation, low, "<=", after):
            undecided = undecided or canonicalize(relate(low, "<=", after))
        elif not is_ordered(derivation, point, "<=", high):
            undecided = undecided or canonicalize(relate(point, "<=", high))
        else:
            return split_at(aggregate, point)
    return undecided


def split_at(aggregate: Expr, point: Expr) -> Rewrite:
    """Return the split of `aggregate` whose first part ends at `point`."""
    low, high = aggregate.args[2:]
    after = point if aggregate.op == "integral" else node("+", point, ONE)
    parts = [canonicalize(set_bounds(aggregate, *ends)) for ends in ((low, point), (after, high))]

    def apply(derivation: Derivation) -> bool:
        rule = "split-range" if is_convergent(derivation, aggregate) else "join-ranges"
        return derivation.apply([rule, aggregate, point])

    return Rewrite(node("+", *parts), parts, apply)


def rewrite_body(
    aggregate: Expr, term: Expr, index: Expr, conditions: Iterable[Expr] = ()
) -> Rewrite:
    """Return the step to the equal body `term`. `conditions` on `index` help to show that."""
    other = set_body(aggregate, term, index)
    value = ZERO if term is ZERO else other
    helpers = [set_body(aggregate, condition, index) for condition in conditions]

    def apply(derivation: Derivation) -> bool:
        step: Step = ["termwise", aggregate, "==", ONE, other]
        if term is ZERO:
            step = step[:3]
        elif is_convergent(derivation, aggregate):
            step = ["termwise", other, "==", ONE, aggregate]
        for goal in (try_step(derivation.goal, step) or [])[:-1] if helpers else ():
            if goal.conclusion.op == "forall" and goal.conclusion.args[0].op == "==":
                _prove_with_conditions(
                    Derivation(derivation.search, goal, derivation.level), helpers
                )
        return derivation.apply(step) and derivation.have(relate(aggregate, "==", value))

    return Rewrite(value, [] if term is ZERO else [other], apply)


def _prove_with_conditions(derivation: Derivation, helpers: list[Expr]) -> None:
    """Prove a universal goal from the bodies of `helpers`, and store the proof in the search."""
    goal = derivation.goal
    name = goal.context.create_index(goal.conclusion, "t")
    if derivation.apply(["forall", name]):
        for helper in helpers:
            derivation.have(goal.context.enter_binder(helper, get_index_range(helper), name)[1])
        if proof := derivation.finish():
            derivation.search.remember(goal, proof)
