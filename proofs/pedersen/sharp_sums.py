"""The weighted influences in a full block, with the factors θ of Lemma 19/sharp.

The degree is D. The flag o is 1 for the root's block, whose top site has no parent and one more
child. The levels are 0..h-1, with h >= 2.
"""

from flint import fmpq

from verify import PROVED, Mutant, Proof

from .paper import paper
from .table import TableRow

SHARP_TABLE = [
    TableRow(degree=3, q=5, h=4, xi=fmpq(2, 3)),
    TableRow(degree=4, q=6, h=22, xi=fmpq(4, 9)),
    TableRow(degree=5, q=8, h=3, xi=fmpq(3, 7)),
    TableRow(degree=6, q=9, h=6, xi=fmpq(1, 3)),
    TableRow(degree=7, q=10, h=9, xi=fmpq(3, 10)),
    TableRow(degree=8, q=11, h=15, xi=fmpq(3, 11)),
    TableRow(degree=9, q=12, h=26, xi=fmpq(3, 13)),
    TableRow(degree=10, q=13, h=54, xi=fmpq(9, 44)),
]
RAY_ROWS = [row for row in SHARP_TABLE if row.degree in (3, 5, 6, 7)]

_THETA = [
    "spread(M, N, s) = (1 - 1/s)^floor(N/M)*(M - (N - M*floor(N/M))/s)",
    "theta(D, q, f) = 1/(1 + spread(q - f - 2, (D - 1 - f)*min(q - D + 1, q - f - 2), q - D + 1))",
]
# `rise` is the product of the factors from the bottom boundary up to level l, and `fall` that from
# level l down to level d. `branch` is the weighted influence through one child of level l, and
# `bottom` that of the boundary sites that meet level d at level a or below.
_BLOCK = "D, q, h, xi, o"
_TERMS = [
    *_THETA,
    "delta(x) = 1 - min(1, x)",
    "children(D, o, l) = D - 1 + o*delta(l)",
    "rise(D, q, h, o, l) = theta(D, q, D - 2)*theta(D, q, 0)^(h - 1 - l)"
    "*(theta(D, q, 1)/theta(D, q, 0))^delta(l + o)",
    "fall(D, q, h, l, d) = theta(D, q, 0)^(d - l)"
    "*(theta(D, q, D - 1)/theta(D, q, 0))^(delta(h - 1 - d)*min(1, d - l))",
    f"branch({_BLOCK}, l) = (D - 1)^(h - 1 - l)*xi^(h - l)*rise(D, q, h, o, l)",
    f"side({_BLOCK}, l, d) = (children(D, o, l) - 1)*branch({_BLOCK}, l)*fall(D, q, h, l, d)",
    # Below the top site, each level farther up has D - 1 times the sites, and two more factors.
    f"bottom({_BLOCK}, a, d) = delta(a)*min(1, d)*side({_BLOCK}, 0, d)/xi^d"
    f" + branch({_BLOCK}, d)*(children(D, o, d) + (D - 2)*fall(D, q, h, d - 1, d)/theta(D, q, 0)"
    "*sum(((D - 1)*theta(D, q, 0)^2)^i, i, 1, d - max(1, a)))",
    f"term({_BLOCK}, d) = (1 - o)*fall(D, q, h, -1, d)/xi^(d + 1) + bottom({_BLOCK}, 0, d)",
]
# A site at level a of the path R, and one at level d whose last ancestor on R is at level a.
_RAYS = [
    *_TERMS,
    f"on_ray({_BLOCK}, a) = (1 - o)*fall(D, q, h, -1, a) + sum(side({_BLOCK}, l, a), l, 0, a)"
    " + rise(D, q, h, o, a)*(1 + sum((D - 2)*(D - 1)^(h - 1 - l)*xi^(h - l), l, a + 1, h - 1))",
    f"off_ray({_BLOCK}, a, d) = (on_ray({_BLOCK}, a) - branch({_BLOCK}, a))"
    f"*fall(D, q, h, a, d)/xi^(d - a) + bottom({_BLOCK}, a + 1, d)",
]


def _format_terms(row: TableRow) -> str:
    block = ", ".join(map(str, row))
    return f"(forall o in 0..1: sup(term({block}, o, d), d, 0, {row.h - 1}) < 1)"


def _format_ray_sums(row: TableRow) -> str:
    block, last = ", ".join(map(str, row)), row.h - 1
    return (
        f"{row.xi} < 1 and (forall o in 0..1: forall a in 0..{last}: on_ray({block}, o, a) < 1"
        f" and (a == {last} or sup(off_ray({block}, o, a, d), d, a + 1, {last}) < 1))"
    )


