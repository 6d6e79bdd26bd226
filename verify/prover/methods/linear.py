"""Linear arithmetic over the monomials of normal forms, with products of facts."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, islice
from typing import Any, NamedTuple

from flint import fmpq

from verify.formula import ONE, Expr, TooLargeError, node, number, replace
from verify.formula.logic import COMPARISONS, canonicalize, get_difference, negate, relate
from verify.formula.quotients import Polynomial, Quotient
from verify.formula.tree import FALSE
from verify.kernel import Context, Sequent
from verify.kernel.atoms import normalize_terms

from ..engine import Derivation, Proof, Search, try_step
from ..terms import list_comparisons, list_relevant_facts, list_summands, round_bound
from .simplex import find_zero_combination

_MAX_DENOMINATOR_TERMS = 200
_MAX_MONOMIAL_COUNT = 60
_MAX_PRODUCT_COUNTS = {2: 400, 3: 2500}


class _Generator(NamedTuple):
    """The product of `weight` and the constraints of `facts`: `0 relation value`."""

    value: Quotient
    relation: str
    weight: Expr
    facts: tuple[Expr, ...]


def prove_by_normal_form(search: Search, goal: Sequent, level: int) -> Proof | None:
    if goal.conclusion.op not in COMPARISONS:
        return None
    goals = search.cache(("normalize", goal), lambda: try_step(goal, ["normalize"]))
    proof = None if goals is None else search.solve_all(goals, level)
    return None if proof is None else [["normalize"], *proof]


def prove_linear(search: Search, goal: Sequent, level: int, degree: int = 1) -> Proof | None:
    """Refute the negated conclusion by a combination of products of up to `degree` facts."""
    conclusion, facts = goal.conclusion, list_relevant_facts(goal)
    derivation = Derivation(search, goal, level)
    if conclusion.op == "==":
        sides = [relate(conclusion.args[0], op, conclusion.args[1]) for op in ("<=", ">=")]
        if not all(_find_step(search, goal.with_conclusion(side), facts, degree) for side in sides):
            return None
        if not derivation.apply(["contradiction"]):
            return None
        step = ["cases", negate(conclusion)]
        cases = try_step(derivation.goal, step) or []
        proofs = [prove_linear(search, case, level, degree) for case in cases]
        if not proofs or None in proofs:
            return None
        return derivation.close([step, *(x for proof in proofs for x in proof or ())])
    if conclusion is not FALSE and conclusion.op not in COMPARISONS:
        return None
    if (found := _find_step(search, goal, facts, degree)) is None:
        return None
    if conclusion is not FALSE and not derivation.apply(["contradiction"]):
        return None
    return derivation.close(search.apply(derivation.goal, found, level))


def prove_by_products(search: Search, goal: Sequent, level: int) -> Proof | None:
    proof = prove_linear(search, goal, level, 2)
    return prove_linear(search, goal, level, 3) if proof is None and level >= 3 else proof


def prove_contradiction(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Close any goal whose facts are linearly contradictory."""
    facts = list_comparisons(goal.context)[-60:]
    if search.sampler.seems_satisfiable(goal.context, facts):
        return None
    found = _find_step(search, Sequent(goal.context, FALSE), facts, 1)
    return None if found is None else search.apply(goal, found, level)


def _find_step(search: Search, goal: Sequent, facts: list[Expr], degree: int) -> list[Any] | None:
    def compute() -> list[Any] | None:
        if goal.conclusion is FALSE:
            return _find_combination(goal.context, facts, degree)
        negation = negate(goal.conclusion)
        return _find_combination(goal.context.extend(negation), [negation, *facts], degree)

    return search.cache(("linear", goal, len(facts), degree), compute)


def _find_combination(context: Context, facts: list[Expr], degree: int) -> list[Any] | None:
    facts = [fact for fact in dict.fromkeys(facts) if fact.op != "!="]
    # A fact of high degree can make the normal form too large, and is then left out.
    for count in dict.fromkeys((len(facts), min(len(facts), 8))):
        try:
            system = _System(context, facts[:count])
            found = system.solve(system.generators) if degree == 1 else None
            return found or system.solve(system.list_products(degree))
        except TooLargeError:
            continue
    return None


