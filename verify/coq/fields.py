"""Equalities of rational functions of atoms, by Coq's `field`, modulo relations such as s^2 = 2."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from flint import fmpq

from verify.formula import ONE, ZERO, Expr, node, number, subterms
from verify.formula.logic import canonicalize
from verify.formula.quotients import Polynomial, Quotient, Ring

from .congruence import chain_equations, convert_fact, state_reflexive
from .evidence import prove_evident, require_fact
from .facts import Environment, Fact, apply_tactic, apply_term
from .printer import NotExportableError, get_literal_exponent
from .schemas import is_arithmetic

Factors: TypeAlias = list[tuple[Expr, int]]


def create_product(content: fmpq, factors: Iterable[tuple[Expr, int]]) -> Expr:
    """Return `content` times powers of factors, with the negative powers as one denominator."""
    top, bottom = number(content), ONE
    for factor, count in factors:
        power = factor if abs(count) == 1 else node("^", factor, number(abs(count)))
        top, bottom = (top * power, bottom) if count > 0 else (top, bottom * power)
    return top / bottom


class Field:
    """Proves equalities of flat terms: those whose denominators come from `prepare_divisor`.

    The side conditions of `field` are then exactly the irreducible factors of those denominators.
    """

    def __init__(self, environment: Environment, atom_count: int) -> None:
        self.environment = environment
        self.ring = Ring(atom_count)
        self._relations: dict[Expr, tuple[Polynomial, Fact]] = {}
        self._nonzero: dict[Expr, Fact] = {}
        self._values: dict[Expr, Quotient] = {}

    def evaluate(self, flat: Expr) -> Quotient:
        """Return `flat` as a quotient of polynomials, without using the relations."""
        ring, values = self.ring, self._values
        operations: dict[str, Callable[..., Quotient]] = {
            **{"+": ring.add, "-": ring.subtract, "*": ring.multiply, "/": ring.divide},
            "neg": lambda value: ring.scale(value, -1),
        }
        stack = [flat]
        while stack:
            term = stack[-1]
            operands = term.operands if is_arithmetic(term) and term not in values else ()
            if pending := [operand for operand in operands if operand not in values]:
                stack += reversed(pending)
            elif stack.pop() in values:
                continue
            elif term.value is not None:
                values[term] = ring.constant(term.value)
            elif (exponent := get_literal_exponent(term)) is not None:
                values[term] = ring.power(values[operands[0]], exponent)
            elif operands:
                values[term] = operations[term.op](*(values[operand] for operand in operands))
            else:
                values[term] = ring.atom(term, term)
        return values[flat]

    def add_relation(self, atom: Expr, create_equation: Callable[[], Fact]) -> None:
        """Record `atom^n == polynomial in earlier atoms`, unless `atom` has a relation."""
        if atom not in self._relations:
            equation = create_equation()
            self.evaluate(equation.right)
            top, bottom = self.evaluate(node("-", *equation.expr.args))
            if not bottom.is_one():
                raise NotExportableError(f"the radicand of {atom!r:.60} has a denominator")
            self._relations[atom] = top, equation

    def reduce(self, flat: Expr) -> Quotient:
        """Return the value of `flat`, with its numerator reduced by the relations."""
        top, bottom = self.evaluate(flat)
        return self.ring.quotient(self._divide(top)[0], bottom)

    def _divide(self, polynomial: Polynomial) -> tuple[Polynomial, list[tuple[Polynomial, Fact]]]:
        multiples = []
        for relation, equation in reversed(self._relations.values()):
            quotient, polynomial = divmod(polynomial, relation)
            if not quotient.is_zero():
                multiples.append((quotient, equation))
        return polynomial, multiples

    def factor(self, value: Quotient) -> tuple[fmpq, Factors]:
        """Return a number and primitive integer polynomials whose product is `value`."""
        if value.numerator.is_zero():
            return fmpq(0), []
        content, polynomials = self.ring.factors(value)
        factors = []
        for polynomial, count in polynomials:
            scale = fmpq(0)
            for coefficient in polynomial.coeffs():
                scale = scale.gcd(coefficient)
            scale = scale if polynomial.leading_coefficient() > 0 else -scale
            content *= scale**count
            factors.append((self.ring.convert_polynomial(polynomial / scale), count))
        return content, sorted(factors, key=lambda pair: repr(pair[0]))

    def express(self, value: Quotient) -> Expr:
        """Return the flat term for `value`, with its numerator expanded."""
        content, factors = self.factor(self.ring.lift_polynomial(value.denominator))
        return self.ring.convert_polynomial(value.numerator / content) / create_product(
            fmpq(1), factors
        )

    def prove_equal(self, left: Expr, right: Expr) -> Fact:
        """Return `left == right` for flat terms.

        Raises:
            NotExportableError: Their values differ.
        """
        if left is right:
            return state_reflexive(left)
        top, bottom = self.evaluate(node("-", left, right))
        remainder, multiples = self._divide(top)
        if not remainder.is_zero():
            residue = self.ring.convert_polynomial(remainder)
            raise NotExportableError(
                f"an identity needs a law that does not export: {residue!r:.80} = 0"
            )
        sides = [right]
        for quotient, equation in multiples:
            cofactor = self.express(Quotient(quotient, bottom))
            sides.append(node("+", sides[-1], node("*", cofactor, node("-", *equation.expr.args))))
        conditions = [self._nonzero[x] for x in subterms(left, sides[-1]) if x in self._nonzero]
        fact = apply_tactic(node("==", left, sides.pop()), "prove_field", conditions)
        for _, equation in reversed(multiples):
            fact = apply_term(node("==", left, sides.pop()), "drop_zero_term", equation, fact)
        return fact

    def prepare_divisor(self, divisor: Expr, flatten: Fact) -> Fact:
        """Return that `divisor` equals a product of nonzero factors, given its flat form."""
        content, factors = self.factor(self.reduce(flatten.right))
        if content == 0:
            raise NotExportableError(f"the divisor {divisor!r:.60} is zero")
        product = create_product(content, factors)
        equation = chain_equations(flatten, self.prove_equal(flatten.right, product))
        for factor, _ in factors:
            if factor not in self._nonzero:
                self._nonzero[factor] = self._prove_nonzero(factor, equation)
        return equation

    def _prove_nonzero(self, factor: Expr, equation: Fact) -> Fact:
        goal, divisor = node("!=", factor, ZERO), equation.expr.args[0]
        whole = canonicalize(node("!=", divisor, ZERO))
        known = self.environment.find_fact(whole)
        if not known and (fact := prove_evident(self.environment, canonicalize(goal))):
            return convert_fact(fact, goal)
        fact = convert_fact(require_fact(self.environment, whole), node("!=", divisor, ZERO))
        if divisor is factor:
            return fact
        tactic = "intro Z'; apply {0}; refine (eq_trans {1} _); rewrite Z'; unfold Rdiv; ring"
        return Fact(goal, tactic, [fact, equation])
