"""The mathematical functions of the language, one record each.

A record holds the domain, derivative, values, power series, monotonicity and LaTeX form of its
function. tests/formula/test_functions.py checks every field of every record against mpmath.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from flint import arb, arb_series, fmpq, fmpz

from verify.exact import Real, ball, ball_max, ball_min, power, series_length

from .tree import ONE, PI, ZERO, Expr, node, number

# Alternatives, each a conjunction of comparisons of a formula with 0 by ">" or ">=".
Domain: TypeAlias = list[list[tuple[Expr, str]]]

MAX_EXACT_FACTORIAL = 20_000
MAX_DERIVATIVE_ORDER = 256


class Monotonicity(NamedTuple):
    """The function is monotonic in its last argument on its domain, from `start` on.

    `direction` is 1 (nondecreasing) or -1 (nonincreasing). `infimum` and `supremum` bound the
    values there, with None for no bound. `start` is None for the whole domain.
    """

    direction: int
    infimum: Expr | None = None
    supremum: Expr | None = None
    start: int | None = None


class Function(NamedTuple):
    """One function. Every callable takes its arguments in order.

    Attributes:
        latex: A `%s` template over the printed arguments. It needs no LaTeX package.
        arity: The number of arguments.
        definition: For an abbreviation, the formula that the parser puts in its place. An
            abbreviation has no other field below.
        domain: The function is defined exactly where one of these alternatives holds.
        smooth_domain: It is analytic, and `derivative` is defined, where one of these holds.
        is_undefined: Whether fractions or balls are certainly outside the domain.
        derivative: From the arguments and then the term itself, the derivative in the last
            argument. None for `min` and `max`.
        exact_value: The value at fractions if it is a known fraction, and otherwise None.
        ball_value: An enclosure on balls. It is not finite unless they lie within the domain.
        series: The composition with a power series in the last argument. The constant term of
            the result is not finite unless the function is analytic on that of the argument.
        monotonicity: From the order of a derivative family (0 for other functions).
        parity: 1 for an even function, -1 for an odd function, 0 for neither.
        sign: "positive" if all values are, "argument" if they have the sign of the argument.
        elementary_form: An equal formula in more basic functions, defined on the same domain.
    """

    latex: str
    arity: int = 1
    definition: Callable[..., Expr] | None = None
    domain: Callable[..., Domain] = lambda *args: [[]]
    smooth_domain: Callable[..., Domain] = lambda *args: []
    is_undefined: Callable[..., bool] = lambda *values: False
    derivative: Callable[..., Expr] | None = None
    exact_value: Callable[..., fmpq | int | None] = lambda *values: None
    ball_value: Callable[..., Real] | None = None
    series: Callable[..., Any] | None = None
    monotonicity: Callable[[int], Monotonicity] | None = None
    parity: int = 0
    sign: str | None = None
    elementary_form: Callable[..., Expr] | None = None


class UnknownFunctionError(LookupError):
    """A formula has an operation with no record, or an abbreviation that was not expanded."""


def get_function(name: str) -> Function:
    """The record of the function `name`. Raises `UnknownFunctionError` if it cannot be a node."""
    record = FUNCTIONS.get(name)
    if record is None or record.definition is not None:
        raise UnknownFunctionError(f"{name!r} is not a primitive function of the language")
    return record


def get_derivative_order(value: Real | None) -> int | None:
    """The first argument of `polygamma` or `zeta_derivative`, if it is a supported order."""
    if isinstance(value, fmpq) and value.q == 1 and 0 <= value <= MAX_DERIVATIVE_ORDER:
        return int(value.p)
    return None


def require_nonzero(expr: Expr) -> Domain:
    """The alternatives that are equivalent to `expr` != 0, given that `expr` is defined."""
    while expr.op in ("sqrt", "abs") or (expr.op == "^" and (expr.args[1].value or 0) > 0):
        expr = expr.args[0]
    if expr.value is not None:
        return [[]] if expr.value != 0 else []
    return [[(expr, ">")], [(-expr, ">")]]


def _everywhere(*args: Expr) -> Domain:
    return [[]]


def _above(bound: Expr, relation: str) -> Callable[[Expr], Domain]:
    return lambda u: [[(u - bound, relation)]]


def _unit_interval(relation: str) -> Callable[[Expr], Domain]:
    return lambda u: [[(1 + u, relation), (1 - u, relation)]]


def _gamma_domain(u: Expr) -> Domain:
    return [[(u, ">")], *require_nonzero(node("sin", PI * u))]


def _zeta_domain(u: Expr) -> Domain:
    return require_nonzero(u - 1)


def _tan_domain(u: Expr) -> Domain:
    return require_nonzero(node("cos", u))


def _is_gamma_pole(x: Real) -> bool:
    return isinstance(x, fmpq) and x.q == 1 and x <= 0


def _exact_gamma(x: fmpq) -> fmpq | None:
    is_small_integer = x.q == 1 and 0 < x <= MAX_EXACT_FACTORIAL
    return fmpq(fmpz.fac_ui(x.p - 1)) if is_small_integer else None


def _exact_rgamma(x: fmpq) -> fmpq | int | None:
    if _is_gamma_pole(x):
        return 0
    return None if (value := _exact_gamma(x)) is None else 1 / value


def _exact_zeta(x: fmpq) -> fmpq | None:
    if x == 0:
        return fmpq(-1, 2)
    if x.q == 1 and -1000 <= x < 0:
        return fmpq.bernoulli(int(1 - x.p)) / (x - 1)
    return None


def _exact_at(point: int, value: int) -> Callable[[fmpq], int | None]:
    return lambda x: value if x == point else None


def _monotonic(*fields: Any, **named: Any) -> Callable[[int], Monotonicity]:
    return lambda order: Monotonicity(*fields, **named)


def _sqrt(u: Expr) -> Expr:
    return node("sqrt", u)


def _exp(u: Expr) -> Expr:
    return node("exp", u)


def _log_ratio(u: Expr, base: Expr) -> Expr:
    return node("/", node("log", u), node("log", base))


def _binomial(n: Expr, k: Expr) -> Expr:
    numerator = node("*", node("gamma", n + 1), node("rgamma", k + 1))
    return node("*", numerator, node("rgamma", node("-", n, k) + 1))


def _tanh_series(x: Any) -> Any:
    if x[0] > 0:
        growing = x.exp()
        return 1 - 2 / (growing * growing + 1)
    decaying = (-x).exp()
    return 2 / (decaying * decaying + 1) - 1


def _integrate_series(value: arb, x: Any, outer_derivative: Any) -> Any:
    return (x.derivative() * outer_derivative).integral() + value


def _compute_coefficients(
    base: Callable[[Any], Any], order: int, point: arb, count: int, monotonic_above: int
) -> list[arb]:
    """The first `count` Taylor coefficients of the `order`-th derivative of `base` at `point`."""
    # Each derivative is monotonic above the bound, and FLINT is inaccurate on wide balls.
    is_monotonic = point > monotonic_above and not point.is_exact()
    with series_length(order + count):
        ends = [point.lower(), point.upper()] if is_monotonic else [point]
        series = [base(arb_series([end, 1], prec=order + count)) for end in ends]
    return [
        series[0][order + k].union(series[-1][order + k]) * fmpz(k + 1).rising(order)
        for k in range(count)
    ]


def _log_abs_gamma(x: Any) -> Any:
    if x[0] > 0:
        return x.lgamma()
    reciprocal = x.rgamma()
    return -(reciprocal * reciprocal).log() / 2


def _create_derivative_family(
    name: str, latex: str, first: Function, base: Callable[[Any], Any], offset: int, start: int
) -> Function:
    """The record of `name(n, x)`, the n-th derivative of `first`, for an integer n >= 0.

    `first` is derivative number `offset` of the series function `base`. Above `start`, its
    derivatives of order n >= 1 tend to 0 and alternate in sign.
    """

    def restrict_order(n: Expr, domain: Domain) -> Domain:
        if n.value is not None:
            return domain if n.value.q == 1 and n.value >= 0 else []
        return [[(n, ">="), (node("floor", n) - n, ">="), *option] for option in domain]

    def is_undefined(n: Real, x: Real) -> bool:
        return n < 0 or not ball(n).contains_integer() or first.is_undefined(x)

    def compute_series(n: Real, x: Any) -> Any:
        if (order := get_derivative_order(n)) is None:
            return x * arb.nan()
        coefficients = _compute_coefficients(base, order + offset, x[0], x.prec, start)
        if x.length() < 2:  # FLINT does not compose with the zero series.
            return arb_series(coefficients[:1], prec=x.prec)
        increment = arb_series([0, *x.coeffs()[1:]], prec=x.prec)
        return arb_series(coefficients, prec=x.prec)(increment)

    def compute_ball(n: Real, x: arb) -> arb:
        if (order := get_derivative_order(n)) is None:
            return arb.nan()
        return _compute_coefficients(base, order + offset, x, 1, start)[0]

    def get_monotonicity(order: int) -> Monotonicity:
        assert first.monotonicity is not None
        monotonicity = first.monotonicity(0)
        if order == 0:
            return monotonicity
        if monotonicity.direction * (-1) ** order > 0:
            return Monotonicity(1, supremum=ZERO, start=start)
        return Monotonicity(-1, infimum=ZERO, start=start)

    return Function(
        latex,
        arity=2,
        domain=lambda n, u: restrict_order(n, first.domain(u)),
        smooth_domain=lambda n, u: [] if n.value is None else restrict_order(n, first.domain(u)),
        is_undefined=is_undefined,
        derivative=lambda n, u, term: node(name, n + 1, u),
        ball_value=compute_ball,
        series=compute_series,
        monotonicity=get_monotonicity,
    )


def _operator(name: str) -> str:
    return name + r"\left(%s\right)"


def _create_analytic(name: str, latex: str, **fields: Any) -> Function:
    """A record whose balls and series are FLINT's methods `name`, analytic on its domain."""
    defaults = {
        "smooth_domain": fields.get("domain", _everywhere),
        "ball_value": getattr(arb, name),
        "series": getattr(arb_series, name, None),
    }
    return Function(latex, **(defaults | fields))


