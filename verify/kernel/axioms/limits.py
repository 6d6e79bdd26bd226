"""Axioms for limits and O-terms.

`limit` and `big-o` expand an elementary body asymptotically. The signs of parameters that the
expansion uses are given as `facts`, which become premises.
"""

from collections.abc import Callable, Sequence

from verify.formula import ZERO, Expr, UndefinedError, node, replace, subterms
from verify.formula.logic import (
    COMPARISONS,
    canonicalize,
    conjoin,
    create_range,
    is_finite,
    negate,
    relate,
    split_asymptotic,
)
from verify.formula.tree import INFINITY, TRUE, apply_binder, rebuild, substitute

from ..arguments import Proposition, Term
from ..atoms import OPAQUE, get_placeholder
from ..boxes.asymptotics import Approach, Asymptotics, UndefinedNearPointError
from ..boxes.goals import RejectedError, require_condition
from ..domains import express_defined
from . import Inference, create_index, express_has_value, require_operation
from .regularity import express_smooth

# Says whether a canonical proposition about the parameters may be assumed.
FactOracle = Callable[[Expr], bool]

_SIGNS = {"<": (1,), "<=": (0, 1), "==": (0,), "!=": (-1, 1)}


def evaluate_limit(limit: Term, *facts: Proposition) -> Inference:
    """State the value of `limit`, that it diverges, or that its body is undefined."""
    require_operation(limit, "limit")
    return _assume_facts(limit, facts)


def decide_big_o(claim: Proposition, *facts: Proposition) -> Inference:
    """State `f == g + O(h) as x -> a`, its negation, or that it is undefined near the point."""
    require_operation(claim, "asymptotic")
    return _assume_facts(claim, facts)


def _assume_facts(binder: Expr, facts: Sequence[Expr]) -> Inference:
    premises, conclusions = expand_binder(binder, frozenset(facts).__contains__)
    return Inference([*premises, *facts], conclusions)


def expand_binder(binder: Expr, oracle: FactOracle) -> Inference:
    """What expansions show about a limit or an O-claim, given the facts that `oracle` accepts.

    Raises:
        UnknownSignError: The result depends on a sign that `oracle` does not give.
        RejectedError: The expansions do not decide it.
    """
    claim = node("converges", binder) if binder.op == "limit" else binder
    domain, approach = express_defined(claim), binder.args[2]
    sides = [
        _Side(binder, side, oracle)
        for side, name in ((-1, "left"), (1, "right"))
        if (approach.name in ("", name) if is_finite(approach.args[0]) else side > 0)
    ]
    try:
        results = [side.evaluate() for side in sides]
    except UndefinedNearPointError:
        return Inference(_list_parameter_premises(sides), [negate(domain)])
    except UndefinedError as error:
        raise RejectedError(f"a constant is undefined: {error}") from None
    premises, values = _list_parameter_premises(sides), [x for x in results if x is not None]
    if len(values) < len(results):
        return Inference(premises, [domain, negate(claim)])
    if binder.op == "asymptotic":
        return Inference(premises, [domain, claim])
    if values[0] is not values[-1] and sides[0].require_sign(values[0] - values[-1]) != 0:
        return Inference(premises, [domain, negate(claim)])
    return Inference(premises, [domain, claim, relate(binder, "==", sides[0].restore(values[0]))])


def _list_parameter_premises(sides: list["_Side"]) -> list[Expr]:
    terms = dict.fromkeys(term for side in sides for term in side.parameters)
    return [express_has_value(x) for x in terms if express_defined(x) is not TRUE]


