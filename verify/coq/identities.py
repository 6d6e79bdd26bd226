"""Coq proofs of the identities that the kernel's normal form decides.

Each function call is rewritten, by one law at a time, to a rational function of atoms.
"""

from collections.abc import Hashable
from contextlib import suppress
from functools import partial

from flint import fmpq

from verify.exact import lower_bound
from verify.formula import ONE, PI, ZERO, Expr, TooLargeError, check_time, node, number
from verify.formula.logic import canonicalize
from verify.formula.quotients import OutOfAtomsError
from verify.formula.tree import create_function, rebuild
from verify.kernel.atoms import are_equal, list_outer_subterms
from verify.kernel.boxes.algebra import is_evidently_positive

from .congruence import (
    canonicalize_fact,
    chain_equations,
    convert_fact,
    prove_congruent,
    reverse_equation,
    state_reflexive,
    thaw,
)
from .evidence import create_variable_name, introduce_index, require_fact
from .facts import Environment, Fact, enclose_in_scope
from .fields import Factors, Field, create_product
from .laws import load_laws, rewrite_by_law
from .printer import NotExportableError, get_literal_exponent
from .schemas import is_arithmetic

_EXPANDED_FUNCTIONS = frozenset("sqrt tan sinh cosh tanh asinh acosh acos ceil".split())
_MAX_RESTART_COUNT = 40
_MAX_MULTIPLE = 48
_MAX_FACTORED_BITS = 80


class _UnitChangedError(Exception):
    """A term such as exp(x/2) occurs after exp(x) became an atom, so the rewriting restarts."""


def prove_equal(environment: Environment, left: Expr, right: Expr) -> Fact:
    """Return `left == right`, for terms that may be frozen.

    Raises:
        NotExportableError: The laws do not show it, or a side condition does not export.
    """
    try:
        return prove_congruent(left, right)
    except NotExportableError:
        pass
    first, second = canonicalize(thaw(left)), canonicalize(thaw(right))
    equation = environment.cache(
        ("==", first, second), partial(_normalize, environment, first, second)
    )
    return convert_fact(equation, node("==", left, right))


def convert_by_identities(environment: Environment, fact: Fact, target: Expr) -> Fact:
    """Return `target`, which differs from `fact` in terms that `prove_equal` shows equal."""
    return convert_fact(fact, target, solve=partial(prove_equal, environment))


def _normalize(environment: Environment, left: Expr, right: Expr) -> Fact:
    try:
        return _rewrite_sides(environment, left, right)
    except NotExportableError:
        # A power whose base has no evident sign stays an atom, and then no law applies to it.
        facts = []
        for term in list_outer_subterms(node("-", left, right)):
            is_power = term.op == "^" and term.args[1].value is None
            if is_power and not environment.context.is_positive(term.args[0]):
                with suppress(NotExportableError):
                    facts.append(require_fact(environment, node("<", ZERO, term.args[0])))
        if not facts:
            raise
    return _rewrite_sides(environment.extend(*facts), left, right)


def _rewrite_sides(environment: Environment, left: Expr, right: Expr) -> Fact:
    units: dict[Hashable, fmpq] = {}
    atom_count = 16
    for _ in range(_MAX_RESTART_COUNT):
        try:
            return enclose_in_scope(_Rewriter(environment, atom_count, units).equate(left, right))
        except OutOfAtomsError:
            atom_count *= 2
        except _UnitChangedError:
            continue
        except TooLargeError:
            break
    raise NotExportableError(f"the identity {left!r:.50} = {right!r:.50} is too large")


