"""Theorem 5.1 and Corollary 5.2: what carries over from densities to the integer lattice."""

from collections.abc import Iterable

from flint import fmpq

from verify import ARGUED, Mutant, Proof
from verify.exact import all_of, compare
from verify.metropolis import LatticeLaw

from .moment_bound import (
    compare_correlation,
    compare_with_general_bound,
    derive_correlation_bound,
    integrate_over_steps,
    list_second_moment_cases,
)
from .paper import paper
from .samples import (
    COIN,
    FROM_TWO,
    Case,
    create_coin_chain,
    create_two_point_chain,
    list_cases_about_centres,
    list_directional_cases,
    list_lattice_chains,
)
from .simulation import create_simulation_chain, simulate_case

STRICT = Mutant("with strict inequality", relation="<")


def filter_decidable_cases(cases: Iterable[Case]) -> list[Case]:
    """Balls cannot show equality, so the extremal chain keeps its integer orders alone."""
    return [case for case in cases if case.r.q == 1 or case.chain is not create_two_point_chain()]


@paper.claim(
    "Theorem 5.1",
    expect=ARGUED,
    uses=["Proposition 1.6", "Theorem B.1"],
    mutants=[Mutant("a constant 1% smaller", factor="99/100"), STRICT],
)
def check_lattice_increments_are_bounded(
    proof: Proof, factor: str = "1", relation: str = "<="
) -> None:
    r"""For a stationary random-walk chain on $\mathbb{Z}^d$, $r \ge 2$ and $X_0 \in L^r$,
    $E\|X_1 - X_0\|^r \le 2^{r-1} E\|X_0 - m\|^r$ for every $m \in \mathbb{R}^d$.
    """
    integrate_over_steps(proof, "Theorem B.1")
    cases = filter_decidable_cases(list_cases_about_centres(list_lattice_chains(), FROM_TWO))
    proof.instances(
        "on random chains in dimensions 1 to 3, and on an extremal one",
        lambda case: compare_with_general_bound(case, relation, factor),
        cases,
    )
    for dimension in (1, 3):
        simulate_case(proof, Case(create_simulation_chain(dimension, lattice=True), fmpq(5, 2)))


@paper.claim(
    "Corollary 5.2",
    expect=ARGUED,
    uses=["Theorem 5.1", "Corollary 2.5"],
    mutants=[Mutant("with strict inequality", relation=">")],
)
def check_lattice_correlation_is_not_negative(proof: Proof, relation: str = ">=") -> None:
    r"""For a random-walk chain on $\mathbb{Z}^d$, or with densities, and $X_0 \in L^2$,
    $\mathrm{trCorr}(X_0, X_1) \ge 0$.
    """
    proof.assume("The target is not a single atom, so that it has a variance $v > 0$.")
    proof.argue(r"Take $r = 2$ and $m = E X_0$ in Theorem 5.1. With densities, use Corollary 2.5.")
    derive_correlation_bound(proof, "<=")
    cases = list_second_moment_cases(list_lattice_chains())
    proof.instances(
        "on random chains in dimensions 1 to 3, and on an extremal one",
        lambda case: compare_correlation(case, relation, "0"),
        cases,
    )
    simulate_case(proof, Case(create_simulation_chain(2, lattice=True), fmpq(2)))
    coin = create_coin_chain()
    proof.note(
        "The corollary says RWMH where IRWMH is meant: only on the lattice is 0 attained.",
        witness={**COIN, "correlation": coin.autocorrelation()},
        shown=compare(coin.autocorrelation(), "==", 0),
    )
    atom = LatticeLaw({0: 1})
    proof.note(
        "For a target that is a single atom, the correlation (1.11) is not defined.",
        witness={"target": "an atom at 0", "variance": atom.variance()},
        shown=atom.variance() == 0,
    )


@paper.claim(
    "Theorem 5.1/transfer",
    expect=ARGUED,
    uses=["Theorem 5.1", "Corollary 5.2", "Theorem 5.1/transfer/corrected"],
    mutants=[Mutant("with Corollary 3.2 still strict", relation=">")],
)
def check_lattice_analogues(proof: Proof, relation: str = ">=") -> None:
    """Section 5, in its first sentence: with the necessary changes, the results of Sections 1 to 3
    hold on the lattice. As in the abstract, the changes include weak inequalities for strict ones.
    """
    proof.argue(
        "The formulas of Section 1 hold with sums for integrals, and the remarks that rest on them "
        "alone carry over. The other results are the lattice bounds that this claim uses."
    )
    proof.instances(
        "Corollary 3.2, on random chains in dimensions 1 to 3, and on an extremal one",
        lambda case: compare_correlation(case, relation, "0"),
        list_second_moment_cases(list_lattice_chains(), linear=True),
    )
    coin = create_coin_chain()
    (case,) = list_second_moment_cases([coin], linear=True)
    proof.note(
        "The sentence names Theorem 2.1 and Corollary 2.5 as the results that become weak. So do "
        "Theorems 2.7 and 3.1 and Corollary 3.2: one chain gives equality in all three.",
        witness={**COIN, "r": 2, "m": coin.target.mean[0], "covariance": coin.autocovariance()},
        shown=all_of(
            coin.steps.is_symmetric,
            compare_with_general_bound(case, "==")[0],
            compare_correlation(case, "==", "0")[0],
        ),
    )


@paper.claim(
    "Theorem 5.1/transfer/corrected",
    expect=ARGUED,
    uses=["Proposition 1.6", "Corollary 1.5", "Theorem 5.1", "Theorem B.1", "Theorem C.1"],
    mutants=[STRICT],
)
def check_every_strict_bound_becomes_weak(proof: Proof, relation: str = "<=") -> None:
    r"""On $\mathbb{Z}^d$, Theorems 2.7 and 3.1, Corollary 3.2 and Remarks 2.2 and 2.8 hold with
    weak inequalities, like Theorem 2.1 and Corollary 2.5.
    """
    integrate_over_steps(proof, "the linear form of Theorem B.1")
    proof.argue(
        r"That is Theorem 3.1, and with $r = 2$ and (1.8) it gives Corollary 3.2. For symmetric "
        r"steps, $E\|X_1 - X_0\|^r$ is the mean of $\|z\|^r [1 - d_{TV}(X_0, X_0 + z)]$ over the "
        r"step, and Theorem C.1 gives Theorem 2.7."
    )
    proof.argue("The two remarks are averages over $r$ of Theorems 5.1 and 2.7, as before.")
    linear = list_directional_cases(list_lattice_chains(), FROM_TWO)
    symmetric_cases = list_cases_about_centres(
        list_lattice_chains(symmetric_steps=True), ("1", "3/2")
    )
    proof.instances(
        "on random chains in dimensions 1 to 3, and on an extremal one",
        lambda case: compare_with_general_bound(case, relation),
        filter_decidable_cases([*linear, *symmetric_cases]),
    )
