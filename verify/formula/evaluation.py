"""The value of a formula at a point: a fraction where that is cheap, and otherwise a ball."""

from collections.abc import Mapping

from flint import arb, fmpq

from verify.errors import InputError
from verify.exact import Rational, Real, ball, lower_bound, power, rational
from verify.runtime.deadline import check_time

from .functions import get_function
from .tree import ARITHMETIC, MAX_FRACTION_BITS, Expr, fold, list_cached_subterms

_UNDEFINED_MESSAGES = {
    "log": "the logarithm of a number that is not positive",
    "gamma": "gamma at one of its poles",
}
# With a longer exponent, repeated squaring is slow.
MAX_EXPONENT_BITS = 256


class UndefinedError(InputError):
    """A formula certainly has no value at the point."""


def evaluate(expr: Expr, values: Mapping[str, Rational | arb] | None = None) -> Real:
    """The value of `expr` at the working precision, with `values` for its variables.

    Raises `UndefinedError` where there certainly is none, and `InputError` if a variable has
    no value. The ball is not finite where this precision cannot tell, so a finite result shows
    that the formula is defined.
    """
    if expr.value is not None:
        return expr.value
    assignment = values or {}
    if missing := expr.variables - assignment.keys():
        raise InputError(f"no value is given for {', '.join(sorted(missing))}")

    def visit(term: Expr, args: list[Real]) -> Real:
        if term.op != "variable":
            return evaluate_step(term, args)
        value = assignment[term.name]
        return value if isinstance(value, arb) else rational(value)

    return fold(list_cached_subterms(expr), visit)


def evaluate_step(term: Expr, args: list[Real]) -> Real:
    """The value of a term that is not a variable, from the values of its arguments."""
    if term.value is not None:
        return term.value
    op = term.op
    if op == "pi":
        return arb.pi()
    check_time()
    first, last = args[0], args[-1]
    if op == "/" and last == 0:
        raise UndefinedError("division by zero")
    for arg in args:
        if not isinstance(arg, fmpq) and not arg.is_finite():
            return arb.nan()
    if op in ARITHMETIC:
        result: Real = ARITHMETIC[op](*args)
        is_too_long = isinstance(result, fmpq) and result.height_bits() > MAX_FRACTION_BITS
        return ball(result) if is_too_long else result
    if op in ("^", "sqrt"):
        return _evaluate_power(first, last if op == "^" else fmpq(1, 2))
    return _evaluate_function(op, args)


def _evaluate_power(base: Real, exponent: Real) -> Real:
    if base == 0 and exponent < 0:
        raise UndefinedError("zero to a negative power")
    if isinstance(exponent, fmpq):
        is_fractional = exponent.q != 1
        if isinstance(base, fmpq) and base.height_bits() * abs(exponent) > MAX_FRACTION_BITS:
            base = ball(base)
    else:
        is_fractional = not exponent.contains_integer()
    if base < 0 and is_fractional:
        raise UndefinedError("a root or a fractional power of a negative number")
    if base == 0 and exponent > 0:
        return fmpq(0)
    if isinstance(exponent, fmpq) and exponent.height_bits() > MAX_EXPONENT_BITS and base != 1:
        exponent = ball(exponent)
    return power(base, exponent)


def _evaluate_function(name: str, args: list[Real]) -> Real:
    record = get_function(name)
    if record.is_undefined(*args):
        values = ", ".join(str(arg)[:40] for arg in args)
        raise UndefinedError(
            _UNDEFINED_MESSAGES.get(name) or f"{name}({values}), which is undefined"
        )
    if all(isinstance(arg, fmpq) for arg in args):
        exact = record.exact_value(*args)
        if exact is not None:
            return fmpq(exact)
    assert record.ball_value is not None
    result = record.ball_value(*args[:-1], ball(args[-1]))
    if name in ("floor", "ceil") and ball(result).is_exact() and abs(ball(result)) < 1 << 64:
        return lower_bound(result)
    return result
