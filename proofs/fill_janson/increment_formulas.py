"""Sections 1.1 and 1.3 to 1.5: the law of one step of a Metropolis-Hastings chain."""

from collections.abc import Callable, Iterator
from itertools import product
from random import Random

from flint import fmpq

from verify import ARGUED, Mutant, Proof
from verify.densities import CellChain, Histogram, HistogramChain, acceptance
from verify.exact import all_of, compare, rational
from verify.metropolis import LineChain

from .checks import require_finite
from .paper import paper
from .samples import COIN, Case, create_coin_chain, list_histogram_chains
from .simulation import create_simulation_chain, simulate_case

Choice = Callable[[fmpq, fmpq], fmpq]

PRODUCTS = {"a": "[0, oo)", "b": "[0, oo)"}
ACCEPTANCE = "alpha = piecewise(min(1, b/a), a > 0, 1)"  # (1.1)
NO_HALF = Mutant("without the factor 1/2", half="1")


def compute_flow_integral(chain: CellChain, choose: Choice = min) -> fmpq:
    """The right side of (1.17) for r = 2."""
    return sum(
        (choose(a, b) * chain.compute_mean_square_distance(i, j) for i, j, a, b in chain.pairs()),
        fmpq(0),
    )


def generate_cell_chains() -> Iterator[CellChain]:
    rng = Random(8)

    def law(size: int) -> dict[int, fmpq]:
        weights = rng.sample(range(size + 2), size)
        return {i: fmpq(weight, sum(weights)) for i, weight in enumerate(weights)}

    for size in (2, 3, 4, 5) * 5:
        yield CellChain(law(size), {i: law(size) for i in range(size)})


def compute_overlap_integral(chain: HistogramChain, hastings: bool = True) -> fmpq:
    """The right side of (1.19) for r = 2, or without `hastings` that of (1.23)."""

    def integrand(z: list[fmpq]) -> fmpq:
        ratio = chain.steps.density([-k for k in z]) / chain.steps.density(z) if hastings else 1
        return sum((k * k for k in z), fmpq(0)) * chain.target.overlap(z, ratio)

    return chain.steps.compute_cubic_mean(integrand)


def list_small_chains(symmetric_steps: bool) -> list[HistogramChain]:
    """Three on the line and one in the plane: the printed integrals are slow to evaluate."""
    return list_histogram_chains(symmetric_steps)[9:13]


def check_covariance_formula(chain: HistogramChain, half: str, hastings: bool) -> bool | None:
    variance = chain.target.variance()
    printed = rational(half) * (2 * variance - compute_overlap_integral(chain, hastings))
    return compare(chain.autocorrelation() * variance, "==", printed)


paper.skip("Remark 1.2", "It defines the lattice setting; Section 5 has the results about it.")


@paper.claim(
    "Remark 1.1",
    expect=ARGUED,
    mutants=[Mutant("no reversible rule accepts more than 99% as often", multiplier="99/100")],
)
def check_metropolis_rule_accepts_most(proof: Proof, multiplier: str = "1") -> None:
    r"""If another acceptance rule $\beta$ makes the same proposals reversible for $\pi$, then
    $\beta \le \alpha$ off the diagonal. So each upper bound on the mean of a nonnegative function
    of $(X_0, X_1)$ that vanishes on the diagonal holds for $\beta$ too.
    """
    proof.assume(
        r"With densities, $\beta \le \alpha$ is meant almost everywhere; and “all the results” are "
        r"the upper bounds on increments, with the lower bounds on correlation that they give."
    )
    with proof.prove_block(
        "s <= alpha",
        ranges={**PRODUCTS, "s": "[0, 1]", "t": "[0, 1]"},
        assume="a*s == b*t",
        define=ACCEPTANCE,
        why=r"reversibility, with $a = \pi(x) q(x, y)$, $b = \pi(y) q(y, x)$, $s = \beta(x, y)$"
        r" and "
        r"$t = \beta(y, x)$",
    ):
        proof.give_example(a=1, b=1, s=1, t=1)
        proof.split_cases("a == 0")
        proof.prove_fact("a > 0 and b*(1 - t) >= 0")
        proof.prove_fact("a*s <= a*(b/a)")
        proof.prove_fact("s <= b/a and alpha == min(1, b/a)")
    proof.argue("So the law of $(X_0, X_1)$ off the diagonal can only lose mass.")
    rules: dict[str, Choice] = {
        "Barker": lambda a, b: b / (a + b),
        "product": lambda a, b: b,
        "Metropolis": acceptance,
    }

    def check_instance(case: tuple[str, CellChain]) -> bool | None:
        rule = rules[case[0]]
        return all_of(
            *(
                a * rule(a, b) == b * rule(b, a)
                and rule(a, b) <= rational(multiplier) * acceptance(a, b)
                for _, _, a, b in case[1].pairs()
                if a > 0
            )
        )

    proof.instances(
        "three reversible rules on random chains",
        check_instance,
        product(rules, generate_cell_chains()),
    )
    coin = create_coin_chain()
    halved = coin.increment_moment(2) / 2
    proof.note(
        r"The formulas and the equality cases do not carry over. With $\beta = \alpha/2$ the chain "
        r"of Example 5.3 no longer has correlation 0.",
        witness={**COIN, "correlation": 1 - halved / (2 * coin.target.variance())},
        shown=coin.autocorrelation() == 0 and halved != 2 * coin.target.variance(),
    )


