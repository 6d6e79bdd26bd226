"""A Coq lemma for each box goal: from the certificate's steps, or from others that export."""

from collections.abc import Iterator
from functools import partial

from verify.formula import check_time, list_cached_subterms
from verify.formula.tree import create_name
from verify.kernel import Step
from verify.kernel.boxes.goals import Goal
from verify.prover.search import FalseAtError, Solver
from verify.prover.search.engine import try_box_step
from verify.prover.search.simplifications import propose_cases

from .box_rules import BoxStep, express_claim, express_ranges
from .endpoints import Plan, list_endpoint_plans, list_shortcuts
from .evidence import prove_evident, require_fact
from .facts import Environment, Fact, Prover
from .intervals import prove_by_interval
from .printer import NotExportableError, format_expr

_MAX_DEPTH = 60
_MAX_LEVEL = 6


class BoxLemmas:
    """Proves box goals in Coq, and remembers each result.

    Args:
        solver: The search, for a goal that has no recorded step.
        solve: Proves a side condition.
    """

    def __init__(self, solver: Solver, solve: Prover) -> None:
        self._solver, self._solve = solver, solve
        self._steps: dict[Goal, Step] = {}
        self._results: dict[Goal, Fact | NotExportableError] = {}
        self._active: set[Goal] = set()
        self._endpoint_depth = 0

    def record_step(self, goal: Goal, step: Step) -> None:
        self._steps[goal] = step

    def get_lemma(self, goal: Goal) -> Fact:
        """Return that the claim of `goal` holds on its box, or raise `NotExportableError`."""
        if goal in self._active or len(self._active) > _MAX_DEPTH:
            raise NotExportableError(f"no proof of {express_claim(goal)!r:.80} exports")
        if goal not in self._results:
            check_time()
            self._active.add(goal)
            try:
                format_expr(goal.expr)
                arities, ranges = dict.fromkeys(goal.box, 0), express_ranges(goal.box)
                root = Environment(self._solve)
                self._results[goal] = root.introduce(arities, ranges, partial(self._prove, goal))
            except NotExportableError as error:
                self._results[goal] = error
            finally:
                self._active.remove(goal)
        if isinstance(result := self._results[goal], NotExportableError):
            raise result
        return result

    def _prove(self, goal: Goal, environment: Environment) -> Fact:
        claim = express_claim(goal)
        is_exact = self._steps.get(goal) == ["factor", []] or any(
            s.is_point for _, s in goal.ranges
        )
        if not (is_exact or self._has_critical_point(goal)):
            fact = prove_evident(environment, claim) or prove_by_interval(
                environment, claim, require_fact
            )
            if fact:
                return fact
        errors = []
        for step, *later in self._list_plans(goal):
            if (subgoals := try_box_step(goal, step)) is None:
                continue
            if later:
                self.record_step(subgoals[-1], later[0])
            try:
                return BoxStep(goal, subgoals, self.get_lemma).translate(step, environment)
            except NotExportableError as error:
                errors.append(error)
        if fact := prove_evident(environment, claim):
            return fact
        raise errors[0] if errors else NotExportableError(f"no proof of {claim!r:.80} exports")

    def _has_critical_point(self, goal: Goal) -> bool:
        """Return whether the recorded proof cuts the range towards a zero or a singularity."""
        step = self._steps.get(goal, [""])
        subgoals = try_box_step(goal, step) if step[0] == "split" and len(goal.ranges) == 1 else ()
        return any(
            self._steps.get(x, [""])[0] in ("isolate", "expand") or self._has_critical_point(x)
            for x in subgoals or ()
        )

    def _list_plans(self, goal: Goal) -> Iterator[Plan]:
        if any(span.is_point for _, span in goal.ranges):
            yield [["fix"]]
            return
        if not goal.ranges:
            yield [["bound", 64]]
            return
        if len(goal.ranges) == 1 and self._steps.get(goal, [""])[0] in ("split", "isolate"):
            yield from list_shortcuts(goal)
        is_searched = goal in self._steps or not self._endpoint_depth
        if is_searched:
            yield from self._list_recorded_plans(goal)
        if not is_searched or self._steps.get(goal) != ["coefficients"]:
            yield [["coefficients"]]
        terms = list_cached_subterms(goal.expr)
        if roundings := [index for index, x in enumerate(terms) if x.op in ("floor", "ceil")]:
            yield from propose_cases(goal)
            yield [["fraction", roundings[-1], create_name("t", goal.box)]]
        elif len(goal.ranges) == 1:
            self._endpoint_depth += 1
            try:
                yield from list_endpoint_plans(goal)
            finally:
                self._endpoint_depth -= 1
        if not is_searched:
            yield from self._list_recorded_plans(goal)
        # The laws of a power with a variable exponent need a positive base.
        for term in terms:
            if term.op == "^" and term.args[1].variables and term.args[0].op == "variable":
                yield [["isolate", term.args[0].name, "0"]]

    def _list_recorded_plans(self, goal: Goal) -> Iterator[Plan]:
        if goal not in self._steps:
            self._search_steps(goal)
        if (step := self._steps.get(goal)) is None:
            return
        if step[0] != "taylor":
            yield [step]
            return
        # A Taylor form that leaves faces has shown a derivative's sign.
        faces = try_box_step(goal, step) or []
        for name, span in goal.ranges if faces else ():
            if faces[0].box[name].is_point:
                slope = 1 if faces[0].box[name].low is span.low else -1
                yield [["concave", name] if len(faces) == 2 else ["monotone", name, slope]]
                return

    def _search_steps(self, goal: Goal) -> None:
        try:
            for level in range(_MAX_LEVEL):
                if (steps := self._solver.solve(goal, level)) is not None:
                    stack = [goal]
                    for step in steps:
                        self._steps.setdefault(current := stack.pop(), step)
                        stack += reversed(try_box_step(current, step) or [])
                    return
        except FalseAtError:
            return
