"""Coq proofs of what the kernel finds evident: signs, bounds and integrality."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

from verify.exact import lower_bound, simplest_between
from verify.formula import ONE, ZERO, Expr, check_time, node, number, subterms, variable
from verify.formula.logic import (
    COMPARISONS,
    canonicalize,
    express_membership,
    get_difference,
    list_conjuncts,
    negate,
)
from verify.formula.tree import FALSE, create_function, create_name
from verify.prover.terms import list_summands

from .congruence import canonicalize_fact, convert_fact, state_reflexive, substitute_frozen, thaw
from .facts import (
    Environment,
    Fact,
    Prover,
    apply_tactic,
    apply_term,
    conjoin_facts,
    derive_false,
    derive_from_false,
)
from .intervals import bound_numerically, prove_by_interval
from .laws import Law, apply_law, list_laws_about, match_pattern
from .linear import prove_linear
from .printer import NotExportableError, get_literal_exponent

# The variables of a law that stand for rational bounds: the operand, and the side.
_BOUNDS = {"a": ("u", -1), "b": ("v", -1), "c": ("u", 1), "d": ("v", 1)}
_MAX_FACT_COUNT = 60


def require_fact(environment: Environment, proposition: Expr) -> Fact:
    """Return `proposition`, by `prove_evident` or else by the search.

    Raises:
        NotExportableError: No proof that exports is found.
    """
    canonical = canonicalize(proposition)
    fact = prove_evident(environment, canonical) or environment.solve(environment, canonical)
    environment.results[canonical] = fact
    return convert_fact(fact, proposition)


def require_evident(environment: Environment, proposition: Expr) -> Fact:
    if (fact := prove_evident(environment, proposition)) is None:
        raise NotExportableError(f"the side condition {proposition!r:.80} does not export")
    return fact


def prove_evident(environment: Environment, proposition: Expr) -> Fact | None:
    """Return the canonical `proposition`, or None. This never starts a search."""
    if (fact := environment.find_fact(proposition)) or proposition in environment.results:
        return fact
    check_time()
    environment.results[proposition] = None
    try:
        fact = _prove_by_structure(environment, proposition)
    except NotExportableError:
        return None
    environment.results[proposition] = fact
    return fact


def prove_contradiction(environment: Environment) -> Fact | None:
    """Return `False` if a fact and its negation are both there, or comparisons conflict."""
    facts = environment.facts
    for proposition, fact in facts.items():
        parts = list_conjuncts(negate(proposition))
        if all(part in facts for part in parts):
            return derive_false(fact, conjoin_facts([facts[part] for part in parts]))
    return prove_linear(FALSE, _list_comparisons(environment))


def introduce_index(environment: Environment, proposition: Expr, name: str, prove: Prover) -> Fact:
    """Return a `forall`. `prove` takes the environment with the variable `name`, and the body."""
    body, index, span = proposition.args
    instance = substitute_frozen(body, {index.name: variable(name)})
    membership = list_conjuncts(express_membership(variable(name), span))
    canonical = canonicalize(thaw(instance))
    fact = environment.introduce(
        {name: 0}, membership, lambda inner: convert_fact(prove(inner, canonical), instance)
    )
    fact.proposition = proposition
    return fact


def select_disjunct(proposition: Expr, index: int, fact: Fact) -> Fact:
    """Return the disjunction `proposition`, given its part `index`."""
    term = "{0}" if index == len(proposition.args) - 1 else "(or_introl {0})"
    return Fact(proposition, f"exact {'(or_intror ' * index}{term}{')' * index}", [fact])


def _prove_by_structure(environment: Environment, proposition: Expr) -> Fact | None:
    args = proposition.args
    match proposition.op:
        case "and":
            return conjoin_facts([require_evident(environment, part) for part in args])
        case "or" if not args:
            return prove_contradiction(environment)
        case "or":
            is_evident = environment.context.is_evident
            for index in sorted(range(len(args)), key=lambda i: not is_evident(args[i])):
                if fact := prove_evident(environment, args[index]):
                    return select_disjunct(proposition, index, fact)
        case "forall":
            name = create_variable_name(environment, proposition)
            return introduce_index(environment, proposition, name, require_evident)
        case "integer":
            return _prove_integer(environment, proposition)
        case "not" if args[0].op == "integer" and (value := args[0].args[0].value) is not None:
            prove = partial(require_evident, environment)
            return apply_law("non_integer", prove, u=number(value), v=number(value.floor()))
        case op if op in COMPARISONS:
            return _prove_comparison(environment, proposition)
    return None


def create_variable_name(environment: Environment, *exprs: Expr, stem: str = "k") -> str:
    return create_name(stem, set(environment.variables).union(*(expr.variables for expr in exprs)))


def _prove_integer(environment: Environment, proposition: Expr) -> Fact | None:
    term = proposition.args[0]
    if (value := term.value) is not None:
        return Fact(proposition, f"exists ({value})%Z; exact eq_refl") if value.q == 1 else None
    if term.op in ("sum", "product"):
        return _apply_to_aggregate(environment, f"integer_finite_{term.op}", term)
    return _apply_matching_law(environment, proposition, term)


def _apply_to_aggregate(environment: Environment, name: str, aggregate: Expr) -> Fact:
    body, index, low, high = aggregate.args
    prove = partial(require_evident, environment)
    return apply_law(name, prove, f=create_function([index], body), m=low, n=high)


def _prove_comparison(environment: Environment, goal: Expr) -> Fact | None:
    left, right = goal.args
    if left is right and goal.op == "==":
        return state_reflexive(left)
    if left.value is not None and right.value is not None:
        return prove_linear(goal, [])
    summands = [x for x in list_summands(get_difference(goal)) if x.op != "variable"]
    subject = left if right is ZERO else right if left is ZERO else None
    if subject and summands and (fact := _apply_matching_law(environment, goal, subject)):
        return fact
    facts = _list_comparisons(environment)
    if fact := prove_linear(goal, facts):
        return fact
    if goal.op == "!=":
        for order in (node("<", left, right), node("<", right, left)):
            if _is_likely(environment, order) and (fact := prove_evident(environment, order)):
                return apply_tactic(goal, "lra", [fact])
    facts += _list_integer_steps(environment)
    for uses_bounds in (False, True):
        facts += [x for term in summands for x in list_bounds(environment, term, uses_bounds)]
        if fact := prove_linear(goal, facts):
            return fact
        is_tried = not uses_bounds and goal.op in ("<", "<=")
        if is_tried and (
            fact := prove_by_interval(environment, goal, require_evident, is_quick=True)
        ):
            return fact
    if not _is_likely(environment, goal):
        return None
    # The kernel also subtracts one fact from the goal, and bounds what is left.
    own, remainders = set(list_summands(get_difference(goal))), list[Expr]()
    for fact in _list_comparisons(environment):
        others = list_summands(get_difference(fact.expr))
        if goal.op in ("<", "<=") and not own.isdisjoint(others):
            remainders += [x for x in others if x.op != "variable" and x not in own]
    facts += [x for term in remainders for x in list_bounds(environment, term, False)]
    for terms in (summands * (len(own) > 1), dict.fromkeys(remainders)):
        facts += [x for y in terms for x in bound_numerically(environment, y, require_evident)]
        if fact := prove_linear(goal, facts) or _prove_by_integrality(environment, goal, facts):
            return fact
    products = _list_variable_products(environment, goal) if len(own) > 1 else []
    return prove_linear(goal, [*facts, *products]) if products else None


def _list_variable_products(environment: Environment, goal: Expr) -> list[Fact]:
    """Return the sign of each product of two nonnegative variables of `goal`."""
    names = [name for name in sorted(goal.variables) if name in environment.variables]
    signs = (node("<=", ZERO, node("*", *map(variable, pair))) for pair in combinations(names, 2))
    likely = (sign for sign in signs if _is_likely(environment, sign))
    return [fact for sign in likely if (fact := prove_evident(environment, sign))]


def _prove_by_integrality(environment: Environment, goal: Expr, facts: list[Fact]) -> Fact | None:
    """Return the goal a <= b between integers, if a - 1 < b follows linearly from `facts`."""
    if goal.op != "<=" or not all(map(environment.context.is_integer, goal.args)):
        return None
    weaker = canonicalize(node("<", node("-", goal.args[0], ONE), goal.args[1]))
    known = prove_linear(weaker, facts)
    step = known and tighten_comparison(environment.extend(known), weaker)
    return step and prove_linear(goal, [step])


def _list_comparisons(environment: Environment) -> list[Fact]:
    facts = [fact for fact in environment.facts.values() if fact.expr.op in COMPARISONS]
    return facts if len(facts) <= _MAX_FACT_COUNT else [*facts[:20], *facts[20 - _MAX_FACT_COUNT :]]


def _list_integer_steps(environment: Environment) -> list[Fact]:
    def compute() -> Iterator[Fact]:
        for proposition in environment.facts:
            if proposition.op == "<" and (fact := tighten_comparison(environment, proposition)):
                yield fact

    return environment.cache("integer steps", lambda: list(compute()))


def tighten_comparison(environment: Environment, comparison: Expr) -> Fact | None:
    """Return a + 1 <= b for the fact a < b between integers, or for an integer and a fraction."""
    left, right = comparison.args
    if left.value is not None:
        left = number(left.value.floor())
    elif right.value is not None:
        right = number(right.value.ceil())
    if not environment.context.is_integer(node("-", right, left)):
        return None

    def prove(premise: Expr) -> Fact:
        known = (
            prove_linear(premise, [environment.facts[comparison]]) if premise.op == "<" else None
        )
        return known or require_evident(environment, premise)

    try:
        return apply_law("integer_step", prove, u=left, v=right)
    except NotExportableError:
        return None


def _is_likely(environment: Environment, proposition: Expr) -> bool:
    """A quick test, so that only a few of the laws about a term lead to a recursive attempt."""
    if proposition.op == "integer":
        return environment.context.is_integer(proposition.args[0])
    if proposition.op not in ("<", "<=") or proposition in environment.facts:
        return proposition.op in COMPARISONS or proposition in environment.facts
    difference = get_difference(proposition)
    if environment.context.is_positive(difference, proposition.op == "<"):
        return True
    # Balls cannot show that x <= pi follows from itself.
    is_irrational = any(term.op == "pi" for term in subterms(difference))
    return is_irrational and prove_linear(proposition, _list_comparisons(environment)) is not None


def _apply_matching_law(environment: Environment, goal: Expr, subject: Expr) -> Fact | None:
    exponent = get_literal_exponent(subject)
    if exponent is not None and exponent >= 0 and goal.op in ("<", "<=") and goal.args[0] is ZERO:
        premise = node(goal.op, ZERO, subject.args[0])
        if _is_likely(environment, premise) and (fact := prove_evident(environment, premise)):
            return apply_term(goal, f"pow_{'lt' if goal.op == '<' else 'le'} _ _", fact)
    for law in list_laws_about(subject.op):
        values: dict[str, Expr] = {}
        is_match = match_pattern(law.conclusion, goal, values) and len(values) == len(law.arities)
        if is_match and (fact := _try_law(environment, law, values)):
            return fact
    return None


def list_bounds(environment: Environment, term: Expr, uses_bounds: bool) -> list[Fact]:
    """Return what the laws say about `term`: those with rational bounds, or the others."""

    def compute() -> Iterator[Fact]:
        for law in list_laws_about(term.op):
            values: dict[str, Expr] = {}
            names = sorted(law.arities.keys() & _BOUNDS.keys())
            is_selected = bool(names) == uses_bounds and law.conclusion.op in ("<", "<=", "==")
            if not (is_selected and match_pattern(law.subject, term, values)):
                continue
            bounds = {
                x: _guess_bound(environment, values[_BOUNDS[x][0]], _BOUNDS[x][1]) for x in names
            }
            if None not in bounds.values():
                values |= {name: bound for name, bound in bounds.items() if bound}
                if fact := _try_law(environment, law, values):
                    yield fact
        if term.op in ("sum", "product") and _is_likely(environment, node("<", *term.args[:1:-1])):
            with suppress(NotExportableError):
                yield _apply_to_aggregate(environment, f"{term.op}_empty", term)
        for kind, strict in (("positives", True), ("nonnegatives", False)):
            if term.op in ("sum", "product") and environment.context.is_positive(term, strict):
                with suppress(NotExportableError):
                    yield _apply_to_aggregate(environment, f"{term.op}_of_{kind}", term)
        if term.op in ("abs", "min", "max", "floor", "ceil"):
            for part in (x for arg in term.args for x in list_summands(arg)):
                yield from list_bounds(environment, part, uses_bounds)

    return environment.cache(("bounds", term, uses_bounds), lambda: list(compute()))


def _guess_bound(environment: Environment, term: Expr, side: int) -> Expr | None:
    """Return the simple fraction that an end of the enclosure of `term` seems to be."""
    if term.value is not None:
        return term
    values = environment.context.enclose(term)
    end = values.low if side < 0 else values.high
    if end is None or not (end == 0 or 2**-60 < abs(end) < 2**60):
        return None
    middle = lower_bound(end.mid())
    return number(simplest_between(middle - abs(middle) / 2**44, middle + abs(middle) / 2**44))


def _try_law(environment: Environment, law: Law, values: dict[str, Expr]) -> Fact | None:
    premises = law.list_premises(values)
    # A rounded enclosure cannot confirm a bound that is attained, such as 1/3 <= x.
    tested = [
        premise
        for premise, general in zip(premises, law.premises, strict=True)
        if general.variables.isdisjoint(_BOUNDS) or not premise.variables
    ]
    is_likely = all(_is_likely(environment, premise) for premise in tested)
    if not (is_likely and all(prove_evident(environment, premise) for premise in premises)):
        return None
    return canonicalize_fact(law.apply(values, partial(require_evident, environment)))


def close_by_contradiction(environment: Environment, proposition: Expr) -> Fact | None:
    contradiction = prove_evident(environment, FALSE)
    return contradiction and derive_from_false(proposition, contradiction)
