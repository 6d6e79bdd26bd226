"""Limits and O-terms, by asymptotic expansion."""

from verify.formula import Expr, subterms
from verify.formula.logic import COMPARISONS, canonicalize, negate, relate
from verify.kernel import RejectedError, Sequent, Step
from verify.kernel.axioms.limits import expand_binder
from verify.kernel.boxes.asymptotics import UnknownSignError

from ..engine import Derivation, Proof, Search
from .logic import split_on

_ATOMIC_OPS = (*COMPARISONS, "not", "converges", "asymptotic")
_MAX_SIGN_LEVEL = 3


def evaluate_limit(derivation: Derivation, limit: Expr) -> Expr | None:
    """Add the facts that the canonical `limit` converges and equals its value, and return that.

    The result is None if no finite value is found. If the limit is shown to diverge, the fact
    `not converges(limit)` is added.
    """
    if not _add_expansion(derivation, limit):
        return None
    facts = reversed(derivation.goal.context.facts)
    return next((fact.args[1] for fact in facts if fact.op == "==" and fact.args[0] is limit), None)


def prove_by_expansion(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Add what expansions show about the limits and O-claims of a goal, and finish."""
    if not (binders := _list_open_binders(search, goal)):
        return None
    derivation = Derivation(search, goal, level)
    for binder in binders:
        result = _propose_step(derivation, binder)
        if isinstance(result, Expr) and level:
            return derivation.close(_split_on_sign(search, derivation.goal, result, level))
        if binder.op == "asymptotic":
            _add_expansion(derivation, binder)
        elif (value := evaluate_limit(derivation, binder)) is not None and level:
            derivation.apply(["rewrite", binder, value], 0)
    return derivation.finish() if derivation.goal != goal else None


def _list_open_binders(search: Search, goal: Sequent) -> list[Expr]:
    """The limits and O-claims of the conclusion, and those of the facts that are not expanded."""
    conclusion, facts = goal.conclusion, goal.context.facts
    terms = [] if all(x.is_elementary for x in conclusion.args) else subterms(conclusion)
    # A compound goal is decomposed first, unless it may have a binder's domain as a separate part.
    is_compound = conclusion.op in ("and", "or", "forall") and conclusion.args
    if is_compound and not any(x.op in ("converges", "asymptotic") for x in terms):
        return []
    atomic = [x for x in facts if x.op in _ATOMIC_OPS and not all(y.is_elementary for y in x.args)]
    expanded = set(subterms(*(x for x in atomic if x in search.derived)))
    informative = [x for x in atomic if x.op != "==" or x.args[0] is not x.args[1]]
    terms += [x for x in subterms(*informative) if x not in expanded]
    return [x for x in dict.fromkeys(terms) if x.op in ("limit", "asymptotic")]


def _split_on_sign(search: Search, goal: Sequent, expr: Expr, level: int) -> Proof | None:
    for op in "<>":
        condition = canonicalize(relate(0, op, expr))
        if {condition, negate(condition)}.isdisjoint(goal.context.facts):
            return split_on(search, goal, condition, level)
    return None


def _add_expansion(derivation: Derivation, binder: Expr) -> bool:
    """Return whether the conclusions of the axiom for `binder` are now among the facts."""
    result, before = _propose_step(derivation, binder), derivation.goal.context.facts
    if not isinstance(result, tuple):
        return False
    step, last_conclusion = result
    if last_conclusion in before:
        return True
    if not derivation.apply(step, max(derivation.level, 1)):
        return False
    derivation.search.derived.update(derivation.goal.context.facts.keys() - before.keys())
    return True


def _propose_step(derivation: Derivation, binder: Expr) -> tuple[Step, Expr] | Expr | None:
    """The step with its last conclusion; or a term whose sign is needed; or None."""
    search, goal = derivation.search, derivation.goal
    level = min(max(derivation.level - 1, 0), _MAX_SIGN_LEVEL)

    def expand() -> tuple[Step, Expr] | Expr | None:
        facts: dict[Expr, None] = {}

        def is_provable(fact: Expr) -> bool:
            if search.solve(goal.with_conclusion(fact), level) is not None:
                facts[fact] = None
            return fact in facts

        try:
            conclusion = canonicalize(expand_binder(binder, is_provable).conclusions[-1])
        except UnknownSignError as error:
            return error.expr if error.expr.variables <= binder.variables else None
        except RejectedError:
            return None
        return ["limit" if binder.op == "limit" else "big-o", binder, *facts], conclusion

    key = (goal.context, level) if binder.variables else None
    return search.cache(("expansion", binder, key), expand)
