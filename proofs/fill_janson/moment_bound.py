"""Sections 2 and 3: the main bound on increments, and positive correlation at unit lag."""

from collections.abc import Iterable

from flint import fmpq

from verify import ARGUED, Mutant, Proof
from verify.exact import Judged, rational, relate

from .checks import compute_general_constant
from .paper import paper
from .samples import (
    FROM_ONE,
    FROM_TWO,
    Case,
    Chain,
    list_cases_about_centres,
    list_cases_about_origin,
    list_directional_cases,
    list_histogram_chains,
)
from .simulation import create_simulation_chain, simulate_case

SMALLER_CONSTANT = Mutant("a constant 5% smaller", factor="95/100")
ABOVE_ZERO = Mutant("a correlation above 1/20", lower_bound="1/20")


def compare_with_general_bound(case: Case, relation: str, factor: str = "1") -> Judged:
    bound = rational(factor) * compute_general_constant(case.r) * case.moment()
    return relate(case.compute_increment(), relation, bound)


def compare_correlation(case: Case, relation: str, lower_bound: str) -> Judged:
    return relate(case.chain.autocorrelation(along=case.c), relation, rational(lower_bound))


def integrate_over_steps(proof: Proof, theorem: str) -> None:
    proof.argue(
        r"Start from Proposition 1.6, and let $s(z) = \phi(z) + \phi(-z)$. Where $s(z) > 0$, take "
        rf"it out of the minimum and apply {theorem} with the weight $\phi(-z)/s(z)$. The "
        r"integrand in $z$ is then bounded by $s(z)$ times that theorem's right side, and where "
        r"$s(z) = 0$ it is 0."
    )
    proof.identity(
        "min(p*a, q*b) = (a + b)*min(a/(a + b)*p, (1 - a/(a + b))*q)",
        a="[0, oo)",
        b="(-a, oo)",
        p="[0, oo)",
        q="[0, oo)",
        why=r"with $a = \phi(-z)$ and $b = \phi(z)$",
    )
    proof.identity("2*2^(r - 2) = 2^(r - 1)", r="(0, oo)", why="$s$ has total mass 2")


def derive_correlation_bound(proof: Proof, relation: str = "<") -> None:
    proof.prove_fact(
        f"0 {relation} 1 - J/(2*v)",
        ranges={"J": "[0, oo)", "v": "(0, oo)"},
        assume=f"J {relation} 2^(2 - 1)*v",
        why="the bound for $r = 2$ about the mean, put into the form (1.8) of the correlation",
    )


def list_second_moment_cases(chains: Iterable[Chain], linear: bool = False) -> list[Case]:
    return list((list_directional_cases if linear else list_cases_about_origin)(chains, ["2"]))


@paper.claim(
    "Theorem 2.1",
    alias="moment-bound",
    expect=ARGUED,
    uses=["Proposition 1.6", "Theorem A.1"],
    mutants=[SMALLER_CONSTANT],
)
def check_increments_are_bounded(proof: Proof, factor: str = "1") -> None:
    r"""For a stationary random-walk chain on $\mathbb{R}^d$ whose target and steps have densities,
    $r \ge 2$ and $X_0 \in L^r$, $E\|X_1 - X_0\|^r < 2^{r-1} E\|X_0 - m\|^r$ for every $m$.
    """
    integrate_over_steps(proof, "Theorem A.1")
    proof.argue("That bound is finite, and strict wherever $s(z) > 0$, so the result is strict.")
    chains = list_histogram_chains()
    proof.instances(
        "on random histograms in dimensions 1 to 3, and on a nearly extremal chain",
        lambda case: compare_with_general_bound(case, "<", factor),
        list_cases_about_centres(chains, FROM_TWO),
    )
    simulate_case(proof, Case(create_simulation_chain(1), fmpq(5, 2)))
    simulate_case(proof, Case(create_simulation_chain(2), fmpq(4)))


