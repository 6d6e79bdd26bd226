"""Goals that follow by propositional logic and linear arithmetic alone.

This is DPLL(T): split on disjunctions, close each branch by a linear program, and skip a split that
a branch did not use. It builds no kernel context, so a branch is cheap.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable
from functools import lru_cache, reduce
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from verify.formula import ONE, Expr, check_time, fold, node, number, subterms
from verify.formula.logic import COMPARISONS, canonicalize, conjoin, list_conjuncts, negate, relate
from verify.formula.tree import FALSE, TRUE
from verify.kernel import Context, Sequent
from verify.kernel.atoms import abstract_term
from verify.kernel.axioms.functions import state_branches
from verify.kernel.domains import express_defined

from ..engine import Derivation, Proof, Search
from ..terms import list_summands, list_terms
from .folding import fold_sums
from .simplex import find_zero_combination

_MAX_BRANCH_COUNT = 400
_MAX_COFACTOR_COUNT = 6
_BRANCHING = ("abs", "min", "max", "floor", "ceil", "piecewise")
_MAX_MONOMIAL_COUNT = 64

# The coefficient of each monomial, which is a sorted tuple of factors.
_Polynomial: TypeAlias = dict[tuple[Expr, ...], fmpq]


class _Constraint(NamedTuple):
    """`0 relation form`: the constraint of `fact`, times `factor`."""

    relation: str
    form: _Polynomial
    fact: Expr
    factor: Expr
    # Each monomial with a sign that the constraint can give it, or that it needs from another.
    offers: frozenset[tuple[Hashable, bool]]
    needs: frozenset[tuple[Hashable, bool]]


class _Refutation(NamedTuple):
    steps: Proof
    used_facts: frozenset[Expr]


def prove_by_propositional_logic(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Refute the negated conclusion. Only its definedness is left to the other methods."""
    return _refute_negation(search, goal, level, goal.context.facts)


def prove_bound(search: Search, goal: Sequent) -> Proof | None:
    """Like `prove_by_propositional_logic`, for the many queries on the ends of ranges.

    Most of them fail, so an elementary one sees only the elementary facts.
    """
    if goal.context.is_evident(goal.conclusion):
        return [["evident"]]
    if goal.context.is_evident(negate(goal.conclusion)):
        return None
    facts: Collection[Expr] = goal.context.facts
    if _is_elementary(goal.conclusion):
        facts = list(filter(_is_elementary, facts))
    return _refute_negation(search, goal, 0, facts)


def _is_elementary(proposition: Expr) -> bool:
    if proposition.op in ("and", "or"):
        return all(map(_is_elementary, proposition.args))
    return proposition.op in COMPARISONS and all(side.is_elementary for side in proposition.args)


def _refute_negation(
    search: Search, goal: Sequent, level: int, known: Collection[Expr]
) -> Proof | None:
    facts = dict.fromkeys((*known, *list_conjuncts(negate(goal.conclusion))))
    terms = list_terms(subterms(*facts))
    for term in terms:  # The list grows: a later case of `piecewise` is nested in the last branch.
        if term.op == "piecewise":
            terms += [x for x in term.args[::2] if x.op == "piecewise" and x not in terms]
    products = _split_products(terms, {*goal.context.defined, *list_terms(facts)})
    branches = {
        term: conjoin(*map(canonicalize, state_branches(term).conclusions))
        for term in terms
        if term.op in _BRANCHING
    }
    facts = dict.fromkeys(list_conjuncts(conjoin(*branches.values()))) | facts
    key = ("propositional", goal, len(known))
    refutation = search.cache(key, lambda: _Refuter(goal.context, products).refute(facts, facts))
    if refutation is None:
        return None
    derivation = Derivation(search, goal, level)
    if goal.conclusion is not FALSE and not derivation.apply(["contradiction"]):
        return None
    for term, fact in branches.items():
        is_used = not refutation.used_facts.isdisjoint(list_conjuncts(fact))
        if is_used and not derivation.apply(["branches", term]):
            return None
    return derivation.close(refutation.steps)


