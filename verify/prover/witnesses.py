"""The search for a point that meets the hypotheses, and at which the claim fails."""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from flint import fmpq

from verify.exact import ball, precision, simplest_between
from verify.formula import Expr, Statement, UndefinedError, number, substitute
from verify.formula.logic import COMPARISONS, canonicalize, conjoin, negate
from verify.formula.tree import TRUE, create_function, list_nested_subterms, variable
from verify.kernel import Context, RejectedError, check_proof, create_witness_goal
from verify.kernel.arguments import read_term
from verify.kernel.evaluation import EvaluationError

from .approximation import ApproximateEvaluator
from .engine import Search
from .equations import list_parameterizations
from .objectives import TOLERANCE, Objective
from .results import Counterexample, Failure
from .sampling import get_variable_range, sample_range
from .search import Point
from .search.points import approximate_constant
from .terms import shorten_term

_Target = Literal["refuted", "undefined", "satisfiable"]

_SAMPLE_COUNT = 24
_MAX_EFFORT = 7
_DISTRUST_LEVEL = 2
_ROUNDING_BITS = (0, 2, 4, 7, 10, 14, 20, 28, 40)
_FEASIBILITY_TOLERANCE = 1e-6
_FUNCTION_BODIES = (
    "1; 0; x; 1/2^abs(x); piecewise(1, x == 0, 0); piecewise(1, x == 1, 0); 1/2; 2; -1; 1 - x; x^2;"
    "piecewise(1, abs(x) <= 1, 0); 1/(1 + abs(x)); piecewise(1/2, abs(x) <= 2, 0); cos(pi*x);"
    "exp(-abs(x)); piecewise(1, x <= 0, 0); piecewise(1, x >= 1, 0); piecewise(2, x == 1, 0)"
).split(";")


