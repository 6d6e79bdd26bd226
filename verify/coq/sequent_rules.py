"""The translation of each sequent rule. A sequent's Coq goal says only that its conclusion is true.

A rule follows its main subgoal. It asks for a premise by `require_fact`, which finds the
certificate's proof of it, and ignores the kernel's goals about definedness.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, Protocol

from verify.formula import ONE, ZERO, Expr, Statement, node, number, variable
from verify.formula.logic import (
    canonicalize,
    create_range,
    express_membership,
    get_difference,
    is_finite,
    list_conjuncts,
    relate,
)
from verify.formula.tree import FALSE, create_function
from verify.kernel import AXIOMS, RULES, Sequent, Step
from verify.kernel.arguments import read_arguments, read_expression, read_proposition, read_term
from verify.kernel.atoms import normalize_terms
from verify.kernel.boxes.goals import Goal
from verify.kernel.boxes.problems import read_problem
from verify.kernel.contexts import Constraint

from .axioms import AXIOM_TRANSLATIONS
from .box_rules import use_goal
from .congruence import (
    convert_fact,
    state_reflexive,
    substitute_frozen,
)
from .evaluation import give_witness, prove_by_enumeration, prove_closed
from .evidence import (
    close_by_contradiction,
    introduce_index,
    prove_evident,
    require_evident,
    require_fact,
    select_disjunct,
    tighten_comparison,
)
from .facts import (
    Environment,
    Fact,
    apply_tactic,
    apply_term,
    conjoin_facts,
    derive_from_false,
    enclose_in_scope,
)
from .identities import convert_by_identities, prove_equal
from .laws import instantiate_lemma
from .printer import NotExportableError, describe_missing_rule, format_expr, split_statement
from .reasoning import (
    add_facts,
    from_margin,
    instantiate_universal,
    multiply_facts,
    obtain_witness,
    replace_side,
    rewrite_backwards,
    rewrite_forwards,
    split_disjunction,
    to_margin,
    weaken_fact,
)


class Translator(Protocol):
    """What a rule needs from the translation of the whole proof."""

    def prove_sequent(self, environment: Environment, goal: Sequent) -> Fact: ...
    def get_box_lemma(self, goal: Goal) -> Fact: ...
    def get_theorem(self, statement: Statement) -> Fact: ...
    def skip_fact(self, proposition: Expr, error: NotExportableError) -> None: ...


class SequentStep:
    """One step on one sequent. The method `apply_NAME` translates the rule NAME."""

    def __init__(
        self, translator: Translator, goal: Sequent, subgoals: Sequence[Sequent | Goal]
    ) -> None:
        self._translator, self._goal, self._claim = translator, goal, goal.conclusion
        self._subgoals = [subgoal for subgoal in subgoals if isinstance(subgoal, Sequent)]
        self._box_goals = [subgoal for subgoal in subgoals if not isinstance(subgoal, Sequent)]

    def translate(self, step: Step, environment: Environment) -> Fact:
        """Return the conclusion, in an `environment` that has the facts of the sequent."""
        name, *arguments = step
        if name in AXIOMS:
            return self._apply_axiom(
                environment, name, read_arguments(AXIOMS[name], arguments, skip=0)
            )
        if (method := getattr(self, f"apply_{name}", None)) is None:
            raise NotExportableError(describe_missing_rule(name))
        fact: Fact = method(environment, *read_arguments(RULES[name], arguments, skip=1))
        return convert_fact(fact, self._claim)

    def _follow(self, index: int, environment: Environment) -> Fact:
        return self._translator.prove_sequent(environment, self._subgoals[index])

    def _prove(self, environment: Environment, proposition: Expr) -> Fact:
        """Return `proposition` by the subgoal that has it as its conclusion, if there is one."""
        for subgoal in self._subgoals:
            if subgoal.conclusion is proposition:
                return self._translator.prove_sequent(environment, subgoal)
        return require_fact(environment, proposition)

    def _continue(self, environment: Environment, derive: Callable[[Expr], Fact]) -> Fact:
        """Follow the last subgoal with those new facts that export, which may suffice."""
        facts = []
        for proposition in self._subgoals[-1].context.facts:
            if proposition not in self._goal.context.facts and proposition not in environment.facts:
                try:
                    format_expr(proposition)
                    facts.append(derive(proposition))
                except NotExportableError as error:
                    self._translator.skip_fact(proposition, error)
        return self._follow(-1, environment.extend(*facts))

    def _apply_axiom(self, environment: Environment, name: str, arguments: list[Any]) -> Fact:
        @cache
        def list_facts() -> list[Fact]:
            if name not in AXIOM_TRANSLATIONS:
                raise NotExportableError(describe_missing_rule(name))
            # The proof of each premise may rely on those before it.
            inner = environment
            for premise in map(canonicalize, AXIOMS[name](*arguments).premises):
                with suppress(NotExportableError):
                    inner = inner.extend(
                        prove_evident(inner, premise) or self._prove(inner, premise)
                    )
            return list(AXIOM_TRANSLATIONS[name](inner, *arguments))

        return self._continue(
            environment, lambda goal: _derive_from(environment, list_facts(), goal)
        )

    def apply_evident(self, environment: Environment) -> Fact:
        provers = [prove_evident, close_by_contradiction]
        provers = provers[::-1] if self._goal.context.is_contradictory else provers
        fact = next(filter(None, (prove(environment, self._claim) for prove in provers)), None)
        if fact is None:
            raise NotExportableError(f"the bound that shows {self._claim!r:.80} does not export")
        return fact

    def apply_have(self, environment: Environment, fact: Expr) -> Fact:
        prove = cache(lambda: environment.extend(enclose_in_scope(self._follow(0, environment))))
        return self._continue(environment, lambda part: prove().facts[part])

    def apply_and(self, environment: Environment) -> Fact:
        facts = []
        for index in range(len(self._subgoals)):
            facts.append(self._follow(index, environment))
            environment = environment.extend(facts[-1])
        return conjoin_facts(facts)

    def apply_or(self, environment: Environment) -> Fact:
        first = self._claim.args[0]
        return environment.split_cases(
            first,
            lambda inner: select_disjunct(self._claim, 0, require_evident(inner, first)),
            lambda inner: apply_term(self._claim, "or_intror", self._follow(-1, inner)),
        )

    def apply_contradiction(self, environment: Environment) -> Fact:
        return environment.split_cases(
            self._claim,
            lambda inner: require_evident(inner, self._claim),
            lambda inner: derive_from_false(self._claim, self._follow(-1, inner)),
        )

    def apply_cases(self, environment: Environment, fact: Expr) -> Fact:
        cases = [partial(self._follow, index) for index in range(len(self._subgoals))]
        known = require_evident(environment, fact)
        if fact.op == "!=":
            orders = node("or", *(relate(fact.args[0], op, fact.args[1]) for op in "<>"))
            known = apply_term(orders, "Rdichotomy _ _", known)
        return split_disjunction(environment, known, cases, self._claim)

    def apply_forall(self, environment: Environment, name: str) -> Fact:
        return introduce_index(environment, self._claim, name, self._prove)

    def apply_induction(self, environment: Environment, name: str) -> Fact:
        (body, index, span), point = self._claim.args, variable(name)
        smaller = canonicalize(
            node("forall", body, index, create_range(span.args[0], point - 1, ".."))
        )
        hypotheses = [*list_conjuncts(express_membership(point, span)), smaller]
        step = environment.introduce({name: 0}, hypotheses, partial(self._follow, -1))
        lemma = "bounded_induction _ _" if is_finite(span.args[1]) else "integer_induction _"
        return apply_term(self._claim, lemma, create_function([index], body), step)

    def apply_enumerate(self, environment: Environment) -> Fact:
        return prove_by_enumeration(environment, self._claim, self._prove)

    def apply_witness(self, environment: Environment, value: Expr) -> Fact:
        return give_witness(environment, self._claim, value, self._prove)

    def apply_instantiate(self, environment: Environment, fact: Expr, value: Expr) -> Fact:
        instantiate = cache(partial(instantiate_universal, environment, fact, value))
        return self._continue(environment, lambda part: require_evident(instantiate(), part))

    def apply_obtain(self, environment: Environment, fact: Expr, name: str) -> Fact:
        return obtain_witness(
            environment,
            require_evident(environment, fact),
            name,
            self._claim,
            partial(self._follow, -1),
        )

    def apply_rewrite(self, environment: Environment, old: Expr, new: Expr) -> Fact:
        equation = self._prove(environment, relate(old, "==", new))
        return rewrite_backwards(self._claim, equation, self._follow(-1, environment))

    def apply_substitute(self, environment: Environment, old: Expr, new: Expr) -> Fact:
        return self._substitute(self._prove(environment, relate(old, "==", new)), [], environment)

    def _substitute(self, equation: Fact, extra: list[Fact], environment: Environment) -> Fact:
        old, facts = equation.expr.args[0], []
        known = (environment.facts.get(proposition) for proposition in self._goal.context.facts)
        for fact in (*extra, *filter(None, known)):
            if old.variables <= fact.expr.variables:
                with suppress(NotExportableError):
                    facts.append(rewrite_forwards(fact, equation))
        inner = environment.extend(*facts)
        rewritten = self._continue(inner, partial(require_evident, inner))
        return rewrite_backwards(self._claim, equation, rewritten)

    def apply_generalize(self, environment: Environment, term: Expr, name: str) -> Fact:
        is_integer = self._goal.context.is_integer(term)
        extra = [require_fact(environment, node("integer", term))] if is_integer else []
        equation = relate(term, "==", variable(name))
        block = environment.introduce(
            {name: 0},
            [equation],
            lambda inner: self._substitute(inner.facts[equation], extra, inner),
        )
        return apply_term(self._claim, "", block, term, state_reflexive(term))

    def apply_forget(self, environment: Environment, *facts: Expr) -> Fact:
        return self._follow(-1, environment)

    def apply_defined(self, environment: Environment, term: Expr) -> Fact:
        return self._continue(environment, partial(require_fact, environment))

    def apply_evaluate(self, environment: Environment, bits: int) -> Fact:
        return prove_closed(environment, self._claim)

    def apply_normalize(self, environment: Environment) -> Fact:
        if self._claim.op == "==":
            return prove_equal(environment, *self._claim.args)
        difference = get_difference(self._claim)
        value = normalize_terms([difference], self._goal.context.is_positive)[0].quotient.value
        assert value is not None
        equation = prove_equal(environment, difference, number(value))
        if self._claim.op == "!=":
            return apply_tactic(self._claim, "lra", [equation])
        sign = require_evident(environment, node(self._claim.op, ZERO, number(value)))
        return from_margin(self._claim, replace_side(sign, equation))

    def apply_combine(self, environment: Environment, summands: list[Any]) -> Fact:
        facts = [self._prove_summand(environment, *summand) for summand in summands]
        total = facts[0]
        for fact in facts[1:]:
            is_strict = total.expr.op == "<" or fact.expr.op == "<"
            if total.expr.op == "<":
                lemma, fact = "Rplus_lt_le_0_compat _ _", weaken_fact(fact)
            else:
                lemma = "Rplus_le_lt_0_compat _ _" if is_strict else "Rplus_le_le_0_compat _ _"
            proposition = node("<" if is_strict else "<=", ZERO, node("+", total.right, fact.right))
            total = apply_term(proposition, lemma, total, fact)
        value = normalize_terms([canonicalize(total.right)], self._goal.context.is_positive)[
            0
        ].quotient.value
        if value is None or value > 0 or (value == 0 and total.expr.op == "<="):
            raise NotExportableError("the strictness of a combination of facts does not export")
        absurd = replace_side(total, prove_equal(environment, number(value), total.right))
        return derive_from_false(self._claim, apply_tactic(FALSE, "lra", [absurd]))

    def _prove_summand(
        self, environment: Environment, weight: Any, texts: list[Any], root: Any
    ) -> Fact:
        context, weight, root = self._goal.context, read_term(weight), read_term(root)
        facts = [require_evident(environment, read_proposition(text)) for text in texts]
        constraints = [context.get_constraint(fact.expr) for fact in facts]
        squares = [] if root is ONE else [root]
        squares += [term for relation, term in constraints if relation == "!="]
        for fact, (relation, term) in zip(facts, constraints, strict=True):
            if relation == "==":
                others = [x for x in constraints if x.relation != "!="]
                others.remove(Constraint(relation, term))
                for factor in [*(x.term for x in others), *squares, *squares]:
                    weight = node("*", weight, factor)
                zero = (
                    fact
                    if fact.expr.args[0] is ZERO
                    else apply_term(node("==", ZERO, term), "margin_eq _ _", fact)
                )
                return apply_term(
                    node("<=", ZERO, node("*", weight, term)), "zero_product _ _", zero
                )
        factors = [
            require_fact(
                environment, node("<" if context.is_positive(weight) else "<=", ZERO, weight)
            )
        ]
        for fact, (relation, term) in zip(facts, constraints, strict=True):
            if relation == fact.expr.op != "!=":
                factors.append(to_margin(fact))
            elif relation != "!=":
                step = tighten_comparison(environment, fact.expr)
                factors.append(
                    require_evident(
                        environment.extend(*filter(None, [step])),
                        canonicalize(node("<=", ZERO, term)),
                    )
                )
        for term in squares:
            square = node("*", term, term)
            is_nonzero = term is not root or context.is_positive(root) or context.is_positive(-root)
            if is_nonzero:
                factors.append(
                    apply_term(
                        node("<", ZERO, square),
                        "Rsqr_pos_lt _",
                        require_fact(environment, node("!=", term, ZERO)),
                    )
                )
            else:
                factors.append(apply_term(node("<=", ZERO, square), "Rle_0_sqr", term))
        return multiply_facts(factors)

    def apply_box(
        self, environment: Environment, claim: str, ranges: dict[str, str], values: dict[str, Any]
    ) -> Fact:
        terms = {name: read_term(value) for name, value in values.items()}
        links = list(read_problem(claim, ranges).claim.links())
        facts = []
        for (left, relation, right), goal in zip(
            links, self._box_goals[-len(links) :], strict=True
        ):
            margin = use_goal(environment, goal, self._translator.get_box_lemma(goal), terms)
            instance = substitute_frozen(canonicalize(relate(left, relation, right)), terms)
            facts.append(from_margin(instance, margin))
        inner = add_facts(environment, *facts)
        return self._continue(inner, partial(require_evident, inner))

    def apply_lemma(
        self, environment: Environment, lemma: Statement, values: dict[str, Any]
    ) -> Fact:
        terms = {name: read_expression(value) for name, value in values.items()}
        theorem = self._translator.get_theorem(lemma)
        inner = add_facts(environment, instantiate_statement(environment, lemma, theorem, terms))
        return self._continue(inner, partial(require_evident, inner))


def instantiate_statement(
    environment: Environment, statement: Statement, theorem: Fact, values: Mapping[str, Expr]
) -> Fact:
    """Return the frozen conclusion of `statement` at `values`, given its `theorem`."""
    arities, hypotheses, conclusion = split_statement(statement)
    terms = [
        values.get(f"{name}()" if arity else name, variable(name))
        for name, arity in arities.items()
    ]
    return instantiate_lemma(
        theorem, terms, hypotheses, conclusion, values, partial(require_fact, environment)
    )


def _derive_from(environment: Environment, facts: list[Fact], goal: Expr) -> Fact:
    """Return `goal`, which is one of `facts` up to identities, or follows from them."""
    inner = environment.extend(*facts)
    if goal in inner.facts:
        return inner.facts[goal]
    for fact in reversed(facts):
        if (fact.expr.op == goal.op and len(facts) == 1) or goal.op == "or":
            with suppress(NotExportableError):
                return convert_by_identities(environment, fact, goal)
    return require_fact(inner, goal)
