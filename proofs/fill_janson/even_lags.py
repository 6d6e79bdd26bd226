"""Theorem 6.1 and Remarks 6.2 and 6.3: the lags at which any reversible chain is not negative."""

from collections.abc import Iterator
from itertools import product
from random import Random
from typing import NamedTuple

from flint import arb_mat, fmpq, fmpq_mat

from verify import ARGUED, Mutant, Proof
from verify.exact import Real, rational, relate
from verify.metropolis import LatticeChain

from .paper import paper
from .samples import list_lattice_chains
from .simulation import create_sampler, create_simulation_chain, simulate_increment


class Walk(NamedTuple):
    """The walk on a weighted graph, which any finite reversible chain is, and a function on it."""

    weights: list[list[int]]
    f: list[int]

    def compute_kernel(self, holding: fmpq | int = 0) -> fmpq_mat:
        return fmpq_mat(
            [
                [
                    (1 - holding) * fmpq(w, sum(row)) + holding * int(i == j)
                    for j, w in enumerate(row)
                ]
                for i, row in enumerate(self.weights)
            ]
        )

    def compute_covariance(self, transitions: fmpq_mat | arb_mat) -> Real:
        total = sum(map(sum, self.weights))
        law = [fmpq(sum(row), total) for row in self.weights]
        mean = sum(p * value for p, value in zip(law, self.f, strict=True))
        terms = (
            law[i] * (self.f[i] - mean) * transitions[i, j] * (self.f[j] - mean)
            for i, j in product(range(len(law)), repeat=2)
        )
        return sum(terms, fmpq(0))


def generate_walks() -> Iterator[Walk]:
    yield Walk([[0, 1], [1, 0]], [0, 1])
    rng = Random(9)
    for size in (2, 3, 4, 5) * 5:
        upper = [[rng.choice((1, 2, 9)) for _ in range(size)] for _ in range(size)]
        weights = [
            [(upper[i][j] + upper[j][i]) * (i != j) for j in range(size)] for i in range(size)
        ]
        yield Walk(weights, rng.sample(range(-5, 6), size))


@paper.claim("Theorem 6.1", expect=ARGUED, mutants=[Mutant("at odd lags", parity=1)])
def check_even_lags_are_not_negative(proof: Proof, parity: int = 0) -> None:
    r"""For any stationary reversible Markov chain, any $f$ with values in $\mathbb{R}^d$ and
    $f(X_0) \in L^2$, and even $t \ge 0$, $\mathrm{trCov}(f(X_0), f(X_t)) \ge 0$.
    """
    proof.argue(
        r"Let $t = 2s$. Given $X_s$, the states $X_0$ and $X_t$ are independent, and by "
        r"reversibility they have the same law. So the covariance of each coordinate of $f$ is the "
        r"variance of its conditional mean given $X_s$."
    )
    proof.instances(
        "at three lags, on random reversible chains and a periodic one",
        lambda case: relate(
            case[0].compute_covariance(case[0].compute_kernel() ** case[1]), ">=", 0
        ),
        product(generate_walks(), range(2 + parity, 8, 2)),
    )
    for dimension, lag in ((1, 4), (2, 2)):
        chain = create_simulation_chain(dimension, lattice=True)
        assert isinstance(chain, LatticeChain)
        simulate_increment(
            proof,
            rf"$E\|X_{lag} - X_0\|^2$ on $\mathbb{{Z}}^{dimension}$",
            2 * (chain.target.variance() - chain.autocovariance(lag)),
            (create_sampler(chain.target), create_sampler(chain.steps)),
            max_length=3.001 * dimension**0.5,
            lag=lag,
        )


@paper.claim(
    "Remark 6.2",
    expect=ARGUED,
    uses=["Theorem 6.1", "Proposition 1.4"],
    mutants=[Mutant("with strict inequality", relation=">")],
)
def check_even_lags_of_the_state(proof: Proof, relation: str = ">=") -> None:
    r"""For a stationary reversible chain on $\mathbb{R}^d$ with finite variance, such as any
    Metropolis–Hastings chain, $\mathrm{trCov}(X_0, X_t) \ge 0$ for even $t$.
    """
    proof.argue(
        r"Take the identity as $f$ in Theorem 6.1. A Metropolis–Hastings chain is reversible, "
        r"because the minimum in Proposition 1.4 is symmetric in $x$ and $y$."
    )
    proof.instances(
        "at lags 2 and 4, on random lattice chains in dimensions 1 to 3",
        lambda case: relate(case[0].autocovariance(case[1]), relation, 0),
        product(list_lattice_chains(), (2, 4)),
    )


@paper.claim(
    "Remark 6.3",
    expect=ARGUED,
    uses=["Theorem 6.1"],
    mutants=[Mutant("a probability 0.49 of staying", holding="0.49")],
)
def check_lazy_chains_are_not_negative(proof: Proof, holding: str = "1/2") -> None:
    r"""Theorem 6.1 holds at every lag if the chain stays at each state with probability at least
    $1/2$, as a lazy chain does. It also holds at every lag in continuous time.
    """
    proof.argue(
        r"The kernel is $K = (1 + K')/2$ for a reversible Markov kernel $K'$. This is a "
        r"self-adjoint contraction of $L^2$, so its spectrum lies in $[-1, 1]$."
    )
    proof.inequality(
        "((1 + x)/2)^t >= 0", x="[-1, 1]", t="1..oo", why="so that of $K^t$ is not negative"
    )
    proof.cite(
        r"The spectral theorem: the covariance at lag $t$ is the integral of $\lambda^t$ against a "
        r"positive measure on the spectrum of $K$."
    )
    proof.argue("In continuous time, any lag $t$ is lag 2 of the chain seen at multiples of $t/2$.")
    proof.instances(
        "at lags 1, 3 and 5, on lazy random chains",
        lambda case: relate(
            case[0].compute_covariance(case[0].compute_kernel(rational(holding)) ** case[1]),
            ">=",
            0,
        ),
        product(generate_walks(), (1, 3, 5)),
    )

    def compute_continuous_covariance(walk: Walk) -> Real:
        return walk.compute_covariance(
            arb_mat(walk.compute_kernel() - walk.compute_kernel(1)).exp()
        )

    proof.instances(
        "at time 1, on the same chains with exponential waits",
        lambda walk: relate(compute_continuous_covariance(walk), ">=", 0),
        generate_walks(),
    )
