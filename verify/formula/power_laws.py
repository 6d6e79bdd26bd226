"""The laws of absolute values, logarithms, roots and exponentials, for the normal form."""

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeAlias

from flint import fmpq

from verify.exact import Real, precision

from .evaluation import UndefinedError, evaluate
from .quotients import Polynomial, Quotient, Ring, TooLargeError
from .tree import Expr, node

# known(f, strict): whether f > 0 (or f >= 0) is known at the points of interest.
Known: TypeAlias = Callable[[Expr, bool], bool]

HALF = fmpq(1, 2)
MAX_MULTIPLE = 48
_MAX_FACTORED_BITS = 80


class UnitChangedError(Exception):
    """A term such as exp(x/2) occurs after exp(x) became an atom, so normalization restarts."""


class SharedState(NamedTuple):
    """What one normalization keeps across restarts.

    `units` has the multiple of each exponent, angle or root that is an atom. `shifts` has, for
    each argument of the gamma family without its constant part, the constant parts that occur.
    """

    units: dict[Hashable, fmpq]
    shifts: dict[Expr, set[fmpq]]


class PowerLaws:
    """Applies the laws in one ring. A method named after a function gives its normal form."""

    def __init__(self, ring: Ring, state: SharedState, known: Known | None) -> None:
        self.ring = ring
        self._state = state
        self._known = known
        self._logarithms: dict[str, Quotient] = {}
        # By the index of an atom: its function call, its logarithm, and (radicand, degree).
        self._calls: dict[int | None, tuple[str, tuple[Quotient, ...]]] = {}
        self._atom_logarithms: dict[int | None, Quotient] = {}
        self._radicands: dict[int | None, tuple[Quotient, int]] = {}

    def _abs(self, u: Quotient) -> Quotient:
        ring = self.ring
        content, factors = ring.factors(u)
        result = ring.constant(abs(content))
        for factor, count in factors:
            if sign := 1 if count % 2 == 0 else self._get_sign(factor):
                magnitude = ring.lift_polynomial(sign * factor)
            else:
                formula = node("abs", ring.convert_polynomial(factor))
                magnitude = ring.atom(formula, formula, (2, factor**2))
            result = ring.multiply(result, ring.power(magnitude, count))
        return result

    def _log(self, u: Quotient) -> Quotient:
        if (key := u.key) not in self._logarithms:
            self._logarithms[key] = self._expand_log(u)
        return self._logarithms[key]

    def _expand_log(self, u: Quotient) -> Quotient:
        """log u for u > 0, as a sum over the factors of u."""
        ring = self.ring
        content, factors = ring.factors(u)
        parts = [
            (ring.lift_polynomial(prime), count)
            for prime, count in self._factor_rational(abs(content))
        ]
        remaining_sign, unsigned = 1 if content > 0 else -1, []
        for factor, count in factors:
            if count % 2 == 0 or (sign := self._get_sign(factor)):
                parts.append((self._abs(ring.lift_polynomial(factor)), count))
                remaining_sign *= sign if count % 2 else 1
            else:
                unsigned.append((factor, count))
        for factor, count in unsigned:
            # Since u > 0, the signs of all factors but one determine the sign of that one.
            signed = ring.lift_polynomial(remaining_sign * factor)
            parts.append((signed if len(unsigned) == 1 else self._abs(signed), count))
        result = ring.constant(0)
        for part, count in parts:
            result = ring.add(result, ring.scale(self._log_of_factor(part), count))
        return result

    def _log_of_factor(self, u: Quotient) -> Quotient:
        index = self._get_atom_index(u)
        if index in self._atom_logarithms:
            return self._atom_logarithms[index]
        if index in self._radicands:
            radicand, degree = self._radicands[index]
            return self.ring.scale(self._log(radicand), fmpq(1, degree))
        return self._create_atom("log", u)

    def _factor_rational(self, value: fmpq) -> list[tuple[Polynomial, int]]:
        if value == 0:
            raise TooLargeError("the normal form has the logarithm of 0")
        return [
            (self.ring.context.constant(prime), side * int(count))
            for n, side in ((value.p, 1), (value.q, -1))
            for prime, count in (n.factor() if n.bit_length() <= _MAX_FACTORED_BITS else [(n, 1)])
        ]

    def _power(self, base: Expr, u: Quotient, v: Quotient) -> Quotient:
        ring = self.ring
        if v.value is not None:
            return ring.power(u, int(v.value.p)) if v.value.q == 1 else self._root(u, v.value)
        if self._is_positive(base, True):
            integer = self._get_constant_part(v).floor()
            rest = ring.subtract(v, ring.constant(fmpq(integer)))
            return ring.multiply(
                ring.power(u, int(integer)), self._exp(ring.multiply(rest, self._log(u)))
            )
        return u if u.value == 1 else self._create_atom("^", u, v)

    def _root(self, u: Quotient, exponent: fmpq) -> Quotient:
        """u^exponent for u >= 0, as a product over the factors of u if their signs are known."""
        ring = self.ring
        if u.numerator.is_zero():
            return u
        content, factors = ring.factors(u)
        parts = [
            (ring.lift_polynomial(prime), count)
            for prime, count in self._factor_rational(abs(content))
        ]
        rest = ring.constant(1 if content > 0 else -1)
        signs = [self._get_sign(factor) for factor, _ in factors]
        # Where one factor is 0, u >= 0 implies nothing for the others, so every sign is needed.
        if not all(signs) and any(count % 2 for _, count in factors):
            rest = ring.scale(u, 1 / abs(content))
        else:
            for (factor, count), sign in zip(factors, signs, strict=True):
                parts.append((self._abs(ring.lift_polynomial(factor)), count))
                rest = ring.scale(rest, sign if count % 2 else 1)
        result = ring.constant(1)
        for base, count in parts if rest.value == 1 else [*parts, (rest, 1)]:
            result = ring.multiply(result, self._root_of_factor(base, exponent * count))
        return result

    def _root_of_factor(self, u: Quotient, exponent: fmpq) -> Quotient:
        ring = self.ring
        if exponent.q == 1:
            return ring.power(u, int(exponent.p))
        if u.value is not None and u.value < 0:
            return ring.constant(0)  # The root is defined only where another factor is 0.
        index = self._get_atom_index(u)
        if index in self._atom_logarithms and self._calls[index][0] == "exp":
            return self._exp(ring.scale(self._atom_logarithms[index], exponent))
        if exponent.q > MAX_MULTIPLE:
            return self._create_atom("^", u, ring.constant(exponent))
        degree = int(self._get_unit(("root", u.key), fmpq(1, exponent.q)).q)
        base = ring.to_expr(u)
        formula = node("sqrt", base) if degree == 2 else base ** fmpq(1, degree)
        # The atom is the root times the denominator of u, so that its relation is a polynomial.
        formula *= ring.convert_polynomial(u.denominator)
        radicand = ring.multiply(
            ring.lift_polynomial(u.numerator),
            ring.power(ring.lift_polynomial(u.denominator), degree - 1),
        )
        atom = ring.atom(formula, formula, (degree, radicand.numerator))
        if u.denominator.is_one():
            self._radicands[ring.find_atom_index(atom.numerator)] = u, degree
        return ring.power(
            ring.divide(atom, ring.lift_polynomial(u.denominator)), int((exponent * degree).p)
        )

    def _exp(self, u: Quotient) -> Quotient:
        ring = self.ring
        result = ring.constant(1)
        for coefficient, summand in self._split_summands(u):
            index = self._get_atom_index(summand)
            name, args = self._calls.get(index, ("", ()))
            if name == "log":
                factor = self._root_of_factor(args[0], coefficient)
            elif name == "lambertw" and index in self._atom_logarithms:
                factor = self._root_of_factor(ring.divide(args[0], summand), coefficient)
            else:
                unit = self._get_unit(("exp", summand.key), coefficient)
                atom = self._create_atom("exp", ring.scale(summand, unit))
                self._atom_logarithms[ring.find_atom_index(atom.numerator)] = ring.scale(
                    summand, unit
                )
                if name == "lambertw" and unit == 1:
                    ring.add_relation(
                        summand.numerator * atom.numerator * args[0].denominator - args[0].numerator
                    )
                factor = ring.power(atom, int((coefficient / unit).p))
            result = ring.multiply(result, factor)
        return result

    def _hyperbolic(self, name: str, u: Quotient) -> Quotient:
        ring = self.ring
        exponential = self._exp(u)
        inverse = ring.power(exponential, -1)
        sinh = ring.scale(ring.subtract(exponential, inverse), HALF)
        cosh = ring.add(sinh, inverse)
        return ring.divide(sinh, cosh) if name == "tanh" else sinh if name == "sinh" else cosh

    def _inverse_hyperbolic(self, name: str, u: Quotient) -> Quotient:
        ring = self.ring
        if name == "asinh" and not u.numerator.is_zero() and u.numerator.leading_coefficient() < 0:
            return ring.scale(self._inverse_hyperbolic(name, ring.scale(u, -1)), -1)
        radicand = ring.add(ring.power(u, 2), ring.constant(1 if name == "asinh" else -1))
        return self._log(ring.add(u, self._root(radicand, HALF)))

    def _create_atom(self, name: str, *args: Quotient) -> Quotient:
        """The call of `name` on `args` as an atom, to which no law has been applied."""
        formula = node(name, *map(self.ring.to_expr, args))
        if name in ("floor", "ceil") and isinstance(integer := _evaluate_constant(formula), fmpq):
            return self.ring.constant(integer)
        atom = self.ring.atom(formula, formula)
        self._calls[self.ring.find_atom_index(atom.numerator)] = name, args
        return atom

    def _get_atom_index(self, u: Quotient) -> int | None:
        return self.ring.find_atom_index(u.numerator) if u.denominator.is_one() else None

    def _get_unit(self, key: Hashable, multiple: fmpq) -> fmpq:
        """A number of which `multiple` is a small integer multiple, shared by all with `key`."""
        unit = self._state.units.setdefault(key, abs(multiple))
        ratio = multiple / unit
        if max(abs(ratio.p), ratio.q, (unit / ratio.q).q // multiple.q) > MAX_MULTIPLE:
            return abs(multiple)
        if ratio.q != 1:
            self._state.units[key] = unit / ratio.q
            raise UnitChangedError
        return unit

    def _split_summands(self, u: Quotient) -> list[tuple[fmpq, Quotient]]:
        """Pairs of a coefficient and a monomial, possibly over the denominator, that sum to u."""
        ring = self.ring
        polynomial_part, remainder = divmod(u.numerator, u.denominator)
        return [
            (coefficient, ring.quotient(ring.context.term(1, exponents), denominator))
            for numerator, denominator in ((polynomial_part, ring.one), (remainder, u.denominator))
            for exponents, coefficient in numerator.terms()
        ]

    def _get_constant_part(self, u: Quotient) -> fmpq:
        return sum((c for c, part in self._split_summands(u) if part.value is not None), fmpq(0))

    def _is_positive(self, expr: Expr, strict: bool) -> bool:
        if not expr.variables:
            return bool((value := _evaluate_constant(expr)) is not None and value > 0)
        if expr.op == "exp" or (expr.op in ("abs", "sqrt") and not strict):
            return True
        return self._known is not None and self._known(expr, strict)

    def _get_sign(self, polynomial: Polynomial) -> int:
        """1 if `polynomial` is known to be >= 0, -1 if <= 0, and otherwise 0."""
        for sign in (1, -1):
            if self._is_positive(self.ring.convert_polynomial(sign * polynomial), False):
                return sign
        return 0


def _evaluate_constant(expr: Expr) -> Real | None:
    if expr.variables:
        return None
    with precision(128):
        try:
            return evaluate(expr)
        except UndefinedError:
            return None
