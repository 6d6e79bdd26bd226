"""The methods of the search, one module each, and the order in which they are tried.

A method takes the search, a sequent and a level of effort, and returns a proof or None. It must
return at once from a goal that it does not apply to.
"""

from verify.formula.tree import FALSE
from verify.kernel import Sequent

from ..engine import Method, Proof, Search
from . import (
    absolute_values,
    abstraction,
    aggregates,
    algebra,
    binomial_sums,
    box_goals,
    boxes,
    cases,
    completeness,
    conditionals,
    congruence,
    domination,
    factoring,
    induction,
    integrals,
    limits,
    linear,
    logic,
    mean_value,
    partitions,
    pointwise,
    propagation,
    ratios,
    rearrangement,
    recursion,
    residues,
    rewriting,
    saturation,
    scaling,
    short_sums,
    shortcuts,
    signs,
    squeeze,
    substitution,
    sums,
    tabulation,
    totals,
)


def _delay_in_induction(method: Method) -> Method:
    """An inductive step has its sums peeled already, so other splits of them can wait a level."""
    return lambda search, goal, level: (
        None if search.is_in_induction and level < 2 else method(search, goal, level)
    )


# Tried at every level, on the goal as it stands.
_DIRECT_METHODS: list[Method] = [
    logic.prove_by_evaluation,
    recursion.prove_termination,
    conditionals.prove_by_conditionals,
    domination.prove_finite_convergence,
    shortcuts.prove_by_fixed_values,
    shortcuts.prove_by_operand_signs,
    sums.prove_by_partial_sums,
    partitions.prove_convergence_by_restriction,
    pointwise.prove_convergence_pointwise,
    integrals.prove_integral_positive,
    pointwise.prove_comparison_pointwise,
    pointwise.prove_by_instances,
    partitions.prove_by_routine_partition,
    linear.prove_by_normal_form,
    squeeze.prove_by_squeeze,
    limits.prove_by_expansion,
    squeeze.prove_by_continuity,
    completeness.prove_root_exists,
    short_sums.prove_by_writing_out,
    completeness.prove_by_supremum,
    rewriting.prove_by_instance,
    signs.prove_by_signs,
    tabulation.prove_by_finite_support,
    logic.prove_compound,
    rewriting.prove_by_substitution,
    tabulation.prove_by_tabulation,
    absolute_values.prove_by_absolute_values,
    rewriting.prove_by_terms,
    binomial_sums.prove_by_binomial_theorem,
    mean_value.prove_by_derivative,
    congruence.prove_by_congruence,
    scaling.prove_by_scaling,
    linear.prove_linear,
    linear.prove_contradiction,
    sums.prove_polynomial_sum,
    box_goals.prove_box_goal,
    integrals.prove_integral_convergence,
    integrals.prove_integral_divergence,
    integrals.prove_by_enclosure,
    integrals.prove_by_integration,
    integrals.prove_by_integral_bounds,
]

# Tried from level 1 on, after `saturate_goal` has added facts.
_SATURATED_METHODS: list[Method] = [
    linear.prove_by_normal_form,
    linear.prove_linear,
    linear.prove_contradiction,
    domination.prove_convergence,
    partitions.prove_convergence_by_parts,
    _delay_in_induction(partitions.prove_by_partition),
    sums.prove_series_convergence,
    sums.prove_series_divergence,
    factoring.prove_by_factoring,
    substitution.eliminate_equations,
    ratios.prove_by_ratio,
    induction.prove_factorials_by_induction,
    boxes.prove_on_box,
    linear.prove_by_products,
    algebra.prove_algebraic,
    cases.prove_by_cases,
    sums.prove_by_closed_form,
    sums.prove_constant_by_bounds,
    aggregates.prove_termwise,
    totals.prove_by_known_totals,
    _delay_in_induction(rearrangement.prove_by_rearrangement),
    sums.prove_by_recurrence,
    abstraction.abstract_goal,
    substitution.bound_linear_atom,
    substitution.change_variables,
    substitution.take_square_root,
    cases.prove_by_enumeration,
    logic.prove_by_contradiction,
    logic.refute_fact,
]

# Tried from level 1 on, on the goal as it stands, when all else has failed.
_FINAL_METHODS: list[Method] = [
    residues.prove_by_residues,
    sums.prove_sum_growth,
    sums.prove_by_sum_bounds,
    induction.prove_by_induction,
    aggregates.bound_aggregate_signs,
    logic.prove_by_antisymmetry,
    propagation.prove_by_propagation,
]


def create_search() -> Search:
    return Search([*_DIRECT_METHODS, _prove_saturated, _prove_finally])


def _is_atomic(goal: Sequent) -> bool:
    """A conjunction, a `forall` or a disjunction is only ever decomposed."""
    return goal.conclusion is FALSE or goal.conclusion.op not in ("and", "or", "forall")


def _prove_saturated(search: Search, goal: Sequent, level: int) -> Proof | None:
    if level == 0 or not _is_atomic(goal):
        return None
    key = ("saturated", goal, min(level, 3))
    derivation = search.cache(key, lambda: saturation.saturate_goal(search, goal, min(level, 3)))
    saturated = derivation.goal
    if saturated != goal and (proof := search.solve(saturated, 0)):
        return derivation.close(proof)
    proof = search.run_methods(_SATURATED_METHODS, saturated, level)
    if proof is None and search.sampler.is_false(saturated):
        search.sampler.mark_false(goal)
    return derivation.close(proof)


def _prove_finally(search: Search, goal: Sequent, level: int) -> Proof | None:
    return search.run_methods(_FINAL_METHODS, goal, level) if level and _is_atomic(goal) else None
