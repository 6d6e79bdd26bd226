"""Lemma 10 and Corollary 18: the influence of a site adjacent to one end of an edge, or to both."""

from flint import fmpq

from verify import ARGUED, PROVED, Mutant, Proof

from .edge_block import (
    ENOUGH_COLOURS,
    J_PRIME,
    SMALL_BOUNDARIES,
    Boundary,
    J,
    list_small_boundaries,
)
from .edge_coupling import check_bounds, classify_case, compute_disagreement, is_standard
from .paper import paper
from .valid_choices import BOUNDARY, COLOUR_SETS, COUNTS

_ONE_END = ["V(l, c, e) = a(c)*neq(c, l)*b(e)*neq(e, c)", *COUNTS, "k = q - Delta"]
CASE_1 = [
    *_ONE_END,
    "psi(c) = max(0, d_j(2, c)/d(2) - d_j(1, c)/d(1))",
    "T(c) = max(b(2), b(c))/(B - min(b(2), b(c)))",
    "rho_j = sum(psi(c), c, 1, q)",
    "rho_jp = sum(psi(c)*T(c), c, 1, q)",
]
CASE_1_DEGREES = ["q - A <= Delta - 2", "q - B <= Delta - 1"]


@paper.claim(
    "Lemma 10/site-count",
    statement="d_j(l, c) == a(c)*(B - b(c))*neq(c, l)",
    ranges={"q": "2..oo", **COLOUR_SETS, "l": "1..2", "c": "1..q"},
    define=_ONE_END[:-1],
    uses=["Lemma 13/excluded-colour"],
    expect=PROVED,
)
def prove_case_1_site_count(proof: Proof) -> None:
    r"""The number of valid choices for $D_l$ that give $j$ the colour $c$, in case 1."""
    proof.give_example(q=2, a=1, b=1, l=1, c=1)
    proof.apply_lemma("Lemma 13/excluded-colour", t="a(c)*neq(c, l)", f="b", x="c")


@paper.claim(
    "Lemma 10/counts",
    statement="d(1) >= k^2 and d(2) > 0 and d_j(1, 2)/d(1) <= (k + 1)/(k^2 + k + 1) <= 1/k",
    ranges=BOUNDARY,
    assume=CASE_1_DEGREES,
    define=_ONE_END,
    uses=["Lemma 10/site-count"],
    expect=PROVED,
    mutants=[
        Mutant(
            "1/(k+1)",
            statement="d_j(1, 2)/d(1) <= 1/(k + 1)",
            witness={"Delta": 2, "q": 4, "a": 1, "b": "c -> neq(c, 2)"},
        )
    ],
)
def prove_case_1_counts(proof: Proof) -> None:
    r"""Let $i$ be adjacent to $j$ but not to $j'$. Then $D_1$ has at least $k^2$ valid choices, of
    which a share of at most $1/k$ gives $j$ colour 2."""
    proof.give_example(Delta=2, q=3, a=1, b=1)
    proof.define("R = sum(d_j(1, c), c, 3, q)", "w = d_j(1, 2)")
    weaker = proof.prove_fact("(x + 1)/(x^2 + x + 1) <= 1/x", ranges={"x": "[1, oo)"})
    proof.apply_fact(weaker, x="k")
    count = proof.apply_lemma("Lemma 10/site-count", l=1, ranges={"c": "1..q"})
    size = proof.prove_fact("B >= k + 1 and B >= 2", using=[])
    with proof.prove_block("R >= k*(B - 1)", using=[count, size]) as others:
        with proof.prove_block("d_j(1, c) >= a(c)*(B - 1)", ranges={"c": "3..q"}):
            proof.prove_fact("a(c) >= 0 and b(c) <= 1")
            proof.prove_fact("a(c)*(1 - b(c)) >= 0")
            proof.apply_fact(count, c="c")
        proof.prove_fact("R >= sum(a(c)*(B - 1), c, 3, q)")
        linear = proof.prove_fact("sum(a(c)*t, c, 3, q) == m*t", ranges={"t": "[0, oo)"}, using=[])
        proof.prove_fact("A == a(1) + a(2) + m and a(1) <= 1 and a(2) <= 1", using=[])
        proof.prove_fact("m >= k")
        proof.prove_fact("(m - k)*(B - 1) >= 0")
        proof.apply_fact(linear, t="B - 1")
    with proof.prove_block("d(1) == w + R and 0 <= w <= B", using=[count, size]) as total:
        proof.prove_fact("d(1) == d_j(1, 1) + w + R", using=[])
        proof.prove_fact("0 <= a(2) <= 1 and 0 <= b(2) <= 1")
        proof.prove_fact("a(2)*(B - b(2)) >= 0 and (1 - a(2))*(B - b(2)) >= 0")
        proof.apply_fact(count, c=1)
        proof.apply_fact(count, c=2)
    with proof.prove_block(
        "d(1) >= k^2 and d(1) > 0 and k^2 + k + 1 > 0 and (k^2 + k + 1)*w <= (k + 1)*d(1)",
        using=[size, others, total],
    ) as cleared:
        proof.prove_fact("k^2*(B - w) >= 0 and k*(B - 1 - k) >= 0 and k*(R - k*(B - 1)) >= 0")
        proof.prove_fact("k^2 > 0")
    proof.prove_fact("w/d(1) <= (k + 1)/(k^2 + k + 1)", using=[cleared])
    with proof.prove_block("d(2) > 0", using=[size, others]):
        for c in (1, 2):
            proof.apply_lemma("Lemma 10/site-count", l=2, c=c)
        proof.prove_fact("0 <= a(1) and b(1) <= 1 and k*(B - 1) > 0")
        terms = [
            proof.prove_fact("d_j(2, 1) >= 0 and d_j(2, 2) == 0 and R > 0"),
            proof.prove_fact("d(2) == d_j(2, 1) + d_j(2, 2) + sum(d_j(2, c), c, 3, q)", using=[]),
            proof.prove_fact("sum(d_j(2, c), c, 3, q) == R", using=[]),
        ]
        proof.prove_fact("d(2) > 0", using=terms)