@paper.claim(
    "Proposition 1.4", expect=ARGUED, mutants=[Mutant("a maximum for the minimum", choose=max)]
)
def check_general_increment_formula(proof: Proof, choose: Choice = min) -> None:
    r"""For a stationary Metropolis–Hastings chain with target density $\pi$, proposal density $q$
    and $r > 0$, $E\|X_1 - X_0\|^r = \iint \|x - y\|^r \min\{\pi(x) q(x, y), \pi(y) q(y, x)\}
    \, dy \, dx$.
    """
    proof.argue(
        r"A rejection adds nothing, and an accepted move from $x$ to $y$ has the density "
        r"$\pi(x) q(x, y) \alpha(x, y)$."
    )
    with proof.prove_block(
        "a*alpha == min(a, b)",
        ranges=PRODUCTS,
        define=ACCEPTANCE,
        why="$a$ and $b$ are the two products",
    ):
        proof.split_cases("a == 0")
        proof.prove_fact("a > 0")
        proof.prove_fact("alpha == min(1, b/a)")
    proof.argue("The same holds on the lattice, with sums for integrals.")
    proof.instances(
        "r = 2, on random densities that are constant on cells",
        lambda chain: chain.compute_square_increment() == compute_flow_integral(chain, choose),
        generate_cell_chains(),
    )


@paper.claim("Corollary 1.5", expect=ARGUED, uses=["Proposition 1.4"], mutants=[NO_HALF])
def check_general_covariance_formula(proof: Proof, half: str = "1/2") -> None:
    r"""For a stationary Metropolis–Hastings chain with finite trace variance $\sigma^2$,
    $\mathrm{trCov}(X_0, X_1) = (2 \sigma^2 - E\|X_1 - X_0\|^2)/2$. This is (1.8), and the mean in
    it is the integral of Proposition 1.4 for $r = 2$.
    """
    proof.identity("x*y = (x^2 + y^2 - (y - x)^2)/2", x="(-oo, oo)", y="(-oo, oo)")
    proof.argue(
        r"Take $x$ and $y$ to be a centred coordinate of $X_0$ and of $X_1$, which have the same "
        r"law. Take means, and add over the coordinates. So (1.8) holds for a linear combination "
        r"and on the lattice too."
    )

    def check_instance(chain: CellChain) -> bool:
        printed = rational(half) * (2 * chain.variance() - compute_flow_integral(chain))
        return chain.autocovariance() == printed

    proof.instances(
        "the covariance by its definition, on random chains", check_instance, generate_cell_chains()
    )


