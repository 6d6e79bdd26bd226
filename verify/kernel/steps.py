"""The table of rules, and the application of one step to one goal."""

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

from verify.formula import NoDerivativeError, TooLargeError, check_time
from verify.formula.functions import UnknownFunctionError
from verify.formula.logic import canonicalize
from verify.formula.tree import TRUE, Expr, list_nested_subterms

from .arguments import read_arguments
from .axioms import (
    Inference,
    aggregates,
    completeness,
    exchange,
    functions,
    integrals,
    known_integrals,
    limits,
    mean_value,
    monotonicity,
    quadrature,
    series,
    short_sums,
    sums,
)
from .boxes.goals import Goal, RejectedError, require_condition
from .boxes.rules import apply_step as apply_box_step
from .contexts import Sequent
from .domains import express_defined
from .rules import arithmetic, lemmas, logic

# The name of a rule, then its arguments.
Step: TypeAlias = list[Any]

RULES: dict[str, Callable[..., Any]] = {
    "evident": logic.close_evident,
    "have": logic.cut,
    "and": logic.split_conjunction,
    "or": logic.assume_first_false,
    "contradiction": logic.assume_negation,
    "cases": logic.split_cases,
    "forall": logic.introduce_variable,
    "induction": logic.apply_induction,
    "enumerate": logic.enumerate_range,
    "witness": logic.give_witness,
    "instantiate": logic.instantiate_fact,
    "obtain": logic.obtain_witness,
    "rewrite": logic.rewrite_goal,
    "substitute": logic.substitute_term,
    "generalize": logic.generalize_term,
    "forget": logic.forget_facts,
    "evaluate": arithmetic.evaluate_goal,
    "normalize": arithmetic.compare_normal_forms,
    "combine": arithmetic.combine_facts,
    "box": lemmas.apply_box_inequality,
    "lemma": lemmas.apply_lemma,
    "hole": lemmas.leave_hole,
    "defined": lemmas.use_domain,
    "unfold": lemmas.unfold_recursion,
}

AXIOMS: dict[str, Callable[..., Inference]] = {
    "branches": functions.state_branches,
    "add-exponents": functions.add_exponents,
    "halve-exponent": functions.halve_exponent,
    "multiply-bases": functions.multiply_bases,
    "limit": limits.evaluate_limit,
    "big-o": limits.decide_big_o,
    "squeeze": limits.squeeze_limit,
    "continuity": limits.pass_to_limit,
    "big-o-bound": limits.bound_big_o,
    "upper-bound": completeness.state_upper_bound,
    "least-bound": completeness.state_least_bound,
    "intermediate-value": completeness.state_intermediate_value,
    "monotone": monotonicity.compare_values,
    "write-out": short_sums.write_out_sum,
    "mean-value": mean_value.compare_end_values,
    "termwise": aggregates.compare_termwise,
    "factorwise": aggregates.compare_factors,
    "dominate": aggregates.dominate_terms,
    "split-range": aggregates.split_range,
    "join-ranges": aggregates.join_ranges,
    "empty": aggregates.evaluate_empty,
    "shift": aggregates.shift_index,
    "exchange": exchange.exchange_order,
    "reverse": integrals.reverse_bounds,
    "antiderivative": integrals.apply_antiderivative,
    "majorant": integrals.apply_majorant,
    "change-variable": integrals.change_variable,
    "integrable": integrals.show_integrable,
    "not-integrable": integrals.show_divergent,
    "modulus": integrals.integrate_modulus,
    "support": integrals.compare_supports,
    "known-integral": known_integrals.state_known,
    "reflect-gamma": known_integrals.reflect_gamma,
    "quadrature": quadrature.enclose_by_quadrature,
    "peel": sums.peel_term,
    "unroll": sums.unroll_terms,
    "telescope": sums.telescope_terms,
    "partial-bound": sums.bound_partial_sums,
    "partial-limit": sums.take_partial_limit,
    "power-test": sums.compare_with_power,
    "harmonic-test": sums.compare_with_harmonic,
    "null-terms": sums.require_null_terms,
    "group": sums.group_terms,
    "log-product": sums.take_logarithm,
    "series": series.state_series,
}


def apply_step(goal: Sequent | Goal, step: Step) -> list[Sequent | Goal]:
    """Return the goals that are left after `step`, in the order in which they are proved.

    Raises:
        RejectedError: The step is malformed or does not apply.
    """
    if not isinstance(goal, Sequent):
        return list(apply_box_step(goal, step))
    check_time()
    require_condition(
        type(step) is list and step and type(step[0]) is str, "a step must name a rule"
    )
    try:
        # A replay applies the steps that the search has just applied, to the same goals.
        key, results = (goal.conclusion, _freeze(step)), goal.context.step_results
        if key not in results:
            results[key] = _apply_rule(goal, *step)
    except (
        ValueError,
        ZeroDivisionError,
        OverflowError,
        RecursionError,
        TooLargeError,
        NoDerivativeError,
        UnknownFunctionError,
    ) as error:
        raise RejectedError(str(error) or "the normal form is too large") from None
    return [x for x in results[key] if not isinstance(x, Sequent) or x.conclusion is not TRUE]


def _freeze(argument: object) -> Hashable:
    """Return a key that distinguishes types, so that True is not taken for 1."""
    if isinstance(argument, list | tuple):
        return type(argument), *map(_freeze, argument)
    if isinstance(argument, dict):
        return dict, *map(_freeze, argument.items())
    return (type(argument), argument) if isinstance(argument, Hashable) else object()


def _apply_rule(goal: Sequent, name: str, *arguments: object) -> list[Any]:
    if name in RULES:
        return list(RULES[name](goal, *read_arguments(RULES[name], arguments, skip=1)))
    if name in AXIOMS:
        inference = AXIOMS[name](*read_arguments(AXIOMS[name], arguments, skip=0))
        return _apply_inference(goal, inference)
    raise RejectedError(f"there is no rule {name[:40]!r} for a sequent")


def _apply_inference(goal: Sequent, inference: Inference) -> list[Sequent]:
    goals, inner = [], goal
    for premise in inference.premises:
        goals.append(inner.with_conclusion(premise))
        inner = inner.with_fact(premise)
    conclusions = list(map(canonicalize, inference.conclusions))
    # A condition of definedness is itself defined, unless it says that a recursion terminates.
    claims = (x for x in conclusions if x.op in ("converges", "asymptotic"))
    domains = {canonicalize(express_defined(x)) for x in claims if not _has_recursion(x)}
    for conclusion in conclusions:
        if conclusion not in domains:
            goals.append(inner.require_defined(conclusion))
        inner, goal = inner.with_fact(conclusion), goal.with_fact(conclusion)
    return [*goals, goal]


def _has_recursion(expr: Expr) -> bool:
    return any(term.op == "recursive" for term in list_nested_subterms(expr))
