"""Axioms of the integral calculus. Integrals are Lebesgue's, as in `aggregates`.

An argument `brackets`, such as "[)", says how a function is taken at each bound of an integral:
by its value at a square bracket, and by its limit from inside the range at a round one.
"""

from verify.formula import PI, Expr, derivative, node, substitute
from verify.formula.logic import conjoin, create_range, disjoin, is_finite, relate
from verify.formula.tree import INFINITY, TRUE, apply_binder, apply_function

from ..arguments import Function, Term
from ..boxes.goals import require_condition
from . import Inference, create_index, express_has_value, require_operation
from .aggregates import (
    express_on_range,
    express_order,
    express_orientation,
    require_same_range,
    set_bounds,
)
from .regularity import create_approach, express_continuous, express_smooth, list_open_ends


def reverse_bounds(integral: Term) -> Inference:
    """Exchanging the bounds changes the sign. Either integral is known to converge."""
    require_operation(integral, "integral")
    other = set_bounds(integral, integral.args[3], integral.args[2])
    return _equate(integral, other, [], relate(integral, "==", node("neg", other)))


def _equate(first: Expr, second: Expr, premises: list[Expr], equation: Expr) -> Inference:
    claims = [node("converges", first), node("converges", second)]
    return Inference([*premises, disjoin(*claims)], [*claims, equation])


def express_end_value(integral: Expr, term: Expr, index: Expr, end: int, is_open: bool) -> Expr:
    """Return `term` at the lower (`end` 0) or upper (1) bound, as a limit if `is_open`."""
    if is_open:
        return node("limit", term, index, create_approach(integral, end))
    return substitute(term, {index.name: integral.args[2 + end]})


def _express_regular(
    integral: Expr, term: Expr, index: Expr, brackets: str, condition: Expr
) -> list[Expr]:
    """The bounds are in order, and `term` is continuous up to them and smooth between them."""
    require_operation(integral, "integral")
    flags, bounds = list_open_ends(integral, brackets), integral.args[2:]
    premises = [express_order(bounds[0], "<" if any(flags) else "<=", bounds[1])]
    for is_open, bound in zip(flags, bounds, strict=True):
        if not is_open:
            premises.append(substitute(express_continuous(term, index), {index.name: bound}))
    inside = conjoin(express_smooth(term, index), condition)
    return [*premises, express_on_range(integral, index, inside)]


def _express_increment(integral: Expr, term: Expr, index: Expr, brackets: str) -> Expr:
    flags = list_open_ends(integral, brackets)
    first, last = (express_end_value(integral, term, index, *end) for end in enumerate(flags))
    return node("-", last, first)


def apply_antiderivative(
    integral: Term, relation: str, function: Function, brackets: str
) -> Inference:
    """The fundamental theorem: integrate `body relation F'`, where the integral converges."""
    require_operation(integral, "integral")
    require_condition(
        relation in ("<", "<=", "==", ">=", ">"), f"unknown relation {relation[:40]!r}"
    )
    index = create_index(integral, function)
    term = apply_function(function, index)
    comparison = relate(apply_binder(integral, index), relation, derivative(term, index.name))
    increment = _express_increment(integral, term, index, brackets)
    premises = [
        express_has_value(integral),
        express_order(integral.args[2], "<", integral.args[3]) if relation in "<>" else TRUE,
        express_has_value(increment),
        *_express_regular(integral, term, index, brackets, comparison),
    ]
    return Inference(premises, [relate(integral, relation, increment)])


def apply_majorant(integral: Term, function: Function, brackets: str) -> Inference:
    """If |body| <= F', the integral converges, and is at most the increment of F in modulus."""
    require_operation(integral, "integral")
    index = create_index(integral, function)
    term, body = apply_function(function, index), apply_binder(integral, index)
    slope = derivative(term, index.name)
    comparison = conjoin(relate(body, "<=", slope), relate(-slope, "<=", body))
    increment = _express_increment(integral, term, index, brackets)
    premises = _express_regular(integral, term, index, brackets, comparison)
    bounds = [relate(integral, "<=", increment), relate(-increment, "<=", integral)]
    return Inference(
        [express_has_value(increment), *premises], [node("converges", integral), *bounds]
    )


