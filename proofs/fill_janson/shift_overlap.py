"""Appendices A and B: how much a law with a finite moment can overlap a shift of itself."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from operator import mul, sub
from typing import NamedTuple

from flint import fmpq

from verify import ARGUED, PROVED, Mutant, Proof
from verify.densities import Histogram
from verify.exact import Judged, Real, power, rational, relate

from .checks import compute_general_constant
from .paper import paper
from .samples import (
    DIRECTIONS,
    FROM_TWO,
    Law,
    create_two_point_chain,
    list_exact_orders,
    list_histogram_chains,
    list_lattice_chains,
    smooth_law,
)
from .sequence_inequalities import IS_FINITE, RANGES_A3, SIDES_A3

HALF = fmpq(1, 2)

SMALLER_CONSTANT = Mutant("a constant 1% smaller", factor="99/100")
_SHIFTS: dict[int, list[tuple[int, ...]]] = {1: [(1,), (-3,)], 2: [(1, 0), (-1, 2)], 3: [(1, 1, 0)]}


class Shift(NamedTuple):
    """A law, a shift z, an order r, a weight phi, a centre m and perhaps coefficients c."""

    law: Law
    z: tuple[fmpq, ...]
    r: fmpq
    phi: fmpq = HALF
    m: tuple[fmpq, ...] | None = None
    c: tuple[int, ...] | None = None

    def overlap(self) -> fmpq:
        """The integral or sum of min(phi pi(x), (1 - phi) pi(x - z))."""
        law, phi = self.law, self.phi
        if isinstance(law, Histogram):
            return law.overlap(self.z, phi, 1 - phi)
        z = [int(entry) for entry in self.z]
        minima = (
            min(phi * law.probability(x), (1 - phi) * law.probability(tuple(map(sub, x, z))))
            for x in law.weights
        )
        return sum(minima, fmpq(0))

    def compute_left_side(self) -> Real:
        entries = self.z if self.c is None else [sum(map(mul, self.c, self.z), fmpq(0))]
        return power(sum((k * k for k in entries), fmpq(0)), self.r / 2) * self.overlap()

    def compute_right_side(self) -> Real:
        return compute_general_constant(self.r) / 2 * self.law.moment(self.r, self.m, self.c)

    def compare_sides(self, relation: str, factor: str = "1") -> Judged:
        """(A.1) or (A.2). For phi = 1/2, twice each side is that of (A.3) or (A.4)."""
        return relate(
            self.compute_left_side(), relation, rational(factor) * self.compute_right_side()
        )


def generate_shifts(
    laws: Iterable[Law], orders: Sequence[str], phis: Sequence[str]
) -> Iterator[Shift]:
    """Lengths about the mean, and a linear combination about 0. A histogram moves off its grid."""
    for law in laws:
        scale = fmpq(5, 4) if isinstance(law, Histogram) else fmpq(1)
        choices = _SHIFTS[law.dimension], list_exact_orders(law, orders), map(rational, phis)
        for steps, r, phi in product(*choices):
            case = Shift(law, tuple(scale * k for k in steps), r, phi)
            yield case._replace(m=law.mean)
            yield case._replace(c=DIRECTIONS[law.dimension][-1])


def generate_density_shifts(
    orders: Sequence[str], phis: Sequence[str] = ("1/2",)
) -> Iterator[Shift]:
    yield from generate_shifts(
        (chain.target for chain in list_histogram_chains()[9:15]), orders, phis
    )
    bimodal_density = smooth_law(create_two_point_chain().target, 100, 1)
    yield from (Shift(bimodal_density, (fmpq(200),), rational(r)) for r in orders)


def generate_lattice_shifts(
    orders: Sequence[str], phis: Sequence[str] = ("1/2",)
) -> Iterator[Shift]:
    yield from generate_shifts(
        (chain.target for chain in list_lattice_chains()[6:17]), orders, phis
    )
    yield from (Shift(create_two_point_chain().target, (fmpq(2),), fmpq(r)) for r in (2, 3))


def argue_sum_along_lines(proof: Proof, space: str) -> None:
    proof.argue(
        r"Take the linear form first, and scale $c$ and $m$ so that $\langle c, z \rangle = 1$; if "
        rf"it is 0, so is the left side. Each point of ${space}$ is then $x + nz$ for one integer "
        r"$n$ and one $x$ in the slab $0 \le \langle c, x \rangle - m < 1$."
    )
    proof.argue(
        r"For each such $x$ apply Lemma A.3 with $p_n = \pi(x + nz)$ and "
        r"$b = \langle c, x \rangle - m$. Adding up over the slab gives the weak inequality."
    )


@paper.claim(
    "Theorem A.1/projection",
    statement="t^2 <= sum(x(i)^2, i, 1, d)",
    ranges={"d": "1..oo", "c": "1..d -> (-oo, oo)", "x": "1..d -> (-oo, oo)"},
    assume="sum(c(i)^2, i, 1, d) == 1",
    define="t = sum(c(j)*x(j), j, 1, d)",
    mutants=[
        Mutant(
            "with strict inequality",
            statement="t^2 < sum(x(i)^2, i, 1, d)",
            witness={"d": 4, "c": "1/2", "x": 1},
        )
    ],
    expect=PROVED,
)
def prove_projection_bound(proof: Proof) -> None:
    """(A.19): the component of a vector along a unit vector is at most its norm."""
    proof.give_example(d=1, c=1, x=1)
    proof.prove_fact(
        "sum((x(i) - t*c(i))^2, i, 1, d) == sum(x(i)^2, i, 1, d) - 2*t*t + t^2*sum(c(i)^2, i, 1, d)"
    )
    proof.prove_fact("sum((x(i) - t*c(i))^2, i, 1, d) >= 0")


def argue_projection(proof: Proof) -> None:
    proof.argue(
        r"For the norm, take as $c$ a unit vector of which $z$ is a multiple: then "
        r"$|\langle c, z \rangle| = \|z\|$ and $|\langle c, X_0 - m \rangle| \le \|X_0 - m\|$."
    )


def double_both_sides(proof: Proof) -> None:
    proof.identity("2*2^(r - 2) = 2^(r - 1)", r="(0, oo)", why="double both sides")


@paper.claim(
    "Theorem A.1",
    expect=ARGUED,
    uses=["Lemma A.3", "Theorem A.1/projection"],
    mutants=[SMALLER_CONSTANT],
)
def check_overlap_of_densities(proof: Proof, factor: str = "1") -> None:
    r"""If $X_0$ has a density $\pi$ on $\mathbb{R}^d$, $r \ge 2$ and $0 \le \phi \le 1$, then
    $\|z\|^r \int \min\{\phi \pi(x), (1 - \phi) \pi(x - z)\} \, dx < 2^{r-2} E\|X_0 - m\|^r$ for
    all $z$ and $m$. For $c \ne 0$ the same holds with $|\langle c, z \rangle|$ and
    $|\langle c, X_0 \rangle - m|$.
    """
    argue_sum_along_lines(proof, r"\mathbb{R}^d")
    proof.argue(
        r"The right side is positive and the left is finite, so equality would need equality in "
        r"the lemma, with finite sides, for almost every $x$."
    )
    with proof.prove_block(
        "(forall n in 1..oo: p(n) == 0)"
        " and (forall n in -oo..-2: p(n) == 0) and p(-1) == p(0) == 0",
        ranges=RANGES_A3 | {"b": "(0, 1)"},
        assume=[IS_FINITE, "b != phi", "L == R"],
        define=SIDES_A3,
        why=r"equality in the lemma, unless $b \in \{0, \phi\}$",
    ):
        proof.give_example(r=2, phi=0, b="1/2", p=0)
        proof.apply_lemma("Lemma A.3")
    proof.argue(r"Those values of $b$ are a null set of $x$, so $\pi$ would have integral 0.")
    argue_projection(proof)
    proof.instances(
        "both forms, on histograms in dimensions 1 and 2 and on a nearly extremal one",
        lambda case: case.compare_sides("<", factor),
        generate_density_shifts(FROM_TWO, ("1/2", "1/5")),
    )


@paper.claim(
    "Corollary A.2",
    expect=ARGUED,
    uses=["Theorem A.1", "Proposition 1.8"],
    mutants=[SMALLER_CONSTANT],
)
def check_total_variation_of_densities(proof: Proof, factor: str = "1") -> None:
    r"""If $X_0$ has a density on $\mathbb{R}^d$ and $r \ge 2$, then
    $\|z\|^r [1 - d_{TV}(X_0, X_0 + z)] < 2^{r-1} E\|X_0 - m\|^r$ for all $z$ and $m$, and likewise
    for each nonzero linear combination.
    """
    proof.argue(
        r"For $\phi = 1/2$ the integral in Theorem A.1 is half of $1 - d_{TV}(X_0, X_0 + z)$."
    )
    double_both_sides(proof)
    proof.instances(
        "both forms, on histograms in dimensions 1 and 2 and on a nearly extremal one",
        lambda case: case.compare_sides("<", factor),
        generate_density_shifts(FROM_TWO),
    )


@paper.claim(
    "Theorem B.1",
    expect=ARGUED,
    uses=["Lemma A.3", "Theorem A.1/projection"],
    mutants=[SMALLER_CONSTANT, Mutant("with strict inequality", relation="<")],
)
def check_overlap_on_the_lattice(proof: Proof, factor: str = "1", relation: str = "<=") -> None:
    r"""If $X_0$ has the law $\pi$ on $\mathbb{Z}^d$, $r \ge 2$ and $0 \le \phi \le 1$, then
    $\|z\|^r \sum_x \min\{\phi \pi(x), (1 - \phi) \pi(x - z)\} \le 2^{r-2} E\|X_0 - m\|^r$ for all
    $z \in \mathbb{Z}^d$ and $m \in \mathbb{R}^d$, and likewise for each linear combination.
    """
    argue_sum_along_lines(proof, r"\mathbb{Z}^d")
    argue_projection(proof)
    proof.note("The sum in (B.2) is printed with a stray $dx$.")
    proof.instances(
        "both forms, on random laws in dimensions 1 to 3 and on an extremal one",
        lambda case: case.compare_sides(relation, factor),
        generate_lattice_shifts(FROM_TWO, ("1/2", "1/5")),
    )