@paper.claim(
    "Proposition 1.6",
    expect=ARGUED,
    uses=["Proposition 1.4"],
    mutants=[Mutant("as if every step density were symmetric", hastings=False)],
)
def check_random_walk_increment_formula(proof: Proof, hastings: bool = True) -> None:
    r"""For a random-walk chain with step density $\phi$ and $r > 0$, $E\|X_1 - X_0\|^r =
    \int \|z\|^r \int \min\{\pi(x) \phi(-z), \pi(x - z) \phi(z)\} \, dx \, dz$. The same
    holds for a linear combination, which is (3.2), and on the lattice, which is (D.1).
    """
    proof.argue(
        r"In Proposition 1.4 put $q(x, y) = \phi(y - x)$ and $y = x - z$, and exchange the "
        r"integrals by Tonelli's theorem. This works as well for $|\langle c, z \rangle|^r$ in "
        r"place of $\|z\|^r$, and for sums."
    )
    proof.instances(
        "r = 2: the acceptance rule against the formula, in dimensions 1 and 2",
        lambda chain: compare(
            chain.increment_moment(2), "==", compute_overlap_integral(chain, hastings)
        ),
        list_small_chains(symmetric_steps=False),
    )

    def format_mixture(law: Histogram) -> str:
        return " + ".join(f"{p}*uniform({n}, {n + 1})" for (n,), p in law.heights.items())

    def check_line_formula(case: tuple[HistogramChain, int]) -> bool | None:
        chain, r = case
        by_formula = LineChain(format_mixture(chain.target), format_mixture(chain.steps))
        return compare(
            chain.increment_moment(r), "==", require_finite(by_formula.increment_moment(r))
        )

    proof.instances(
        "r = 1, 3 and 6: the same on the line",
        check_line_formula,
        product(list_histogram_chains()[:6], (1, 3, 6)),
    )
    simulate_case(proof, Case(create_simulation_chain(1), fmpq(1, 2)))


@paper.claim(
    "Corollary 1.7", expect=ARGUED, uses=["Corollary 1.5", "Proposition 1.6"], mutants=[NO_HALF]
)
def check_random_walk_covariance_formula(proof: Proof, half: str = "1/2") -> None:
    r"""For a random-walk chain with finite trace variance $\sigma^2$, $\mathrm{trCov}(X_0, X_1)
    = (2 \sigma^2 - J)/2$, where $J$ is the integral of Proposition 1.6 for $r = 2$.
    """
    proof.argue("Put Proposition 1.6 into Corollary 1.5.")
    proof.instances(
        "on random histograms in dimensions 1 and 2",
        lambda chain: check_covariance_formula(chain, half, hastings=True),
        list_small_chains(symmetric_steps=False),
    )


@paper.claim(
    "Proposition 1.8",
    expect=ARGUED,
    uses=["Proposition 1.6"],
    mutants=[Mutant("steps that need not be symmetric", symmetric_steps=False)],
)
def check_symmetric_increment_formula(proof: Proof, symmetric_steps: bool = True) -> None:
    r"""For a symmetric step density $\phi$ and $r > 0$, $E\|X_1 - X_0\|^r =
    \int \|z\|^r \phi(z) [1 - d_{TV}(X_0, X_0 + z)] \, dz$.
    """
    proof.identity("min(a*phi, b*phi) = phi*((a + b)/2 - abs(a - b)/2)", phi="[0, oo)", **PRODUCTS)
    proof.argue(
        r"Put this into Proposition 1.6, with $a = \pi(x)$, $b = \pi(x - z)$ and $\phi(-z) = "
        r"\phi(z)$. The bracket has the integral $1 - d_{TV}(X_0, X_0 + z)$."
    )
    proof.instances(
        "r = 2: the acceptance rule against the formula, in dimensions 1 and 2",
        lambda chain: compare(
            chain.increment_moment(2), "==", compute_overlap_integral(chain, False)
        ),
        list_small_chains(symmetric_steps),
    )


@paper.claim(
    "Corollary 1.9", expect=ARGUED, uses=["Corollary 1.5", "Proposition 1.8"], mutants=[NO_HALF]
)
def check_symmetric_covariance_formula(proof: Proof, half: str = "1/2") -> None:
    r"""For a symmetric step density and finite trace variance $\sigma^2$, $\mathrm{trCov}(X_0,
    X_1) = (2 \sigma^2 - J)/2$, where $J$ is the integral of Proposition 1.8 for $r = 2$.
    """
    proof.argue("Put Proposition 1.8 into Corollary 1.5.")
    proof.instances(
        "on random histograms in dimensions 1 and 2",
        lambda chain: check_covariance_formula(chain, half, hastings=False),
        list_small_chains(symmetric_steps=True),
    )
