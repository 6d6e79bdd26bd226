"""Numerical values at sample points. They steer the search, and never decide a verdict."""

import random
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import islice

from flint import fmpq

from verify.exact import Real, precision
from verify.formula import Expr, Range, UndefinedError, subterms, variable
from verify.formula.logic import COMPARISONS, list_conjuncts
from verify.formula.tree import BINDERS, list_nested_subterms
from verify.kernel import Context, RejectedError, Sequent, apply_step
from verify.kernel.domains import express_domain
from verify.kernel.evaluation import EvaluationError, Evaluator

from .equations import list_parameterizations
from .search.points import approximate_constant
from .terms import has_closed_forall, list_atoms, list_precisions

SAMPLE_COUNT = 10
_NESTED_SAMPLE_COUNT = 3
_ATTEMPT_COUNT = 40
_DEFAULT_VALUE = fmpq(5, 7)  # For a variable that no fact mentions.
_MAX_CACHED_TRUTH_COUNT = 50_000

# Shared by all searches, since the steps of one proof have most of their facts in common.
_truths: dict[Hashable, bool | None] = {}


class BoundedEvaluator(Evaluator):
    """Gives up on a long sum, which would cost more than the sample is worth."""

    max_term_count = 300
    max_call_depth = 30


def sample_range(span: Range, generator: random.Random) -> fmpq:
    """Return a point of `span`, often a closed end or a point near one."""
    low, high = (
        None if end is None else approximate_constant(end, 64) for end in (span.low, span.high)
    )
    ends = [end for end, closed in ((low, span.low_closed), (high, span.high_closed)) if closed]
    if ends and generator.random() < 0.2:
        value = generator.choice(ends)
    else:
        share = fmpq(generator.randint(1, 30), 31) ** generator.choice((1, 1, 2))
        distance = share / (1 - share + fmpq(span.integer, 8)) * (4 if span.integer else 2)
        if low is not None and high is not None:
            value = low + generator.choice((share, 1 - share)) * (high - low + span.integer)
        elif low is not None:
            value = low + distance
        elif high is not None:
            value = high - distance
        else:
            value = distance * generator.choice((-1, 1))
    assert value is not None
    return fmpq(value.floor()) if span.integer else value


def get_variable_range(context: Context, name: str) -> Range:
    """Return the constant bounds of a variable, as integers if it is one."""
    span = context.get_range(name)
    return span._replace(integer=context.is_integer(variable(name)))


class Sampler:
    """Evaluates propositions at points that meet the facts of a context."""

    def __init__(self) -> None:
        self._points: dict[Context, list[dict[str, Real]]] = {}
        self._false: dict[Sequent, bool] = {}

    def is_false(self, goal: Sequent) -> bool:
        """Return whether the conclusion seems to fail at a point that meets the facts."""
        if goal not in self._false:
            self._false[goal] = self._is_testable(goal) and self._has_counterexample(goal)
        return self._false[goal]

    def mark_false(self, goal: Sequent) -> None:
        """Record that `goal` is equivalent to one that seems false."""
        self._false[goal] = True

    def seems_satisfiable(self, context: Context, facts: Iterable[Expr]) -> bool:
        """Return whether a sample point of `context` meets `facts`, which are among its own."""
        return all(map(_is_quick, facts)) and bool(self.list_points(context))

    def _has_counterexample(self, goal: Sequent) -> bool:
        """Facts with sums or recursions are slow, so they are evaluated only at a failure."""
        if _is_enumerated_true(goal):
            return False
        slow = [x for x in goal.context.facts if _is_computable(x) and not _is_quick(x)]
        points = self.list_points(goal.context)
        if _has_nested_loops(goal.conclusion, 2):
            points = points[:_NESTED_SAMPLE_COUNT]
        failures = (x for x in points if decide_at(goal.conclusion, x) is False)
        return any(all(_is_met(fact, x) for fact in slow) for x in islice(failures, 3))

    def list_points(self, context: Context) -> list[dict[str, Real]]:
        """Return up to `SAMPLE_COUNT` points at which each elementary fact is true."""
        if context not in self._points:
            spans = {
                name: get_variable_range(context, name)
                for name in sorted(context.variables)
                if not name.endswith("()")
            }
            solutions = list_parameterizations(context, spans)[0]
            facts = tuple(filter(_is_quick, reversed(context.facts)))
            self._points[context] = _list_points(facts, (*spans.items(),), (*solutions.items(),))
        return self._points[context]

    def _is_testable(self, goal: Sequent) -> bool:
        """A fact that is not evaluated must not be able to constrain the conclusion."""
        if not _is_computable(goal.conclusion) or _has_nested_loops(goal.conclusion, 3):
            return False
        names = goal.conclusion.variables
        for fact in goal.context.facts:
            if fact.op == "==" and _states_value(fact):
                continue  # It gives the value of a sum, an integral or a limit.
            if fact.op in COMPARISONS and not _is_computable(fact):
                if not names or any(
                    x.name in names for x in list_atoms(fact) if x.op == "variable"
                ):
                    return False
            elif fact.op in ("or", "exists", "forall") and not _is_computable(fact):
                is_linked = not names or not names.isdisjoint(fact.variables)
                if is_linked and not _is_side_condition(fact, goal.context):
                    return False
        return True