class _Refuter:
    def __init__(self, context: Context, products: dict[Expr, set[Expr]]) -> None:
        self._context = context
        self._products = products
        self._representatives: dict[Expr, Expr] = {}
        self._conflicts: list[_Refutation] = []
        self._constraints: dict[Expr, list[_Constraint]] = {}
        self._branch_count = 0

    def refute(self, facts: dict[Expr, None], new_facts: Collection[Expr]) -> _Refutation | None:
        """Return steps that derive `false` from `facts`, or None. Only `new_facts` can conflict."""
        check_time()
        self._branch_count += 1
        if conflict := self._find_conflict(facts, new_facts):
            return conflict
        known = _select_disjunction(facts)
        disjunction = known or self._find_integer_split(facts)
        if disjunction is None or self._branch_count > _MAX_BRANCH_COUNT:
            return None
        steps: Proof = [] if known else [["have", disjunction], ["or"], ["evident"]]
        steps.append(["cases", disjunction])
        used_facts = {known} if known else set()
        excluded: list[Expr] = []
        for case in _list_cases(disjunction):
            added = [x for x in (*excluded, *list_conjuncts(case)) if x not in facts]
            branch = self.refute(facts | dict.fromkeys(added), added)
            if branch is None or branch.used_facts.isdisjoint(added):
                return branch
            steps += branch.steps
            used_facts |= branch.used_facts - set(added)
            if disjunction.op == "or":
                excluded += list_conjuncts(negate(case))
        self._conflicts.append(_Refutation(steps, frozenset(used_facts)))
        return self._conflicts[-1]

    def _find_integer_split(self, facts: dict[Expr, None]) -> Expr | None:
        """Return `k <= n or n < k`, where a fact has an integer k meet a fraction in (n, n + 1)."""
        for fact in facts:
            for form in (x.form for x in self._list_constraints(fact)[:1]):
                if len(form) != 2 or () not in form:
                    continue
                (index, *others), slope = next(item for item in form.items() if item[0])
                root = -form[()] / slope
                if not others and root.q != 1 and self._context.is_integer(index):
                    case = canonicalize(relate(index, "<=", root.floor()))
                    if case not in facts and negate(case) not in facts:
                        return node("or", case, negate(case))
        return None

    def _find_conflict(
        self, facts: dict[Expr, None], new_facts: Collection[Expr]
    ) -> _Refutation | None:
        for conflict in self._conflicts:
            if conflict.used_facts <= facts.keys():
                return conflict
        for fact in facts:
            if _list_negated(fact) <= facts.keys():
                return _Refutation([["evident"]], frozenset((fact, *_list_negated(fact))))
        constraints = [x for fact in facts for x in self._list_constraints(fact)]
        while any(x.fact in new_facts for x in constraints):
            offers = frozenset[Any]().union(*(x.offers for x in constraints))
            if len(kept := [x for x in constraints if x.needs <= offers]) == len(constraints):
                break
            constraints = kept
        else:
            return None
        free, strict = (
            {index for index, x in enumerate(constraints) if x.relation == op} for op in ("==", "<")
        )
        forms: list[Any] = [*(x.form for x in constraints), {(): fmpq(1)}]
        weights = find_zero_combination(forms, free, strict | {len(constraints)})
        if weights is None:
            return None
        used = [(constraints[i], x) for i, x in weights.items() if x and i < len(constraints)]
        summands = [[number(weight) * x.factor, [x.fact], ONE] for x, weight in used]
        self._conflicts.append(
            _Refutation([["combine", summands]], frozenset(x.fact for x, _ in used))
        )
        return self._conflicts[-1]

    def _list_constraints(self, fact: Expr) -> list[_Constraint]:
        """Return a comparison and its useful multiples."""
        if fact.op not in ("<", "<=", "=="):
            return []
        if fact not in self._constraints:
            relation, term = self._context.get_constraint(fact)
            self._constraints[fact] = [
                _create_constraint(op, fact, factor, self._abstract_product(factor, term))
                for factor, op in self._list_multipliers(fact, relation, term)
            ]
        return self._constraints[fact]

    def _abstract_product(self, factor: Expr, term: Expr) -> Expr:
        return abstract_term(fold_sums(factor * term), self._representatives)

    def _list_multipliers(self, fact: Expr, relation: str, term: Expr) -> list[tuple[Expr, str]]:
        """Return what a factor that `fact` is about is multiplied by, with the new relation."""
        multipliers, summands = {ONE: relation}, set(list_summands(term))
        for cofactor, factors in self._products.items():
            is_side = relation == "==" and not factors.isdisjoint(fact.args)
            if not (is_side or summands <= factors):
                continue
            if relation == "==" or self._context.is_positive(cofactor):
                multipliers[cofactor] = relation
            elif self._context.is_positive(cofactor, strict=False):
                multipliers[cofactor] = "<="
            if len(multipliers) > _MAX_COFACTOR_COUNT:
                break
        return list(multipliers.items()) if summands else [(ONE, relation)]