@paper.claim(
    "Lemma 10/second-step",
    statement="sum(p(c)*T(c), c, 1, q) <= t*sum(p(c), c, 1, q)",
    ranges={"q": "1..oo", "t": "(0, oo)", "p": "1..q -> [0, oo)", "T": "1..q -> (-oo, t]"},
    expect=PROVED,
)
def prove_second_step(proof: Proof) -> None:
    """The last display of the printed proof: a bound on conditional probabilities factors out."""
    proof.give_example(q=1, t=1, p=1, T=1)
    with proof.prove_block("p(c)*T(c) <= t*p(c)", ranges={"c": "1..q"}):
        proof.prove_fact("p(c) >= 0 and T(c) <= t")


@paper.claim(
    "Lemma 10",
    statement="rho_j <= 1/k and rho_jp <= 1/k^2",
    ranges=BOUNDARY,
    assume=[*CASE_1_DEGREES, "d(1) >= d(2)"],
    define=CASE_1,
    uses=["Lemma 10/site-count", "Lemma 10/counts", "Lemma 10/second-step", "Lemma 21/one-colour"],
    expect=PROVED,
    mutants=[
        Mutant(
            "1/(k+1) at j",
            statement="rho_j <= 1/(k + 1)",
            witness={"Delta": 2, "q": 4, "a": 1, "b": "c -> neq(c, 2)"},
        ),
        Mutant(
            "1/(k+1)² at j′",
            statement="rho_jp <= 1/(k + 1)^2",
            witness={"Delta": 2, "q": 4, "a": 1, "b": "c -> neq(c, 4)"},
        ),
    ],
)
def prove_case_1(proof: Proof) -> None:
    r"""Let $i$ be adjacent to $j$ but not to $j'$ (case 1), and name the copies so that
    $d_1 \ge d_2$. Then $\rho_j \le 1/k$ and $\rho_{j'} \le 1/k^2$. The greedy first step gives $j$
    the colours 2 and $c$ with probability $\psi(c)$, and the two laws of $j'$ are then at distance
    $T(c)$. The notation is that of Lemma 9, and $\mathrm{jp}$ stands for $j'$.
    Here $\rho$ is defined by counts of choices; that it is the coupling's disagreement probability
    is Lemma 10/coupling."""
    proof.give_example(Delta=2, q=3, a=1, b=1)
    size = proof.prove_fact("B >= k + 1 and B >= 2")
    proof.apply_lemma("Lemma 10/counts")
    with proof.prove_block("rho_j <= 1/k") as first:
        proof.define("t(c) = a(c)*(B - b(c))")
        with proof.prove_block(
            "t(c) >= 0 and d_j(1, c) == t(c)*neq(c, 1) and d_j(2, c) == t(c)*neq(c, 2)",
            ranges={"c": "1..q"},
            using=[size],
        ):
            proof.prove_fact("a(c) >= 0 and b(c) <= 1")
            for copy in (1, 2):
                proof.apply_lemma("Lemma 10/site-count", l=copy)
        proof.apply_lemma(
            "Lemma 21/one-colour",
            t="c -> t(c)",
            u="c -> d_j(1, c)",
            v="c -> d_j(2, c)",
            d_1="d(1)",
            d_2="d(2)",
        )
    with proof.prove_block(
        "B > min(b(2), b(c)) and T(c) <= 1/k", ranges={"c": "1..q"}, using=[size]
    ):
        distance = proof.prove_fact(
            "z > min(x, y) and max(x, y)/(z - min(x, y)) <= 1/k",
            ranges={"x": "0..1", "y": "0..1", "z": "[k + 1, oo)"},
            using=[],
        )
        proof.apply_fact(distance, x="b(2)", y="b(c)", z="B")
    proof.apply_lemma("Lemma 10/second-step", p="c -> psi(c)", T="c -> T(c)", t="1/k")
    proof.prove_fact("(1/k - rho_j)/k >= 0", using=[first])
    proof.note(r"In the last display of the printed proof, the sum must run over $c \ne c'$ only.")


