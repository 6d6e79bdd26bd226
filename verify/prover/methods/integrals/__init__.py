"""Integrals: convergence, closed forms, enclosures, and bounds that depend on a parameter."""

from .bounds import prove_by_integral_bounds
from .closed_forms import evaluate_integral, prove_by_integration
from .convergence import prove_integral_convergence, prove_integral_divergence
from .enclosures import prove_by_enclosure
from .positivity import prove_integral_positive

__all__ = [
    "evaluate_integral",
    "prove_by_enclosure",
    "prove_by_integral_bounds",
    "prove_by_integration",
    "prove_integral_convergence",
    "prove_integral_divergence",
    "prove_integral_positive",
]
