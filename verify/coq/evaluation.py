"""Propositions with no free variable, and quantifiers over explicit values."""

from functools import partial

from flint import fmpq

from verify.exact import precision
from verify.formula import (
    ZERO,
    Expr,
    UndefinedError,
    decide_constant_sign,
    node,
    number,
    replace,
    simplify,
    variable,
)
from verify.formula.logic import (
    COMPARISONS,
    canonicalize,
    express_membership,
    get_difference,
    list_conjuncts,
    negate,
)
from verify.formula.tree import create_function, list_nested_subterms
from verify.kernel.atoms import list_outer_subterms
from verify.kernel.evaluation import EvaluationError, Evaluator

from .congruence import convert_fact, substitute_frozen, thaw
from .evidence import (
    close_by_contradiction,
    create_variable_name,
    introduce_index,
    prove_evident,
    require_evident,
    require_fact,
    select_disjunct,
)
from .facts import Environment, Fact, Prover, apply_tactic, conjoin_facts
from .identities import prove_equal
from .intervals import prove_by_interval
from .laws import apply_law
from .printer import NotExportableError, format_expr
from .rationals import has_rational_syntax, prove_by_computation
from .reasoning import rewrite_backwards, select_branch

_MAX_ENUMERATED_COUNT = 300
_MAX_ENUMERATED_LENGTH = 200_000  # Characters in all cases. Their proofs are many times longer.
_MAX_UNFOLDED_COUNT = 40


def prove_closed(environment: Environment, goal: Expr) -> Fact:
    """Return the canonical `goal`, which has no free variable and evaluates to true."""
    is_plain = goal.op in COMPARISONS and all(side.is_elementary for side in goal.args)
    if fact := prove_evident(environment, goal) if is_plain else prove_by_computation(goal):
        return fact
    match goal.op:
        case "and":
            return conjoin_facts([prove_closed(environment, part) for part in goal.args])
        case "or":
            for index, part in enumerate(goal.args):
                if _is_true(part):
                    return select_disjunct(goal, index, prove_closed(environment, part))
        case "forall" if goal.args[2].name == "..":
            return prove_by_enumeration(environment, goal, prove_closed)
        case "exists" if goal.args[2].name == "..":
            for value in map(number, _list_range(goal)):
                if _is_true(_instantiate(goal, value)):
                    return give_witness(environment, goal, value, prove_closed)
        case op if op in COMPARISONS and (equation := _evaluate_rounding(environment, goal)):
            return _prove_rewritten(environment, goal, equation)
        case _ if is_plain:
            return _compare_constants(environment, goal)
        case op if op in COMPARISONS:
            terms = (x for side in goal.args for x in list_outer_subterms(side))
            if equation := next(filter(None, (_unfold(environment, x) for x in terms)), None):
                return _prove_rewritten(environment, goal, equation)
    return require_evident(environment, goal)


def _prove_rewritten(environment: Environment, goal: Expr, equation: Fact) -> Fact:
    rewritten = canonicalize(replace(goal, {equation.expr.args[0]: equation.right}))
    return rewrite_backwards(goal, equation, prove_closed(environment, rewritten))


def _evaluate_rounding(environment: Environment, goal: Expr) -> Fact | None:
    """Return the value of a floor or ceiling in `goal` whose argument is an elementary constant."""
    for term in list_nested_subterms(goal):
        is_rounding = term.op in ("floor", "ceil") and term.is_elementary and not term.variables
        if is_rounding and (value := simplify(term).value) is not None:
            prove = partial(prove_closed, environment)
            return apply_law(f"{term.op}_value", prove, u=term.args[0], v=number(value))
    return None


def _unfold(environment: Environment, term: Expr) -> Fact | None:
    """Return an equation that takes a branch of a closed `term`, or its last summand or factor."""
    if term.op == "piecewise":
        is_first = _is_true(term.args[1])
        condition = prove_closed(environment, term.args[1] if is_first else negate(term.args[1]))
        return select_branch(environment.extend(condition), term, is_first)
    if term.op not in ("sum", "product"):
        return None
    body, index, low, high = term.args
    if len(indices := list(Evaluator().list_indices(low, high, {}))) > _MAX_UNFOLDED_COUNT:
        raise NotExportableError(
            f"at most {_MAX_UNFOLDED_COUNT} irrational terms export, got {len(indices)}"
        )
    law, function = f"{term.op}_{'last' if indices else 'empty'}", create_function([index], body)
    return apply_law(law, partial(require_fact, environment), f=function, m=low, n=high)