@paper.claim(
    "Lemma 10/coupling",
    expect=ARGUED,
    uses=["Lemma 21", "Lemma 21/one-colour", "Lemma 10/site-count"],
    mutants=[Mutant("1/(k+1) at j", at_j="1/(k + 1)"), Mutant("1/k³ at j′", at_j_prime="1/k^3")],
)
def argue_case_1(proof: Proof, at_j: str = "1/k", at_j_prime: str = "1/k^2") -> None:
    r"""In case 1, the paper's coupling disagrees at $j$ and at $j'$ with the probabilities that
    Lemma 10 takes as the definitions of $\rho_j$ and $\rho_{j'}$. So they obey its bounds."""
    proof.assume(ENOUGH_COLOURS)
    proof.argue(
        r"By Lemma 21 and Lemma 21/one-colour, the greedy first step disagrees exactly when $D_1$ "
        r"gives $j$ colour 2. $D_2$ then gives it $c$ with the probability $\psi(c)$ that is left."
    )
    proof.argue(
        r"Equal colours at $j$ give equal laws at $j'$. Colours 2 and $c$ give uniform laws on two "
        r"sets of sizes $B - b(2)$ and $B - b(c)$, which share $B - b(2) - b(c)$ colours."
    )
    proof.prove_fact(
        "1 - (B - x - y)/max(B - x, B - y) == max(x, y)/(B - min(x, y))",
        ranges={"x": "0..1", "y": "0..1", "B": "2..oo"},
        why="So their distance is $T(c)$.",
    )
    proof.instances(
        SMALL_BOUNDARIES,
        lambda boundary: check_bounds(boundary, at_j, at_j_prime),
        list_small_boundaries(triangle=False),
    )