_ODD_INCREASING: dict[str, Any] = {"exact_value": _exact_at(0, 0), "parity": -1, "sign": "argument"}
_LAMBERTW_START = -_exp(-ONE)

FUNCTIONS: dict[str, Function] = {
    "exp": _create_analytic(
        "exp",
        _operator(r"\exp"),
        derivative=lambda u, term: term,
        exact_value=_exact_at(0, 1),
        monotonicity=_monotonic(1, ZERO),
        sign="positive",
    ),
    "log": _create_analytic(
        "log",
        _operator(r"\log"),
        domain=_above(ZERO, ">"),
        is_undefined=lambda x: x <= 0,
        derivative=lambda u, term: 1 / u,
        exact_value=_exact_at(1, 0),
        monotonicity=_monotonic(1),
    ),
    "sqrt": _create_analytic(
        "sqrt",
        r"\sqrt{%s}",
        domain=_above(ZERO, ">="),
        smooth_domain=_above(ZERO, ">"),
        is_undefined=lambda x: x < 0,
        derivative=lambda u, term: 1 / (2 * term),
        ball_value=lambda x: power(x, fmpq(1, 2)),
        monotonicity=_monotonic(1, ZERO),
        sign="argument",
    ),
    "abs": Function(
        r"\left|%s\right|",
        smooth_domain=require_nonzero,
        derivative=lambda u, term: u / term,
        exact_value=lambda x: -x if x < 0 else x,
        ball_value=abs,
        monotonicity=_monotonic(1, ZERO, start=0),
        parity=1,
    ),
    "min": Function(
        r"\min\left(%s, %s\right)",
        arity=2,
        smooth_domain=lambda u, v: require_nonzero(u - v),
        exact_value=lambda x, y: x if x < y else y,
        ball_value=ball_min,
    ),
    "max": Function(
        r"\max\left(%s, %s\right)",
        arity=2,
        smooth_domain=lambda u, v: require_nonzero(u - v),
        exact_value=lambda x, y: x if x > y else y,
        ball_value=ball_max,
    ),
    "floor": Function(
        r"\left\lfloor %s\right\rfloor ",
        derivative=lambda u, term: ZERO,
        exact_value=lambda x: fmpq(x.floor()),
        ball_value=arb.floor,
        monotonicity=_monotonic(1),
    ),
    "ceil": Function(
        r"\left\lceil %s\right\rceil ",
        derivative=lambda u, term: ZERO,
        exact_value=lambda x: fmpq(x.ceil()),
        ball_value=arb.ceil,
        monotonicity=_monotonic(1),
    ),
    "sin": _create_analytic(
        "sin",
        _operator(r"\sin"),
        derivative=lambda u, term: node("cos", u),
        exact_value=_exact_at(0, 0),
        parity=-1,
    ),
    "cos": _create_analytic(
        "cos",
        _operator(r"\cos"),
        derivative=lambda u, term: -node("sin", u),
        exact_value=_exact_at(0, 1),
        parity=1,
    ),
    "tan": _create_analytic(
        "tan",
        _operator(r"\tan"),
        domain=_tan_domain,
        derivative=lambda u, term: 1 + term**2,
        exact_value=_exact_at(0, 0),
        parity=-1,
        elementary_form=lambda u: node("sin", u) / node("cos", u),
    ),
    "asin": _create_analytic(
        "asin",
        _operator(r"\arcsin"),
        domain=_unit_interval(">="),
        smooth_domain=_unit_interval(">"),
        is_undefined=lambda x: x > 1 or x < -1,
        derivative=lambda u, term: 1 / _sqrt(1 - u**2),
        monotonicity=_monotonic(1, -PI / 2, PI / 2),
        elementary_form=lambda u: 2 * node("atan", u / (1 + _sqrt(1 - u**2))),
        **_ODD_INCREASING,
    ),
    "acos": _create_analytic(
        "acos",
        _operator(r"\arccos"),
        domain=_unit_interval(">="),
        smooth_domain=_unit_interval(">"),
        is_undefined=lambda x: x > 1 or x < -1,
        derivative=lambda u, term: -1 / _sqrt(1 - u**2),
        exact_value=_exact_at(1, 0),
        monotonicity=_monotonic(-1, ZERO, PI),
        elementary_form=lambda u: PI / 2 - node("asin", u),
    ),
    "atan": _create_analytic(
        "atan",
        _operator(r"\arctan"),
        derivative=lambda u, term: 1 / (1 + u**2),
        monotonicity=_monotonic(1, -PI / 2, PI / 2),
        **_ODD_INCREASING,
    ),
    "sinh": _create_analytic(
        "sinh",
        _operator(r"\sinh"),
        derivative=lambda u, term: node("cosh", u),
        series=lambda x: (x.exp() - (-x).exp()) / 2,
        monotonicity=_monotonic(1),
        elementary_form=lambda u: (_exp(u) - _exp(-u)) / 2,
        **_ODD_INCREASING,
    ),
    "cosh": _create_analytic(
        "cosh",
        _operator(r"\cosh"),
        derivative=lambda u, term: node("sinh", u),
        exact_value=_exact_at(0, 1),
        series=lambda x: (x.exp() + (-x).exp()) / 2,
        monotonicity=_monotonic(1, ZERO, start=0),
        parity=1,
        sign="positive",
        elementary_form=lambda u: (_exp(u) + _exp(-u)) / 2,
    ),
    "tanh": _create_analytic(
        "tanh",
        _operator(r"\tanh"),
        derivative=lambda u, term: 1 - term**2,
        series=_tanh_series,
        monotonicity=_monotonic(1, -ONE, ONE),
        elementary_form=lambda u: node("sinh", u) / node("cosh", u),
        **_ODD_INCREASING,
    ),
    "asinh": _create_analytic(
        "asinh",
        _operator(r"\mathrm{arsinh}"),
        derivative=lambda u, term: 1 / _sqrt(u**2 + 1),
        series=lambda x: _integrate_series(x[0].asinh(), x, (x * x + 1).rsqrt()),
        monotonicity=_monotonic(1),
        elementary_form=lambda u: node("log", u + _sqrt(u**2 + 1)),
        **_ODD_INCREASING,
    ),
    "acosh": _create_analytic(
        "acosh",
        _operator(r"\mathrm{arcosh}"),
        domain=_above(ONE, ">="),
        smooth_domain=_above(ONE, ">"),
        is_undefined=lambda x: x < 1,
        derivative=lambda u, term: 1 / _sqrt(u**2 - 1),
        exact_value=_exact_at(1, 0),
        series=lambda x: _integrate_series(x[0].acosh(), x, ((x - 1) * (x + 1)).rsqrt()),
        monotonicity=_monotonic(1, ZERO),
        elementary_form=lambda u: node("log", u + _sqrt(u**2 - 1)),
    ),
    "erf": _create_analytic(
        "erf",
        _operator(r"\mathrm{erf}"),
        derivative=lambda u, term: 2 / _sqrt(PI) * _exp(-(u**2)),
        monotonicity=_monotonic(1, -ONE, ONE),
        **_ODD_INCREASING,
    ),
    "erfc": _create_analytic(
        "erfc",
        _operator(r"\mathrm{erfc}"),
        derivative=lambda u, term: -2 / _sqrt(PI) * _exp(-(u**2)),
        exact_value=_exact_at(0, 1),
        monotonicity=_monotonic(-1, ZERO, number(2)),
        sign="positive",
        elementary_form=lambda u: 1 - node("erf", u),
    ),
    "gamma": _create_analytic(
        "gamma",
        _operator(r"\Gamma"),
        domain=_gamma_domain,
        is_undefined=_is_gamma_pole,
        derivative=lambda u, term: term * node("digamma", u),
        exact_value=_exact_gamma,
    ),
    "rgamma": _create_analytic(
        "rgamma",
        r"\frac{1}{\Gamma\left(%s\right)}",
        smooth_domain=_gamma_domain,  # It is entire, but this formula for its derivative is not.
        derivative=lambda u, term: -term * node("digamma", u),
        exact_value=_exact_rgamma,
    ),
    "digamma": _create_analytic(
        "digamma",
        _operator(r"\psi"),
        domain=_gamma_domain,
        is_undefined=_is_gamma_pole,
        derivative=lambda u, term: node("polygamma", ONE, u),
        series=lambda x: _compute_family_series("polygamma", x),
        monotonicity=_monotonic(1, start=0),
    ),
    "zeta": _create_analytic(
        "zeta",
        _operator(r"\zeta"),
        domain=_zeta_domain,
        is_undefined=lambda x: x == 1,
        derivative=lambda u, term: node("zeta_derivative", ONE, u),
        exact_value=_exact_zeta,
        series=lambda x: _compute_family_series("zeta_derivative", x),
        monotonicity=_monotonic(-1, ONE, start=1),
    ),
    "lambertw": _create_analytic(
        "lambertw",
        _operator("W"),
        domain=_above(_LAMBERTW_START, ">="),
        smooth_domain=_above(_LAMBERTW_START, ">"),
        is_undefined=lambda x: ball(x) < -arb(-1).exp(),
        derivative=lambda u, term: _exp(-term) / (1 + term),
        exact_value=_exact_at(0, 0),
        monotonicity=_monotonic(1, -ONE),
        sign="argument",
    ),
    "atanh": Function(
        _operator(r"\mathrm{artanh}"),
        definition=lambda u: (node("log", 1 + u) - node("log", 1 - u)) / 2,
    ),
    "log2": Function(_operator(r"\log_{2}"), definition=lambda u: _log_ratio(u, number(2))),
    "log10": Function(_operator(r"\log_{10}"), definition=lambda u: _log_ratio(u, number(10))),
    "logb": Function(r"\frac{\log\left(%s\right)}{\log\left(%s\right)}", 2, _log_ratio),
    "Phi": Function(
        _operator(r"\Phi"), definition=lambda u: node("erfc", -u / _sqrt(number(2))) / 2
    ),
    "factorial": Function(r"\left(%s\right)!", definition=lambda u: node("gamma", u + 1)),
    "binomial": Function(r"{%s \choose %s}", 2, _binomial),
}
FUNCTIONS["polygamma"] = _create_derivative_family(
    "polygamma", r"\psi^{(%s)}\left(%s\right)", FUNCTIONS["digamma"], _log_abs_gamma, 1, 0
)
FUNCTIONS["zeta_derivative"] = _create_derivative_family(
    "zeta_derivative", r"\zeta^{(%s)}\left(%s\right)", FUNCTIONS["zeta"], arb_series.zeta, 0, 1
)


def _compute_family_series(family: str, x: Any) -> Any:
    series = FUNCTIONS[family].series
    assert series is not None
    return series(fmpq(0), x)