class _Rewriter(Field):
    """A method named `_rewrite_*` returns that its term equals a flat term."""

    def __init__(
        self, environment: Environment, atom_count: int, units: dict[Hashable, fmpq]
    ) -> None:
        super().__init__(environment, atom_count)
        self._units = units
        self._equations: dict[Expr, Fact] = {}
        self._divisors: dict[Expr, Fact] = {}

    def equate(self, left: Expr, right: Expr) -> Fact:
        if left is right:
            return state_reflexive(left)
        first, second = self.rewrite(left), self.rewrite(right)
        middle = self.prove_equal(first.right, second.right)
        return chain_equations(first, middle, reverse_equation(second))

    def rewrite(self, term: Expr) -> Fact:
        if term not in self._equations:
            check_time()
            is_plain = is_arithmetic(term) or not term.args
            equation = self._rewrite_arithmetic(term) if is_plain else self._rewrite_call(term)
            self.evaluate(equation.right)
            self._equations[term] = equation
        return self._equations[term]

    def _rewrite_arithmetic(self, root: Expr) -> Fact:
        equations: dict[tuple[Expr, Expr], Fact] = {}
        results: dict[Expr, Expr] = {}

        def record(equation: Fact) -> Expr:
            equations[equation.expr.args[0], equation.right] = equation
            return equation.right

        def visit(term: Expr) -> Expr:
            if term not in results:
                exponent = get_literal_exponent(term)
                if not term.args:
                    results[term] = term
                elif term.value is not None and is_arithmetic(term):
                    results[term] = number(term.value)
                elif not is_arithmetic(term):
                    results[term] = record(self.rewrite(term))
                elif term.op == "/" and term.args[1].value is None:
                    divisor = record(self._rewrite_divisor(term.args[1]))
                    results[term] = node("/", visit(term.args[0]), divisor)
                elif exponent is not None:
                    base = term.args[0]
                    flat = record(self._rewrite_divisor(base)) if exponent < 0 else visit(base)
                    results[term] = node("^", flat, term.args[1])
                else:
                    results[term] = rebuild(term, map(visit, term.args))
            return results[term]

        return prove_congruent(root, visit(root), equations)

    def _rewrite_divisor(self, divisor: Expr) -> Fact:
        if divisor not in self._divisors:
            self._divisors[divisor] = self.prepare_divisor(divisor, self.rewrite(divisor))
        return self._divisors[divisor]

    def _rewrite_call(self, term: Expr) -> Fact:
        match term.op:
            case op if op in _EXPANDED_FUNCTIONS:
                return self._continue(rewrite_by_law(f"expand_{op}", self._require, term))
            case "min" | "max":
                return self._continue(rewrite_by_law(f"expand_{term.op}", self._require, term))
            case "^":
                return self._rewrite_power(term)
            case "log":
                return self._rewrite_log(term)
            case "exp":
                return self._rewrite_exp(term)
            case "abs":
                return self._rewrite_abs(term)
            case "sin" | "cos":
                return self._rewrite_wave(term)
            case "atan" | "asin":
                return self._rewrite_angle(term)
            case "floor":
                return self._rewrite_floor(term)
            case "sum" | "product":
                return self._rewrite_aggregate(term)
            case "apply":
                return self._create_atom(term)
        return state_reflexive(term)

    def _require(self, proposition: Expr) -> Fact:
        return require_fact(self.environment, proposition)

    def _continue(self, equation: Fact) -> Fact:
        return chain_equations(equation, self.rewrite(equation.right))

    def _replace_arguments(self, term: Expr, *args: Expr) -> Fact:
        """Return that `term` equals its operation on the equal arguments `args`."""
        pairs = zip(term.args, args, strict=True)
        equations = {(old, new): self.equate(old, new) for old, new in pairs if old is not new}
        return prove_congruent(term, rebuild(term, args), equations)

    def _apply(self, name: str, term: Expr, **values: Expr) -> Fact:
        """Rewrite `term` by the law `name`, whose left side at `values` has equal arguments."""
        equation = load_laws()[name].apply(values, self._require)
        start = self._replace_arguments(term, *equation.expr.args[0].args)
        return self._continue(chain_equations(start, equation))

    def _expand(self, term: Expr) -> Expr:
        return self.express(self.reduce(self.rewrite(term).right))

    def _factor(self, term: Expr) -> tuple[fmpq, Factors]:
        return self.factor(self.reduce(self.rewrite(term).right))

    def _create_atom(self, term: Expr) -> Fact:
        return self._replace_arguments(term, *map(self._expand, term.args))

    def _get_sign(self, term: Expr, strict: bool = False) -> int:
        """Return 1 or -1 if the kernel sees that sign of `term`, and otherwise 0."""
        context, term = self.environment.context, canonicalize(term)
        ranges = tuple((name, context.get_range(name)) for name in sorted(term.variables))
        for sign in (1, -1):
            signed = canonicalize(sign * term)
            if context.is_positive(signed, strict):
                return sign
            if term.is_elementary and is_evidently_positive(ranges, signed, strict):
                return sign
        return 0

    def _orient_factors(self, term: Expr, is_positive: bool) -> tuple[fmpq, Factors] | None:
        """Return the factors of `term` >= 0 as nonnegative terms, or None if a sign is unknown."""
        content, factors = self._factor(term)
        signs = [self._get_sign(factor) for factor, _ in factors]
        odd = [index for index, (_, count) in enumerate(factors) if count % 2]
        product = (1 if content > 0 else -1) * (-1) ** sum(signs[index] < 0 for index in odd)
        unknown = [index for index in odd if not signs[index]]
        if len(unknown) == 1 and (is_positive or len(factors) == 1):
            signs[unknown[0]] = product
        elif unknown or product < 0:
            return None
        oriented = [
            (
                node("abs", factor) if sign == 0 else factor if sign > 0 else self._expand(-factor),
                count,
            )
            for (factor, count), sign in zip(factors, signs, strict=True)
        ]
        return abs(content), oriented

    def _split_product(self, content: fmpq, factors: Factors) -> tuple[str, dict[str, Expr]] | None:
        """Return the operation and operands that make a product from simpler ones, if any do."""
        if content.q != 1 and not factors:
            return "quotient", {"u": number(content.p), "v": number(content.q)}
        if not factors:
            is_small = 1 < content.p < 1 << _MAX_FACTORED_BITS
            prime = content.p.factor()[0][0] if is_small else content.p
            return (
                None
                if prime == content
                else ("product", {"u": number(prime), "v": number(content / prime)})
            )
        *rest, (factor, count) = sorted(factors, key=lambda pair: pair[1] < 0)
        if rest or content != 1 or count < 0:
            last = create_product(fmpq(1), [(factor, abs(count))])
            return "product" if count > 0 else "quotient", {
                "u": create_product(content, rest),
                "v": last,
            }
        if count > 1:
            return "power", {"u": factor, "v": number(count)}
        if factor.op == "^":
            return "power", dict(zip("uv", factor.args, strict=True))
        return ("exp", {"u": factor.args[0]}) if factor.op == "exp" else None

    def _rewrite_log(self, term: Expr) -> Fact:
        if (product := self._orient_factors(term.args[0], is_positive=True)) is None:
            return self._create_atom(term)
        if product == (fmpq(1), []):
            return self._apply("log_of_one", term)
        if split := self._split_product(*product):
            return self._apply(f"log_of_{split[0]}", term, **split[1])
        return self._replace_arguments(term, create_product(*product))

    def _rewrite_abs(self, term: Expr) -> Fact:
        if sign := self._get_sign(term.args[0]):
            return self._apply(
                f"abs_of_non{'negative' if sign > 0 else 'positive'}", term, u=term.args[0]
            )
        content, factors = self._factor(term.args[0])
        if content < 0:
            return self._apply(
                "abs_of_product", term, u=number(-1), v=create_product(-content, factors)
            )
        if (product := create_product(content, factors)) is not term.args[0]:
            return self._continue(self._replace_arguments(term, product))
        split = self._split_product(content, factors)
        if split and (len(factors) > 1 or content != 1 or factors[0][1] != 1):
            return self._apply(f"abs_of_{split[0]}", term, **split[1])
        self.add_relation(
            term, partial(load_laws()["abs_squared"].apply, {"u": product}, self._require)
        )
        return state_reflexive(term)

    def _rewrite_power(self, term: Expr) -> Fact:
        base, exponent = term.args[0], self._expand(term.args[1])
        if exponent.value is not None and exponent is not term.args[1]:
            return self._continue(self._replace_arguments(term, base, exponent))
        if exponent.value is not None and exponent.value.q != 1:
            return self._rewrite_root(term, exponent.value)
        if self._expand(base) is ONE:
            return self._apply("power_of_one", term, v=term.args[1])
        if self._expand(base) is ZERO and self._get_sign(term.args[1], strict=True):
            return self._apply("power_of_zero", term, v=term.args[1])
        if self._get_sign(base, strict=True) > 0:
            return self._apply("expand_power", term, u=base, v=term.args[1])
        return self._create_atom(term)

    def _rewrite_root(self, term: Expr, exponent: fmpq) -> Fact:
        base, power = term.args
        if self._expand(base).value in (0, 1):
            name = "power_of_zero" if self._expand(base) is ZERO else "power_of_one"
            return self._apply(name, term, v=power)
        product = self._orient_factors(base, is_positive=False)
        if split := product and self._split_product(*product):
            return self._apply(f"power_of_{split[0]}", term, w=power, **split[1])
        radicand = create_product(*product) if product else self._expand(base)
        if radicand.op == "abs" and radicand is not base:
            self.rewrite(radicand)
        degree = self._get_unit(("root", radicand), fmpq(1, exponent.q)).q
        atom, law = node("^", radicand, number(fmpq(1, degree))), load_laws()["power_of_power"]

        def raise_atom(count: fmpq) -> Fact:
            return law.apply({"u": radicand, "v": atom.args[1], "w": number(count)}, self._require)

        def state_relation() -> Fact:
            equation = canonicalize_fact(raise_atom(fmpq(degree)))
            return chain_equations(equation, self.prove_equal(equation.right, radicand))

        self.add_relation(atom, state_relation)
        self._equations.setdefault(atom, state_reflexive(atom))
        start = self._replace_arguments(term, radicand, power)
        if start.right is atom:
            return start
        equation = reverse_equation(raise_atom(exponent * degree))
        equation = convert_fact(equation, node("==", start.right, equation.right))
        return self._continue(chain_equations(start, equation))

    def _get_unit(self, key: Hashable, multiple: fmpq) -> fmpq:
        """Return a number of which `multiple` is a small integer multiple, shared under `key`."""
        unit = self._units.setdefault(key, abs(multiple))
        ratio = multiple / unit
        if max(abs(ratio.p), ratio.q) > _MAX_MULTIPLE:
            return abs(multiple)
        if ratio.q != 1:
            self._units[key] = unit / ratio.q
            raise _UnitChangedError
        return unit

    def _split_summands(self, term: Expr) -> list[tuple[fmpq, Expr]]:
        """Return coefficients and monomials, possibly over the denominator, that sum to `term`."""
        ring, (top, bottom) = self.ring, self.reduce(self.rewrite(term).right)
        whole, remainder = divmod(top, bottom)
        summands = []
        for numerator, denominator in ((whole, ring.one), (remainder, bottom)):
            for exponents, coefficient in numerator.terms():
                content, factors = self.factor(
                    ring.quotient(ring.context.term(1, exponents), denominator)
                )
                summands.append((coefficient * content, create_product(fmpq(1), factors)))
        return summands

    def _split_sum(self, term: Expr, summands: list[tuple[fmpq, Expr]]) -> Fact:
        parts = [coefficient * monomial for coefficient, monomial in summands]
        return self._apply(f"{term.op}_of_sum", term, u=sum(parts[1:-1], parts[0]), v=parts[-1])

    def _rewrite_exp(self, term: Expr) -> Fact:
        summands = self._split_summands(term.args[0])
        if len(summands) != 1:
            return self._split_sum(term, summands) if summands else self._apply("exp_of_zero", term)
        ((coefficient, monomial),) = summands
        if monomial.op == "log":
            return self._apply("exp_of_log", term, u=monomial.args[0], v=number(coefficient))
        unit = self._get_unit(("exp", monomial), coefficient)
        if unit == coefficient:
            return self._replace_arguments(term, unit * monomial)
        return self._apply("exp_of_multiple", term, u=unit * monomial, v=number(coefficient / unit))

    def _rewrite_wave(self, term: Expr) -> Fact:
        summands = self._split_summands(term.args[0])
        if len(summands) != 1:
            return (
                self._split_sum(term, summands)
                if summands
                else self._apply(f"{term.op}_of_zero", term)
            )
        ((coefficient, angle),) = summands
        if coefficient < 0:
            return self._apply(f"{term.op}_of_opposite", term, u=-coefficient * angle)
        if angle is PI and coefficient in (fmpq(1, 2), fmpq(1, 3), fmpq(1, 4)):
            return self._apply(f"{term.op}_of_pi_{coefficient.q}", term)
        if angle.op in ("atan", "asin") and coefficient == 1:
            return self._apply(f"{term.op}_of_{angle.op}", term, u=angle.args[0])
        if angle is PI and coefficient > fmpq(1, 4):
            part = fmpq(max(1, int(coefficient.floor())), 2)
        elif angle is PI and coefficient in (fmpq(1, 6), fmpq(1, 12)):
            part = fmpq(1, 2) if coefficient == fmpq(1, 6) else fmpq(1, 3)
        else:
            unit = self._get_unit(("angle", angle), coefficient)
            if angle.op in ("atan", "asin") and coefficient.q == 1:
                unit = fmpq(1)
            if unit == coefficient:
                return self._create_wave(term, unit * angle)
            part = unit * (coefficient / unit / 2).floor()
        return self._split_sum(term, [(part, angle), (coefficient - part, angle)])

    def _create_wave(self, term: Expr, angle: Expr) -> Fact:
        law = load_laws()["cos_squared"]
        self.add_relation(node("cos", angle), partial(law.apply, {"u": angle}, self._require))
        return self._replace_arguments(term, angle)

    def _rewrite_angle(self, term: Expr) -> Fact:
        value = self.reduce(self.rewrite(term.args[0]).right)
        argument = self.express(value)
        if argument.value in (0, 1):
            return self._apply(f"{term.op}_of_{'zero' if argument is ZERO else 'one'}", term)
        if value.numerator.leading_coefficient() < 0:
            return self._apply(f"{term.op}_of_opposite", term, u=self._expand(-argument))
        is_inverse = (
            value.numerator.total_degree() < value.denominator.total_degree()
            or (value.value or 0) > 1
        )
        if term.op == "atan" and is_inverse and self._get_sign(argument, strict=True) > 0:
            return self._apply("atan_of_inverse", term, u=self._expand(1 / argument))
        return self._create_atom(term)

    def _rewrite_floor(self, term: Expr) -> Fact:
        argument = self._expand(term.args[0])
        if not argument.variables and (low := self.environment.context.enclose(argument).high):
            return self._apply("floor_value", term, u=argument, v=number(lower_bound(low).floor()))
        constant = sum((c for c, part in self._split_summands(argument) if part is ONE), fmpq(0))
        if shift := constant.floor():
            return self._apply(
                "floor_of_sum", term, u=self._expand(argument - shift), v=number(shift)
            )
        return self._create_atom(term)

    def _rewrite_aggregate(self, term: Expr) -> Fact:
        body, index, low, high = term.args
        equation = self._replace_arguments(term, body, index, self._expand(low), self._expand(high))
        term = equation.right
        for atom in self.ring.atoms.values():
            is_similar = (atom.op, atom.args[2:]) == (term.op, term.args[2:]) and atom is not term
            if is_similar and are_equal(canonicalize(atom), canonicalize(term)):
                first, second = (create_function([x.args[1]], x.args[0]) for x in (term, atom))
                values = {"f()": first, "g()": second, "m": term.args[2], "n": term.args[3]}
                termwise = load_laws()[f"{term.op}_extensionality"].apply(
                    values, self._prove_termwise
                )
                return chain_equations(equation, convert_fact(termwise, node("==", term, atom)))
        return equation

    def _prove_termwise(self, premise: Expr) -> Fact:
        if premise.op != "forall":
            return self._require(premise)
        name = create_variable_name(self.environment, premise)
        return introduce_index(
            self.environment, premise, name, lambda inner, body: prove_equal(inner, *body.args)
        )