class _System:
    """The constraints of some facts, and the evident bounds on their parts, in one ring."""

    def __init__(self, context: Context, facts: list[Expr]) -> None:
        self.context = context
        constraints = [context.get_constraint(fact) for fact in facts]
        summands = dict.fromkeys(x for fact in facts for x in list_summands(get_difference(fact)))
        parts = [term for term in summands if term.op != "variable"]
        form, self.opaque = normalize_terms(
            [ONE, *(c.term for c in constraints), *parts], context.is_positive
        )
        self.ring = form.ring
        values = iter(form.quotients)
        self.generators = [_Generator(next(values), "<", ONE, ())]
        self.generators += [
            _Generator(next(values), constraint.relation, ONE, (fact,))
            for fact, constraint in zip(facts, constraints, strict=True)
        ]
        for part, value in zip(parts, values, strict=True):
            self.generators += self._bound_term(part, value, is_summand=True)
        self.generators += self._bound_monomials(self.generators)

    def _restore(self, polynomial: Polynomial) -> Expr:
        return canonicalize(replace(self.ring.convert_polynomial(polynomial), self.opaque))

    def _bound_term(
        self, term: Expr, value: Quotient, is_summand: bool = False
    ) -> Iterator[_Generator]:
        values, is_positive = self.context.enclose(term), False
        for side, end in ((-1, values.low), (1, values.high)):
            signed, signed_value = (
                (term, value) if side < 0 else (-term, self.ring.scale(value, -1))
            )
            bound = round_bound(end, side)
            if bound is None or bound * side > 0:
                if is_summand and not is_positive and self.context.is_positive(signed, False):
                    bound = fmpq(0)
                elif bound is None:
                    continue
            weight = signed + side * bound
            if self.context.is_positive(weight, strict=False):
                relation = "<" if self.context.is_positive(weight) else "<="
                is_positive = bound > 0 or (bound == 0 and relation == "<")
                shifted = self.ring.add(signed_value, self.ring.constant(side * bound))
                yield _Generator(shifted, relation, weight, ())

    def _bound_monomials(self, generators: list[_Generator]) -> list[_Generator]:
        ring, seen = self.ring, {str(x.value.numerator) for x in generators if not x.facts}
        monomials = dict.fromkeys(
            exponents
            for x in generators
            if x.value.denominator.is_one()
            for exponents in x.value.numerator.monoms()
        )
        bounds: list[_Generator] = []
        for exponents in islice(monomials, _MAX_MONOMIAL_COUNT):
            monomial = ring.context.term(1, exponents)
            term = self._restore(monomial)
            if str(monomial) not in seen and term.op not in ("variable", "number"):
                bounds += self._bound_term(term, Quotient(monomial, ring.one))
        return bounds

    def list_products(self, degree: int) -> list[_Generator]:
        """Return the generators with denominators cleared, and their products up to `degree`."""
        if degree == 1 and all(x.value.denominator.is_one() for x in self.generators):
            return []
        cleared = [x for x in map(self._clear_denominator, self.generators) if x is not None]
        if degree == 1:
            return cleared
        ring = self.ring
        atoms = [ring.context.gen(index) for index in ring.atoms]
        factors = [x for x in cleared[1:] if x.facts or x.value.numerator.total_degree() <= 1]
        factors += [
            x
            for atom in atoms
            for x in self._bound_term(self._restore(atom), Quotient(atom, ring.one))
        ]
        factors = list({(str(x.value.numerator), x.relation): x for x in factors}.values())
        factors += [_Generator(Quotient(x, ring.one), "any", self._restore(x), ()) for x in atoms]
        max_degree = max(x.value.numerator.total_degree() for x in cleared) + degree - 1
        products = list(cleared)
        for size in range(2, degree + 1):
            groups = (
                group
                for group in combinations_with_replacement(factors, size)
                if sum(x.value.numerator.total_degree() for x in group) <= max_degree
            )
            valid = (product for product in map(self._multiply, groups) if product is not None)
            products += islice(valid, _MAX_PRODUCT_COUNTS[size])
        return products + self._bound_monomials(products)

    def _multiply(self, group: tuple[_Generator, ...]) -> _Generator | None:
        relations = {x.relation for x in group}
        if "any" in relations and "==" not in relations:
            return None
        value, weight = group[0].value, group[0].weight
        for factor in group[1:]:
            value, weight = self.ring.multiply(value, factor.value), weight * factor.weight
        relation = next(x for x in ("==", "<=", "<") if x in relations)
        return _Generator(value, relation, weight, tuple(f for x in group for f in x.facts))

    def _clear_denominator(self, generator: _Generator) -> _Generator | None:
        top, bottom = generator.value
        if bottom.is_one():
            return generator
        content, factors = self.ring.factors(Quotient(bottom, self.ring.one))
        weight, sign = generator.weight * abs(content), 1 if content > 0 else -1
        for factor, count in factors:
            term = self._restore(factor)
            if (
                count % 2
                and generator.relation != "=="
                and not self.context.is_positive(term, False)
            ):
                if not self.context.is_positive(-term, strict=False):
                    return None
                term, sign = -term, -sign
            weight = weight * term**count
        return generator._replace(value=Quotient(sign * top, self.ring.one), weight=weight)

    def solve(self, generators: list[_Generator]) -> list[Any] | None:
        common, usable = self.ring.one, []
        for generator in generators:
            extended = common * (
                generator.value.denominator / common.gcd(generator.value.denominator)
            )
            if len(extended) <= _MAX_DENOMINATOR_TERMS:
                common = extended
                usable.append(generator)
        polynomials = [x.value.numerator * (common / x.value.denominator) for x in usable]
        weights = find_zero_combination(
            [dict(polynomial.terms()) for polynomial in polynomials],
            {index for index, x in enumerate(usable) if x.relation == "=="},
            {index for index, x in enumerate(usable) if x.relation == "<"},
        )
        if weights is None:
            return None
        summands = [
            self._express_summand(usable[index], weight)
            for index, weight in weights.items()
            if weight != 0
        ]
        return ["combine", summands]

    def _express_summand(self, generator: _Generator, scale: fmpq) -> list[Any]:
        weight = generator.weight
        if weight.value is not None:
            return [number(scale * weight.value), list(generator.facts), ONE]
        return [
            weight if scale == 1 else node("*", number(scale), weight),
            list(generator.facts),
            ONE,
        ]