@paper.claim(
    "Corollary 2.5", expect=ARGUED, uses=["Theorem 2.1", "Corollary 1.5"], mutants=[ABOVE_ZERO]
)
def check_trace_correlation_is_positive(proof: Proof, lower_bound: str = "0") -> None:
    r"""For a random-walk chain with densities and $X_0 \in L^2$,
    $\mathrm{trCorr}(X_0, X_1) > 0$.
    """
    proof.argue(r"Take $r = 2$ and $m = E X_0$ in Theorem 2.1. A density has a variance $v > 0$.")
    derive_correlation_bound(proof)
    cases = list_second_moment_cases(list_histogram_chains())
    proof.instances(
        "on random histograms in dimensions 1 to 3, and on a nearly extremal chain",
        lambda case: compare_correlation(case, ">", lower_bound),
        cases,
    )
    for dimension in (1, 3):
        simulate_case(proof, Case(create_simulation_chain(dimension), fmpq(2)))


@paper.claim(
    "Theorem 2.7",
    expect=ARGUED,
    uses=["Proposition 1.8", "Theorem C.7"],
    mutants=[SMALLER_CONSTANT],
)
def check_increments_for_symmetric_steps(proof: Proof, factor: str = "1") -> None:
    r"""If the step density is symmetric, Theorem 2.1 holds for every $r \ge 1$."""
    proof.argue(
        r"Proposition 1.8 averages $\|z\|^r [1 - d_{TV}(X_0, X_0 + z)]$ over the step density. By "
        r"Theorem C.7 this is below the finite bound for all $z$ but two at most."
    )
    chains = list_histogram_chains(symmetric_steps=True)
    proof.instances(
        "on random histograms in dimensions 1 to 3, and on a nearly extremal chain",
        lambda case: compare_with_general_bound(case, "<", factor),
        list_cases_about_centres(chains, FROM_ONE),
    )
    for dimension in (1, 2):
        simulate_case(
            proof, Case(create_simulation_chain(dimension, symmetric_steps=True), fmpq(dimension))
        )


@paper.claim(
    "Theorem 3.1",
    expect=ARGUED,
    uses=["Proposition 1.6", "Theorem A.1"],
    mutants=[SMALLER_CONSTANT],
)
def check_linear_increments_are_bounded(proof: Proof, factor: str = "1") -> None:
    r"""For a random-walk chain with densities, $r \ge 2$, $X_0 \in L^r$, $c \ne 0$ and real $m$,
    $E|\langle c, X_1 - X_0 \rangle|^r < 2^{r-1} E|\langle c, X_0 \rangle - m|^r$.
    """
    integrate_over_steps(proof, "the linear form of Theorem A.1")
    proof.argue("That bound is finite, and strict wherever $s(z) > 0$, so the result is strict.")
    chains = list_histogram_chains()
    proof.instances(
        "on random histograms in dimensions 1 to 3, and on a nearly extremal chain",
        lambda case: compare_with_general_bound(case, "<", factor),
        list_directional_cases(chains, FROM_TWO),
    )
    simulate_case(proof, Case(create_simulation_chain(2), fmpq(4), c=(1, 0)))
    simulate_case(proof, Case(create_simulation_chain(3), fmpq(2), c=(1, -1, 2)))


@paper.claim(
    "Corollary 3.2", expect=ARGUED, uses=["Theorem 3.1", "Corollary 1.5"], mutants=[ABOVE_ZERO]
)
def check_linear_correlation_is_positive(proof: Proof, lower_bound: str = "0") -> None:
    r"""For a random-walk chain with densities, $X_0 \in L^2$ and $c \ne 0$,
    $\mathrm{Cov}(\langle c, X_0 \rangle, \langle c, X_1 \rangle) > 0$.
    """
    proof.argue(
        r"Take $r = 2$ in Theorem 3.1, with $m$ the mean of $\langle c, X_0 \rangle$, whose "
        r"variance $v$ is positive."
    )
    derive_correlation_bound(proof)
    cases = list_second_moment_cases(list_histogram_chains(), linear=True)
    proof.instances(
        "on random histograms in dimensions 1 to 3, and on a nearly extremal chain",
        lambda case: compare_correlation(case, ">", lower_bound),
        cases,
    )
    simulate_case(proof, Case(create_simulation_chain(2), fmpq(2), c=(2, -3)))