class WitnessSearch:
    """Proposes points numerically, and lets the kernel confirm each by a proof."""

    def __init__(self, statement: Statement, search: Search) -> None:
        self._statement, self._search = statement, search
        self._context = Context().extend(conjoin(*statement.hypotheses))
        self._spans = {n: get_variable_range(self._context, n) for n in statement.scope.ranges}
        self._solutions = list_parameterizations(self._context, self._spans)
        self._generator = random.Random(0)
        self._pending: list[tuple[Point, _Target]] = []
        self._proposed: set[tuple[tuple[Expr, ...], _Target]] = set()
        self._candidate_count = 0
        self._best_score = -math.inf

    @property
    def has_feasible_point(self) -> bool:
        """Whether some point met the hypotheses numerically."""
        return self._best_score > -2

    @property
    def seems_satisfiable(self) -> bool:
        """Whether some point came numerically close to meeting the hypotheses."""
        return self._best_score > -2 - _FEASIBILITY_TOLERANCE

    def find_counterexample(self, level: int) -> Counterexample | None:
        """Return a confirmed counterexample with the effort `level`, or None."""
        found = self._find_point(negate(self._statement.conclusion), "refuted", level)
        if found is None or found[1] == "satisfiable":
            return None
        point, verdict = found[0], found[1]
        claim = self._statement.claim
        # The variable of an O-term tends to its limit, so no one value of it is a witness.
        bound = {x.args[1].name for x in list_nested_subterms(claim) if x.op == "asymptotic"}
        shown = {name: x for name, x in point.items() if name not in bound - claim.variables}
        return Counterexample(verdict, point, self._describe_failure(shown, verdict))

    def find_example(self, level: int) -> Point | None:
        """Return a point that is confirmed to meet the hypotheses, or None."""
        found = self._find_point(TRUE, "satisfiable", level)
        return found and found[0]

    def _find_point(
        self, condition: Expr, target: _Target, level: int
    ) -> tuple[Point, _Target] | None:
        retries = [
            entry
            for entry in self._pending
            if (entry[1] == "satisfiable") == (target == "satisfiable")
        ]
        for point, kind in retries[: 2 + level]:
            if self._confirm(point, kind, level):
                return point, kind
        attempt_count = 0
        for point, kind in self._propose_points(condition, target, level):
            key = tuple(point.values()), kind
            if key not in self._proposed:
                self._proposed.add(key)
                if self._confirm(point, kind, level):
                    return point, kind
                self._pending.append((point, kind))
                if (attempt_count := attempt_count + 1) > 2 + level:
                    break
        return None

    def _confirm(self, point: Point, target: _Target, level: int) -> bool:
        try:
            goal = create_witness_goal(self._statement, point, target)
            proof = [] if goal.conclusion is TRUE else self._search.solve(goal, max(level, 1))
            return proof is not None and bool(check_proof(goal, proof))
        except RejectedError:
            return False

    def _propose_points(
        self, condition: Expr, target: _Target, level: int
    ) -> Iterator[tuple[Point, _Target]]:
        hypotheses = conjoin(*self._statement.hypotheses)
        if not (self._spans or self._statement.scope.signatures):
            yield from (({}, kind) for kind in self._list_closed_targets(condition, target, level))
            return
        for functions in self._list_functions(level):
            given, sought = (
                canonicalize(substitute(x, functions)) for x in (hypotheses, condition)
            )
            objective = Objective(given, sought, level)
            effort = 0 if functions else min(level, _MAX_EFFORT)
            for solutions in self._solutions:
                for point, is_undefined in self._explore(objective, solutions, effort):
                    if not is_undefined or self._allows_undefined(target):
                        yield point | functions, "undefined" if is_undefined else target

    def _list_closed_targets(self, condition: Expr, target: _Target, level: int) -> list[_Target]:
        """Estimates of series and integrals can mislead, so at high levels both are tried."""
        score = Objective(conjoin(*self._statement.hypotheses), condition, _DISTRUST_LEVEL).score(
            {}, {}
        )
        self._best_score = max(self._best_score, score)
        targets = [target] * (
            0 <= score < math.inf or level >= _DISTRUST_LEVEL or target != "refuted"
        )
        if (
            (math.isinf(score) or level >= _DISTRUST_LEVEL)
            and self._allows_undefined(target)
            and level
        ):
            targets += ["undefined", target]
        return targets

    def _allows_undefined(self, target: _Target) -> bool:
        """An `exists` can be true although its body is undefined at some other point."""
        terms = list_nested_subterms(self._statement.conclusion)
        return target == "refuted" and all(term.op != "exists" for term in terms)

    def _list_functions(self, level: int) -> Iterator[Point]:
        """Yield values for the function variables: simple functions of the sum of the arguments."""

        signatures = self._statement.scope.signatures
        choices = itertools.product(_FUNCTION_BODIES[: 6 * level + 1], repeat=len(signatures))
        for bodies in itertools.islice(choices, 40 * level + 1):
            functions = {}
            for (name, spans), body in zip(signatures.items(), bodies, strict=True):
                first, *others = map(variable, ["x", *(f"x{i}" for i in range(2, len(spans)))])
                value = substitute(read_term(body), {"x": sum(others, first)})
                functions[f"{name}()"] = create_function([first, *others], value)
            yield functions

    def _explore(
        self, objective: Objective, solutions: Mapping[str, Expr], effort: int
    ) -> Iterator[tuple[Point, bool]]:
        """Yield exact points with a nonnegative score, and whether the claim is undefined there."""
        names = [name for name in self._spans if name not in solutions]

        def score(free: Mapping[str, fmpq]) -> float:
            value = objective.score(free, solutions)
            self._best_score = max(self._best_score, value)
            return value

        def complete(free: dict[str, fmpq]) -> tuple[Point, bool]:
            free = self._round_point(
                free, lambda moved: score(moved) >= min(score(free), TOLERANCE)
            )
            point = {name: number(value) for name, value in free.items()}
            for name, solution in solutions.items():
                point[name] = shorten_term(substitute(solution, point))
            return {name: point[name] for name in self._spans}, score(free) == math.inf

        scored: list[tuple[float, int, dict[str, fmpq]]] = []
        for free in self._list_starts(names, effort, objective.cost):
            if (value := score(free)) >= 0:
                yield complete(free)
            scored.append((value, len(scored), free))
        for _, _, free in sorted(scored, reverse=True)[: effort if names else 0]:
            free = self._climb(free, score, (_SAMPLE_COUNT << effort) // objective.cost)
            if score(free) >= 0:
                yield complete(free)
            for bits in _ROUNDING_BITS[:5]:
                # A strict claim may fail only where its sides are equal.
                if score(rounded := {n: _round_value(x, bits) for n, x in free.items()}) >= 0:
                    yield complete(rounded)

    def _list_starts(self, names: list[str], effort: int, cost: int) -> Iterator[dict[str, fmpq]]:
        candidates = self._search.candidates[self._candidate_count :]
        self._candidate_count += len(candidates)
        count = max((_SAMPLE_COUNT << effort) // cost, 4) if names else 1
        for candidate in candidates[-count:]:
            known = {
                n: approximate_constant(candidate[n])
                for n in names
                if n in candidate and _is_number(candidate[n])
            }
            yield {name: self._sample_variable(name, 0) for name in names} | known
        grids = [self._list_simple_values(name) for name in names]
        ranks = sorted(
            itertools.islice(itertools.product(*(range(len(grid)) for grid in grids)), 2000),
            key=sum,
        )
        for indices in ranks[count // 2 if effort else 0 : count]:
            yield {name: grid[i] for name, grid, i in zip(names, grids, indices, strict=True)}
        for index in range(count if names else 0):
            yield {name: self._sample_variable(name, effort * (index % 2)) for name in names}

    def _list_simple_values(self, name: str) -> list[fmpq]:
        span = self._spans[name]
        low, high = (
            None if end is None else approximate_constant(end, 64) for end in (span.low, span.high)
        )
        steps = (
            [fmpq(k) for k in range(8)] if span.integer else [fmpq(0), fmpq(1), fmpq(1, 2), fmpq(2)]
        )
        if low is not None:
            values = [low + step for step in steps]
        elif high is not None:
            values = [high - step for step in steps]
        else:
            values = [sign * step for step in steps for sign in (1, -1)]
        if low is not None and high is not None:
            values = (
                [x for x in values if x < high] + [high] + [(low + high) / 2] * (not span.integer)
            )
        excluded = [low] * (not span.low_closed) + [high] * (not span.high_closed)
        return [x for x in dict.fromkeys(values) if x not in excluded]

    def _sample_variable(self, name: str, spread: int) -> fmpq:
        """Sample, and stretch the distance from a finite end by up to 4^`spread` either way."""
        span = self._spans[name]
        value = sample_range(span, self._generator)
        ends = [
            approximate_constant(end, 64) for end in (span.low, span.high) if end is not None
        ] or [fmpq(0)]
        origin, exponent = self._generator.choice(ends), self._generator.randint(-spread, spread)
        if len(ends) == 2:
            exponent = -abs(exponent)
        value = origin + (value - origin) * fmpq(4) ** exponent
        return fmpq(value.floor()) if span.integer else value

    def _climb(
        self, point: dict[str, fmpq], score: Callable[[dict[str, fmpq]], float], step_count: int
    ) -> dict[str, fmpq]:
        """Maximise `score` by a (1 + 1) evolution strategy with steps relative to each value."""
        best, radius = score(point), 0.3
        for _ in range(step_count):
            moved = dict(point)
            for name in self._generator.sample(list(point), self._generator.randint(1, len(point))):
                change = self._generator.gauss(0, radius) * (abs(float(point[name])) + radius / 8)
                if self._spans[name].integer:
                    moved[name] += round(change) or self._generator.choice((-1, 1))
                else:
                    moved[name] = fmpq(*(float(point[name]) + change).as_integer_ratio())
            if (value := score(moved)) > best:
                point, best, radius = moved, value, min(radius * 1.6, 1)
            else:
                radius = max(radius * 0.9, 1e-9)
            if best > 0 or any(x.height_bits() > 300 for x in point.values()):
                break
        return point

    def _round_point(
        self, point: dict[str, fmpq], accept: Callable[[dict[str, fmpq]], bool]
    ) -> dict[str, fmpq]:
        for name, value in point.items():
            for bits in _ROUNDING_BITS if value.height_bits() > 4 else ():
                if accept(moved := point | {name: _round_value(value, bits)}):
                    point = moved
                    break
        return point

    def _describe_failure(self, point: Point, verdict: Failure) -> str:
        values = ", ".join(format_value(name, value) for name, value in point.items())
        location = f"at {values}, " if values else ""
        met = "the hypotheses hold and " if self._statement.assumptions else ""
        if verdict == "undefined":
            return f"{location}{met}a term of the claim has no value"
        return f"{location}{met}the claim is false{_describe_sides(self._statement, point)}"


def format_value(name: str, value: Expr) -> str:
    if value.op == "lambda":
        return f"{name[:-2]}({value.args[1]}) = {value.args[0]}"
    return f"{name} = {value}"


def _describe_sides(statement: Statement, point: Point) -> str:
    claim = statement.scope.expand_definitions(statement.claim)
    if claim.op not in (*COMPARISONS, ">", ">="):
        return ""
    try:
        with precision(64):
            sides = [canonicalize(substitute(side, point)) for side in claim.args]
            left, right = (ball(ApproximateEvaluator().evaluate(side, {})) for side in sides)
    except (UndefinedError, EvaluationError):
        return ""
    first, second = (f"{float(side.mid()):.9g}" for side in (left, right))
    if first == second:
        return f": both sides are about {first}"
    return f": its sides are about {first} and {second}"


def _is_number(term: Expr) -> bool:
    try:
        return term.is_elementary and not term.variables and approximate_constant(term) is not None
    except (UndefinedError, ArithmeticError, ValueError):
        return False


def _round_value(value: fmpq, bits: int) -> fmpq:
    slack = max(abs(value) / 2**bits, fmpq(1, 4**bits)) / 2
    return simplest_between(value - slack, value + slack)