class _Side:
    """The expansion of a binder's body on one side of its point.

    `parameters` collects the terms without the bound variable, which must be shown defined.
    """

    def __init__(self, binder: Expr, side: int, oracle: FactOracle) -> None:
        self.parameters: list[Expr] = []
        self._binder, self._oracle = binder, oracle
        self._opaque_terms: dict[Expr, Expr] = {}
        direction, point = binder.args[2].name, binder.args[2].args[0]
        # The bound variable gets a name that is free in neither the body nor the point.
        self._name = create_index(binder).name
        point = self._abstract(point) if is_finite(point) else point
        approach = Approach(self._name, point, side, direction == "integer")
        self._asymptotics = Asymptotics(approach, self._ask_oracle)

    def evaluate(self) -> Expr | None:
        """The finite limit or None; for an O-claim, 0 if it holds and None if it does not."""
        binder, values = self._binder, {self._binder.args[1].name: create_index(self._binder)}
        parts = [binder.args[0]] if binder.op == "limit" else split_asymptotic(binder)
        bodies = [self._abstract(substitute(part, values)) for part in parts]
        if binder.op == "asymptotic":
            return ZERO if self._asymptotics.is_big_o(*bodies) else None
        return self._asymptotics.compute_limit(bodies[0])

    def require_sign(self, expr: Expr) -> int:
        return self._asymptotics.require_sign(expr)

    def restore(self, expr: Expr) -> Expr:
        return replace(expr, self._opaque_terms)

    def _ask_oracle(self, expr: Expr, relation: str) -> bool:
        term = self.restore(expr)
        fact = node("integer", term) if relation == "integer" else relate(term, relation, 0)
        return self._oracle(canonicalize(fact))

    def _abstract(self, term: Expr) -> Expr:
        """An elementary formula that equals `term` near the point, with placeholders."""
        results: dict[Expr, Expr] = {}
        stack = [term]
        while stack:
            current = stack.pop()
            if self._name not in current.variables:
                self.parameters.append(current)
                results[current] = self._abstract_parameter(current)
            elif current.op == "piecewise":
                value, condition, otherwise = current.args
                results[current] = self._abstract(value if self._decide(condition) else otherwise)
            elif current.op in OPAQUE:
                raise RejectedError(f"{current!r:.80} has no asymptotic expansion")
            elif pending := [arg for arg in current.args if arg not in results]:
                stack += [current, *pending]
            else:
                results[current] = rebuild(current, (results[arg] for arg in current.args))
        return results[term]

    def _abstract_parameter(self, term: Expr) -> Expr:
        opaque = {x: get_placeholder(x) for x in subterms(term) if x.op in OPAQUE}
        self._opaque_terms |= {placeholder: x for x, placeholder in opaque.items()}
        return replace(term, opaque) if opaque else term

    def _decide(self, condition: Expr) -> bool:
        """The truth value of a canonical condition near the point."""
        if condition.op in ("and", "or"):
            return (all if condition.op == "and" else any)(map(self._decide, condition.args))
        require_condition(condition.op in COMPARISONS, f"{condition!r:.80} is not a comparison")
        left, right = map(self._abstract, condition.args)
        return self.require_sign(node("-", right, left)) in _SIGNS[condition.op]


def squeeze_limit(limit: Term, lower: Term, upper: Term, start: Term) -> Inference:
    """A body between those of two equal limits, from `start` to the point, has the same limit."""
    require_operation(limit, "limit")
    for other in (lower, upper):
        is_same = other.op == "limit" and other.args[2] is limit.args[2]
        require_condition(is_same, f"{other!r:.80} must be a limit at the point of {limit!r:.80}")
    index = create_index(limit, lower, upper, start)
    low, body, high = (apply_binder(term, index) for term in (lower, limit, upper))
    comparison = conjoin(relate(low, "<=", body), relate(body, "<=", high))
    premises = [relate(lower, "==", upper), *_express_near(limit, start, index, comparison)]
    claim = node("converges", limit)
    return Inference(premises, [express_defined(claim), claim, relate(limit, "==", lower)])


def pass_to_limit(limit: Term, *equations: Proposition) -> Inference:
    """A function of convergent terms tends to its value at their limits, if it is analytic there.

    Each of `equations` is `limit(u) == c`, at the point of `limit`. The bound variable must occur
    in the body only inside those terms u.
    """
    require_operation(limit, "limit")
    index = create_index(limit, *equations)
    values = {}
    for equation in equations:
        other = equation.args[0] if equation.op == "==" else equation
        is_same = other.op == "limit" and other.args[2] is limit.args[2]
        require_condition(is_same, f"{equation!r:.80} must give a limit at the point of the first")
        values[canonicalize(apply_binder(other, index))] = equation.args[1]
    body = canonicalize(apply_binder(limit, index))
    value = replace(body, values)
    require_condition(index.name not in value.variables, f"{value!r:.80} must not contain {index}")
    # Adding the variable marks each operation whose arguments vary.
    varying = replace(body, {term: node("+", end, index) for term, end in values.items()})
    is_analytic = substitute(express_smooth(varying, index), {index.name: ZERO})
    claim = node("converges", limit)
    conclusions = [express_defined(claim), claim, relate(limit, "==", value)]
    return Inference([*equations, is_analytic], conclusions)


def bound_big_o(claim: Proposition, constant: Term, start: Term) -> Inference:
    """An O-claim holds if |error| <= `constant` |scale| from `start` to the point."""
    require_operation(claim, "asymptotic")
    index = create_index(claim, constant, start)
    values = {claim.args[1].name: index}
    error, scale = (substitute(part, values) for part in split_asymptotic(claim))
    bound = node("*", constant, node("abs", scale))
    comparison = conjoin(relate(error, "<=", bound), relate(node("neg", error), "<=", bound))
    premises = _express_near(claim, start, index, comparison)
    return Inference(premises, [express_defined(claim), claim])


def _express_near(binder: Expr, start: Expr, index: Expr, proposition: Expr) -> list[Expr]:
    """That `proposition` holds beyond `start`, or within the distance `start` of a finite point."""
    direction, point = binder.args[2].name, binder.args[2].args[0]
    if not is_finite(point):
        ends = (start, point) if point is INFINITY else (point, start)
        span = create_range(*ends, ".." if direction == "integer" else "()")
        return [node("forall", proposition, index, span)]
    sides = {"left": (node("-", point, start), point), "right": (point, node("+", point, start))}
    return [relate(start, ">", 0)] + [
        node("forall", proposition, index, create_range(*ends, "()"))
        for name, ends in sides.items()
        if direction in ("", name)
    ]
