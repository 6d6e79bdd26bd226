"""Every field of every function record, and every enclosure built on it, against mpmath."""

from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import pairwise, product

import mpmath
import pytest
from flint import arb, arb_series, fmpq

from verify.exact import ball, precision, rational, series_length
from verify.formula import (
    NormalForm,
    UndefinedError,
    decide_constant_sign,
    derivative,
    evaluate,
    node,
    number,
    parse_range,
    simplify,
    substitute,
    variable,
)
from verify.formula.functions import FUNCTIONS, UnknownFunctionError
from verify.formula.parser import expand_abbreviations
from verify.kernel.boxes.algebra import compute_normal_form
from verify.kernel.boxes.expander import Expander
from verify.kernel.boxes.goals import RejectedError, contains, list_domain_alternatives, make_goal
from verify.kernel.boxes.intervals import enclose, enclose_constant
from verify.kernel.boxes.monomials import LOG_LOG
from verify.kernel.boxes.taylor import compute_taylor_form

X = variable("x")
POINTS = [
    rational(text)
    for text in "-7/2 -2 -5/4 -1 -1/2 -1/3 0 1/100 1/2 3/4 1 5/4 3/2 2 3 47/10 12".split()
]
RANGES = [
    parse_range(text)
    for text in (
        *("[0, 1/2]", "(0, 2]", "[1/2, 3]", "[1, 2]", "(1, 5]", "[2, 5]", "[0, oo)", "[2, oo)"),
        *("[-2, 0]", "[-1/2, 0)", "[-1/2, -1/3]", "[-1, 1]", "(-oo, -1]", "(-oo, oo)", "-oo..oo"),
    )
]
REFERENCES = {
    "abs": abs,
    "min": min,
    "max": max,
    "log2": lambda x: mpmath.log(x, 2),
    "logb": mpmath.log,
    "Phi": mpmath.ncdf,
    "polygamma": lambda n, x: mpmath.psi(int(n), x),
    "zeta_derivative": lambda n, x: mpmath.zeta(x, derivative=int(n)),
}
# Each record as a function of its last argument, with the other argument fixed.
FIRST_ARGUMENTS = {"polygamma": (0, 1, 2), "zeta_derivative": (1, 2)}
CALLS = [
    (name, tuple(map(fmpq, first)))
    for name, record in FUNCTIONS.items()
    for first in product(FIRST_ARGUMENTS.get(name, (3,)), repeat=record.arity - 1)
]
PRIMITIVE_CALLS = [call for call in CALLS if FUNCTIONS[call[0]].definition is None]
each_call = pytest.mark.parametrize("call", CALLS, ids=str)
each_primitive = pytest.mark.parametrize("call", PRIMITIVE_CALLS, ids=str)


def build_formula(call, argument=X):
    name, first = call
    return expand_abbreviations(node(name, *map(number, first), argument))


def to_mpf(value):
    return mpmath.mpmathify(Fraction(int(value.p), int(value.q)))


def get_reference_function(call):
    name, first = call
    function = REFERENCES.get(name) or getattr(mpmath, name)
    return lambda x: function(*map(to_mpf, first), x)


@cache
def compute_reference(call, x):
    """A small ball around the value by mpmath, or None where it is not a finite real number."""
    with mpmath.workprec(110), precision(110):
        try:
            value = get_reference_function(call)(to_mpf(x))
        except (ValueError, ZeroDivisionError):
            return None
        if mpmath.im(value) != 0 or not mpmath.isfinite(value) or (call[0] == "logb" and x == 0):
            return None
        return arb(mpmath.re(value)) * arb(1, 1e-25)


@cache
def compute_reference_series(call, x):
    with mpmath.workprec(40):
        return [float(c) for c in mpmath.taylor(get_reference_function(call), to_mpf(x), 3)]


def satisfies(options):
    minimum_sign = {">": 1, ">=": 0}
    return any(
        all(decide_constant_sign(expr) >= minimum_sign[relation] for expr, relation in option)
        for option in options
    )


def list_smooth_points(call):
    record = FUNCTIONS[call[0]]
    args = [(*map(number, call[1]), number(x)) for x in POINTS[2::3]]
    return [arg[-1].value for arg in args if satisfies(record.smooth_domain(*arg))]


@each_call
def test_value_and_undefinedness_match_mpmath(call):
    for x in POINTS:
        expected = compute_reference(call, x)
        if expected is None:
            with pytest.raises(UndefinedError):
                evaluate(build_formula(call), {"x": x})
        else:
            value = ball(evaluate(build_formula(call), {"x": x}))
            assert value.rad() < 1e-6, x
            assert value.overlaps(expected), x


@each_primitive
def test_domain_is_exact(call):
    for x in POINTS:
        options = FUNCTIONS[call[0]].domain(*map(number, call[1]), number(x))
        assert satisfies(options) == (compute_reference(call, x) is not None), x


@each_primitive
def test_derivative_and_series_match_mpmath(call):
    record = FUNCTIONS[call[0]]
    for x in list_smooth_points(call):
        expected = compute_reference_series(call, x)
        slope = evaluate(derivative(build_formula(call), "x"), {"x": x})
        assert float(slope) == pytest.approx(expected[1], 1e-8, 1e-8), x
        if record.series is not None:
            with series_length(4):
                series = record.series(*call[1], arb_series([arb(x), 1]))
                constant = record.series(*call[1], arb_series([arb(x)]))
            assert [float(constant[0]), float(constant[1])] == pytest.approx([expected[0], 0]), x
            assert [float(series[k]) for k in range(4)] == pytest.approx(expected, 1e-8, 1e-8), x


