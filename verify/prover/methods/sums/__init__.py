"""Sums and products: closed forms, bounds, and convergence."""

from .bounds import prove_by_sum_bounds, prove_constant_by_bounds
from .closed_forms import prove_by_closed_form, prove_polynomial_sum
from .convergence import prove_by_partial_sums, prove_series_convergence, prove_series_divergence
from .growth import prove_sum_growth
from .recurrences import prove_by_recurrence

__all__ = [
    "prove_by_closed_form",
    "prove_by_partial_sums",
    "prove_by_recurrence",
    "prove_by_sum_bounds",
    "prove_constant_by_bounds",
    "prove_polynomial_sum",
    "prove_series_convergence",
    "prove_series_divergence",
    "prove_sum_growth",
]
