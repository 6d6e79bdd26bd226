"""The translation of each box rule. A goal's lemma says only that its formula has the sign.

A rule reads the lemmas of its subgoals, and ignores the kernel's goals about domains: it proves
the side conditions that Coq needs.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from flint import fmpq

from verify.exact import lower_bound
from verify.formula import ONE, ZERO, Expr, Range, derivative, node, number, subterms, variable
from verify.formula.logic import canonicalize, conjoin, express_membership, list_conjuncts, relate
from verify.formula.tree import create_function
from verify.kernel.boxes.algebra import compute_factors
from verify.kernel.boxes.arguments import read_constant, read_formula, read_subterm
from verify.kernel.boxes.goals import Goal

from .calculus import prove_continuity, prove_derivative
from .congruence import (
    canonicalize_fact,
    convert_fact,
    substitute_frozen,
    thaw,
)
from .evaluation import prove_closed
from .evidence import create_variable_name, prove_evident, require_evident, require_fact
from .facts import (
    Environment,
    Fact,
    apply_tactic,
    apply_term,
    conjoin_facts,
    list_placeholders,
)
from .identities import convert_by_identities, prove_equal
from .laws import apply_law, instantiate_lemma
from .polynomials import prove_by_coefficients
from .printer import NotExportableError, describe_missing_rule, format_expr, format_implication
from .reasoning import (
    Continuation,
    add_facts,
    multiply_facts,
    obtain_witness,
    replace_side,
    rewrite_backwards,
    weaken_fact,
)


def express_claim(goal: Goal) -> Expr:
    return canonicalize(relate(goal.expr, goal.relation, 0))


def express_ranges(ranges: Mapping[str, Range]) -> list[Expr]:
    parts = (express_membership(variable(name), span.to_expr()) for name, span in ranges.items())
    return list(list_conjuncts(canonicalize(conjoin(*parts))))


def use_goal(
    environment: Environment, goal: Goal, lemma: Fact, values: Mapping[str, Expr] | None = None
) -> Fact:
    """Return the frozen claim of `goal` at `values`, given its `lemma`."""
    values = {name: canonicalize(value) for name, value in (values or {}).items()}
    terms = [values.get(name, variable(name)) for name in goal.box]
    prove = partial(require_fact, environment)
    return instantiate_lemma(
        lemma, terms, express_ranges(goal.box), express_claim(goal), values, prove
    )


class BoxStep:
    """One step on one goal. The method `apply_NAME` translates the rule NAME."""

    def __init__(self, goal: Goal, subgoals: list[Goal], get_lemma: Callable[[Goal], Fact]) -> None:
        self._goal, self._get_lemma = goal, get_lemma
        self._claim = express_claim(goal)
        self._term = self._claim.args[1]
        self._subgoals = [subgoal for subgoal in subgoals if subgoal.relation in (">", ">=")]

    def translate(self, step: list[Any], environment: Environment) -> Fact:
        """Return the claim of the goal, in an `environment` that has its ranges."""
        method = getattr(self, f"apply_{step[0].replace('-', '_')}", None)
        if method is None:
            raise NotExportableError(describe_missing_rule(step[0]))
        fact: Fact = method(environment, *step[1:])
        return convert_fact(fact if self._goal.strict else weaken_fact(fact), self._claim)

    def _use(
        self, index: int, environment: Environment, values: Mapping[str, Expr] | None = None
    ) -> Fact:
        subgoal = self._subgoals[index]
        return canonicalize_fact(use_goal(environment, subgoal, self._get_lemma(subgoal), values))

    def _assume(self, environment: Environment, *indices: int) -> Environment:
        return environment.extend(*(self._use(index, environment) for index in indices))

    def _apply_law(self, name: str, environment: Environment, **values: Expr) -> Fact:
        prefix = "strict_" if self._goal.strict else ""
        return apply_law(prefix + name, partial(require_fact, environment), **values)

    def _conclude_equal(self, environment: Environment, fact: Fact) -> Fact:
        """Return the claim, given it for an equal formula."""
        fact = fact if self._goal.strict else weaken_fact(fact)
        return replace_side(fact, prove_equal(environment, self._term, fact.right))

    def apply_split(self, environment: Environment, name: str, at: str) -> Fact:
        condition = canonicalize(node("<=", variable(name), read_constant(at)))
        return environment.split_cases(condition, partial(self._use, 0), partial(self._use, 1))

    def apply_isolate(self, environment: Environment, name: str, at: str) -> Fact:
        x, point = variable(name), canonicalize(read_constant(at))

        def prove_from(index: int, inner: Environment) -> Fact:
            if index == len(self._subgoals):
                return self._use(0, inner)
            is_below = self._subgoals[index].box[name].high is read_constant(at)
            condition = node("<", x, point) if is_below else node("<", point, x)
            return inner.split_cases(
                condition, partial(self._use, index), partial(prove_from, index + 1)
            )

        return prove_from(1, environment)

    def apply_fix(self, environment: Environment) -> Fact:
        points = {
            name: canonicalize(span.low)
            for name, span in self._goal.ranges
            if span.low and span.is_point
        }
        equations = {
            (point, variable(name)): require_evident(environment, node("==", point, variable(name)))
            for name, point in points.items()
        }
        fact = convert_fact(self._use(0, environment), substitute_frozen(self._claim, points))
        return convert_fact(fact, self._claim, equations)

    def apply_bound(self, environment: Environment, bits: int) -> Fact:
        if not self._term.variables:
            return prove_closed(environment, self._claim)
        # The tactic `interval` has no floor or ceiling, so their integer bounds come first.
        facts, prove = [], partial(require_fact, environment)
        for term in (x for x in subterms(self._term) if x.op in ("floor", "ceil")):
            values = environment.context.enclose(term)
            for side, end in (("least", values.low), ("most", values.high)):
                if end is not None:
                    bound = number((lower_bound(end) + fmpq(1, 2)).floor())
                    with suppress(NotExportableError):
                        facts.append(
                            apply_law(f"{term.op}_at_{side}", prove, u=term.args[0], v=bound)
                        )
        if fact := facts and prove_evident(environment.extend(*facts), self._claim):
            return fact
        raise NotExportableError(f"the bound on {self._term!r:.80} does not export")

    def apply_coefficients(self, environment: Environment) -> Fact:
        return prove_by_coefficients(environment, self._goal, self._claim)

    def apply_factor(self, environment: Environment, signs: list[int]) -> Fact:
        content, factors = compute_factors(self._goal)
        if content == 0:
            return self._conclude_equal(
                environment, require_evident(environment, node("<=", ZERO, ZERO))
            )
        environment = self._assume(environment, *range(len(self._subgoals)))
        facts = [require_evident(environment, node("<", ZERO, number(abs(content))))]
        for (factor, count), sign in zip(factors, signs, strict=True):
            base = canonicalize(-factor if sign < 0 else factor)
            power = base if abs(count) == 1 else node("^", base, number(abs(count)))
            if count < 0 and self._goal.strict and sign:
                environment = environment.extend(require_fact(environment, node("<", ZERO, base)))
            power = power if count > 0 else node("/", ONE, power)
            facts.append(require_fact(environment, node(self._claim.op, ZERO, power)))
        return self._conclude_equal(environment, multiply_facts(facts))

    def apply_clear(self, environment: Environment, sign: int) -> Fact:
        return self._cancel_factor(environment, canonicalize(self._subgoals[0].expr))

    def apply_scale(self, environment: Environment, multiplier: str) -> Fact:
        return self._cancel_factor(environment, canonicalize(read_formula(multiplier)))

    def _cancel_factor(self, environment: Environment, factor: Expr) -> Fact:
        product = self._use(-1, environment)
        if self._subgoals[-2].strict or self._goal.strict:
            environment = self._assume(environment, -2)
        fact = replace_side(
            product, prove_equal(environment, node("*", self._term, factor), product.right)
        )
        return self._apply_law(
            "cancel_factor", add_facts(environment, fact), u=self._term, v=factor
        )

    def apply_compare(self, environment: Environment, function: str) -> Fact:
        left, right = map(canonicalize, self._goal.expr.args)
        fact = self._use(-1, environment)
        images = [
            node("log", x) if function == "log" else node("^", x, number(2)) for x in (left, right)
        ]
        fact = replace_side(fact, prove_equal(environment, node("-", *images), fact.right))
        environment = self._assume(environment, 0) if function == "square" else environment
        return self._apply_law(
            f"{function}_comparison", add_facts(environment, fact), u=left, v=right
        )

    def apply_exponential(self, environment: Environment, *arguments: object) -> Fact:
        return convert_by_identities(environment, self._use(-1, environment), self._claim)

    def _rewrite_branch(
        self, term: Expr, value: Expr, index: int, environment: Environment
    ) -> Fact:
        """Return the claim from the subgoal `index`, in which `value` replaces the equal `term`."""
        if term.op in ("floor", "ceil"):
            prove = partial(require_fact, environment)
            equation = apply_law(f"{term.op}_value", prove, u=term.args[0], v=value)
        else:
            cases = apply_law(
                f"{term.op}_cases",
                partial(require_fact, environment),
                **dict(zip("uv", term.args, strict=False)),
            )
            signs = [fact for fact in environment.facts.values() if fact.expr.op in ("<", "<=")]
            equation = apply_tactic(node("==", term, value), "lra", [cases, *signs])
        return rewrite_backwards(self._claim, equation, self._use(index, environment))

    def apply_branch(self, environment: Environment, position: int, choice: int) -> Fact:
        term = canonicalize(read_subterm(self._goal, position))
        is_rounding = term.op in ("floor", "ceil")
        value = number(choice) if is_rounding else _list_branches(term)[choice]
        environment = self._assume(environment, *range(len(self._subgoals) - 1))
        return self._rewrite_branch(term, value, -1, environment)

    def apply_both(self, environment: Environment, position: int) -> Fact:
        term = canonicalize(read_subterm(self._goal, position))
        first, second = _list_branches(term)
        condition = relate(
            first, "<=" if term.op == "min" else ">=", ZERO if term.op == "abs" else second
        )
        cases = (partial(self._rewrite_branch, term, x, i) for x, i in ((first, -2), (second, -1)))
        return environment.split_cases(condition, *cases)

    def apply_fraction(self, environment: Environment, position: int, name: str) -> Fact:
        term = read_subterm(self._goal, position)
        gap = node("-", *(term.args[0], term)[:: 1 if term.op == "floor" else -1])
        return convert_by_identities(
            environment, self._use(-1, environment, {name: gap}), self._claim
        )

    def apply_reduce(
        self, environment: Environment, bound: str, variables: dict[str, list[str]]
    ) -> Fact:
        values = {name: read_formula(entry[0]) for name, entry in variables.items()}
        fact, excess = self._use(-1, environment, values), self._use(-2, environment)
        if fact.right is not ZERO or excess.right is not self._term:
            difference = node("-", self._term, fact.right)
            excess = replace_side(excess, prove_equal(environment, difference, excess.right))
            a, b = variable("a"), variable("b")
            patterns = {
                fact: node(fact.expr.op, ZERO, a),
                excess: node("<=", ZERO, node("-", b, a)),
            }
            return _conclude_linear(self._claim, patterns)
        return excess

    def apply_period(self, environment: Environment, name: str, length: str) -> Fact:
        x, period = variable(name), canonicalize(read_constant(length))
        values = {"f": create_function([x], self._term), "p": period, "u": x}
        fact = apply_law("first_period", partial(require_fact, environment), **values)
        point = variable(create_variable_name(environment, stem="t"))

        def conclude(inner: Environment) -> Fact:
            known = self._use(-1, inner, {name: point})
            return replace_side(known, require_evident(inner, node("==", self._term, known.right)))

        return obtain_witness(environment, fact, point.name, self._claim, conclude)

    def apply_sort(self, environment: Environment, first: str, second: str) -> Fact:
        x, y = variable(first), variable(second)
        cases = (
            partial(self._sweep, i, name, start, 1)
            for i, name, start in ((0, second, x), (1, first, y))
        )
        return environment.split_cases(node("<=", x, y), *cases)

    def apply_divide(self, environment: Environment, name: str, at: str) -> Fact:
        curve = canonicalize(read_formula(at))
        cases = (
            partial(self._sweep, index, name, curve, side) for index, side in ((-2, -1), (-1, 1))
        )
        return environment.split_cases(node("<=", variable(name), curve), *cases)

    def _sweep(
        self, index: int, name: str, start: Expr, side: int, environment: Environment
    ) -> Fact:
        """Use a subgoal in which `name` is the distance from `start` to an end, or its fraction."""
        span, x = self._goal.box[name], variable(name)
        end, is_closed = (span.high, span.high_closed) if side > 0 else (span.low, span.low_closed)

        def conclude(value: Expr, position: Expr, inner: Environment) -> Fact:
            fact = self._use(index, inner, {name: value})
            equation = require_evident(inner, canonicalize(node("==", x, position)))
            target = canonicalize(
                node(self._claim.op, ZERO, _substitute(self._term, name, position))
            )
            return rewrite_backwards(
                self._claim, equation, convert_by_identities(inner, fact, target)
            )

        if end is None:
            distance = node("-", *(x, start)[::side])
            return conclude(distance, node("+" if side > 0 else "-", start, distance), environment)
        ends = {"u": side * start, "v": canonicalize(side * end), "w": side * x}
        law = f"{'closed' if is_closed else 'open'}_sweep"
        fact = apply_law(law, partial(require_fact, environment), **ends)
        fraction = variable(create_variable_name(environment, stem="t"))
        return obtain_witness(
            environment,
            fact,
            fraction.name,
            self._claim,
            partial(conclude, fraction, start + (end - start) * fraction),
        )

    def apply_monotone(self, environment: Environment, name: str, slope: int) -> Fact:
        span, x = self._goal.box[name], variable(name)
        end = canonicalize((span.low if slope > 0 else span.high) or ZERO)
        low, high = (end, x)[::slope]
        at_end = convert_fact(
            self._use(0, environment),
            substitute_frozen(
                express_claim(self._goal._replace(relation=self._subgoals[0].relation)), {name: end}
            ),
        )
        is_strict = self._subgoals[-1].strict
        rate = canonicalize(self._subgoals[-1].expr)
        premises = [
            require_fact(environment, node("<" if is_strict else "<=", low, high)),
            *(prove_continuity(environment, self._term, name, point) for point in (low, high)),
            self._prove_between(
                environment, name, low, high, [(self._term, node("*", number(slope), rate))]
            ),
            *([require_evident(environment, node("!=", number(slope), ZERO))] if is_strict else []),
        ]
        values = [substitute_frozen(self._term, {name: point}) for point in (high, low)]
        change = node(
            "<" if is_strict else "<=", ZERO, node("*", number(slope), node("-", *values))
        )
        functions = [create_function([x], term) for term in (self._term, rate)]
        lemma = "strict_sign_of_change" if is_strict else "sign_of_change"
        fact = apply_term(change, lemma, number(slope), *functions, low, high, *premises)
        a, b = variable("a"), variable("b")
        pattern = node(change.op, ZERO, node("*", number(slope), node("-", *(b, a)[::slope])))
        return _conclude_linear(self._claim, {at_end: node(at_end.expr.op, ZERO, a), fact: pattern})

    def _prove_between(
        self,
        environment: Environment,
        name: str,
        low: Expr,
        high: Expr,
        derivatives: list[tuple[Expr, Expr]],
        index: int = -1,
    ) -> Fact:
        """Return that between two points the `derivatives` hold, and so does the curvature goal."""
        point = variable(create_variable_name(environment, stem=name))
        span = self._goal.box[name]
        interior = express_ranges({point.name: Range(span.low, span.high, False, False)})
        subgoal = self._subgoals[index]

        def prove(inner: Environment) -> Fact:
            inner = inner.extend(*(require_fact(inner, bound) for bound in interior))
            sign = use_goal(inner, subgoal, self._get_lemma(subgoal), {name: point})
            facts = [
                prove_derivative(inner, term, name, point, substitute_frozen(value, {name: point}))
                for term, value in derivatives
            ]
            return conjoin_facts([*facts, sign])

        return environment.introduce(
            {point.name: 0}, [node("<", low, point), node("<", point, high)], prove
        )

    def apply_concave(self, environment: Environment, name: str) -> Fact:
        span, x = self._goal.box[name], variable(name)
        low, high = (canonicalize(end or ZERO) for end in (span.low, span.high))
        slope, curvature = (
            canonicalize(derivative(self._term, name)),
            canonicalize(self._subgoals[-1].expr),
        )
        op = "<" if self._subgoals[-1].strict else "<="
        values = [substitute_frozen(self._term, {name: end}) for end in (low, high)]
        at_ends = [self._use(index, environment) for index in (0, 1)]
        at_ends = [
            convert_fact(fact, node(fact.expr.op, ZERO, value))
            for fact, value in zip(at_ends, values, strict=True)
        ]
        derivatives = [(self._term, slope), (slope, node("*", number(-1), curvature))]

        def prove_inside(inner: Environment) -> Fact:
            premises = [
                *(require_evident(inner, node("<", *pair)) for pair in ((low, x), (x, high))),
                *(prove_continuity(inner, self._term, name, end) for end in (low, high)),
                self._prove_between(inner, name, low, high, derivatives),
            ]
            functions = [create_function([x], term) for term in (self._term, slope, curvature)]
            minimum = node("or", *(node(op, value, self._term) for value in values))
            lemma = "strictly_concave_minimum" if op == "<" else "concave_minimum"
            fact = apply_term(minimum, lemma, *functions, low, high, x, *premises)
            first, last, middle = map(variable, "acb")
            patterns = {
                x: node(x.expr.op, ZERO, y) for x, y in zip(at_ends, (first, last), strict=True)
            }
            patterns[fact] = node("or", node(op, first, middle), node(op, last, middle))
            return _conclude_linear(self._claim, patterns)

        def prove_at_end(index: int, inner: Environment) -> Fact:
            equation = require_evident(inner, node("==", x, (low, high)[index]))
            return rewrite_backwards(self._claim, equation, at_ends[index])

        prove: Continuation = prove_inside
        for index, pair in enumerate(((low, x), (x, high))):
            if (span.low_closed, span.high_closed)[index]:
                prove = partial(_split_cases, node("<", *pair), prove, partial(prove_at_end, index))
        return prove(environment)

    apply_strictly_concave = apply_concave

    def apply_tangent(self, environment: Environment, name: str, at: str) -> Fact:
        x, point = variable(name), canonicalize(read_formula(at))
        slope, curvature = (
            canonicalize(derivative(self._term, name)),
            canonicalize(self._subgoals[-2].expr),
        )
        functions = [create_function([x], term) for term in (self._term, slope, curvature)]
        derivatives = [(self._term, slope), (slope, node("*", ONE, curvature))]
        environment = environment.extend(
            *(
                require_fact(environment, part)
                for part in list_conjuncts(
                    canonicalize(
                        express_membership(
                            point, self._goal.box[name]._replace(integer=False).to_expr()
                        )
                    )
                )
            )
        )
        value, rate = (substitute_frozen(term, {name: point}) for term in (self._term, slope))
        tangent = node("+", value, node("*", rate, node("-", x, point)))
        known = self._use(-1, environment)
        known = replace_side(known, prove_equal(environment, tangent, known.right))

        def prove(low: Expr, high: Expr, inner: Environment) -> Fact:
            premises = [
                require_evident(inner, node("<=", low, high)),
                *(
                    prove_continuity(inner, term, name, end)
                    for term in (self._term, slope)
                    for end in (low, high)
                ),
                self._prove_between(inner, name, low, high, derivatives, -2),
            ]
            both = apply_term("_", "above_tangents", *functions, low, high, *premises)
            tactic = both.tactic.replace("exact ", f"exact (proj{1 if low is point else 2} ") + ")"
            fact = Fact(node("<=", tangent, self._term), tactic, both.premises)
            a, b = variable("a"), variable("b")
            return _conclude_linear(
                self._claim, {known: node(known.expr.op, ZERO, a), fact: node("<=", a, b)}
            )

        return environment.split_cases(
            node("<=", point, x), partial(prove, point, x), partial(prove, x, point)
        )


def _split_cases(
    condition: Expr, if_true: Continuation, if_false: Continuation, environment: Environment
) -> Fact:
    return environment.split_cases(condition, if_true, if_false)


def _substitute(term: Expr, name: str, value: Expr) -> Expr:
    return thaw(substitute_frozen(term, {name: value}))


def _list_branches(term: Expr) -> tuple[Expr, Expr]:
    return term.args[0], canonicalize(-term.args[0]) if term.op == "abs" else term.args[1]


def _conclude_linear(claim: Expr, patterns: Mapping[Fact, Expr]) -> Fact:
    """Return `claim` about the term b, which follows linearly from the facts' `patterns`.

    Given the facts themselves, `lra` would expand their terms.
    """
    names = sorted(frozenset[str]().union(*(pattern.variables for pattern in patterns.values())))
    premises = [format_expr(pattern, 85) for pattern in patterns.values()]
    general = format_implication(dict.fromkeys(names, 0), premises, f"0 {claim.op} b")
    lemma = Fact(general, "intros; lra", is_closed=True)
    arguments = " ".join([*("_" for _ in names), *list_placeholders(len(patterns), 1)])
    return Fact(claim, f"exact ({{0}} {arguments})", [lemma, *patterns])
