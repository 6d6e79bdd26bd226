"""Equalities between formulas that differ in some subterms, and moving a fact along them.

The kernel folds constants, and `x^k` becomes `x^2` when 2 is substituted. Coq does neither, so a
substitution is done on frozen formulas, and the result is converted here.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache

from verify.formula import Expr, node, number, substitute, variable
from verify.formula.logic import canonicalize
from verify.formula.tree import BINDERS, PROPOSITIONS, rebuild, rename_bound

from .facts import Fact, apply_tactic, apply_term, call_library, list_placeholders
from .printer import NotExportableError, format_expr, format_name, get_literal_exponent
from .schemas import get_transport_lemma

Equations = Mapping[tuple[Expr, Expr], Fact]
EquationSolver = Callable[[Expr, Expr], Fact]

_REFLEXIVITY = "exact eq_refl"
_FIRST_BOUND_INDEX = 100  # Above that of any canonical bound variable.


@lru_cache(maxsize=8192)
def freeze(expr: Expr) -> Expr:
    """Return a tree with the same Coq text, in which no substitution creates a literal exponent."""
    if not expr.args:
        return expr
    args = [freeze(arg) for arg in expr.args]
    return call_library("rpow", *args) if _is_real_power(expr) else rebuild(expr, args)


@lru_cache(maxsize=8192)
def thaw(expr: Expr) -> Expr:
    """Return the kernel's tree for a frozen one."""
    if not expr.args:
        return expr
    args = [thaw(arg) for arg in expr.args]
    return node("^", *args) if _is_real_power(expr) else rebuild(expr, args)