@lru_cache(maxsize=8192)
def _create_constraint(relation: str, fact: Expr, factor: Expr, product: Expr) -> _Constraint:
    form = _expand_term(product)
    offers, needs = (
        frozenset((x, (c > 0) == is_same) for x, c in form.items() if x)
        for is_same in (True, False)
    )
    if relation == "==":
        offers, needs = offers | needs, frozenset()
    return _Constraint(relation, form, fact, factor, offers, needs)


def _split_products(terms: list[Expr], defined: set[Expr]) -> dict[Expr, set[Expr]]:
    """Return the factors of the products among `terms`, and their summands, by defined cofactor."""
    products = [x for x in reversed(terms) if x.op == "*" and x.value is None]
    groups: dict[Expr, set[Expr]] = defaultdict(set)
    for product in products:
        factors = _list_factors(product)
        splits = [(x, factors[:index] + factors[index + 1 :]) for index, x in enumerate(factors)]
        if len(factors) > 2:  # As written, so that a fact about b*c bears on a*(b*c).
            splits += [(x, _list_factors(y)) for x, y in (product.args, product.args[::-1])]
        for factor, others in splits:
            if others and all(express_defined(x, defined) is TRUE for x in others):
                groups[reduce(mul, others)].update([factor], list_summands(factor))
    return groups


def _list_factors(product: Expr) -> list[Expr]:
    factors, stack = [], [product]
    while stack:
        if (term := stack.pop()).value is None:
            if term.op == "*":
                stack += reversed(term.args)
            else:
                factors.append(term)
    return factors


@lru_cache(maxsize=4096)
def _list_negated(fact: Expr) -> frozenset[Expr]:
    return frozenset(list_conjuncts(negate(fact)))


@lru_cache(maxsize=4096)
def _list_cases(fact: Expr) -> list[Expr]:
    if fact.op == "or":
        parts = (x for case in fact.args for x in (*list_conjuncts(case), *_list_negated(case)))
        # A branch's own `integer` facts would change the constraints that the kernel combines.
        return [] if any(x.op == "integer" for x in parts) else list(fact.args)
    return [relate(fact.args[0], op, fact.args[1]) for op in "<>"]


def _select_disjunction(facts: dict[Expr, None]) -> Expr | None:
    """Return the latest open disjunction with the fewest cases that are not plainly false."""
    counts = {
        fact: sum(not _list_negated(case) <= facts.keys() for case in cases)
        for fact in reversed(facts)
        if fact.op in ("or", "!=") and (cases := _list_cases(fact))
        if not any(all(x in facts for x in list_conjuncts(case)) for case in cases)
    }
    return min(counts, key=counts.__getitem__, default=None)


@lru_cache(maxsize=8192)
def _expand_term(term: Expr) -> _Polynomial:
    """Multiply out `term`. Any other operation, or a product that is too long, is a factor."""
    return fold(subterms(term), _expand_node)


def _expand_node(term: Expr, args: list[_Polynomial]) -> _Polynomial:
    if term.value is not None:
        return {(): term.value} if term.value else {}
    pairs: list[tuple[tuple[Expr, ...], fmpq]] = [((term,), fmpq(1))]
    if term.op in ("+", "-", "neg"):
        first = list(args[0].items()) if term.op != "neg" else []
        pairs = first + [(x, c if term.op == "+" else -c) for x, c in args[-1].items()]
    elif term.op in ("*", "/") or (term.op == "^" and term.args[1].value == 2):
        other = args[0] if term.op == "^" else args[1]
        if term.op == "/":
            divisor = term.args[1]
            other = (
                {(): 1 / divisor.value} if divisor.value else {(node("/", ONE, divisor),): fmpq(1)}
            )
        if len(args[0]) * len(other) <= _MAX_MONOMIAL_COUNT:
            pairs = [(x + y, c * d) for x, c in args[0].items() for y, d in other.items()]
    result: _Polynomial = {}
    for factors, coefficient in pairs:
        monomial = tuple(sorted(factors, key=repr))
        result[monomial] = result.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}
