"""Appendix C: total variation between a law and its shift, for every order from 1."""

from collections.abc import Iterator
from itertools import chain, product

from flint import fmpq

from verify import ARGUED, PROVED, Mutant, Proof
from verify.densities import Histogram
from verify.exact import Judged, compare, holds, power, rational, relate
from verify.metropolis import LatticeLaw

from .checks import compute_general_constant
from .paper import paper
from .samples import (
    FROM_ONE,
    create_two_point_chain,
    list_histogram_chains,
    list_lattice_chains,
    smooth_law,
)
from .sequence_inequalities import IS_FINITE, RANGES_C3, SIDES_C3
from .shift_overlap import (
    SMALLER_CONSTANT,
    Shift,
    double_both_sides,
    generate_density_shifts,
    generate_lattice_shifts,
)
from .spread_atoms import bound_integral, join_ranges


@paper.claim("Theorem C.1", expect=ARGUED, uses=["Lemma C.3"], mutants=[SMALLER_CONSTANT])
def check_total_variation_in_banach_spaces(proof: Proof, factor: str = "1") -> None:
    r"""If $X_0$ takes values in a real Banach space and $r \ge 1$, then
    $\|z\|^r [1 - d_{TV}(X_0, X_0 + z)] \le 2^{r-1} E\|X_0 - m\|^r$ for all $z$ and $m$. For a
    continuous linear $\chi$ the same holds with $|\chi(z)|$ and $|\chi(X_0) - m|$.
    """
    proof.argue(
        r"Take the linear form first, and scale so that $\chi(z) = 1$; if it is 0, so is the left "
        r"side. A map cannot increase total variation, so it is enough to treat "
        r"$Y = \chi(X_0) - m$ on the line, with the shift 1."
    )
    proof.argue(
        r"Split $Y$ into its integer part $N$ and its fractional part $B$, which the shift leaves "
        r"alone. With $p_n = P(N = n \mid B)$, $1 - d_{TV}(Y, Y + 1) = "
        r"E \sum_n \min\{p_{n-1}, p_n\}$ and $E|Y|^r = E \sum_n |B + n|^r p_n$. Apply Lemma C.3 "
        r"inside the mean."
    )
    double_both_sides(proof)
    proof.cite(
        r"The Hahn–Banach theorem: some $\chi$ of norm at most 1 has $\chi(z) = \|z\|$. It turns "
        r"the linear form into the form with norms."
    )
    proof.instances(
        "both forms, on lattice laws and histograms in Euclidean space",
        lambda case: case.compare_sides("<=", factor),
        chain(generate_lattice_shifts(("1", "3/2", "3")), generate_density_shifts(("1", "3/2"))),
    )

    def check_maximum_norm(case: tuple[LatticeLaw, tuple[int, ...], fmpq]) -> Judged:
        law, z, r = case
        shared = 2 * Shift(law, tuple(map(fmpq, z)), r).overlap()
        terms = (law.probability(x) * power(max(map(abs, x)), r) for x in law.weights)
        bound = rational(factor) * compute_general_constant(r) * sum(terms, fmpq(0))
        return relate(power(max(map(abs, z)), r) * shared, "<=", bound)

    planar = [walk.target for walk in list_lattice_chains() if walk.dimension == 2]
    proof.instances(
        "in the plane with the maximum norm",
        check_maximum_norm,
        product(planar, [(1, 1), (2, -1)], [fmpq(1), fmpq(5, 2)]),
    )


def create_two_interval_density(spacing: int, half_width: int) -> Histogram:
    """The set V of Remark C.8 with a = half_width / spacing, stretched by `spacing`."""
    return smooth_law(create_two_point_chain().target, spacing, half_width)


@paper.claim(
    "Theorem C.7",
    expect=ARGUED,
    uses=["Lemma C.3", "Theorem C.1", "Theorem A.1/projection"],
    mutants=[SMALLER_CONSTANT, Mutant("no exceptional shift for r = 1", exceptions=0)],
)
def check_strict_total_variation(proof: Proof, factor: str = "1", exceptions: int = 1) -> None:
    r"""If $X_0$ has a density on $\mathbb{R}^d$, both inequalities of Theorem C.1 are strict for
    $r > 1$ (the linear one for $c \ne 0$). For $r = 1$, the one with norms is strict if $d \ge 2$;
    and for given $c$ the linear one, like the one with norms if $d = 1$, is strict for every $m$
    and all $z$ but at most one pair $\pm z$.
    """
    proof.argue(
        r"The right sides are positive and the left sides finite, and $z$ and $-z$ give the same "
        r"values. So suppose equality in the linear form, with $\langle c, z \rangle > 0$, and "
        r"scale $c$ and $m$ to make this 1."
    )
    proof.argue(
        r"Both sides are integrals, over the slab $0 \le b < 1$ with $b = \langle c, x \rangle - "
        r"m$, of the two sides of Lemma C.3 for $p_n = \pi(x + nz)$. So almost every $x$ is one of "
        r"its finite equality cases."
    )
    with proof.prove_block(
        "(forall n in 2..oo: p(n) == 0) and (forall n in -oo..-2: p(n) == 0) and p(1) == 0"
        " and p(-1) == p(0) and (r == 1 or p(0) == 0)",
        ranges=RANGES_C3 | {"b": "(0, 1)"},
        assume=[IS_FINITE, "b != 1/2", "L == R"],
        define=SIDES_C3,
        why=r"those cases, outside the null set where $b \in \{0, 1/2\}$",
    ):
        proof.give_example(r=1, b="1/4", p=0)
        proof.apply_lemma("Lemma C.3")
    proof.argue(
        r"So for $r > 1$, $\pi$ would have integral 0. For $r = 1$, the part of $\pi$ with "
        r"$\langle c, x \rangle > m$ is the part with $\langle c, x \rangle < m$, shifted by $z$."
    )
    proof.argue(
        r"Each part then has mass $1/2$, so the parts depend on neither $m$ nor $z$. No finite "
        r"nonzero measure is a proper shift of itself, so at most one $z$ carries one to the other."
    )
    proof.argue(
        r"For the norm, take as $c$ a unit vector of which $z$ is a multiple. Then "
        r"$|\langle c, X_0 - m \rangle| \le \|X_0 - m\|$, with equality only on a line, which has "
        r"probability 0 if $d \ge 2$. For $d = 1$ the two forms are the same."
    )
    proof.instances(
        "r > 1: both forms, on histograms in dimensions 1 and 2 and on a nearly extremal one",
        lambda case: case.compare_sides("<", factor),
        generate_density_shifts(FROM_ONE[1:]),
    )

    def has_few_exceptions(law: Histogram) -> bool:
        centres = [law.mean, *((fmpq(k, 2),) for k in range(-2, 3))]
        cases = (Shift(law, (fmpq(k, 2),), fmpq(1), m=m) for k in range(1, 17) for m in centres)
        equal = {
            case.z
            for case in cases
            if not holds(case.compute_left_side(), "<", case.compute_right_side())
        }
        return len(equal) <= exceptions

    proof.instances(
        "r = 1 on the line, about six centres: at most one of the shifts 1/2, 1, ..., 8 gives "
        "equality",
        has_few_exceptions,
        [create_two_interval_density(3, 1), *(walk.target for walk in list_histogram_chains()[:6])],
    )