@paper.claim(
    "Table 1/sharp-terms",
    statement=" and ".join(map(_format_terms, SHARP_TABLE)),
    define=_TERMS,
    expect=PROVED,
    mutants=[
        Mutant("7 colours at Δ = 5", statement=_format_terms(SHARP_TABLE[2]._replace(q=7))),
        Mutant("the height 53 at Δ = 10", statement=_format_terms(SHARP_TABLE[7]._replace(h=53))),
    ],
)
def prove_sharp_terms(proof: Proof) -> None:
    r"""With the weights $\xi^{\mathrm{depth}}$, all $2h$ terms are below 1 in each row of
    Table 1/sharp. A site with $f$ other neighbours outside the block has the factor
    $\theta(D, q, f)$."""


@paper.claim(
    "Table 1/sharp-path-sums",
    statement=" and ".join(map(_format_ray_sums, RAY_ROWS)),
    define=_RAYS,
    expect=PROVED,
    mutants=[Mutant("the row for Δ = 4 too", statement=_format_ray_sums(SHARP_TABLE[1]))],
)
def prove_sharp_ray_sums(proof: Proof) -> None:
    r"""In four rows of Table 1/sharp, the path sums in the proof of Theorem 4 are below 1."""


_FIRST_LARGE_DEGREE = 252
# The influences of the parent and of the bottom boundary on levels 0 and 3 of a block of height 4.
# The factors are g at a middle site, c at the top site from below, and at the bottom level u from
# below and v from above.
_END_LEVELS = [
    "P_0(b) = g(b)",
    "P_3(b) = g(b)^3*{v}",
    "B_0(b) = b^4*{u}*g(b)^2*c(b)",
    "B_3(b) = b*{u}*(1 + (g(b) + b*g(b)^3 + b^2*g(b)^4*c(b))*(b - 1)*{v})",
]
_CONDITION = "sqrt(P_3(b)*B_0(b)) + sqrt(P_0(b)*B_3(b)) < 1"


def _define_end_levels(spare_count: int) -> list[str]:
    counts = {"g": "0", "c": "1", "u": "b - 1", "v": "b"}
    factors = [f"{x}(b) = theta(b + 1, b + 1 + {spare_count}, {f})" for x, f in counts.items()]
    return [*_THETA, *factors, *(x.format(u="u(b)", v="v(b)") for x in _END_LEVELS)]


@paper.claim(
    "Theorem 4/small-degrees",
    statement=f"forall b in 2..{_FIRST_LARGE_DEGREE - 2}: {_CONDITION}",
    define=_define_end_levels(5),
    expect=PROVED,
    mutants=[Mutant("four spare colours", define=_define_end_levels(4))],
)
def prove_small_degrees(proof: Proof) -> None:
    r"""The condition of Theorem 4/five-spare-colours for $\Delta = b + 1 < 252$."""


@paper.claim(
    "Theorem 4/large-degrees",
    statement=f"g(b) <= (6/5)^6/b and c(b) <= (6/5)^6/b and {_CONDITION}",
    ranges={"b": f"{_FIRST_LARGE_DEGREE - 1}..oo"},
    define=[
        "theta(M, e) = 1/(1 + (M - e)*(5/6)^5 + e*(5/6)^6)",
        "g(b) = theta(b + 4, b - 20)",
        "c(b) = theta(b + 3, b - 21)",
        *(x.format(u="(6/31)", v="(1/5)") for x in _END_LEVELS),
    ],
    expect=PROVED,
    mutants=[
        Mutant("g is at most 2.8/b", statement="g(b) <= 2.8/b", witness={"b": 251}),
        Mutant("0.9 for 1", statement=_CONDITION.replace("< 1", "< 0.9"), witness={"b": 10**4}),
    ],
)
def prove_large_degrees(proof: Proof) -> None:
    r"""The condition of Theorem 4/five-spare-colours for $\Delta = b + 1 \ge 252$, with the factors
    $g$ and $c$ of Lemma 19/sharp at $q = \Delta + 5$."""
    proof.prove_fact("g(b) <= (6/5)^6/b and c(b) <= (6/5)^6/b")
    proof.prove_fact("0 <= P_3(b)*B_0(b) <= 0.021^2", using=[])
    proof.prove_fact("0 <= P_0(b)*B_3(b) <= 0.968^2", using=[])
    roots = proof.prove_fact(
        "sqrt(x) + sqrt(y) < 1", ranges={"x": "[0, 0.021^2]", "y": "[0, 0.968^2]"}, using=[]
    )
    proof.apply_fact(roots, x="P_3(b)*B_0(b)", y="P_0(b)*B_3(b)")
