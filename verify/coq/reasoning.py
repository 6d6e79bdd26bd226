"""Steps of natural deduction that the translations of box rules and of sequent rules share."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from verify.formula import ZERO, Expr, node, replace, variable
from verify.formula.logic import (
    canonicalize,
    express_membership,
    get_difference,
    list_conjuncts,
    negate,
)

from .congruence import (
    canonicalize_fact,
    convert_fact,
    freeze,
    reverse_equation,
    substitute_frozen,
    thaw,
)
from .evidence import require_evident, require_fact
from .facts import Environment, Fact, apply_term, derive_false, derive_from_false, split_fact
from .laws import instantiate_lemma
from .printer import NotExportableError

Continuation = Callable[[Environment], Fact]


def require_frozen(environment: Environment, proposition: Expr) -> Fact:
    """Like `require_fact`, for a proposition that may be frozen."""
    return convert_fact(require_fact(environment, canonicalize(thaw(proposition))), proposition)


def add_facts(environment: Environment, *facts: Fact) -> Environment:
    """Return the environment with each conjunct of `facts` that has a canonical form in Coq."""
    parts = []
    for part in (part for fact in facts for part in split_fact(fact)):
        with suppress(NotExportableError):
            parts.append(canonicalize_fact(part))
    return environment.extend(*parts)


def instantiate_universal(environment: Environment, universal: Expr, value: Expr) -> Environment:
    """Return the environment with the body of the evident `universal` at `value`."""
    body, index, span = universal.args
    membership = list(list_conjuncts(express_membership(index, span)))
    known, prove = require_evident(environment, universal), partial(require_fact, environment)
    instance = instantiate_lemma(known, [value], membership, body, {index.name: value}, prove)
    return add_facts(environment, instance)


def to_margin(comparison: Fact) -> Fact:
    """Return `0 < b - a` for the fact `a < b`, and likewise for <=."""
    op, (left, right) = comparison.expr.op, comparison.expr.args
    if left is ZERO:
        return comparison
    lemma = f"proj1 (margin_{'lt' if op == '<' else 'le'} _ _)"
    return apply_term(node(op, ZERO, node("-", right, left)), lemma, comparison)


def from_margin(goal: Expr, margin: Fact) -> Fact:
    """Return the inequality `goal`, given that its sides' difference is positive or nonnegative."""
    if margin.expr.op != goal.op:
        margin = apply_term(node("<=", *margin.expr.args), "Rlt_le _ _", margin)
    margin = convert_fact(margin, node(goal.op, ZERO, get_difference(goal)))
    lemma = f"proj2 (margin_{'lt' if goal.op == '<' else 'le'} _ _)"
    return (
        convert_fact(margin, goal) if goal.args[0].value == 0 else apply_term(goal, lemma, margin)
    )


def replace_side(fact: Fact, equation: Fact) -> Fact:
    """Return `c < b` for the fact `c < a` and the equation `b == a`, and likewise for <=."""
    new, old = equation.expr.args
    target = node(fact.expr.op, fact.expr.args[0], new)
    return convert_fact(fact, target, {(old, new): reverse_equation(equation)})


def rewrite_forwards(fact: Fact, equation: Fact) -> Fact:
    """Return the canonical form of `fact` with the right side of `equation` for its left side."""
    old, new = map(freeze, equation.expr.args)
    frozen = convert_fact(fact, freeze(fact.expr))
    return canonicalize_fact(
        convert_fact(frozen, replace(frozen.expr, {old: new}), {(old, new): equation})
    )


def rewrite_backwards(goal: Expr, equation: Fact, rewritten: Fact) -> Fact:
    """Return `goal`, given it with the right side of `equation` in place of the left side."""
    old, new = map(freeze, equation.expr.args)
    fact = convert_fact(rewritten, replace(freeze(goal), {old: new}))
    return convert_fact(
        convert_fact(fact, freeze(goal), {(new, old): reverse_equation(equation)}), goal
    )


def multiply_facts(factors: Sequence[Fact]) -> Fact:
    """Return the sign of a product, given `0 < t` or `0 <= t` for each factor t."""
    if not all(factor.expr.op == "<" for factor in factors):
        factors = [weaken_fact(factor) for factor in factors]
    result = factors[0]
    lemma = "Rmult_lt_0_compat _ _" if result.expr.op == "<" else "Rmult_le_pos _ _"
    for factor in factors[1:]:
        product = node("*", result.right, factor.right)
        result = apply_term(node(result.expr.op, ZERO, product), lemma, result, factor)
    return result


def weaken_fact(fact: Fact) -> Fact:
    if fact.expr.op == "<=":
        return fact
    return apply_term(node("<=", *fact.expr.args), "Rlt_le _ _", fact)


def split_disjunction(
    environment: Environment, disjunction: Fact, cases: Iterable[Continuation], goal: Expr
) -> Fact:
    """Return `goal`, proved in each case of `disjunction` with the earlier cases false."""
    pairs = list(zip(disjunction.expr.args, cases, strict=True))

    def prove_from(index: int, inner: Environment) -> Fact:
        if index == len(pairs):
            negation = require_evident(inner, negate(disjunction.expr))
            return derive_from_false(goal, derive_false(disjunction, negation))
        return inner.split_cases(*pairs[index], partial(prove_from, index + 1))

    return prove_from(0, environment)


def select_branch(environment: Environment, term: Expr, is_first: bool) -> Fact:
    """Return the value of a piecewise `term`, whose condition or its negation is evident."""
    value, condition, otherwise = term.args
    if is_first:
        premise = require_evident(environment, condition)
    else:
        negation = require_evident(environment, negate(condition))
        premise = environment.introduce(
            {}, [condition], lambda inner: derive_false(require_evident(inner, condition), negation)
        )
    lemma = f"piecewise_{'true' if is_first else 'false'} _ _ _"
    return apply_term(node("==", term, value if is_first else otherwise), lemma, premise)


def obtain_witness(
    environment: Environment, fact: Fact, name: str, goal: Expr, prove: Continuation
) -> Fact:
    """Return `goal`, which `prove` derives from a witness `name` of the `exists` fact."""
    body, index, span = fact.expr.args
    instance = canonicalize(thaw(substitute_frozen(body, {index.name: variable(name)})))
    hypotheses = [*list_conjuncts(express_membership(variable(name), span)), instance]
    block = environment.introduce({name: 0}, hypotheses, prove)
    names = [f"W'{index}" for index in range(len(hypotheses) + 1)]
    tactic = f"destruct {{0}} as ({' & '.join(names)}); exact ({{1}} {' '.join(names)})"
    return Fact(goal, tactic, [fact, block])