def decide_at(proposition: Expr, point: Mapping[str, Real]) -> bool | None:
    """Return the truth value at `point`, False if it is undefined, and None if unknown."""
    values = [point.get(name, _DEFAULT_VALUE) for name in _list_names(proposition)]
    # A fraction is slow to hash, and a ball cannot be compared.
    key = proposition, *[(x.p, x.q) if isinstance(x, fmpq) else x.mid() for x in values]
    if key not in _truths:
        if len(_truths) > _MAX_CACHED_TRUTH_COUNT:
            _truths.clear()
        complete = dict(zip(_list_names(proposition), values, strict=True))
        try:
            with precision(128):
                _truths[key] = BoundedEvaluator().decide(proposition, complete)
        except UndefinedError:
            _truths[key] = False
        except EvaluationError:
            _truths[key] = None
    return _truths[key]


def _is_met(fact: Expr, point: Mapping[str, Real]) -> bool:
    if (truth := decide_at(fact, point)) is not None:
        return truth
    # Balls cannot show that two sums are equal, which the fact says that they are.
    is_identity = fact.op == "==" and not any(x.op == "variable" for x in list_atoms(fact))
    return is_identity or fact.args[:1] == fact.args[1:]


@lru_cache(maxsize=8192)
def _list_names(proposition: Expr) -> list[str]:
    return sorted(proposition.variables)


def _is_enumerated_true(goal: Sequent) -> bool:
    """Decide a closed `forall` by the kernel, which keeps the result for the proof."""
    conclusion = goal.conclusion
    if not has_closed_forall(conclusion):
        return False
    try:
        return not apply_step(goal, ["evaluate", list_precisions(conclusion)[0]])
    except RejectedError:
        return False


def _states_value(equation: Expr) -> bool:
    left, right = equation.args
    return left is right or (left.op in BINDERS and not any("()" in x for x in left.variables))


def _is_side_condition(fact: Expr, context: Context) -> bool:
    """Return whether `fact` says that a body is defined, which rarely constrains variables."""
    if fact.op == "exists":
        return all(part.op == "forall" for part in list_conjuncts(fact.args[0]))
    binders = (term for term in context.defined if term.op in BINDERS)
    return any(fact in list_conjuncts(express_domain(term)) for term in binders)


@lru_cache(maxsize=8192)
def _is_computable(expr: Expr) -> bool:
    """Return whether `expr` has only finite binders and no function variable."""
    return not any(name.endswith("()") for name in expr.variables) and not any(
        term.op in ("integral", "limit", "asymptotic", "converges", "oo")
        or (term.op == "range" and term.name != "..")
        for term in list_nested_subterms(expr)
    )


@lru_cache(maxsize=8192)
def _has_nested_loops(expr: Expr, depth: int) -> bool:
    """Return whether `expr` nests `depth` binders, which are slow to evaluate at each point."""
    bodies = {expr}
    for _ in range(depth):
        terms = (x for body in bodies for x in list_nested_subterms(body))
        bodies = {x.args[0] for x in terms if x.op in ("sum", "forall")}
    return bool(bodies)


@lru_cache(maxsize=8192)
def _is_quick(expr: Expr) -> bool:
    return not any(
        term.op in BINDERS or term.op == "apply" for term in subterms(expr)
    ) and _is_computable(expr)


@lru_cache(maxsize=8192)
def _sample_variable(name: str, span: Range, index: int) -> fmpq:
    return sample_range(span, random.Random(f"{name} {index}"))


@lru_cache(maxsize=1024)
def _list_points(
    facts: tuple[Expr, ...],
    spans: tuple[tuple[str, Range], ...],
    solutions: tuple[tuple[str, Expr], ...],
) -> list[dict[str, Real]]:
    """Return points in `spans`, moved onto the solvable equations, that meet `facts`."""
    points: list[dict[str, Real]] = []
    for index in range(_ATTEMPT_COUNT if spans else 1):
        # A variable keeps its value from one context to the next, so truth values are reused.
        point: dict[str, Real] = {name: _sample_variable(name, span, index) for name, span in spans}
        try:
            for name, solution in solutions:
                with precision(128):
                    point[name] = BoundedEvaluator().evaluate(solution, point)
        except (UndefinedError, EvaluationError):
            continue
        if all(_is_met(fact, point) for fact in facts):
            points.append(point)
            if len(points) == SAMPLE_COUNT:
                break
    return points