def substitute_frozen(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Return the instance that Coq computes when it substitutes `values` in `expr`."""
    return substitute(freeze(expr), {name: freeze(value) for name, value in values.items()})


def _is_real_power(term: Expr) -> bool:
    if term.op == "^":
        return get_literal_exponent(term) is None
    return term.op == "library" and term.name == "rpow"


def state_reflexive(term: Expr) -> Fact:
    return Fact(node("==", term, term), _REFLEXIVITY)


def reverse_equation(equation: Fact) -> Fact:
    left, right = equation.expr.args
    return equation if left is right else apply_term(node("==", right, left), "eq_sym", equation)


def chain_equations(*equations: Fact) -> Fact:
    """Return a = c, given a = b, b = c, and so on."""
    result = equations[0]
    for equation in equations[1:]:
        if result.expr.args[0] is result.right:
            result = equation
        elif equation.expr.args[0] is not equation.right:
            proposition = node("==", result.expr.args[0], equation.right)
            result = apply_term(proposition, "eq_trans", result, equation)
    return result


def convert_fact(
    fact: Fact,
    target: Expr,
    equations: Equations | None = None,
    solve: EquationSolver | None = None,
) -> Fact:
    """Return `target`, which differs from `fact` in constants and by `equations`.

    `solve` proves any other pair of subterms equal.

    Raises:
        NotExportableError: They differ in another way.
    """
    if fact.proposition is target:
        return fact
    pattern = _Pattern(equations or {}, solve)
    general = pattern.abstract(fact.expr, target, frozenset())
    if not pattern.holes:
        return Fact(target, "exact {0}", [fact])
    names = " ".join(map(format_name, pattern.holes.values()))
    premises = [get_transport_lemma(len(pattern.holes)), *pattern.holes]
    equations_text = " ".join(f"_ _ _ {x}" for x in list_placeholders(len(pattern.holes), 1))
    head = f"{{0}} {equations_text} (fun {names} => {format_expr(general)})"
    if fact.tactic == _REFLEXIVITY:
        return Fact(target, f"exact ({head} eq_refl)", premises)
    return Fact(target, f"exact ({head} {{{len(premises)}}})", [*premises, fact])


def canonicalize_fact(fact: Fact) -> Fact:
    return convert_fact(fact, canonicalize(thaw(fact.expr)))


def prove_congruent(
    left: Expr, right: Expr, equations: Equations | None = None, solve: EquationSolver | None = None
) -> Fact:
    """Return `left == right`, for terms that differ as `convert_fact` allows."""
    if equations and (left, right) in equations:
        return equations[left, right]
    return convert_fact(state_reflexive(left), node("==", left, right), equations, solve)


class _Pattern:
    """Generalizes two formulas to one, with a variable for each pair of subterms that differ."""

    def __init__(self, equations: Equations, solve: EquationSolver | None) -> None:
        self.holes: dict[Fact, str] = {}
        self._equations, self._solve = equations, solve
        self._patterns: dict[tuple[Expr, Expr, frozenset[str]], Expr] = {}

    def abstract(self, source: Expr, target: Expr, bound: frozenset[str]) -> Expr:
        key = source, target, bound
        if source is not target and key not in self._patterns:
            self._patterns[key] = self._abstract_pair(source, target, bound)
        return self._patterns.get(key, source)

    def _create_hole(self, equation: Fact) -> str:
        return self.holes.setdefault(equation, f"_i_9{len(self.holes)}")

    def _abstract_pair(self, source: Expr, target: Expr, bound: frozenset[str]) -> Expr:
        if (source, target) in self._equations:
            return variable(self._create_hole(self._equations[source, target]))
        if source.value is not None and target.value is not None:
            if format_expr(source) == format_expr(target):
                return source
            if source.value == target.value and _is_printed_rational(source, target):
                equation = apply_tactic(node("==", source, target), "prove_constant")
                return variable(self._create_hole(equation))
        is_open = not bound.isdisjoint(source.variables | target.variables)
        is_term = source.op not in PROPOSITIONS and source.op not in ("range", "lambda")
        holes, patterns = dict(self.holes), dict(self._patterns)
        try:
            return self._abstract_arguments(source, target, bound)
        except NotExportableError:
            if is_open or not is_term:
                raise
            self.holes, self._patterns = holes, patterns
            first, second = thaw(source), thaw(target)
            is_frozen = first is not source or second is not target
            if is_frozen and first.value is not None and first.value == second.value:
                pairs = ((source, first), (first, second), (second, target))
                equation = chain_equations(*(prove_congruent(*pair) for pair in pairs))
            elif self._solve is None:
                raise
            else:
                equation = self._solve(source, target)
            return variable(self._create_hole(equation))

    def _abstract_arguments(self, source: Expr, target: Expr, bound: frozenset[str]) -> Expr:
        exponents = get_literal_exponent(source), get_literal_exponent(target)
        is_real = _is_real_power(source), _is_real_power(target)
        if exponents[0] is not None and exponents[0] == exponents[1]:
            return node("^", self.abstract(source.args[0], target.args[0], bound), source.args[1])
        if all(is_real):
            pairs = zip(source.args, target.args, strict=True)
            return call_library("rpow", *(self.abstract(a, b, bound) for a, b in pairs))
        real, literal = (source, target) if is_real[0] else (target, source)
        if any(is_real) and exponents != (None, None) and bound.isdisjoint(real.args[1].variables):
            equation = self._prove_literal(real.args[1], literal.args[1], is_real[0])
            base = self.abstract(source.args[0], target.args[0], bound)
            return node("apply", base, name=self._create_hole(equation))
        heads = [(x.op, x.name, len(x.args)) for x in (source, target)]
        if heads[0] != heads[1] or not source.args or source.op == "^":
            raise NotExportableError(f"{thaw(source)!r:.60} does not match {thaw(target)!r:.60}")
        if source.op not in BINDERS:
            pairs = zip(source.args, target.args, strict=True)
            return rebuild(source, [self.abstract(a, b, bound) for a, b in pairs])
        sides = [list(source.args), list(target.args)]
        for index in range(len(source.args[1].args) or 1):
            name = f"_i_{_FIRST_BOUND_INDEX + len(bound)}"
            bound |= {name}
            for side in sides:
                old = (side[1].args or [side[1]])[index].name
                side[:2] = rename_bound(side[0], side[1], old, name)
        return rebuild(source, [self.abstract(a, b, bound) for a, b in zip(*sides, strict=True)])

    def _prove_literal(self, exponent: Expr, literal: Expr, is_forward: bool) -> Fact:
        """Return the equality of the two power functions, in the direction of the conversion."""
        assert literal.value is not None
        value, base = number(literal.value), variable("_i")
        if not is_forward and (literal, exponent) in self._equations:
            is_equal = reverse_equation(self._equations[literal, exponent])
        else:
            is_equal = prove_congruent(exponent, value, self._equations, self._solve)
        powers = call_library("rpow", base, exponent), node("^", base, value)
        functions = [node("lambda", power, node("tuple", base)) for power in powers]
        equation = apply_term(node("==", *functions), f"rpow_literal ({value}) _", is_equal)
        return equation if is_forward else reverse_equation(equation)


def _is_printed_rational(*terms: Expr) -> bool:
    """A power with a very large exponent has a value, but is printed with `rpow`."""
    return all(freeze(term) is term for term in terms)