@paper.claim(
    "Corollary 18/coupling",
    expect=ARGUED,
    uses=["Lemma 9", "Lemma 11", "Lemma 12", "Lemma 21"],
    mutants=[Mutant("in case 5, only colour 2 at j makes j disagree", has_excess=False)],
)
def argue_coupling_formulas(proof: Proof, has_excess: bool = True) -> None:
    r"""In cases 2, 4 and 5, the paper's constructions are couplings of $D_1$ and $D_2$, and they
    disagree at $j$ and at $j'$ with the probabilities that Lemmas 14, 16 and 17 take as the
    definitions of $\rho_j$ and $\rho_{j'}$."""
    proof.assume(ENOUGH_COLOURS)
    proof.argue(
        r"In case 2, changing colour 2 to colour 1 is a bijection from the choices of $D_1$ to "
        r"those of $D_2$, by Lemmas 9, 11 and 12, and this is the coupling."
    )
    proof.argue(
        r"In cases 4 and 5, each choice that is valid for both is paired with itself, with mass "
        r"$1/d_1$. Case 4 pairs as many choices $c2$ as it can with choices $1c$, and spreads the "
        r"other $d_1 - d_2$ evenly over $D_2$. Case 5 spreads the choices $2c$ and $c2$."
    )
    proof.prove_fact(
        "1/d_1 + (d_1 - d_2)/(d_1*d_2) == 1/d_2",
        ranges={"d_1": "1..oo", "d_2": "1..oo"},
        why=r"So each choice of $D_2$ gets the right mass.",
    )
    proof.argue(
        r"In case 5 the choices $c2$ disagree at $j'$ in any event, so the least Hamming distance "
        r"comes from coupling $j$ greedily. By Lemma 21 they add to $\rho_j$ the excess of their "
        r"law at $j$ over that of $D_2$."
    )

    def check_formula(boundary: Boundary) -> bool:
        count, case = boundary.count_choices, classify_case(boundary)
        d_1, d_2 = (len(boundary.list_choices(copy)) for copy in (1, 2))
        at_j, at_j_prime = compute_disagreement(boundary)
        if case == 4:
            return at_j <= at_j_prime == fmpq(count(1, J_PRIME, 2), d_1)
        excess = sum(
            max(fmpq(0), 1 - fmpq(count(1, J_PRIME, 2) * count(2, J, c), d_2))
            for c, e in boundary.list_choices(1)
            if e == 2 and case == 5 and has_excess
        )
        return at_j * d_1 == count(1, J, 2) + excess

    proof.instances(
        SMALL_BOUNDARIES,
        check_formula,
        list_small_boundaries(where=lambda b: is_standard(b) and classify_case(b) != 3),
    )


@paper.claim(
    "Corollary 18",
    expect=ARGUED,
    uses=[
        "Lemma 14",
        "Lemma 15",
        "Lemma 16",
        "Lemma 17",
        "Lemma 15/coupling",
        "Corollary 18/coupling",
    ],
    mutants=[Mutant("1/(k+1)", bound="1/(k + 1)")],
)
def argue_triangle_bound(proof: Proof, bound: str = "1/k + 1/k^2") -> None:
    r"""If $i$ is adjacent to both ends of the edge block $\{j, j'\}$, then $\rho_j$ and $\rho_{j'}$
    are at most $1/k + 1/k^2$, where $k = q - \Delta$."""
    proof.assume(ENOUGH_COLOURS)
    proof.argue(
        r"Exchanging the names of $j$ and $j'$, or of the colours 1 and 2 together with the two "
        r"copies, changes neither the hypothesis nor the conclusion. Doing both keeps case 4 and "
        r"exchanges $d_1$ with $d_2$."
    )
    subsets = [(), (1,), (2,), (1, 2)]
    proof.exhaust(
        "Whichever of the colours 1 and 2 are adjacent to the two sites, such exchanges lead to "
        "one of the cases 2 to 5.",
        lambda boundary: any(classify_case(x) is not None for x in boundary.list_relabellings()),
        [Boundary(4, 8, A, B) for A in subsets for B in subsets],
    )
    proof.instances(
        SMALL_BOUNDARIES,
        lambda boundary: check_bounds(boundary, bound, bound),
        list_small_boundaries(),
    )
    proof.prove_fact(
        f"1/(k + 1) <= 1/k < {bound} and 1/(k + 1) + 1/(k + 1)^2 < {bound}",
        ranges={"k": "1..oo"},
        why="The bounds of the lemmas. As the paper remarks, the corollary is never tight.",
    )
    witness = Boundary(3, 6, A=(), B=(2,))
    proof.note(
        "Section 3.1 calls its five cases exhaustive. They are so only after the colours 1 and 2 "
        "may be exchanged as well as the sites.",
        witness=witness.to_witness(),
        shown=classify_case(witness) is None and classify_case(witness.swap_sites()) is None,
    )