def _is_true(proposition: Expr) -> bool:
    try:
        if proposition.op in COMPARISONS and all(x.is_elementary for x in proposition.args):
            sign = decide_constant_sign(get_difference(proposition))
            return sign is not None and Evaluator().compare(fmpq(0), proposition.op, fmpq(sign))
        with precision(256):
            return Evaluator().decide(proposition, {})
    except (EvaluationError, UndefinedError):
        return False


def _compare_constants(environment: Environment, goal: Expr) -> Fact:
    sign = decide_constant_sign(get_difference(goal))
    if sign == 0:
        known: Fact | None = prove_equal(environment, *goal.args)
    else:
        known = prove_by_interval(environment, node("<", *goal.args[:: sign or 1]), require_fact)
    if known is None and (
        value := canonicalize(simplify(get_difference(goal)))
    ) is not get_difference(goal):
        # Exact parts, such as floor(pi) or 0^(1/2), may be all that the tactic cannot read.
        equation = prove_equal(environment, get_difference(goal), value)
        margin = require_fact(environment, node(goal.op, ZERO, value))
        return apply_tactic(goal, "lra", [equation, margin])
    if known is None:
        raise NotExportableError(f"the evaluation of {goal!r:.80} does not export")
    return known if known.expr is goal else apply_tactic(goal, "lra", [known])


def _list_range(quantifier: Expr) -> list[fmpq]:
    low, high = quantifier.args[2].args
    return list(Evaluator().list_indices(low, high, {}))


def _instantiate(quantifier: Expr, value: Expr) -> Expr:
    body, index, _ = quantifier.args
    return canonicalize(thaw(substitute_frozen(body, {index.name: value})))


def give_witness(environment: Environment, goal: Expr, value: Expr, prove: Prover) -> Fact:
    """Return an `exists`, whose body `prove` shows at `value`."""
    body, index, span = goal.args
    facts = []
    for part in list_conjuncts(express_membership(index, span)):
        instance = substitute_frozen(part, {index.name: value})
        fact = require_fact(environment, canonicalize(thaw(instance)))
        facts.append(convert_fact(fact, instance))
        environment = environment.extend(fact)
    fact = prove(environment, _instantiate(goal, value))
    facts.append(convert_fact(fact, substitute_frozen(body, {index.name: value})))
    return Fact(goal, f"exists {format_expr(value, 0)}; exact {{0}}", [conjoin_facts(facts)])


def check_evaluation_size(goal: Expr) -> None:
    """Raise `NotExportableError` if the closed `goal` needs a proof for each of too many cases."""
    for part in list_conjuncts(goal):
        if part.op == "forall" and part.args[2].name == ".." and not has_rational_syntax(part):
            _list_cases(part)


def _list_cases(goal: Expr) -> list[fmpq]:
    values = _list_range(goal)
    limit = min(_MAX_ENUMERATED_COUNT, _MAX_ENUMERATED_LENGTH // len(format_expr(goal.args[0])))
    if len(values) > limit:
        raise NotExportableError(
            f"at most {limit} cases of a formula of this length export, got {len(values)}"
        )
    return values


def prove_by_enumeration(environment: Environment, goal: Expr, prove: Prover) -> Fact:
    """Return a `forall` on a constant range of integers, whose body `prove` shows at each."""
    values = _list_cases(goal)
    index = variable(create_variable_name(environment, goal))

    def prove_cases(cases: list[fmpq], inner: Environment, body: Expr) -> Fact:
        if len(cases) > 1:
            first, second = cases[: len(cases) // 2], cases[len(cases) // 2 :]
            halves = (partial(prove_cases, half, body=body) for half in (first, second))
            return inner.split_cases(node("<=", index, number(first[-1])), *halves)
        if not cases:
            return close_by_contradiction(inner, body) or require_evident(inner, body)
        equation = require_evident(inner, node("==", index, number(cases[0])))
        return rewrite_backwards(
            body, equation, prove(environment, _instantiate(goal, number(cases[0])))
        )

    return introduce_index(environment, goal, index.name, partial(prove_cases, values))
