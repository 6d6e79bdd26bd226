"""The limit of a body that has no expansion, from bounds or limits among the facts."""

from verify.formula import ONE, Expr, node, subterms
from verify.formula.logic import canonicalize, is_finite, list_conjuncts, relate
from verify.formula.tree import INFINITY, apply_binder
from verify.kernel import Sequent
from verify.kernel.axioms import create_index

from ..engine import Derivation, Proof, Search, try_step
from .propositional import prove_by_propositional_logic


def prove_by_squeeze(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Prove `limit == value` from `forall x in RANGE: lower <= body <= upper`, or an equation."""
    conclusion = goal.conclusion
    if conclusion.op != "==" or (limit := conclusion.args[0]).op != "limit":
        return None
    for fact in reversed(goal.context.facts):
        if fact.op != "forall" or (start := _get_start(limit, fact.args[2])) is None:
            continue
        index = create_index(limit, fact)
        body, instance = (canonicalize(apply_binder(x, index)) for x in (limit, fact))
        if (bounds := _find_bounds(body, list(list_conjuncts(instance)))) is None:
            continue
        limits = [canonicalize(node("limit", bound, index, limit.args[2])) for bound in bounds]
        derivation = Derivation(search, goal, max(level, 1))
        if all(_add_limit(derivation, other, conclusion.args[1]) for other in limits):
            step = ["squeeze", limit, *limits, start]
            for premise in (try_step(derivation.goal, step) or [])[:-1]:
                _prove_premise(Derivation(search, premise, 0), fact)
            if derivation.apply(step):
                proof = prove_by_propositional_logic(search, derivation.goal, 0)
                return derivation.close(proof) or derivation.finish(0)
    return None


def _prove_premise(derivation: Derivation, fact: Expr) -> None:
    """Store a proof of the goal by linear arithmetic, with `fact` at its variable if it has one."""
    goal = derivation.goal
    if goal.conclusion.op == "forall":
        name = goal.context.create_index(goal.conclusion)
        if not (
            derivation.apply(["forall", name]) and derivation.apply(["instantiate", fact, name])
        ):
            return
    elif goal.conclusion.op != "==":
        return
    if proof := derivation.close(
        prove_by_propositional_logic(derivation.search, derivation.goal, 0)
    ):
        derivation.search.remember(goal, proof)


def prove_by_continuity(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Prove `limit == value` from facts that give the limits of the body's subterms."""
    conclusion = goal.conclusion
    if conclusion.op != "==" or (limit := conclusion.args[0]).op != "limit" or not level:
        return None
    equations = [
        fact
        for fact in goal.context.facts
        if fact.op == "==" and fact.args[0].op == "limit" and fact.args[0].args[2] is limit.args[2]
    ]
    return search.apply(goal, ["continuity", limit, *equations], level) if equations else None


def _add_limit(derivation: Derivation, limit: Expr, value: Expr) -> bool:
    """Add `limit == value`. For an elementary body, other limits among the facts only cost time."""
    branch = derivation.branch(equation := relate(limit, "==", value))
    if not branch.goal.context.is_evident(branch.goal.conclusion) and limit.args[0].is_elementary:
        facts = branch.goal.context.facts
        binders = ("forall", "limit", "converges")
        branch.apply(["forget", *(x for x in facts if any(y.op in binders for y in subterms(x)))])
    proof = branch.finish()
    return derivation.have(equation, proof=proof) if proof else False


def _get_start(limit: Expr, span: Expr) -> Expr | None:
    """Return the argument `start` of the axiom, if `span` is next to the point of `limit`."""
    point, (low, high) = limit.args[2].args[0], span.args
    if not is_finite(point):
        near, far = (high, low) if point is INFINITY else (low, high)
        return far if near is point and is_finite(far) else None
    if not (is_finite(low) and is_finite(high)):
        return ONE if point in (low, high) else None
    return point - low if limit.args[2].name == "left" else high - point


def _find_bounds(body: Expr, facts: list[Expr]) -> tuple[Expr, Expr] | None:
    comparisons = [x for x in facts if x.op in ("<", "<=", "==")]
    pairs = [x.args for x in comparisons] + [x.args[::-1] for x in comparisons if x.op == "=="]
    lower = next((left for left, right in pairs if right is body), None)
    upper = next((right for left, right in pairs if left is body), None)
    return None if lower is None or upper is None else (lower, upper)
