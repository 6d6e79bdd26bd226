"""Rules that close a goal by a computation."""

from functools import lru_cache
from typing import Any

from verify.exact import precision
from verify.formula import ONE, ZERO, Expr, NormalForm, decide_constant_sign, node
from verify.formula.logic import COMPARISONS, get_difference

from ..arguments import read_proposition, read_term
from ..atoms import abstract_term, normalize_terms
from ..boxes.arguments import read_bits
from ..boxes.goals import RejectedError, require_condition
from ..contexts import Context, Sequent
from ..evaluation import Evaluator
from ..linear_forms import decompose_term
from .logic import require_fact

_SIGNS = {"<": (1,), "<=": (0, 1), "==": (0,), "!=": (-1, 1)}


def evaluate_goal(goal: Sequent, bits: int) -> list[Sequent]:
    """Close a goal with no variables by exact and ball evaluation, enumerating finite ranges."""
    conclusion = goal.conclusion
    require_condition(
        not conclusion.variables, f"the goal has the variables {sorted(conclusion.variables)}"
    )
    if conclusion.op in COMPARISONS and all(side.is_elementary for side in conclusion.args):
        is_true = decide_constant_sign(get_difference(conclusion)) in _SIGNS[conclusion.op]
    else:
        is_true = _decide_closed(conclusion, read_bits(bits))
    if not is_true:
        raise RejectedError(f"{conclusion!r:.80} does not evaluate to true")
    return []


@lru_cache(maxsize=4096)
def _decide_closed(proposition: Expr, bits: int) -> bool:
    """A long sum is added once, although both the search and the replay apply the rule."""
    with precision(bits):
        return Evaluator().decide(proposition, {})


def compare_normal_forms(goal: Sequent) -> list[Sequent]:
    """Close a comparison whose sides are defined and differ by a constant in normal form."""
    conclusion = goal.conclusion
    require_condition(conclusion.op in COMPARISONS, "the goal is not a comparison")
    value = _normalize(goal.context, get_difference(conclusion)).quotient.value
    if value is None or (value > 0) - (value < 0) not in _SIGNS[conclusion.op]:
        raise RejectedError(f"the normal forms do not show {conclusion!r:.80}")
    return [goal.require_defined(conclusion)]


def combine_facts(goal: Sequent, summands: list[Any]) -> list[Sequent]:
    """Close any goal by a sum of nonnegative products that is negative, or is zero and positive.

    A summand is `[weight, [fact, ...], root]`, and stands for weight * root^2 times the
    constraints of the facts. The weight is evidently nonnegative, unless a fact is an equality.
    """
    context, total, is_strict = goal.context, ZERO, False
    multipliers: list[Expr] = []
    for summand in summands:
        is_triple = type(summand) is list and len(summand) == 3 and type(summand[1]) is list
        require_condition(is_triple, "a summand must be [weight, [fact, ...], root]")
        weight, root = read_term(summand[0]), read_term(summand[2])
        multipliers += [x for x in (weight, root) if x.value is None]
        product = weight if root is ONE else node("*", weight, node("*", root, root))
        relations = set()
        for fact in map(read_proposition, summand[1]):
            require_fact(goal, fact, *COMPARISONS)
            relation, term = context.get_constraint(fact)
            relations.add(relation)
            product = node("*", product, node("*", term, term) if relation == "!=" else term)
        if "==" not in relations:
            if not context.is_positive(weight, strict=False):
                raise RejectedError(f"the weight {weight!r:.80} is not evidently nonnegative")
            if "<=" not in relations and not is_strict and context.is_positive(weight):
                is_strict = context.is_positive(root) or context.is_positive(-root)
        total = node("+", total, product)
    # Terms that cancel as they are written need no normal form.
    form = decompose_term(abstract_term(total))
    is_constant = form.keys() <= {ONE}
    value = form.get(ONE, 0) if is_constant else _normalize(context, total).quotient.value
    if value is None or value > 0 or (value == 0 and not is_strict):
        raise RejectedError(f"the sum is {'not constant' if value is None else value}")
    return [goal.require_defined(term) for term in dict.fromkeys(multipliers)]


def _normalize(context: Context, term: Expr) -> NormalForm:
    return normalize_terms([term], context.is_positive)[0]
