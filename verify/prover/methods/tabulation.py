"""Sums of tabulated functions: cut the range to the support, write it out, and select branches."""

from flint import fmpq

from verify.formula import ZERO, Expr, UndefinedError, node, number
from verify.formula.logic import COMPARISONS, canonicalize, is_finite, negate, relate
from verify.formula.tree import list_nested_subterms
from verify.kernel import Sequent
from verify.kernel.atoms import are_equal, list_outer_subterms
from verify.kernel.axioms.aggregates import express_on_range, set_bounds
from verify.kernel.axioms.short_sums import write_out_sum
from verify.kernel.evaluation import EvaluationError

from ..engine import Derivation, Proof, Search
from ..sampling import BoundedEvaluator, decide_at
from ..terms import list_terms
from .logic import prove_by_evaluation
from .propositional import prove_by_propositional_logic

_MAX_TERM_COUNT = 12
_MAX_REWRITE_COUNT = 200
_MAX_SUPPORT_RADIUS = 100


def prove_by_tabulation(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Rewrite a comparison whose `piecewise` conditions depend only on indices of short sums."""
    conclusion = goal.conclusion
    if conclusion.op not in COMPARISONS:
        return None
    conditions = [x.args[1] for x in list_nested_subterms(conclusion) if x.op == "piecewise"]
    if not conditions or any(x.variables & conclusion.variables for x in conditions):
        return None
    derivation = Derivation(search, goal, 0)
    for _ in range(_MAX_REWRITE_COUNT):
        terms = (x for side in derivation.goal.conclusion.args for x in list_outer_subterms(side))
        term = next((x for x in terms if x.op == "piecewise" or _is_short_sum(x)), None)
        if term is None:
            return None if derivation.goal == goal else derivation.finish(level)
        rewrite = _write_out if term.op == "sum" else _select_branch
        if not (_evaluate_term(derivation, term) or rewrite(derivation, term)):
            break
    return None


def prove_by_finite_support(search: Search, goal: Sequent, level: int) -> Proof | None:
    """Cut each series of a `piecewise` body to the indices outside which its terms are 0."""
    if not level or not _list_tabulated_series(goal.conclusion):
        return None
    derivation = Derivation(search, goal, 1)
    _select_branches(derivation)
    while series := _list_tabulated_series(derivation.goal.conclusion):
        if not _cut_tails(derivation, series[0]):
            return None
        if goal.conclusion.op == "converges":
            return derivation.finish(0)
    # Facts about infinite sums would keep the sampler from testing what is left.
    added = [x for x in derivation.goal.context.facts if x not in goal.context.facts]
    derivation.apply(["forget", *added])
    if search.sampler.is_false(derivation.goal):
        search.sampler.mark_false(goal)
    return derivation.finish(level)


def _list_tabulated_series(conclusion: Expr) -> list[Expr]:
    terms = conclusion.args if conclusion.op == "converges" else list_terms([conclusion])
    return [
        term
        for term in terms
        if term.op == "sum" and not all(map(is_finite, term.args[2:]))
        if not any(name.endswith("()") for name in term.variables)
        if any(x.op == "piecewise" for x in list_nested_subterms(term))
    ]


def _is_short_sum(term: Expr) -> bool:
    if term.op != "sum":
        return False
    low, high = (bound.value for bound in term.args[2:])
    if low is None or high is None:
        return False
    return bool(low.q == high.q == 1 and high - low < _MAX_TERM_COUNT)


def _evaluate_term(derivation: Derivation, term: Expr) -> bool:
    """Replace a term that has no variables by its value, if that is rational."""
    try:
        value = None if term.variables else BoundedEvaluator().evaluate(term, {})
    except (EvaluationError, UndefinedError):
        return False
    return isinstance(value, fmpq) and derivation.apply(["rewrite", term, number(value)])


def _write_out(derivation: Derivation, term: Expr) -> bool:
    facts = derivation.goal.context.facts
    equation = canonicalize(write_out_sum(term).conclusions[0])
    return derivation.apply(["write-out", term], 1) and _rewrite_once(derivation, equation, facts)


def _select_branch(derivation: Derivation, term: Expr) -> bool:
    """Replace a `piecewise` term by a branch, if linear arithmetic decides its condition."""
    facts, (first, condition, last) = derivation.goal.context.facts, term.args
    decide = prove_by_propositional_logic if condition.variables else prove_by_evaluation
    for selector, value in ((condition, first), (negate(condition), last)):
        if proof := decide(derivation.search, derivation.goal.with_conclusion(selector), 0):
            branch = derivation.branch(equation := relate(term, "==", value))
            branch.have(selector, proof=proof)
            if not branch.apply(["branches", term], 1):
                return False
            proof = branch.close(prove_by_propositional_logic(branch.search, branch.goal, 1))
            is_derived = proof is not None and derivation.have(equation, proof=proof)
            return is_derived and _rewrite_once(derivation, equation, facts)
    return False


def _select_branches(derivation: Derivation) -> None:
    """Select the branch of each `piecewise` term that has no bound variable, outermost first."""
    tried: set[Expr] = set()
    while True:
        conclusion = derivation.goal.conclusion
        terms = (x for x in reversed(list_nested_subterms(conclusion)) if x.op == "piecewise")
        free = (x for x in terms if x.variables <= conclusion.variables and x not in tried)
        if (term := next(free, None)) is None:
            return
        tried.add(term)
        _select_branch(derivation, term)


def _rewrite_once(derivation: Derivation, equation: Expr, old_facts: dict[Expr, None]) -> bool:
    """Rewrite by the fact `equation`, and forget the facts that are not among `old_facts`."""
    if not derivation.apply(["rewrite", *equation.args], 1):
        return False
    added = [fact for fact in derivation.goal.context.facts if fact not in old_facts]
    return derivation.apply(["forget", *added])


def _find_support(search: Search, series: Expr) -> tuple[int, int] | None:
    """Propose a range of indices outside which no condition on the index alone changes."""
    body, index, low, high = series.args
    conditions = [x.args[1] for x in list_nested_subterms(body) if x.op == "piecewise"]
    conditions = [x for x in conditions if x.variables == {index.name}]
    constants = (
        sum(abs(x.value) for x in list_nested_subterms(condition) if x.op == "number" and x.value)
        for condition in conditions
    )
    radius = int(fmpq(max(constants, default=0)).ceil()) + 1
    if radius > _MAX_SUPPORT_RADIUS or any(is_finite(x) and x.value is None for x in (low, high)):
        return None
    truths = {
        k: [decide_at(x, {index.name: fmpq(k)}) for x in conditions]
        for k in range(-radius, radius + 1)
    }
    first = min((k for k in truths if truths[k] != truths[-radius]), default=0)
    last = max((k for k in truths if truths[k] != truths[radius]), default=0)
    if low.value is not None:
        return (first := int(low.value.floor())), max(last, first)
    if high.value is not None:
        return min(first, last := int(high.value.floor())), last
    return min(first, last), last


def _cut_tails(derivation: Derivation, series: Expr) -> bool:
    """Add that `series` converges, and put a finite sum, or 0, in its place."""
    if are_equal(series.args[0], ZERO):
        return _add_zero_sum(derivation, series) and derivation.apply(["rewrite", series, ZERO])
    if (support := _find_support(derivation.search, series)) is None:
        return False
    # Each part needs this, and one proof for the whole range serves them all.
    if not derivation.have(derivation.goal.context.express_defined(node("converges", series))):
        return False
    (first, last), (low, high) = support, series.args[2:]
    rest = set_bounds(series, number(first), high)
    splits = [
        (rest, last, set_bounds(series, number(last + 1), high)),
        (series, first - 1, set_bounds(series, low, number(first - 1))),
    ]
    equations: list[tuple[Expr, ...]] = []
    for (whole, point, tail), end in zip(splits, (high, low), strict=True):
        if not is_finite(end):
            if not (
                _add_zero_sum(derivation, tail)
                and derivation.apply(["join-ranges", whole, number(point)])
            ):
                return False
            parts = set_bounds(whole, whole.args[2], number(point)) + set_bounds(
                whole, number(point + 1), high
            )
            equations[:0] = [(whole, parts), (tail, ZERO)]
    return all(derivation.apply(["rewrite", *equation]) for equation in equations)


def _add_zero_sum(derivation: Derivation, series: Expr) -> bool:
    """Add `series == 0`, by selecting the branches of its body on its whole range."""
    search = derivation.search
    body, index, *_ = series.args
    claim = canonicalize(express_on_range(series, index, relate(body, "==", 0)))
    branch = derivation.branch(claim)
    if not branch.apply(["forall", branch.goal.context.create_index(claim)]):
        return False
    _select_branches(branch)
    proof = branch.close(prove_by_propositional_logic(search, branch.goal, 1)) or branch.finish()
    is_zero = proof is not None and derivation.have(claim, proof=proof)
    return is_zero and derivation.apply(["termwise", series, "=="])
