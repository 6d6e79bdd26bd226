"""Quick proofs from equations: substitution for opaque terms, and termwise comparison of sums.

Both run before saturation and leave only goals of level 0, so a failure costs little.
"""

from collections.abc import Iterator
from itertools import chain

from verify.formula import ONE, Expr, variable
from verify.formula.logic import COMPARISONS, canonicalize, get_difference, is_finite
from verify.formula.tree import apply_binder
from verify.kernel import Sequent, Step
from verify.kernel.atoms import OPAQUE, are_equal, list_outer_subterms

from ..engine import Derivation, Proof, Search, try_step
from ..terms import contains_term, list_comparisons, shorten_term
from .aggregates import merge_aggregates, split_aggregates
from .linear import prove_by_normal_form
from .matching import list_instances

_MAX_SUBSTITUTION_COUNT = 24
_SUBSTITUTED = (*OPAQUE, "abs", "min", "max")


def prove_by_substitution(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Substitute the facts `opaque term == value`, and instantiate at the conclusion's terms.

    At level 0 only the normal form may finish, which costs less than linear arithmetic.
    """
    if goal.conclusion.op not in COMPARISONS:
        return None
    derivation = Derivation(search, goal, 0)
    for _ in range(_MAX_SUBSTITUTION_COUNT):
        equation = _find_equation(derivation.goal)
        if equation is None or not derivation.apply(["substitute", *equation]):
            break
    if level == 0:
        is_changed = derivation.goal != goal
        proof = prove_by_normal_form(search, derivation.goal, 0) if is_changed else None
        return derivation.close(proof)
    for step in _list_instantiations(derivation.goal):
        derivation.apply(step)
    return None if derivation.goal == goal else derivation.finish()


def prove_by_instance(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Close a goal such as `integer(f(x))` or `f(x) <= 1` by the declared range of f."""
    operands = [x for x in goal.conclusion.args if x.variables]
    if goal.conclusion.op not in (*COMPARISONS, "integer") or [x.op for x in operands] != ["apply"]:
        return None
    derivation = Derivation(search, goal, 0)
    for step in chain(_list_range_steps(goal, operands[0]), _list_instantiations(goal)):
        if derivation.apply(step) and try_step(derivation.goal, ["evident"]) is not None:
            return derivation.close([["evident"]])
    return None


def _list_range_steps(goal: Sequent, call: Expr) -> Iterator[Step]:
    """Yield the steps that instantiate the range of a function of several arguments at `call`."""
    for fact in goal.context.facts if len(call.args) > 1 else ():
        if {name for name in fact.variables if name.endswith("()")} != {f"{call.name}()"}:
            continue
        for argument in call.args:
            if fact.op == "forall":
                yield ["instantiate", fact, argument]
                fact = canonicalize(apply_binder(fact, argument))


def _list_instantiations(goal: Sequent) -> Iterator[Step]:
    """Yield the steps that instantiate a universal fact at a call in the conclusion."""
    calls = [x for x in _list_opaque_terms(goal.conclusion) if x.op == "apply"]
    for fact in goal.context.facts if calls else ():
        for value in list_instances(fact, calls, goal.context) if fact.op == "forall" else ():
            yield ["instantiate", fact, value]


def _list_opaque_terms(proposition: Expr) -> list[Expr]:
    if proposition.op not in (*COMPARISONS, "integer"):
        return []
    terms = (x for side in proposition.args for x in list_outer_subterms(side))
    return [x for x in terms if x.op in _SUBSTITUTED]


def _find_equation(goal: Sequent) -> tuple[Expr, Expr] | None:
    """Return an opaque term of the conclusion, and its value or else its spelling in the facts."""
    if not (terms := _list_opaque_terms(goal.conclusion)):
        return None
    facts = list_comparisons(goal.context)[::-1]
    for left, right in (fact.args for fact in facts if fact.op == "=="):
        if left in terms and not contains_term(right, left):
            return left, right
    known = dict.fromkeys(x for fact in facts for x in _list_opaque_terms(fact))
    for term in terms:
        for other in known if term not in known else ():
            if (term.op, term.name) == (other.op, other.name) and are_equal(term, other):
                return term, other
    return None


def prove_by_terms(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Compare finite sums with equal bounds by their terms, with the universal facts there."""
    conclusion = goal.conclusion
    if level == 0 or conclusion.op not in ("<=", "=="):
        return None
    if proof := _compare_two_sums(search, goal, level):
        return proof
    pairs, rest = split_aggregates(get_difference(conclusion))
    shapes = {(aggregate.op, aggregate.args[2:]) for _, aggregate in pairs}
    if len(shapes) != 1 or shorten_term(rest).value != 0:
        return None
    op, bounds = shapes.pop()
    if op != "sum" or not all(map(is_finite, bounds)):
        return None
    derivation = Derivation(search, goal, 0)
    if (merged := merge_aggregates(derivation, pairs)) is None:
        return None
    step = ["termwise", merged, "==" if conclusion.op == "==" else ">="]
    pointwise = Derivation(search, derivation.goal, 0)
    if not pointwise.apply(step, main_index=-2):
        return None
    return derivation.close(pointwise.close(_prove_at_index(search, pointwise.goal, level)))


def _compare_two_sums(search: Search, goal: Sequent, level: int) -> Proof | None:
    """If each side is one finite sum, compare them directly, which needs no merged sum."""
    left, right = goal.conclusion.args
    is_aligned = left.op == right.op == "sum" and left.args[2:] == right.args[2:]
    if not is_aligned or not all(map(is_finite, left.args[2:])):
        return None
    derivation = Derivation(search, goal, 0)
    step = ["termwise", left, goal.conclusion.op, ONE, right]
    goals = try_step(goal, step) or []
    index = next((i for i, x in enumerate(goals) if _is_about_terms(x.conclusion)), None)
    if index is None or not derivation.apply(step, main_index=index):
        return None
    return derivation.close(_prove_at_index(search, derivation.goal, level))


def _is_about_terms(premise: Expr) -> bool:
    return premise.op == "forall" and premise.args[0].op in COMPARISONS


def _prove_at_index(search: Search, goal: Sequent, level: int) -> Proof | None:
    derivation = Derivation(search, goal, 0)
    name = goal.context.create_index(goal.conclusion)
    if goal.conclusion.op != "forall" or not derivation.apply(["forall", name]):
        return None
    for fact in goal.context.facts:
        if fact.op == "forall" and fact.args[2] is goal.conclusion.args[2]:
            derivation.apply(["instantiate", fact, variable(name)])
    methods = [prove_by_substitution, prove_by_terms]
    return derivation.finish() or derivation.close(
        search.run_methods(methods, derivation.goal, level)
    )
