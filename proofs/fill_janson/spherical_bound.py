"""Section 4.4: spherically symmetric unimodal targets in any dimension."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from flint import fmpq

from verify import ARGUED, REFUTED, Mutant, Proof
from verify.densities import BallMixture, Histogram, HistogramChain
from verify.exact import Judged, Rational, Real, all_of, compare, rational, relate

from .checks import compute_unimodal_constant
from .paper import paper
from .samples import (
    ALL_ORDERS,
    create_two_point_chain,
    list_histogram_chains,
    list_unimodal_chains,
    smooth_chain,
)
from .simulation import simulate_increment

SMALLER_CONSTANT = Mutant("a constant 1% smaller", factor="99/100")
LARGER_CORRELATION = Mutant("a correlation above 0.12", lower_bound="0.12")
NOT_UNIMODAL = Mutant("a target that need not be unimodal", is_unimodal=False)


def derive_one_ninth(proof: Proof) -> None:
    proof.prove_fact(
        "(2*v - J)/(2*v) > 1/9",
        ranges={"v": "(0, oo)", "J": "[0, (2*2/(2 + 1))^2*v)"},
        why="the correlation (1.8), where the mean square increment $J$ obeys the bound",
    )


class SphericalChain(NamedTuple):
    """Steps of uniform length, in a direction u whose density is in proportion to |u_1|^tilt."""

    target: BallMixture
    min_length: Rational
    max_length: Rational
    direction_exponent: int = 0

    def compute_increment(self, r: Rational = 2) -> Real:
        return self.target.increment_moment(r, self.min_length, self.max_length)

    def compute_first_coordinate_fraction(self) -> fmpq:
        """The mean of u_1^2, which has a beta law."""
        return fmpq(self.direction_exponent + 1, self.direction_exponent + self.target.dimension)

    def compute_trace_correlation(self) -> Real:
        return 1 - self.compute_increment() / (2 * self.target.moment(2))

    def compute_first_correlation(self) -> Real:
        variance = self.target.moment(2) / self.target.dimension
        return 1 - self.compute_first_coordinate_fraction() * self.compute_increment() / (
            2 * variance
        )


def generate_spherical_chains(
    direction_exponents: tuple[int, ...] = (0,),
) -> Iterator[SphericalChain]:
    """In dimensions 1, 3 and 5. The narrow shells are nearly the worst steps for the unit ball."""
    lengths = [("0", "2"), ("1", "5"), ("1.33", "1.34"), ("1.04", "1.06"), ("0.88", "0.9")]
    for d, radii, ends, direction_exponent in product(
        (1, 3, 5), ({1: 1}, {1: 2, 3: 1}), lengths, direction_exponents
    ):
        yield SphericalChain(BallMixture(d, radii), *ends, direction_exponent)


def simulate_on_unit_ball(proof: Proof, chain: SphericalChain, first_only: bool = False) -> None:
    from verify.sampling import BallSampler, ShellSampler

    d, ends = chain.target.dimension, [float(rational(end)) for end in chain[1:3]]
    size = "(X_{11} - X_{01})" if first_only else r"\|X_1 - X_0\|"
    simulate_increment(
        proof,
        rf"$E{size}^2$ on the unit ball of $\mathbb{{R}}^{d}$",
        chain.compute_increment()
        * (chain.compute_first_coordinate_fraction() if first_only else 1),
        (BallSampler(d, 1), ShellSampler(d, ends[0], ends[1], chain.direction_exponent)),
        max_length=ends[1],
        c=(1,) + (0,) * (d - 1) if first_only else None,
    )


@paper.claim(
    "Theorem 4.11/coordinate",
    expect=ARGUED,
    uses=["Proposition 1.8", "Theorem 4.2/overlap", "Theorem 4.5/shift"],
    mutants=[SMALLER_CONSTANT],
)
def check_overlap_through_one_coordinate(proof: Proof, factor: str = "1") -> None:
    r"""(4.34) and (4.35): if the target density is a nonincreasing function of $\|x\|$, and
    $X_{01}$ is its first coordinate, then $1 - d_{TV}(X_0, X_0 + z) = P(|X_{01}| > \|z\|/2)$. For
    $r > 0$, $\|z\|^r$ times this is at most $(2r/(r+1))^r E|X_{01}|^r$; if that is finite, it is
    smaller for all lengths $\|z\|$ but one at most.
    """
    proof.argue(r"Rotate $z$ to $(l, 0, \dots, 0)$ with $l > 0$, and write $x = (t, y)$.")
    proof.identity(
        "(t^2 + y^2) - ((t - l)^2 + y^2) = 2*l*(t - l/2)",
        t="(-oo, oo)",
        y="(-oo, oo)",
        l="(0, oo)",
        why=r"$\|x\|^2 - \|x - z\|^2$",
    )
    proof.argue(
        r"So the smaller of $\pi(x)$ and $\pi(x - z)$ is the first for $t > l/2$ and the second "
        r"otherwise, and its integral is $P(X_{01} > l/2) + P(X_{01} < -l/2)$."
    )
    proof.argue(
        r"The density of $X_{01}$ is an integral over $y$ of functions that fall with $|t|$, so "
        r"it is symmetric and unimodal. The tail is then its overlap on the line, by (4.9), and "
        r"the rest is (4.18) with its case of equality."
    )

    def check_instance(chain: SphericalChain) -> Judged:
        coordinate = chain.target.moment(2) / chain.target.dimension
        return relate(
            chain.compute_increment(),
            "<",
            rational(factor) * compute_unimodal_constant(2) * coordinate,
        )

    proof.instances(
        "r = 2, averaged over shells, on mixtures of balls",
        check_instance,
        generate_spherical_chains(),
    )


@paper.claim(
    "Theorem 4.11",
    expect=ARGUED,
    uses=["Theorem 4.11/coordinate", "Proposition 1.8"],
    mutants=[SMALLER_CONSTANT],
)
def check_spherical_moment_bound(proof: Proof, factor: str = "1") -> None:
    r"""On $\mathbb{R}^d$, let the target density be a nonincreasing function of $\|x\|$ and the
    step density symmetric. For $r > 0$ and $X_0 \in L^r$,
    $E\|X_1 - X_0\|^r < (2r/(r+1))^r E\|X_0\|^r$.
    """
    proof.argue(
        r"Average the bound through one coordinate over the step, as in Proposition 1.8. It is "
        r"strict off one sphere, which has probability 0, and $|X_{01}| \le \|X_0\|$."
    )

    def check_instance(case: tuple[SphericalChain, str]) -> Judged:
        chain, r = case
        bound = rational(factor) * compute_unimodal_constant(r) * chain.target.moment(r)
        return relate(chain.compute_increment(r), "<", bound)

    proof.instances(
        "on mixtures of balls in dimensions 1, 3 and 5, for r from 1/3 to 7",
        check_instance,
        product(generate_spherical_chains(), ALL_ORDERS),
    )
    for dimension in (3, 5):
        simulate_on_unit_ball(proof, SphericalChain(BallMixture(dimension, {1: 1}), "1/2", "3/2"))


@paper.claim(
    "Corollary 4.12",
    expect=ARGUED,
    uses=["Theorem 4.11", "Corollary 1.5"],
    mutants=[LARGER_CORRELATION, NOT_UNIMODAL],
)
def check_spherical_trace_correlation(
    proof: Proof, lower_bound: str = "1/9", is_unimodal: bool = True
) -> None:
    r"""In the setting of Theorem 4.11 with $X_0 \in L^2$, $\mathrm{trCorr}(X_0, X_1) > 1/9$."""
    proof.argue(r"The target has mean 0, so $E\|X_0\|^2$ is its trace variance $v$.")
    derive_one_ninth(proof)
    proof.instances(
        "on mixtures of balls in dimensions 1, 3 and 5",
        lambda chain: relate(chain.compute_trace_correlation(), ">", rational(lower_bound)),
        generate_spherical_chains(),
    )
    chains = list_unimodal_chains(symmetric_target=True)
    proof.instances(
        "on stepped densities on the line, the only dimension in which 1/9 is approached",
        lambda chain: relate(chain.autocorrelation(), ">", rational(lower_bound)),
        chains if is_unimodal else [*chains, smooth_chain(create_two_point_chain())],
    )


@paper.claim(
    "Remark 4.13",
    statement="trace == first",
    ranges={"f": "(0, 2) -> [0, oo)", "g": "(-1, 1) -> [0, oo)"},
    assume=[
        "integral(f(z), z, 0, 2) == 1",
        "integral(g(u), u, -1, 1) == 1",
        "forall u in (-1, 1): g(-u) == g(u)",
    ],
    define=[
        "p(x) = 3*(1 - x^2)/4",
        "V = integral(x^2*p(x), x, -1, 1)",
        "J = integral(z^2*f(z)*2*integral(p(x), x, z/2, 1), z, 0, 2)",
        "trace = 1 - J/(2*3*V)",
        "first = 1 - J*integral(u^2*g(u), u, -1, 1)/(2*V)",
    ],
    uses=["Theorem 4.11/coordinate"],
    expect=REFUTED,
    consequence="No other result is affected: (4.38) is true, and (4.40), the bound in the "
    "abstract, follows from the first inequality of (4.35).",
)
def refute_every_coordinate_is_alike(proof: Proof) -> None:
    r"""(4.37) and (4.39): for a target as in Theorem 4.11 and a symmetric step density, the trace
    covariance at unit lag is $d$ times the covariance of the first coordinate, and the trace
    correlation is the correlation of that coordinate. It is stated here for the uniform target on
    the unit ball of $\mathbb{R}^3$, whose first coordinate has the density $p$. The length of a
    step has the density $f$ and, independently, the first coordinate of its direction has the
    density $g$. By (4.34), a step is accepted with a probability that depends on its length alone.
    """
    proof.give_counterexample(
        f="1/2", g="u -> 3*u^2/2", why="a step can be symmetric about 0 and still favour one axis"
    )
    proof.prove_fact("V == 1/5 and J == 1/6 and integral(u^2*g(u), u, -1, 1) == 3/5")
    proof.prove_fact("trace == 31/36 and first == 3/4")
    chain = SphericalChain(BallMixture(3, {1: 1}), 0, 2, direction_exponent=2)
    simulate_on_unit_ball(proof, chain, first_only=True)


def symmetrise_axes(law: Histogram) -> Histogram:
    """The average of a law in the plane and its mirror image in the diagonal."""
    cells = {*law.weights, *(cell[::-1] for cell in law.weights)}
    return Histogram({cell: law.height(cell) + law.height(cell[::-1]) for cell in sorted(cells)})


@paper.claim(
    "Remark 4.13/corrected",
    expect=ARGUED,
    mutants=[Mutant("a step that is only symmetric about 0", exchangeable=False)],
)
def check_coordinates_are_alike_for_round_steps(proof: Proof, exchangeable: bool = True) -> None:
    r"""(4.37) to (4.39) hold if the step density is spherically symmetric too. It is enough that
    permuting the coordinates changes neither the target nor the step. (4.38) needs nothing of the
    step.
    """
    proof.argue(
        r"A permutation of the coordinates then leaves the law of $(X_0, X_1)$ unchanged. So the "
        r"$d$ terms of each trace are equal, and the factors $d$ cancel in the correlation. The "
        r"trace variance depends on the target alone."
    )

    def check_instance(given: HistogramChain) -> bool | None:
        steps = symmetrise_axes(given.steps) if exchangeable else given.steps
        chain = HistogramChain(symmetrise_axes(given.target), steps)
        return all_of(
            compare(chain.target.variance(), "==", 2 * chain.target.variance((1, 0))),
            compare(chain.autocorrelation(), "==", chain.autocorrelation(along=(1, 0))),
        )

    planar = (
        chain for chain in list_histogram_chains(symmetric_steps=True) if chain.dimension == 2
    )
    proof.instances("on histograms in the plane", check_instance, planar)


@paper.claim(
    "Remark 4.13/linear",
    expect=ARGUED,
    uses=["Theorem 4.11/coordinate", "Proposition 1.6", "Corollary 1.5"],
    mutants=[LARGER_CORRELATION],
)
def check_spherical_linear_correlation(proof: Proof, lower_bound: str = "1/9") -> None:
    r"""(4.40): in the setting of Theorem 4.11, with $X_0 \in L^2$ and $c \ne 0$,
    $\mathrm{Corr}(\langle c, X_0 \rangle, \langle c, X_1 \rangle) > 1/9$.
    """
    proof.argue(
        r"Let $\|c\| = 1$, so that $\langle c, X_0 \rangle$ has the law of $X_{01}$, with mean 0 "
        r"and a variance $v$. Since $|\langle c, z \rangle| \le \|z\|$, its mean square increment "
        r"is at most the mean of $\|z\|^2 [1 - d_{TV}(X_0, X_0 + z)]$ over the step. The bound "
        r"through one coordinate is strict for almost every $z$."
    )
    derive_one_ninth(proof)
    proof.instances(
        "on mixtures of balls, with steps that favour the direction c",
        lambda chain: relate(chain.compute_first_correlation(), ">", rational(lower_bound)),
        generate_spherical_chains(direction_exponents=(0, 2, 1000)),
    )
    proof.note(
        "The abstract calls this bound sharp, and as a bound for all dimensions it is: $d = 1$ "
        "approaches it. For each fixed $d \\ge 2$ it can be raised, to the sharp constant given "
        "beside Corollary 4.12."
    )