@paper.claim(
    "Remark C.8/line",
    statement="abs(z)*integral(min(p(x), p(x - z)), x, -oo, oo)"
    " == integral(abs(x)*p(x), x, -oo, oo)",
    ranges={"a": "(0, 1]", "z": "-2..2"},
    assume="abs(z) == 2",
    define="p(x) = piecewise(1/(4*a), -1 - a < x < -1 + a or 1 - a < x < 1 + a, 0)",
    uses=["Remark 2.4/two-intervals"],
    mutants=[
        Mutant(
            "equality for r = 2 as well",
            statement="z^2*integral(min(p(x), p(x - z)), x, -oo, oo)"
            " == 2*integral(x^2*p(x), x, -oo, oo)",
            witness={"a": 1, "z": 2},
        )
    ],
    expect=PROVED,
)
def prove_equality_on_the_line(proof: Proof) -> None:
    r"""Remark C.8 for $d = 1$, where $1 - d_{TV}$ is given by (1.21)."""
    proof.give_example(a=1, z=2)
    proof.define("g(x) = min(p(x), p(x - z))", "s = z/2 - a", "t = z/2 + a", "k = 1/(4*a)")
    with proof.prove_block("integral(g(x), x, -oo, oo) == 1/2"):
        proof.prove_fact("z == 2 or z == -2")
        proof.prove_fact("forall x in (s, t): p(x) == k and p(x - z) == k")
        bound_integral(proof, "g(x)", ("s", "t", "k", "k"), ("t", "t", "0", "0"))
        proof.prove_fact("k*(t - s) == 1/2")
    proof.define("h(x) = abs(x)*p(x)")
    for span, value in (
        ("-oo, -1 - a", 0),
        ("-1 + a, 1 - a", 0),
        ("1 + a, oo", 0),
        ("-1 - a, -1 + a", "-k"),
        ("1 - a, 1 + a", "k"),
    ):
        with proof.prove_block(f"integral(h(x), x, {span}) == {'1/2' if value else 0}", using=[]):
            with proof.prove_block(f"forall x in ({span}): h(x) == {value}*x"):
                proof.prove_fact(f"p(x) == {'k' if value else 0}")
            if value:
                proof.prove_fact(f"integral({value}*x, x, {span}) == 1/2", using=[])
                proof.prove_fact(f"integral(h(x), x, {span}) == integral({value}*x, x, {span})")
    join_ranges(proof, "h(x)", ["-1 - a", "-1 + a", "1 - a", "1 + a"])


@paper.claim(
    "Remark C.8",
    expect=ARGUED,
    uses=["Remark C.8/line"],
    mutants=[Mutant("equality for r = 2 as well", r=2)],
)
def check_equality_for_first_moments(proof: Proof, r: int = 1) -> None:
    r"""Let $V$ be the union of the intervals of half-width $0 < a \le 1$ about $\pm 1$. For
    $r = 1$ and $X_0$ uniform on $V^d$, equality holds in the linear form of Theorem C.7 when $c$
    is a coordinate vector, $m = 0$ and $z = \pm 2c$; for $d = 1$ this is also the form with norms.
    """
    proof.argue(
        r"The other coordinates are independent of $\langle c, X_0 \rangle$, and the shift leaves "
        r"them alone. So both sides are those for $d = 1$."
    )

    def cases() -> Iterator[tuple[Histogram, Histogram, list[int]]]:
        for (spacing, half_width), d, sign in product([(1, 1), (3, 2)], (1, 2, 3), (1, -1)):
            side = create_two_interval_density(spacing, half_width)
            cube = Histogram({sum(cells, ()): 1 for cells in product(side.weights, repeat=d)})
            yield cube, side, [2 * sign * spacing] + [0] * (d - 1)

    def is_equal(case: tuple[Histogram, Histogram, list[int]]) -> bool | None:
        cube, marginal, z = case
        return compare(
            abs(z[0]) ** r * cube.overlap(z), "==", compute_general_constant(r) * marginal.moment(r)
        )

    proof.instances("for a = 1 and a = 2/3, in dimensions 1 to 3", is_equal, cases())