@each_primitive
def test_declared_shape_matches_mpmath(call):
    record = FUNCTIONS[call[0]]
    values = {x: y for x in POINTS if (y := compute_reference(call, x)) is not None}
    for x, value in values.items():
        if record.parity:
            assert compute_reference(call, -x).overlaps(record.parity * value), x
        if record.sign:
            expected_sign = 1 if record.sign == "positive" else (x > 0) - (x < 0)
            assert (value > 0) - (value < 0) == expected_sign, x
        if record.elementary_form:
            assert value.overlaps(ball(evaluate(record.elementary_form(number(x))))), x
    if record.monotonicity:
        direction, infimum, supremum, start = record.monotonicity(int(sum(call[1])))
        covered = [value for x, value in values.items() if start is None or x >= start]
        assert not any(direction * (after - before) < 0 for before, after in pairwise(covered))
        assert infimum is None or not any(value < enclose_constant(infimum) for value in covered)
        assert supremum is None or not any(value > enclose_constant(supremum) for value in covered)


@each_call
def test_interval_contains_value_wherever_defined(call):
    for span in RANGES:
        with precision(64):
            low, high, nonzero = enclose(build_formula(call), {"x": span})
        for x in POINTS:
            if contains(span, number(x)) and (value := compute_reference(call, x)) is not None:
                assert low is None or not value < low, (span, x)
                assert high is None or not value > high, (span, x)
                assert not (nonzero and value == 0), (span, x)


@each_call
def test_taylor_form_bounds_values_and_rejects_singularities(call):
    accepted_count = 0
    for (low, high), sign in product(pairwise(POINTS), (1, -1)):
        values = [compute_reference(call, x) for x in (low, (low + high) / 2, high)]
        with precision(64), suppress(RejectedError):
            box = {"x": parse_range(f"[{low}, {high}]")}
            lower = compute_taylor_form(sign * build_formula(call), box, 4).lower
            if lower.is_finite():
                assert all(value is not None and not sign * value < lower for value in values), low
                accepted_count += 1
    assert accepted_count


@each_call
def test_normal_form_preserves_values(call):
    formulas = [build_formula(call, argument) for argument in (X, -X, X + 2, X - 1)]
    for span in (RANGES[1], RANGES[8]):
        total = sum(formulas[1:], formulas[0])
        for formula in [*formulas, total, node("exp", formulas[0]), node("sin", formulas[0])]:
            for x in [x for x in POINTS[::2] if contains(span, number(x))]:
                try:
                    expected = ball(evaluate(formula, {"x": x}))
                except UndefinedError:
                    continue
                form = compute_normal_form(make_goal(formula, ">=", {"x": span}))
                for normal in (
                    form.ring.to_expr(form.quotient),
                    simplify(substitute(formula, {"x": x})),
                ):
                    value = ball(evaluate(normal, {"x": x}))
                    assert value.is_finite(), (formula, x)
                    assert value.overlaps(expected), (formula, x)


def evaluate_monomial(monomial, x):
    exponent = arb(0)
    for (p, k), c in monomial:
        scale = x ** enclose_constant(p) * x.log() ** enclose_constant(k)
        exponent += enclose_constant(c) * (x.log().log() if (p, k) == LOG_LOG else scale)
    return exponent.exp()


@each_call
def test_expansion_contains_values_on_whole_range(call):
    arguments = [X, -X, *(center + sign / X for center in (-1, 0, 1, 2) for sign in (1, -1))]
    arguments += [1 / X / 4 - node("exp", number(-1))]
    checked_count = 0
    for argument, length in product(arguments, (1, 4)):
        formula = build_formula(call, argument)
        with precision(128), suppress(RejectedError, UndefinedError):
            values = {x: ball(evaluate(formula, {"x": x})) for x in (4, fmpq(9, 2), 7, 60)}
            expander = Expander(parse_range("[4, oo)"), 1, length)
            expansion = expander.expand(formula)
            for x, value in values.items():
                total = sum(expander.ball(c) * evaluate_monomial(m, arb(x)) for m, c in expansion)
                assert value.overlaps(arb(total)), (formula, length, x)
            checked_count += 1
    assert checked_count >= 4


@pytest.mark.parametrize("name", ["sec", "Phi"])
@pytest.mark.parametrize(
    "operation",
    [
        lambda term: evaluate(term, {"x": 1}),
        lambda term: derivative(term, "x"),
        lambda term: NormalForm(term),
        lambda term: list_domain_alternatives(term, smooth=False),
        lambda term: enclose(term, {"x": RANGES[0]}),
        lambda term: compute_taylor_form(term, {"x": RANGES[0]}, 4),
        lambda term: Expander(RANGES[1], -1, 4).expand(term),
    ],
)
def test_operation_without_primitive_record_raises(name, operation):
    with pytest.raises(UnknownFunctionError, match=name):
        operation(node(name, X))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_latex_template_takes_each_argument(name):
    record = FUNCTIONS[name]
    latex = record.latex % tuple("AB"[: record.arity])
    assert latex.count("{") == latex.count("}")
    assert latex.count(r"\left") == latex.count(r"\right")
