"""Remark 6.4: what is known about the odd lags of a random-walk chain, and what is open."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from math import gcd
from operator import sub

from flint import arb, fmpz_mat

from verify import ARGUED, CHECKED, Highlight, Mutant, Proof
from verify.exact import Judged, Real, all_of, ball_min, compare, power, rational, relate
from verify.metropolis import LatticeChain, LatticeLaw

from .even_lags import Walk
from .paper import paper
from .samples import DIRECTIONS, list_histogram_chains, list_lattice_chains

ODD_LAGS = (3, 5, 7)
ABOVE_ZERO = Mutant("a correlation of at least 1/100", lower_bound="1/100")
NONLINEAR = Mutant("for functions that need not be linear", is_linear=False)


def compute_flows(chain: LatticeChain) -> list[list[int]]:
    """Return a multiple of the symmetric matrix (1.3), with the rejections on its diagonal."""
    target, steps = chain.target.weights, chain.steps.weights

    def compute_proposal_mass(x: tuple[int, ...], y: tuple[int, ...]) -> int:
        return target[x] * steps.get(tuple(map(sub, y, x)), 0)

    flows = [
        [min(compute_proposal_mass(x, y), compute_proposal_mass(y, x)) for y in target]
        for x in target
    ]
    for i, weight in enumerate(target.values()):
        flows[i][i] += weight * chain.steps.total - sum(flows[i])
    return flows


def has_no_negative_eigenvalue(chain: LatticeChain) -> bool:
    # The roots of det(t + flows) are real, so none is positive exactly when this holds.
    coefficients = (-fmpz_mat(compute_flows(chain))).charpoly().coeffs()
    return all(coefficient >= 0 for coefficient in coefficients)


@cache
def list_indefinite_chains() -> list[LatticeChain]:
    """Chains on 0..n whose kernels have a negative eigenvalue, so that no odd lag is trivial."""
    targets = [[1] * size for size in (3, 4, 5, 8)] + [[1, 2, 1], [1, 2, 4, 8], [2, 3, 3, 2, 1]]
    step_laws = [{-1: 1, 1: 1}, {-1: 1, 1: 2}, {-3: 1, -1: 9, 1: 9, 3: 1}]
    chains = (
        LatticeChain(dict(enumerate(weights)), steps)
        for weights, steps in product(targets, step_laws)
    )
    return [chain for chain in chains if not has_no_negative_eigenvalue(chain)]


def compute_correlation(chain: LatticeChain, lag: int, is_linear: bool) -> Real:
    """Return the correlation at `lag` of the state x, or of (-1)^x if `is_linear` is false."""
    walk = Walk(
        compute_flows(chain), [x if is_linear else (-1) ** x for (x,) in chain.target.weights]
    )
    kernel = walk.compute_kernel()
    return walk.compute_covariance(kernel**lag) / walk.compute_covariance(kernel**0)


@paper.claim(
    "Remark 6.4",
    expect=ARGUED,
    uses=["Corollary 2.5", "Remark 6.2"],
    mutants=[Mutant("a correlation above 1/20 at lag 1", lower_bound="1/20")],
)
def check_settled_lags(proof: Proof, lower_bound: str = "0") -> None:
    r"""For a random-walk chain with densities and finite variance, $\mathrm{trCov}(X_0, X_t)$ is
    positive for $t = 0$ and 1, and not negative for even $t$.
    """
    proof.argue("A density has a positive variance. The rest is Corollary 2.5 and Remark 6.2.")
    proof.instances(
        "lag 1, on random histograms in dimensions 1 to 3",
        lambda chain: relate(chain.autocorrelation(), ">", rational(lower_bound)),
        list_histogram_chains(),
    )


@paper.claim(
    "Remark 6.4/second-lag",
    expect=ARGUED,
    uses=["Proposition 1.6", "Corollary 1.5", "Theorem A.1/projection"],
    mutants=[
        Mutant("lag 2 at most 99% of lag 1", multiplier="99/100"),
        Mutant("lag 2 at least the power 3/2 of lag 1", exponent="3/2"),
        NONLINEAR,
    ],
    highlight=Highlight.NEW_RESULT,
)
def check_second_lag_is_between(
    proof: Proof, multiplier: str = "1", exponent: str = "2", is_linear: bool = True
) -> None:
    r"""For every random-walk chain, with densities or on the lattice, the correlations $\rho_t$ of
    a linear combination with finite nonzero variance satisfy $\rho_1 \ge \rho_2 \ge \rho_1^2$. So
    do the trace correlations.
    """
    proof.argue(
        r"Let $f(x) = \langle c, x \rangle - m$ have mean 0 and variance 1, and let $K$ be the "
        r"kernel. By reversibility $\rho_2 = \|Kf\|^2$, so $\rho_2 \ge \rho_1^2$ by "
        r"Cauchy–Schwarz."
    )
    proof.argue(
        r"Condition on the step being $z$ or $-z$, with probabilities $\theta$ and $1 - \theta$; "
        r"this makes $K$ a mixture of reversible kernels $K_z$. Under $K_z$ the probabilities of "
        r"moving each way are $a(x) \le \theta$ and $b(x) \le 1 - \theta$, and by reversibility "
        r"$E a = E b$."
    )
    with proof.prove_block(
        "(a - b)^2 <= theta*a + (1 - theta)*b",
        ranges={"theta": "[0, 1]", "a": "[0, theta]", "b": "[0, 1 - theta]"},
        why=r"so $E(a - b)^2 \le E(a + b)/2$",
    ):
        proof.prove_fact("a*(theta - a) >= 0 and b*(1 - theta - b) >= 0 and a*b >= 0")
    proof.argue(
        r"Now $(K_z - 1) f = \langle c, z \rangle (a - b)$, and by (1.8) $\langle f, (1 - K_z) f "
        r"\rangle = \langle c, z \rangle^2 E(a + b)/2$. So $\|(1 - K_z) f\|^2 \le \langle f, "
        r"(1 - K_z) f \rangle$, and by Jensen's inequality the same holds for the mixture $K$."
    )
    proof.identity(
        "(1 - rho1) - (1 - 2*rho1 + rho2) = rho1 - rho2",
        rho1="[-1, 1]",
        rho2="[-1, 1]",
        why="its right side less its left",
    )
    proof.argue(
        "A trace correlation is an average over the coordinates, with the same weights at each "
        "lag. The square is convex, by (A.19) for the roots of the weights."
    )

    def check_instance(case: tuple[LatticeChain, tuple[int, ...] | None]) -> bool | None:
        first, second = (case[0].autocorrelation(lag, case[1]) for lag in (1, 2))
        return all_of(
            compare(second, "<=", rational(multiplier) * first),
            compare(second, ">=", power(first, exponent)),
        )

    proof.instances(
        "on random lattice chains in dimensions 1 to 3",
        check_instance,
        (
            (chain, c)
            for chain in list_lattice_chains()
            for c in (None, DIRECTIONS[chain.dimension][-1])
        ),
    )

    def check_indefinite_chain(chain: LatticeChain) -> bool | None:
        first, second = (compute_correlation(chain, lag, is_linear) for lag in (1, 2))
        return all_of(compare(second, "<=", first), compare(second, ">=", first * first))

    proof.instances(
        "on chains with a negative eigenvalue", check_indefinite_chain, list_indefinite_chains()
    )


def generate_small_chains(
    width: int, top: int, radius: int, step_top: int
) -> Iterator[LatticeChain]:
    """Targets on 0..width-1 and steps up to `reach`, with weights up to `top` and `step_top`."""
    pairs = [(0, 0), *product(range(1, step_top + 1), repeat=2)]
    steps = [
        LatticeLaw(
            {s * z: w for z, pair in enumerate(law, 1) for s, w in zip((1, -1), pair, strict=True)}
        )
        for law in product(pairs, repeat=radius)
        if gcd(*sum(law, ())) == 1
    ]
    for weights in product(range(top + 1), repeat=width):
        if weights[0] and any(weights[1:]) and gcd(*weights) == 1:
            target = LatticeLaw(dict(enumerate(weights)))
            yield from (LatticeChain(target, law) for law in steps)


@paper.claim(
    "Remark 6.4/third-lag",
    expect=ARGUED,
    uses=["Remark 6.4/second-lag"],
    mutants=[ABOVE_ZERO, NONLINEAR],
    highlight=Highlight.NEW_RESULT,
)
def check_third_lag_is_nearly_not_negative(
    proof: Proof, lower_bound: str = "4*sqrt(3) - 7", is_linear: bool = True
) -> None:
    r"""For every random-walk chain, with densities or on the lattice, the correlation at lag 3 of a
    linear combination with finite nonzero variance is at least $4 \sqrt{3} - 7$, which is about
    $-0.0718$. So is the trace correlation.
    """
    from verify.formula import evaluate, parse

    proof.cite(
        r"The spectral theorem: for a reversible chain, $\rho_t = E \lambda^t$ for some random "
        r"$\lambda$ in $[-1, 1]$. For the trace, mix the laws that the coordinates give."
    )
    with proof.prove_block(
        "x^3 - (4*sqrt(3) - 7) >= (2*sqrt(3) - 3)*(x - x^2)", ranges={"x": "[-1, 1]"}
    ):
        proof.prove_fact("(x + 1)*(x - 2 + sqrt(3))^2 >= 0", why="the difference of the sides")
    proof.argue(r"Take $x = \lambda$, and take means.")
    proof.prove_fact(
        "rho3 >= 4*sqrt(3) - 7",
        ranges=dict.fromkeys(["rho1", "rho2", "rho3"], "[-1, 1]"),
        assume=["rho3 - (4*sqrt(3) - 7) >= (2*sqrt(3) - 3)*(rho1 - rho2)", "rho1 >= rho2"],
    )
    bound = parse(lower_bound)
    proof.decimal("the bound", "-0.0718", lambda: 4 * arb(3).sqrt() - 7)
    proof.instances(
        "on random lattice chains in dimensions 1 to 3",
        lambda chain: relate(chain.autocorrelation(3), ">=", evaluate(bound)),
        list_lattice_chains(),
    )
    proof.instances(
        "on chains with a negative eigenvalue",
        lambda chain: relate(compute_correlation(chain, 3, is_linear), ">=", evaluate(bound)),
        list_indefinite_chains(),
    )


def compare_min_odd_lag(chain: LatticeChain, lower_bound: str) -> Judged:
    lowest = ball_min(*(chain.autocorrelation(lag) for lag in ODD_LAGS))
    return relate(lowest, ">=", rational(lower_bound))


def compute_difference_law(law: LatticeLaw) -> LatticeLaw:
    """The law of the difference of two independent draws, which is positive definite."""
    weights: Counter[tuple[int, ...]] = Counter()
    for (x, p), (y, q) in product(law.weights.items(), repeat=2):
        weights[tuple(map(sub, x, y))] += p * q
    return LatticeLaw(weights)


@paper.claim(
    "Remark 6.4/positive-definite",
    expect=ARGUED,
    uses=["Proposition 1.4"],
    mutants=[Mutant("steps that are only symmetric", definite=LatticeLaw.symmetrised)],
)
def check_positive_definite_steps(
    proof: Proof, definite: Callable[[LatticeLaw], LatticeLaw] = compute_difference_law
) -> None:
    r"""If the step density or lattice step law of a random-walk chain is a positive definite
    function, as a centred normal density is, then $\mathrm{Cov}(f(X_0), f(X_t)) \ge 0$ for every
    lag $t$ and every $f$ with $f(X_0) \in L^2$.
    """
    proof.argue(
        r"Such a $\phi$ is symmetric, and rejections add a nonnegative term. So "
        r"$\langle f, Kf \rangle \ge \iint f(x) f(y) \phi(x - y) \min\{\pi(x), \pi(y)\} \, dx \, "
        r"dy$."
    )
    proof.argue(
        r"The minimum is the integral over $s > 0$ of the indicator that $\pi(x)$ and $\pi(y)$ "
        r"both exceed $s$. For each $s$ the double integral is $\iint g(x) g(y) \phi(x - y) \ge "
        r"0$, where $g$ is $f$ cut to $\{\pi > s\}$. So $K$ is positive semidefinite, and so are "
        r"its powers."
    )
    proof.instances(
        "every function and lag at once, on lattice chains whose steps are differences of "
        "independent draws: the kernel has no negative eigenvalue",
        has_no_negative_eigenvalue,
        (LatticeChain(chain.target, definite(chain.steps)) for chain in list_lattice_chains()),
    )
    proof.note(
        "This is known. Rudolf and Ullrich prove that a Metropolis algorithm with a positive "
        "proposal operator is positive, in “Positivity of hit-and-run and related algorithms” "
        "(Electronic Communications in Probability 18, 2013)."
    )


def search_for_negative_lags(proof: Proof, lower_bound: str, *size: int) -> None:
    width, top, radius, step_top = size
    proof.gap(
        "We have no proof. Only lattice chains are searched, and none with densities; a "
        "counterexample on the lattice would give one with densities by spreading its atoms."
    )
    proof.instances(
        f"lags 3, 5 and 7, for every target on {width} neighbouring integers with weights up to "
        f"{top}, and every law of steps of length 1 to {radius} whose weights are 1 to {step_top} "
        "each way or 0 both ways",
        lambda chain: compare_min_odd_lag(chain, lower_bound),
        generate_small_chains(*size),
    )


@paper.claim(
    "Remark 6.4/odd-lags", expect=CHECKED, mutants=[ABOVE_ZERO, NONLINEAR], highlight=Highlight.OPEN
)
def check_odd_lags(proof: Proof, lower_bound: str = "0", is_linear: bool = True) -> None:
    r"""The paper's open question, here for the lattice as well: is $\mathrm{trCov}(X_0, X_t) \ge 0$
    at the odd lags $t \ge 3$ of every random-walk chain with finite variance?
    """
    search_for_negative_lags(proof, lower_bound, 4, 2, 2, 2)
    proof.instances(
        "the same lags, on random chains in dimensions 1 to 3",
        lambda chain: compare_min_odd_lag(chain, lower_bound),
        list_lattice_chains(),
    )
    proof.instances(
        "the same lags, on chains with a negative eigenvalue",
        lambda case: relate(compute_correlation(*case, is_linear), ">=", rational(lower_bound)),
        product(list_indefinite_chains(), ODD_LAGS),
    )


@paper.claim("Remark 6.4/odd-lags/wide", expect=CHECKED, mutants=[ABOVE_ZERO], deep=True)
def check_odd_lags_in_a_wider_range(proof: Proof, lower_bound: str = "0") -> None:
    r"""The paper's open question, searched over more lattice chains: is
    $\mathrm{trCov}(X_0, X_t) \ge 0$ at the odd lags $t \ge 3$ of every random-walk chain with
    finite variance?
    """
    search_for_negative_lags(proof, lower_bound, 5, 3, 3, 2)
