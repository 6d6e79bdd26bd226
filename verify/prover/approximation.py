"""Numerical estimates of integrals, infinite sums and limits. Their error bars are heuristic."""

import math
from collections.abc import Callable, Iterator

from flint import arb, fmpq

from verify.exact import Real, ball, lower_bound
from verify.formula import Expr, UndefinedError
from verify.formula.logic import is_finite
from verify.formula.tree import INFINITY
from verify.kernel.evaluation import EvaluationError, Evaluator, Values

from .limit_values import expand_at_point

_PARTIAL_SUM_LENGTHS = (8, 16, 32, 64, 128)
_QUADRATURE_STEPS_PER_UNIT = 8
_QUADRATURE_RADIUS = 4
_SAMPLE_OFFSETS = [fmpq(1, 64), fmpq(1, 4), fmpq(1, 2), fmpq(1), fmpq(3, 2), fmpq(3), fmpq(10)]


class DivergenceError(EvaluationError):
    """The estimates do not settle: the term diverges, or converges slowly."""


class ApproximateEvaluator(Evaluator):
    """Also estimates what the kernel cannot evaluate. It only proposes."""

    max_term_count = 3000
    max_call_depth = 200
    evaluation_count = 0

    def update_results(self, results: dict[Expr, Real], terms: list[Expr], values: Values) -> None:
        self.evaluation_count += 1
        super().update_results(results, terms, values)

    def evaluate_opaque(self, term: Expr, values: Values) -> Real:
        def evaluate_body(index: Real) -> arb:
            return ball(self.evaluate(term.args[0], {**values, term.args[1].name: index}))

        if term.op == "limit":
            if isinstance(exact := expand_at_point(term, values), Expr):
                return self.evaluate(exact, values)
            if exact is False:
                raise UndefinedError(f"{term} does not exist")
            return self._estimate_limit(evaluate_body, term.args[2], values)
        if term.op == "integral":
            low, high = (self._evaluate_end(end, values) for end in term.args[2:])
            return _estimate_integral(evaluate_body, low, high)
        if term.op in ("sum", "product") and not all(map(is_finite, term.args[2:])):
            return self._estimate_series(term, evaluate_body, values)
        return super().evaluate_opaque(term, values)

    def sample_indices(self, span: Expr, values: Values) -> Iterator[fmpq]:
        """Yield some points of a range node, for a quantifier."""
        ends = (self._evaluate_end(end, values) for end in span.args)
        low, high = (None if end is None else lower_bound(end.mid()) for end in ends)
        offsets = [fmpq(0), *_SAMPLE_OFFSETS]
        if span.name == "..":
            low, high = low and fmpq(low.ceil()), high and fmpq(high.floor())
            offsets = list(map(fmpq, (*range(12), 20, 50)))
        points = [
            x for end in (low, high) if end is not None for d in offsets for x in (end + d, end - d)
        ]
        for point in dict.fromkeys(points or [s * d for d in offsets for s in (1, -1)]):
            is_above = low is None or low < point or (low == point and span.name[0] != "(")
            if is_above and (
                high is None or point < high or (point == high and span.name[1] != ")")
            ):
                yield point

    def guess_truth(self, proposition: Expr, values: Values) -> float:
        """Return 1 or -1 for an atomic proposition other than a comparison, or 0 if unknown."""
        is_negated = proposition.op == "not"
        atom = proposition.args[0] if is_negated else proposition
        if atom.op == "integer":
            return 1.0 if self.decide(proposition, values) else -1.0
        if atom.op == "converges":
            try:
                self.evaluate(atom.args[0], values)
            except (EvaluationError, UndefinedError):
                return 0.0 if is_negated else -1.0
            return -1.0 if is_negated else 1.0
        if (holds := expand_at_point(atom, values)) is not None:
            return 1.0 if holds != is_negated else -1.0
        return 0.0

    def _evaluate_end(self, end: Expr, values: Values) -> arb | None:
        return ball(self.evaluate(end, values)) if is_finite(end) else None

    def _estimate_limit(self, body: Callable[[Real], arb], approach: Expr, values: Values) -> arb:
        point = approach.args[0]
        if is_finite(point):
            sign, centre = -1 if approach.name == "left" else 1, self.evaluate(point, values)
            return _extrapolate([body(centre + fmpq(sign, 8 * n)) for n in _PARTIAL_SUM_LENGTHS])
        sign = 1 if point is INFINITY else -1
        return _extrapolate([body(fmpq(sign * 8 * n)) for n in _PARTIAL_SUM_LENGTHS])

    def _estimate_series(self, term: Expr, body: Callable[[Real], arb], values: Values) -> arb:
        low, high = (self.evaluate(x, values) if is_finite(x) else None for x in term.args[2:])
        rays = (
            [(low, 1)]
            if low is not None
            else [(high, -1)]
            if high is not None
            else [(fmpq(0), 1), (fmpq(-1), -1)]
        )
        total, partials = arb(term.op == "product"), []
        for count in range(_PARTIAL_SUM_LENGTHS[-1]):
            for start, direction in rays:
                value = body(start + direction * count)
                total = total + value if term.op == "sum" else total * value
            if count + 1 in _PARTIAL_SUM_LENGTHS:
                partials.append(total)
        return _extrapolate(partials)


def _extrapolate(values: list[arb]) -> arb:
    """Estimate the limit of values at doubling indices by Aitken's process."""
    estimates: list[arb | None] = []
    for first, second, third in zip(values, values[1:], values[2:], strict=False):
        ratio = (third - second) / (second - first)
        if ratio.is_finite() and abs(ratio) > fmpq(19, 20):
            estimates.append(None)
        else:
            is_regular = abs(ratio) < 1
            estimates.append(
                third + (third - second) * ratio / (1 - ratio) if is_regular else third
            )
    previous, last = estimates[-2:]
    if last is None:
        raise DivergenceError("the values do not seem to converge")
    return last + arb(0, 1) * abs(last - (values[-1] if previous is None else previous))


def _estimate_integral(body: Callable[[Real], arb], low: arb | None, high: arb | None) -> arb:
    """Use double-exponential quadrature, with the rule of twice the step for the error."""
    totals = [arb(0), arb(0)]
    limit = _QUADRATURE_RADIUS * _QUADRATURE_STEPS_PER_UNIT
    tail = arb(0)
    for index in range(-limit, limit + 1):
        t = arb(index) / _QUADRATURE_STEPS_PER_UNIT
        inner, slope = math.pi / 2 * t.sinh(), math.pi / 2 * t.cosh()
        if low is not None and high is not None:
            share = 1 / (1 + (-2 * inner).exp())
            point, weight = low + (high - low) * share, (high - low) * 2 * share * (1 - share)
        elif low is not None:
            point, weight = low + inner.exp(), inner.exp()
        elif high is not None:
            point, weight = high - inner.exp(), inner.exp()
        else:
            point, weight = inner.sinh(), inner.cosh()
        try:
            value = body(point.mid()) * weight * slope
        except (EvaluationError, UndefinedError):
            if abs(index) < limit // 2:
                raise
            continue
        totals[index % 2] += value
        if abs(index) == limit:
            tail += abs(value)
    estimate = (totals[0] + totals[1]) / _QUADRATURE_STEPS_PER_UNIT
    error = abs(totals[0] - totals[1]) / _QUADRATURE_STEPS_PER_UNIT + tail
    if tail > abs(estimate) / 10 + fmpq(1, 1000):
        raise DivergenceError("the integral does not seem to converge")
    return estimate + arb(0, 1) * (error + abs(estimate) / 10**12)
