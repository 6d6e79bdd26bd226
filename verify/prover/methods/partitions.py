"""Sums and integrals of function variables over different ranges: shifts, splits and joins."""

from collections.abc import Iterator
from typing import TypeAlias

from verify.formula import ONE, ZERO, Expr, node, substitute
from verify.formula.logic import canonicalize, get_difference, is_finite, negate, relate
from verify.formula.tree import apply_binder, list_nested_subterms
from verify.kernel import Context, Sequent
from verify.kernel.atoms import are_equal
from verify.kernel.axioms import create_index
from verify.kernel.axioms.aggregates import create_shifted, set_bounds

from ..engine import Derivation, Proof, Search
from ..terms import list_terms, shorten_term, solve_linear
from .aggregates import merge_aggregates, split_aggregates
from .domination import prove_convergence
from .propositional import prove_bound, prove_by_propositional_logic

# The sign and the offset of a change of index; None for no change.
_Shift: TypeAlias = tuple[int, Expr] | None


def prove_by_partition(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Align the indices, cut every range at all the bounds, and compare on each part."""
    if goal.conclusion.op not in ("<", "<=", "=="):
        return None
    pairs, rest = split_aggregates(get_difference(goal.conclusion))
    aggregates = [aggregate for _, aggregate in pairs]
    if not any(map(_list_applications, aggregates)) or len({x.op for x in aggregates}) > 1:
        return None
    shifts = [_find_shift(aggregate, aggregates[0]) for aggregate in aggregates]
    aligned = [x if s is None else _shift(x, *s) for x, s in zip(aggregates, shifts, strict=True)]
    cuts = _list_cuts(aligned, rest)
    if not any(shifts) and not any(_is_inside(search, goal, x, c) for x in aligned for c in cuts):
        return None
    derivation = Derivation(search, goal, level)
    if not all(derivation.have(node("converges", aggregate)) for aggregate in aggregates):
        return None
    for aggregate, shift in zip(aggregates, shifts, strict=True):
        current = aggregate if shift is None else _add_shift(derivation, aggregate, *shift)
        if current is None:
            return None
        value = sum(_split_at(derivation, current, cuts), ZERO)
        if value is not aggregate:
            inner = derivation.branch(relate(aggregate, "==", value)).goal
            derivation.have(inner.conclusion, 0, prove_by_propositional_logic(search, inner, 0))
            if not derivation.apply(["rewrite", aggregate, value], 0):
                return None
    proof = derivation.close(prove_by_propositional_logic(search, derivation.goal, 0))
    # The facts say nothing about a part that is new, so only its body can decide the goal.
    parts = split_aggregates(get_difference(derivation.goal.conclusion))[0] if not proof else []
    if parts and goal.context.defined.isdisjoint(part for _, part in parts):
        return _compare_parts(derivation) or derivation.finish(0)
    return proof or derivation.finish(0) or _compare_parts(derivation)


def _prove_by_shift(search: Search, goal: Sequent) -> Proof | None:
    """Prove that a convergent sum or integral equals another, by one change of its index."""
    sides = goal.conclusion.args
    if (
        goal.conclusion.op != "=="
        or sides[0].op != sides[1].op
        or sides[0].op not in ("sum", "integral")
    ):
        return None
    for known, other in (sides, sides[::-1]):
        if known in goal.context.defined and (shift := _find_shift(known, other)):
            if not are_equal(_shift(known, *shift), other):
                continue
            derivation = Derivation(search, goal, 0)
            shifted = _add_shift(derivation, known, *shift)
            if shifted is None or shifted.args[2:] != other.args[2:]:
                return None
            if shifted is other or derivation.apply(["termwise", other, "==", ONE, shifted]):
                return derivation.close(prove_by_propositional_logic(search, derivation.goal, 0))
    return None


def _prove_by_cut(search: Search, goal: Sequent) -> Proof | None:
    """Prove `whole == first + rest` for adjacent ranges, where one side is known to converge."""
    whole, total = goal.conclusion.args
    if goal.conclusion.op != "==" or whole.op not in ("sum", "integral") or total.op != "+":
        return None
    if total.args[0].op != whole.op or total.args[0].args[:3] != whole.args[:3]:
        return None
    rule = "split-range" if whole in goal.context.defined else "join-ranges"
    derivation = Derivation(search, goal, 0)
    is_cut = is_finite(cut := total.args[0].args[3]) and derivation.apply([rule, whole, cut])
    is_closed = is_cut and derivation.goal.context.is_evident(goal.conclusion)
    return derivation.finish() if is_closed else None


def prove_by_routine_partition(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Like `prove_by_partition` at level 0, whatever `level` is."""
    sides = goal.conclusion.args if goal.conclusion.op in ("<", "<=", "==") else ()
    aggregates = [
        x for side in sides for x in list_nested_subterms(side) if x.op in ("sum", "integral")
    ]
    if all(x.op == "sum" and all(map(is_finite, x.args[2:])) for x in aggregates):
        return None  # Finite sums wait for level 1, after the normal form and linear arithmetic.
    return search.cache(
        ("partition", goal),
        lambda: (
            _prove_by_cut(search, goal)
            or _prove_by_shift(search, goal)
            or prove_by_partition(search, goal, 0)
        ),
    )


def prove_convergence_by_restriction(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Derive `converges` from the same body over a wider range, after a shift if need be."""
    if (target := _get_series(goal)) is None:
        return None
    for other, shift in _list_covering(search, goal, target):
        body = (other if shift is None else _shift(other, *shift)).args[0]
        if are_equal(body, target.args[0]):
            derivation = _restrict(Derivation(search, goal, 0), other, shift, target)
            if proof := derivation.finish():
                return proof
    return _join_ranges(search, goal, target, 0)


def prove_convergence_by_parts(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Derive `converges` by comparison with a shifted and restricted known one, or by joining."""
    if (target := _get_series(goal)) is None:
        return None
    for other, shift in _list_covering(search, goal, target):
        derivation = _restrict(Derivation(search, goal, level), other, shift, target)
        if derivation.goal != goal and (proof := prove_convergence(search, derivation.goal, level)):
            return derivation.close(proof)
    return _join_ranges(search, goal, target, level)


def list_convergent(context: Context, op: str) -> list[Expr]:
    """Return the sums or the integrals, by `op`, that the facts show to converge, latest first."""
    facts = reversed(context.facts)
    terms = (x for f in facts for x in (f.args if f.op == "converges" else list_terms([f])))
    return [term for term in dict.fromkeys(terms) if term.op == op]


def _get_series(goal: Sequent) -> Expr | None:
    target = goal.conclusion.args[0] if goal.conclusion.op == "converges" else ZERO
    return target if target.op in ("sum", "integral") and _list_applications(target) else None


def _list_covering(search: Search, goal: Sequent, target: Expr) -> Iterator[tuple[Expr, _Shift]]:
    """Yield each convergent aggregate whose range, after its shift, contains that of `target`."""
    for other in list_convergent(goal.context, target.op):
        if _share_function(other, target):
            shift = _find_shift(other, target)
            if _covers(search, goal, other if shift is None else _shift(other, *shift), target):
                yield other, shift


def _restrict(derivation: Derivation, other: Expr, shift: _Shift, target: Expr) -> Derivation:
    """Add that `other`, after `shift`, converges on the range of `target`."""
    current = other if shift is None else _add_shift(derivation, other, *shift)
    for part in _split_at(derivation, current, _list_cuts([target], ZERO)) if current else ():
        if part.op == target.op and all(map(are_equal, part.args[2:], target.args[2:])):
            part = _replace_bounds(derivation, part, *target.args[2:])
            if part is not target and are_equal(part, target):
                derivation.apply(["termwise", target, "==", ONE, part], 0)
    return derivation


def _join_ranges(search: Search, goal: Sequent, target: Expr, level: int) -> Proof | None:
    known = [x for x in list_convergent(goal.context, target.op) if _share_function(x, target)]
    if not level:
        known = [x for x in known if x.args[0] is target.args[0]]
    for cut in _list_cuts(known, ZERO):
        derivation = Derivation(search, goal, level)
        if _is_inside(search, goal, target, cut) and derivation.apply(["join-ranges", target, cut]):
            return derivation.finish(0)
    return None


def _list_applications(aggregate: Expr) -> list[Expr]:
    """Return the applications of function variables in the body that depend on the index."""
    body, index = aggregate.args[:2]
    return [x for x in list_nested_subterms(body) if x.op == "apply" and index.name in x.variables]


def _share_function(first: Expr, second: Expr) -> bool:
    return any(name.endswith("()") for name in first.variables & second.variables)


def _propose_indices(aggregate: Expr, terms: list[Expr]) -> Iterator[Expr]:
    """Yield the values of the index at which every application in the body is among `terms`."""
    index = create_index(aggregate, *terms, stem="#")
    patterns = [
        substitute(x, {aggregate.args[1].name: index}) for x in _list_applications(aggregate)
    ]
    for pattern in patterns[:1]:
        for term in (x for x in terms if (x.op, x.name) == ("apply", pattern.name)):
            for left, right in zip(pattern.args, term.args, strict=True):
                solved = solve_linear(canonicalize(node("-", left, right)), index)
                if solved is None or solved[0].value not in (1, -1):
                    continue
                instances = (canonicalize(substitute(x, {index.name: solved[1]})) for x in patterns)
                if all(any(are_equal(x, y) for y in terms) for x in instances):
                    yield solved[1]


def _find_shift(aggregate: Expr, reference: Expr) -> _Shift:
    """Return the sign and offset that give `aggregate` the applications of `reference`."""
    index = create_index(aggregate, reference)
    terms = [substitute(x, {reference.args[1].name: index}) for x in _list_applications(reference)]
    shifts = []
    for value in _propose_indices(aggregate, terms):
        for sign in (1, -1):
            offset = shorten_term(value - sign * index)
            if offset.variables <= aggregate.variables | reference.variables:
                shifts.append((sign, offset))
    return None if (1, ZERO) in shifts or not shifts else max(shifts, key=lambda x: x[0])


def _shift(aggregate: Expr, sign: int, offset: Expr) -> Expr:
    shifted = canonicalize(create_shifted(aggregate, sign, offset))
    return set_bounds(shifted, *map(_shorten_bound, shifted.args[2:]))


def _shorten_bound(bound: Expr) -> Expr:
    return shorten_term(bound) if is_finite(bound) else bound


def _add_shift(derivation: Derivation, aggregate: Expr, sign: int, offset: Expr) -> Expr | None:
    if not derivation.apply(["shift", aggregate, sign, offset], 1):
        return None
    shifted = canonicalize(create_shifted(aggregate, sign, offset))
    return _replace_bounds(derivation, shifted, *map(_shorten_bound, shifted.args[2:]))


def _replace_bounds(derivation: Derivation, aggregate: Expr, low: Expr, high: Expr) -> Expr:
    """Return the convergent `aggregate` with equal bounds in another form, known to converge."""
    result = set_bounds(aggregate, low, high)
    if result is aggregate:
        return aggregate
    inner = derivation.branch(node("converges", result))
    for old, new in zip(aggregate.args[2:], (low, high), strict=True):
        # One form may contain the other, so the facts and the goal change together.
        if old is not new:
            inner.apply(["substitute", *sorted((old, new), key=lambda x: -len(repr(x)))], 0)
    proof = inner.finish(0)
    if proof is None:
        return aggregate
    derivation.have(node("converges", result), proof=proof)
    return result


def _list_cuts(aggregates: list[Expr], rest: Expr) -> list[Expr]:
    """Return the points at which a range ends, or after which one starts, or a term is named."""
    cuts: list[Expr] = []
    terms = list_nested_subterms(rest)
    for aggregate in aggregates:
        low, high = aggregate.args[2:]
        step = int(aggregate.op == "sum")
        points = [low - step] if is_finite(low) else []
        points += [high] if is_finite(high) else []
        for index in _propose_indices(aggregate, terms) if step else ():
            points += [index - 1, index]
        for point in map(shorten_term, points):
            if not any(are_equal(point, cut) for cut in cuts):
                cuts.append(point)
    return cuts


def _is_ordered(search: Search, goal: Sequent, low: Expr, high: Expr) -> bool:
    """Return whether low <= high, where only `low` may be -oo and only `high` may be oo."""
    if not (is_finite(low) and is_finite(high)):
        return True
    order = goal.with_conclusion(relate(low, "<=", high))
    if goal.context.is_evident(order.conclusion):
        return True
    if goal.context.is_evident(negate(order.conclusion)):
        return False
    if not all(map(goal.context.is_integer, (low, high))):
        if goal.context.is_evident(canonicalize(relate(high, "<=", low))):
            return are_equal(low, high)
        return search.solve(order, 0) is not None
    # Most queries fail, and a failure of the other methods costs much more.
    if (proof := prove_bound(search, order)) is not None:
        search.remember(order, proof)
    return proof is not None


def _is_inside(search: Search, goal: Sequent, aggregate: Expr, cut: Expr) -> bool:
    low, high = aggregate.args[2:]
    after = shorten_term(cut + int(aggregate.op == "sum"))
    if are_equal(low, after) or are_equal(cut, high):
        return False
    return _is_ordered(search, goal, low, after) and _is_ordered(search, goal, cut, high)


def _covers(search: Search, goal: Sequent, outer: Expr, inner: Expr) -> bool:
    (low, high), (first, last) = outer.args[2:], inner.args[2:]
    if (is_finite(low) and not is_finite(first)) or (is_finite(high) and not is_finite(last)):
        return False
    return _is_ordered(search, goal, low, first) and _is_ordered(search, goal, last, high)


def _split_at(derivation: Derivation, aggregate: Expr, cuts: list[Expr]) -> list[Expr]:
    """Return parts that are known to add up to the convergent `aggregate`."""
    low, high = aggregate.args[2:]
    for index, cut in enumerate(cuts):
        is_inside = _is_inside(derivation.search, derivation.goal, aggregate, cut)
        if is_inside and derivation.apply(["split-range", aggregate, cut], 0):
            after = canonicalize(node("+", cut, ONE)) if aggregate.op == "sum" else cut
            second = set_bounds(aggregate, after, high)
            second = _replace_bounds(derivation, second, shorten_term(after), high)
            parts = set_bounds(aggregate, low, cut), second
            return [x for part in parts for x in _split_at(derivation, part, cuts[index + 1 :])]
    if aggregate.op == "sum" and is_finite(low) and are_equal(low, high):
        empty = canonicalize(set_bounds(aggregate, low, high - 1))
        if derivation.apply(["peel", aggregate, 1], 0) and derivation.apply(["empty", empty], 0):
            return [canonicalize(apply_binder(aggregate, high))]
    return [aggregate]


def _compare_parts(derivation: Derivation) -> Proof | None:
    """Add the sign of the combination on each range, and finish."""
    conclusion = derivation.goal.conclusion
    pairs, rest = split_aggregates(get_difference(conclusion))
    groups: dict[tuple[Expr, ...], list[tuple[Expr, Expr]]] = {}
    for pair in pairs:
        groups.setdefault(pair[1].args[2:], []).append(pair)
    relations = {"==": ["=="], "<=": [">="], "<": [">", ">="]}[conclusion.op]
    for group in groups.values():
        if (merged := merge_aggregates(derivation, group)) is None:
            return None
        if not any(derivation.apply(["termwise", merged, op]) for op in relations):
            return None
    remainder = relate(0, "==" if conclusion.op == "==" else "<=", shorten_term(rest))
    if proof := derivation.finish(0):
        return proof
    for fact in (relate(0, "<", remainder.args[1]), remainder)[conclusion.op != "<" :]:
        if derivation.have(fact):
            return derivation.finish(0)
    return None