def change_variable(
    integral: Term, other: Term, function: Function, sign: int, brackets: str
) -> Inference:
    """Substitute a monotonic function, of direction `sign`, that maps the range of `other`.

    Either integral is known to converge. `brackets` are for the bounds of `other`.
    """
    require_operation(integral, "integral")
    require_operation(other, "integral")
    require_condition(sign in (-1, 1), f"the sign must be 1 or -1, got {sign}")
    index = create_index(integral, other, function)
    term = apply_function(function, index)
    slope = sign * derivative(term, index.name)
    body = node("*", apply_binder(integral, term), slope)
    condition = conjoin(relate(slope, ">=", 0), relate(apply_binder(other, index), "==", body))
    premises = []
    for end, is_open in enumerate(list_open_ends(other, brackets)):
        bound = integral.args[2:][::sign][end]
        if is_finite(bound):
            premises.append(
                relate(express_end_value(other, term, index, end, is_open), "==", bound)
            )
        else:
            angle = express_end_value(other, node("atan", term), index, end, is_open)
            premises.append(relate(angle, "==", PI / (2 if bound is INFINITY else -2)))
    premises += _express_regular(other, term, index, brackets, condition)
    return _equate(integral, other, premises, relate(integral, "==", other))


def express_end_scale(integral: Expr, index: Expr, end: int, power: Expr) -> Expr:
    """Return 1/(u |log u|^power), for the distance u of `index` from a finite bound or from 0."""
    bound = integral.args[2 + end]
    outward = index if end else -index
    distance = (bound - index if end else index - bound) if is_finite(bound) else outward
    logarithm = node("log", distance)
    return 1 / (distance * (-logarithm if is_finite(bound) else logarithm) ** power)


def _express_big_o(integral: Expr, index: Expr, end: int, error: Expr, scale: Expr) -> Expr:
    claim = node("==", error, node("O", scale))
    return node("asymptotic", claim, index, create_approach(integral, end))


def show_integrable(integral: Term, brackets: str, power: Term) -> Inference:
    """A continuous body is integrable if it is O(1/(u |log u|^power)), power > 1, at open ends."""
    require_operation(integral, "integral")
    index = create_index(integral, power)
    flags, (low, high) = list_open_ends(integral, brackets), integral.args[2:]
    body, span = apply_binder(integral, index), create_range(low, high, brackets)
    premises = [express_orientation(integral), relate(power, ">", 1)]
    for end, is_open in enumerate(flags):
        if is_open:
            scale = express_end_scale(integral, index, end, power)
            premises.append(_express_big_o(integral, index, end, body, scale))
    premises.append(node("forall", express_continuous(body, index), index, span))
    return Inference(premises, [node("converges", integral)])


def show_divergent(integral: Term, end: int, power: Term) -> Inference:
    """An integral diverges if 1/(u |log u|^power), power <= 1, is O(body) at one end."""
    require_operation(integral, "integral")
    require_condition(end in (0, 1), f"the end must be 0 or 1, got {end}")
    index = create_index(integral, power)
    scale = express_end_scale(integral, index, end, power)
    premises = [
        express_order(integral.args[2], "<", integral.args[3]),
        relate(power, "<=", 1),
        _express_big_o(integral, index, end, scale, apply_binder(integral, index)),
    ]
    return Inference(premises, [node("not", node("converges", integral))])


def create_absolute(aggregate: Expr) -> Expr:
    return node(aggregate.op, node("abs", aggregate.args[0]), *aggregate.args[1:])


def integrate_modulus(integral: Term) -> Inference:
    """A convergent integral converges absolutely."""
    require_operation(integral, "integral")
    return Inference([express_has_value(integral)], [node("converges", create_absolute(integral))])


def compare_supports(integral: Term, other: Term, point: Term) -> Inference:
    """A nonnegative body that is positive where that of `other` > 0 is has a positive integral.

    The body of `other` is positive on a set of positive measure, so one `point` may be left out.
    """
    require_operation(integral, "integral")
    require_same_range(integral, other)
    index = create_index(integral, other, point)
    body, other_body = apply_binder(integral, index), apply_binder(other, index)
    is_covered = disjoin(
        relate(index, "==", point), relate(other_body, "<=", 0), relate(body, ">", 0)
    )
    premises = [
        express_orientation(integral),
        express_has_value(integral),
        relate(other, ">", 0),
        express_on_range(integral, index, conjoin(relate(body, ">=", 0), is_covered)),
    ]
    return Inference(premises, [relate(integral, ">", 0)])
