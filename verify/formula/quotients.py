"""Quotients of polynomials in atoms, some of which satisfy a relation such as s^2 = 2."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from math import comb, prod
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from verify.runtime.deadline import check_time

from .tree import ONE, ZERO, Expr, number

Polynomial: TypeAlias = Any  # flint.fmpq_mpoly

MAX_TERMS = 20_000
MAX_DEGREE = 2_000
MAX_POLYNOMIAL_BITS = 1 << 24
_MAX_TOTAL_WORDS = 1 << 23  # In all the results of one ring, which may be kept.
_MAX_FORMULA_TERMS = 4_000
_MAX_FACTORED_TERMS = 2_000
_MAX_CACHED_TERMS = 50
_MAX_FACTORED_DEGREE = 120
# In several atoms FLINT's time can double with each degree, and it cannot be interrupted.
_MAX_FACTORED_MULTIVARIATE_DEGREE = 20


class TooLargeError(ArithmeticError):
    """The normal form would be too large to work with, or divides by zero everywhere."""


class OutOfAtomsError(Exception):
    """The ring has no generator left."""


class Quotient(NamedTuple):
    """In lowest terms. The denominator is monic, and is not zero where the formula is defined."""

    numerator: Polynomial
    denominator: Polynomial

    @property
    def value(self) -> fmpq | None:
        if not (self.numerator.is_constant() and self.denominator.is_one()):
            return None
        return fmpq(0) if self.numerator.is_zero() else fmpq(self.numerator.leading_coefficient())

    @property
    def key(self) -> str:
        return f"{self.numerator}|{self.denominator}"


class Ring:
    """Arithmetic on quotients. Later atoms come first in the order, so that relations reduce."""

    def __init__(self, size: int) -> None:
        self.context = fmpq_mpoly_ctx.get(("a", size), "lex")
        self.size = size
        self.one = self.context.constant(1)
        self.atoms: dict[int, Expr] = {}
        self.indices: dict[Hashable, int] = {}
        self.relations: list[Polynomial] = []
        self._word_count = 0
        self._formulas: dict[str, Expr] = {}

    def constant(self, value: fmpq | int) -> Quotient:
        return Quotient(self.context.constant(value), self.one)

    def lift_polynomial(self, polynomial: Polynomial) -> Quotient:
        return Quotient(polynomial, self.one)

    def atom(
        self, key: Hashable, formula: Expr, root_of: tuple[int, Polynomial] | None = None
    ) -> Quotient:
        """The generator for `key`, which stands for `formula`. With `root_of` = (n, p), its n-th
        power is p."""
        if key not in self.indices:
            if len(self.atoms) == self.size:
                raise OutOfAtomsError
            index = self.indices[key] = self.size - 1 - len(self.atoms)
            self.atoms[index] = formula
            if root_of is not None:
                self.relations.insert(0, self.context.gen(index) ** root_of[0] - root_of[1])
        return self.lift_polynomial(self.context.gen(self.indices[key]))

    def add_relation(self, polynomial: Polynomial) -> None:
        """Reduce later results by `polynomial`, which is 0 wherever its atoms are defined."""
        if polynomial not in self.relations:
            self.relations.insert(0, polynomial)

    def find_atom_index(self, polynomial: Polynomial) -> int | None:
        """The index of the atom that this polynomial is, if it is one."""
        if len(polynomial) == polynomial.total_degree() == polynomial.leading_coefficient() == 1:
            return int(polynomial.degrees().index(1))
        return None

    def is_square_root(self, index: int) -> bool:
        square = (self.context.gen(index) ** 2).monomial(0)
        return any(relation.monomial(0) == square for relation in self.relations)

    def quotient(self, numerator: Polynomial, denominator: Polynomial) -> Quotient:
        check_time()
        for part in (numerator, denominator):
            if (terms := len(part)) > 8:
                typical_bits = part.coefficient(terms // 2).height_bits()
                self._word_count += terms * (2 + self.size // 8 + typical_bits // 64)
        if self._word_count > _MAX_TOTAL_WORDS:
            raise TooLargeError(f"a normal form may take at most {_MAX_TOTAL_WORDS:,} words")
        for relation in self.relations:
            numerator, denominator = numerator % relation, denominator % relation
        if denominator.is_one():
            return Quotient(numerator, denominator)
        if denominator.is_zero():
            raise TooLargeError("a denominator is identically 0")
        common = numerator.gcd(denominator) * denominator.leading_coefficient()
        return Quotient(numerator / common, denominator / common)

    def add(self, a: Quotient, b: Quotient) -> Quotient:
        if a.denominator == b.denominator:
            return self.quotient(a.numerator + b.numerator, a.denominator)
        numerator = _multiply_polynomials(a.numerator, b.denominator) + _multiply_polynomials(
            b.numerator, a.denominator
        )
        return self.quotient(numerator, _multiply_polynomials(a.denominator, b.denominator))

    def subtract(self, a: Quotient, b: Quotient) -> Quotient:
        return self.add(a, self.scale(b, -1))

    def scale(self, a: Quotient, factor: fmpq | int) -> Quotient:
        return Quotient(a.numerator * factor, a.denominator) if factor != 0 else self.constant(0)

    def multiply(self, a: Quotient, b: Quotient) -> Quotient:
        return self.quotient(
            _multiply_polynomials(a.numerator, b.numerator),
            _multiply_polynomials(a.denominator, b.denominator),
        )

    def divide(self, a: Quotient, b: Quotient) -> Quotient:
        return self.multiply(a, Quotient(b.denominator, b.numerator))

    def power(self, a: Quotient, exponent: int) -> Quotient:
        numerator, denominator = (_raise_polynomial(part, abs(exponent)) for part in a)
        return (
            self.quotient(numerator, denominator)
            if exponent >= 0
            else self.quotient(denominator, numerator)
        )

    def factors(self, a: Quotient) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
        """A number and powers of polynomials whose product is the quotient."""
        (upper_content, upper), (lower_content, lower) = (
            _factor_polynomial(a.numerator),
            _factor_polynomial(a.denominator),
        )
        return upper_content / lower_content, upper + [(factor, -count) for factor, count in lower]

    def to_expr(self, a: Quotient) -> Expr:
        return self.convert_polynomial(a.numerator) / self.convert_polynomial(a.denominator)

    def convert_polynomial(self, polynomial: Polynomial) -> Expr:
        if len(polynomial) > _MAX_FORMULA_TERMS:
            raise TooLargeError(f"at most {_MAX_FORMULA_TERMS:,} terms, got {len(polynomial):,}")
        if polynomial.is_one():
            return ONE
        if (key := str(polynomial)) not in self._formulas:
            total = ZERO
            for exponents, coefficient in polynomial.terms():
                check_time()
                term = number(abs(coefficient))
                for index, atom in self.atoms.items():
                    if exponent := exponents[index]:
                        term = term * (atom if exponent == 1 else atom**exponent)
                total = total + term if coefficient > 0 else total - term
            self._formulas[key] = total
        return self._formulas[key]


class _PolynomialKey(str):
    """A polynomial that a cache can hash."""

    polynomial: Polynomial


def _factor_polynomial(polynomial: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    """FLINT needs 0.1 ms even for x + 1, and a search factors the same few polynomials often."""
    if polynomial.is_one():
        return fmpq(1), []
    if len(polynomial) > _MAX_CACHED_TERMS:
        return _compute_factors(polynomial)
    key = _PolynomialKey(f"{polynomial.context().nvars()}|{polynomial}")
    key.polynomial = polynomial
    return _compute_cached_factors(key)


@lru_cache(maxsize=4096)
def _compute_cached_factors(key: _PolynomialKey) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    return _compute_factors(key.polynomial)


def _compute_factors(polynomial: Polynomial) -> tuple[fmpq, list[tuple[Polynomial, int]]]:
    is_large = polynomial.total_degree() > _MAX_FACTORED_DEGREE
    if is_large or len(polynomial) > _MAX_FACTORED_TERMS:
        return fmpq(1), [(polynomial, 1)]
    content, parts = polynomial.factor_squarefree()
    factors = []
    for part, count in parts:
        degrees = [degree for degree in part.degrees() if degree > 0]
        if len(degrees) > 1 and max(degrees) > _MAX_FACTORED_MULTIVARIATE_DEGREE:
            factors.append((part, int(count)))
            continue
        scale, irreducibles = part.factor()
        content *= scale**count
        factors += [(factor, int(count * exponent)) for factor, exponent in irreducibles]
    return content, factors


def _check_size(terms: int, degrees: list[int], bits: int) -> None:
    terms = min(terms, prod(degree + 1 for degree in degrees))
    if terms > MAX_TERMS or max(degrees) > MAX_DEGREE or terms * bits > MAX_POLYNOMIAL_BITS:
        raise TooLargeError(
            f"a polynomial may have {MAX_TERMS:,} terms, degree {MAX_DEGREE:,} and "
            f"{MAX_POLYNOMIAL_BITS:,} bits; got {terms:,}, {max(degrees):,} and {terms * bits:,}"
        )


def height(polynomial: Polynomial) -> int:
    return max((int(c.height_bits()) for c in polynomial.coeffs()), default=0)


def _multiply_polynomials(a: Polynomial, b: Polynomial) -> Polynomial:
    if a.is_one() or b.is_one():
        return b if a.is_one() else a
    if len(a) * len(b) > 100 or a.total_degree() + b.total_degree() > MAX_DEGREE:
        degrees = [int(i + j) for i, j in zip(a.degrees(), b.degrees(), strict=True)]
        _check_size(len(a) * len(b), degrees, height(a) + height(b))
    return a * b


def _raise_polynomial(a: Polynomial, exponent: int) -> Polynomial:
    if a.is_one() or exponent == 1:
        return a
    if exponent > MAX_DEGREE:
        raise TooLargeError(
            f"an exponent may be at most {MAX_DEGREE:,}, got {fmpq(exponent)!s:.20}"
        )
    if not a.is_zero():
        degrees = [int(degree) * exponent for degree in a.degrees()]
        bits = (height(a) + len(a).bit_length()) * exponent
        _check_size(comb(len(a) + exponent - 1, exponent), degrees, bits)
    return a**exponent
