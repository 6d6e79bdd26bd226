"""Goals about function variables that follow at once from a universal fact over the same range.

These run before the speculative methods. Their subgoals get no effort beyond level 0.
"""

from verify.formula import ZERO, Expr, node, variable
from verify.formula.logic import canonicalize, express_membership, list_conjuncts
from verify.kernel import Sequent
from verify.kernel.atoms import are_equal
from verify.kernel.domains import get_index_range

from ..engine import Derivation, Proof, Search
from ..terms import list_terms, shorten_term
from .aggregates import split_aggregates
from .matching import list_instances
from .partitions import list_convergent
from .propositional import prove_bound, prove_by_propositional_logic


def prove_by_instances(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Prove a `forall` from the universal facts at the same value of its variable."""
    conclusion = goal.conclusion
    if conclusion.op != "forall":
        return None
    same = [x for x in goal.context.facts if x.op == "forall" and _is_parallel(x, conclusion)]
    if not (same or _has_function(conclusion)) or not _is_first(search, goal):
        return None
    index = variable(goal.context.create_index(conclusion))
    derivation = Derivation(search, goal, 0)
    if not derivation.apply(["forall", index.name]):
        return None
    for fact in same:
        if _add_membership(derivation, index, fact.args[2]):
            derivation.apply(["instantiate", fact, index])
    if derivation.goal.context.is_evident(derivation.goal.conclusion):
        return derivation.finish()
    if not _has_function(conclusion):
        return derivation.close(prove_by_propositional_logic(search, derivation.goal, 0))
    context, terms = derivation.goal.context, list_terms(list_conjuncts(derivation.goal.conclusion))
    for fact in goal.context.facts:
        if fact.op == "forall" and fact.args[0].op != "forall":
            matches = (x for x in list_instances(fact, terms, context) if index.name in x.variables)
            for value in dict.fromkeys((index, *matches)):
                if _add_membership(derivation, value, fact.args[2]):
                    derivation.apply(["instantiate", fact, value])
    proof = prove_by_propositional_logic(search, derivation.goal, 0)
    return derivation.close(proof) or derivation.finish()


def _is_parallel(fact: Expr, conclusion: Expr) -> bool:
    """Return whether two universal propositions have the same body or the same range."""
    first, second = fact.args[2], conclusion.args[2]
    has_same_range = first.name == second.name and all(map(are_equal, first.args, second.args))
    return has_same_range or fact.args[0] is conclusion.args[0]


def _add_membership(derivation: Derivation, value: Expr, span: Expr) -> bool:
    """Make it evident that `value` lies in `span`, if that follows by linear arithmetic."""
    for bound in list_conjuncts(canonicalize(express_membership(value, span))):
        if not derivation.goal.context.is_evident(bound):
            goal = derivation.goal.with_conclusion(bound)
            proof = prove_bound(derivation.search, goal)
            if proof is None or not derivation.have(bound, proof=proof):
                return False
    return True


def prove_convergence_pointwise(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Dominate a sum or integral by a convergent one over the same range."""
    target = goal.conclusion.args[0] if goal.conclusion.op == "converges" else ZERO
    if target.op not in ("sum", "integral") or not _has_function(target):
        return None
    if not _is_first(search, goal):
        return None
    same = [x for x in list_convergent(goal.context, target.op) if x.args[2:] == target.args[2:]]
    for other in same[:2]:
        derivation = Derivation(search, goal, 0)
        if derivation.apply(["dominate", target, other]):
            return derivation.finish()
    return None


def prove_comparison_pointwise(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Compare a sum or integral with a combination of convergent ones over the same range."""
    conclusion = goal.conclusion
    if conclusion.op not in ("<", "<=", "==") or not _has_pointwise_fact(goal):
        return None
    (left, right), op = conclusion.args, conclusion.op
    for target, other, relation in ((left, right, op), (right, left, op.replace("<", ">"))):
        if target.op not in ("sum", "integral"):
            continue
        pairs, rest = split_aggregates(other, target)
        known = list_convergent(goal.context, target.op)
        is_aligned = all(x in known and x.args[2:] == target.args[2:] for _, x in pairs)
        if is_aligned and shorten_term(rest).value == 0:
            derivation = Derivation(search, goal, 0)
            step = ["termwise", target, relation, *(x for pair in pairs for x in pair)]
            is_ready = relation == "==" or derivation.have(node("converges", target))
            if is_ready and derivation.apply(step):
                proof = prove_by_propositional_logic(search, derivation.goal, 0)
                return derivation.close(proof) or derivation.finish()
    return None


def _has_pointwise_fact(goal: Sequent) -> bool:
    """Return whether the goal has a function variable, or an integral over the range of a fact."""
    spans = (get_index_range(x) for x in goal.conclusion.args if x.op == "integral")
    return _has_function(goal.conclusion) or any(
        fact.op == "forall" and fact.args[2] is span
        for span in spans
        for fact in goal.context.facts
    )


def _has_function(expr: Expr) -> bool:
    return any(name.endswith("()") for name in expr.variables)


def _is_first(search: Search, goal: Sequent) -> bool:
    """The result does not depend on the level, so one attempt at a goal is enough."""
    attempted: set[Sequent] = search.cache("pointwise attempts", set)
    is_new = goal not in attempted
    attempted.add(goal)
    return is_new
