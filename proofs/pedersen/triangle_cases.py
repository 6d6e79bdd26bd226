"""Lemmas 14 to 17: the four cases in which the disagreeing site is adjacent to both ends.

Each influence is written in the counts of valid choices, as the paper's coupling for its case gives
it. Lemma 15/coupling and Corollary 18/coupling are the step from the couplings to these
formulas.
"""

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
from .edge_coupling import (
    classify_case,
    compute_disagreement,
    couple_case_4,
    is_standard,
)
from .paper import paper
from .valid_choices import BOUNDARY, DEGREE_BOUNDS, TRIANGLE

_DEFINITIONS = [*TRIANGLE, "k = q - Delta"]
_USES = ["Lemma 13/valid", "Lemma 13/invalid", "Lemma 14/counts"]


@paper.claim(
    "Lemma 14",
    statement="rho_j <= 1/(k + 1) and rho_jp <= 1/k",
    ranges=BOUNDARY,
    assume=[*DEGREE_BOUNDS, "d_j(1, 2) > 0", "d_jp(1, 2) > 0", "d_j(2, 1) > 0", "d_jp(2, 1) > 0"],
    define=[*_DEFINITIONS, "rho_j = d_j(1, 2)/d(1)", "rho_jp = d_jp(1, 2)/d(1)"],
    uses=["Lemma 13/valid", "Lemma 14/counts"],
    expect=PROVED,
    mutants=[
        Mutant(
            "1/(k+2) at j",
            statement="rho_j <= 1/(k + 2)",
            witness={"Delta": 2, "q": 4, "a": 1, "b": 1},
        )
    ],
)
def prove_case_2(proof: Proof) -> None:
    r"""Let $i$ be adjacent to both $j$ and $j'$, with colour 2 valid for both in $D_1$ and colour 1
    valid for both in $D_2$ (case 2). Then $\rho_j \le 1/(k + 1)$ and $\rho_{j'} \le 1/k$. The
    coupling (3), (4) disagrees at a site exactly when $D_1$ gives it colour 2. The notation is that
    of Lemma 9, and $\mathrm{jp}$ stands for $j'$.
    Here $\rho$ is defined by counts of choices; that it is the coupling's disagreement probability
    is Corollary 18/coupling."""
    proof.give_example(Delta=2, q=3, a=1, b=1)
    proof.apply_lemma("Lemma 13/valid", l=1, c=2)
    proof.apply_lemma("Lemma 13/valid", l=1, c=2, a="b", b="a")
    proof.prove_fact("a(1) <= 1 and b(1) <= 1")
    proof.apply_lemma("Lemma 14/counts")
    sizes = proof.prove_fact("m >= k and n >= k and m >= C and n >= C")
    counts = proof.prove_fact("d(1) == m*n - C + m + n and d_j(1, 2) == n and d_jp(1, 2) == m")
    products = proof.prove_fact("n*(m - k) >= 0 and m*(n - k) >= 0", using=[sizes])
    cleared = proof.prove_fact(
        "d(1) > 0 and (k + 1)*d_j(1, 2) <= d(1) and k*d_jp(1, 2) <= d(1)",
        using=[sizes, counts, products],
    )
    proof.prove_fact("rho_j <= 1/(k + 1) and rho_jp <= 1/k", using=[cleared])


@paper.claim(
    "Lemma 15",
    statement="rho_jp <= 1/(k + 1) and rho_j <= 1/k",
    ranges=BOUNDARY,
    assume=[*DEGREE_BOUNDS, "d_j(1, 2) > 0", "d_j(2, 1) > 0", "d_jp(2, 1) == 0"],
    define=[
        *_DEFINITIONS,
        "rho_jp = sum(max(0, d_jp(2, e)/d(2) - d_jp(1, e)/d(1)), e, 1, q)",
        "rho_j = d_j(2, 1)/d(2)",
    ],
    uses=[*_USES, "Lemma 13/count", "Lemma 21/one-colour"],
    expect=PROVED,
    mutants=[
        Mutant(
            "1/(k+1) at j too",
            statement="rho_j <= 1/(k + 1)",
            witness={
                "Delta": 4,
                "q": 6,
                "a": "c -> neq(c, 3)*neq(c, 4)",
                "b": "c -> neq(c, 1)*neq(c, 3)",
            },
        )
    ],
)
def prove_case_3(proof: Proof) -> None:
    r"""Let $i$ be adjacent to both $j$ and $j'$. Let colour 2 be valid for $j$ in $D_1$, and let
    colour 1 be valid for $j$ but not for $j'$ in $D_2$ (case 3). Then $\rho_{j'} \le 1/(k + 1)$ and
    $\rho_j \le 1/k$. The greedy first step disagrees at $j'$ with the distance between its two
    laws, and the second disagrees at $j$ when $D_2$ gives it colour 1.
    Here $\rho$ is defined by counts of choices; that it is the coupling's disagreement probability
    is Lemma 15/coupling."""
    proof.give_example(Delta=3, q=4, a=1, b="c -> neq(c, 1)")
    with proof.prove_block(
        "0 < d(2) <= d(1) and d(1) > 0 and (k + 1)*d_jp(1, 2) <= d(1) and k*d_j(2, 1) <= d(2)"
    ) as cleared:
        proof.apply_lemma("Lemma 13/valid", l=2, c=1)
        proof.apply_lemma("Lemma 13/valid", l=1, c=2)
        proof.apply_lemma("Lemma 13/invalid", l=2, a="b", b="a")
        proof.prove_fact("b(1) == 0 and 0 <= b(2) <= 1")
        proof.apply_lemma("Lemma 14/counts")
        proof.prove_fact("m >= k and n >= k + 1 and d_j(2, 1) == n")
        proof.prove_fact("d(1) == m*n - C + n + b(2)*m and d(2) == m*n - C + n")
        proof.prove_fact("n*(m - k) >= 0 and m*(n - k - 1) >= 0 and b(2)*m >= 0 and k*n > 0")
        proof.prove_fact("(1 - b(2))*m*k >= 0")
    proof.define("t(e) = b(e)*(A - 1 - a(e))")
    with proof.prove_block(
        "t(e) >= 0 and d_jp(1, e) == t(e)*neq(e, 1) and d_jp(2, e) == t(e)*neq(e, 2)",
        ranges={"e": "1..q"},
        using=[],
    ):
        proof.prove_fact("b(e) >= 0 and a(e) <= 1 and A >= 2")
        for copy in (1, 2):
            proof.apply_lemma("Lemma 13/valid", l=3 - copy, c=copy)
            proof.apply_lemma("Lemma 13/count", a="b", b="a", l=copy, c="e")
    with proof.prove_block(
        "sum(d_jp(1, e), e, 1, q) == d(1) and sum(d_jp(2, e), e, 1, q) == d(2)", using=[]
    ):
        proof.apply_lemma("Lemma 14/counts")
        proof.apply_lemma("Lemma 14/counts", a="b", b="a")
    proof.apply_lemma(
        "Lemma 21/one-colour",
        t="e -> t(e)",
        u="e -> d_jp(1, e)",
        v="e -> d_jp(2, e)",
        d_1="d(1)",
        d_2="d(2)",
    )
    proof.prove_fact("d_jp(1, 2)/d(1) <= 1/(k + 1) and rho_j <= 1/k", using=[cleared])
    _note_slips_in_case_3(proof)


@paper.claim(
    "Lemma 15/coupling",
    expect=ARGUED,
    uses=["Lemma 9", "Lemma 11", "Lemma 21", "Lemma 21/one-colour"],
    mutants=[Mutant("the second step disagrees when D₁ gives j colour 2", copy=1)],
)
def argue_case_3(proof: Proof, copy: int = 2) -> None:
    r"""In case 3, the paper's coupling disagrees at $j$ and at $j'$ with the probabilities that
    Lemma 15 takes as the definitions of $\rho_j$ and $\rho_{j'}$."""
    proof.assume(ENOUGH_COLOURS)
    proof.argue(
        r"Lemma 21 gives $\rho_{j'}$. By Lemma 21/one-colour, if $j'$ gets colour $y$ in $D_2$, it "
        r"gets $y$ or 2 in $D_1$. Then $j$ is uniform on some set in $D_2$, and in $D_1$ on that "
        r"set with colour 1 dropped or replaced. So the second step disagrees exactly when $D_2$ "
        r"gives $j$ colour 1."
    )

    def compute_share(b: Boundary, index: int, site: int) -> fmpq:
        return fmpq(b.count_choices(index, site, 3 - index), len(b.list_choices(index)))

    proof.instances(
        SMALL_BOUNDARIES,
        lambda b: (
            compute_disagreement(b) == (compute_share(b, copy, J), compute_share(b, 1, J_PRIME))
        ),
        list_small_boundaries(where=lambda boundary: classify_case(boundary) == 3),
    )


def _note_slips_in_case_3(proof: Proof) -> None:
    witness = Boundary(3, 6, A=(), B=(1,))
    d, d_prime = witness.count_choices(1, J, 2), witness.count_choices(1, J_PRIME, 2)
    proof.note(
        r"Write $d = d_{1,j=2}$ and $d' = d_{1,j'=2}$. The printed denominator $d + (1 + d')$ "
        r"should be $d(1 + d')$: as it stands, the next inequality is false.",
        witness={
            **witness.to_witness(),
            "left": fmpq(d_prime, d + 1 + d_prime),
            "right": fmpq(1, d),
        },
        shown=fmpq(d_prime, d + 1 + d_prime) > fmpq(1, d),
    )
    proof.note(
        r"The proof says that a choice with $c_2 \ne 2$ that is valid for $D_1$ is valid for "
        r"$D_2$. If $c_1 = 2$ it is not, but the choice $1c_2$ is, and the argument needs no more.",
        witness={**witness.to_witness(), "choice": (2, 3)},
        shown=(2, 3) in witness.list_choices(1) and (2, 3) not in witness.list_choices(2),
    )
    witness = Boundary(4, 8, A=(), B=(1, 2))
    proof.note(
        r"The printed bound $q - \Delta \le d'$, and the count of $d'$ colours for $j$, fail when "
        r"$j'$ also has a neighbour of colour 2. Then $d' = 0$ and $\rho_{j'} = 0$, so no harm is "
        r"done.",
        witness={**witness.to_witness(), "d′": witness.count_choices(1, J_PRIME, 2)},
        shown=classify_case(witness) == 3 and witness.count_choices(1, J_PRIME, 2) < witness.k,
    )


@paper.claim(
    "Lemma 16",
    statement="rho_j <= rho_jp <= 1/k",
    ranges={**BOUNDARY, "z": "1..q -> 0..1"},
    assume=[*DEGREE_BOUNDS, "d_j(2, 1) > 0", "d_jp(2, 1) == 0", "d_j(1, 2) == 0", "d(1) >= d(2)"],
    define=[
        *_DEFINITIONS,
        "rho_jp = d_jp(1, 2)/d(1)",
        "rho_j = rho_jp - sum(z(c)*d_j(2, c), c, 1, q)/(d(1)*d(2))",
    ],
    uses=_USES,
    expect=PROVED,
    mutants=[
        Mutant(
            "1/(k+2)",
            statement="rho_jp <= 1/(k + 2)",
            witness={"Delta": 3, "q": 5, "a": "c -> neq(c, 2)", "b": "c -> neq(c, 1)", "z": 0},
        )
    ],
)
def prove_case_4(proof: Proof) -> None:
    r"""Let $i$ be adjacent to both $j$ and $j'$. Let colour 1 be valid for $j$ but not for $j'$ in
    $D_2$, and let colour 2 not be valid for $j$ in $D_1$ (case 4, which takes $d_1 \ge d_2$). Then
    $\rho_j \le \rho_{j'} \le 1/k$. The copies differ exactly when $D_1$ chooses some $c2$. They
    then differ at $j$ too, unless that choice is one of those spread over $D_2$, which $z$
    indicates, and $D_2$ gives $j$ the colour $c$.
    Here $\rho$ is defined by counts of choices; that it is the coupling's disagreement probability
    is Corollary 18/coupling. The first inequality is immediate from that definition."""
    proof.give_example(Delta=3, q=4, a="c -> neq(c, 2)", b="c -> neq(c, 1)", z=0)
    proof.assume(r"$d_1 \ge d_2$, as in the paper's construction of case 4.")
    with proof.prove_block("z(c)*d_j(2, c) >= 0", ranges={"c": "1..q"}):
        proof.prove_fact("z(c) >= 0 and a(c) >= 0")
        with proof.prove_block("V(2, c, e) >= 0", ranges={"e": "1..q"}):
            proof.prove_fact("b(e) >= 0")
        proof.prove_fact("d_j(2, c) >= 0")
    proof.prove_fact("sum(z(c)*d_j(2, c), c, 1, q) >= 0")
    with proof.prove_block("d(2) > 0 and d(1) > 0 and k*d_jp(1, 2) <= d(1)", using=[]):
        proof.apply_lemma("Lemma 13/valid", l=2, c=1)
        proof.apply_lemma("Lemma 13/invalid", l=1)
        proof.apply_lemma("Lemma 13/invalid", l=2, a="b", b="a")
        proof.prove_fact("a(2) == 0 and b(1) == 0 and 0 <= b(2) <= 1")
        proof.apply_lemma("Lemma 14/counts")
        proof.prove_fact("m >= 1 and n >= k + 1")
        proof.prove_fact("d(1) == m*n - C + b(2)*m and d(2) == m*n - C + n")
        proof.prove_fact("m*(n - k - 1) >= 0 and (1 - b(2))*m*k >= 0 and b(2)*m >= 0 and m*k > 0")
    proof.prove_fact("rho_jp <= 1/k")
    proof.prove_fact("sum(z(c)*d_j(2, c), c, 1, q)/(d(1)*d(2)) >= 0")
    _note_slips_in_case_4(proof)


def _meets_lemma_16(b: Boundary) -> bool:
    return b.is_valid(2, J, 1) and not b.is_valid(2, J_PRIME, 1) and not b.is_valid(1, J, 2)


def _note_slips_in_case_4(proof: Proof) -> None:
    witness = Boundary(4, 6, A=(2,), B=(1, 3))
    first, second = witness.list_choices(1), witness.list_choices(2)
    mass = sum(couple_case_4(first, second, is_misprinted=True).values())
    proof.note(
        r"In the construction, the range $z_2 + 1 \le t \le z_2$ should end at $z_1$. As printed "
        r"it is empty, and the masses do not sum to 1.",
        witness={**witness.to_witness(), "total mass": mass},
        shown=is_standard(witness) and mass < 1,
    )
    total = len(second) - witness.count_choices(2, J, 1) + witness.count_choices(1, J_PRIME, 2)
    proof.note(
        r"The printed $d_2 = s + d_{1,j'=2}$ should have $d_1$ on the left.",
        witness={**witness.to_witness(), "right side": total, "d₂": len(second)},
        shown=total == len(first) != len(second),
    )
    beyond = Boundary(4, 8, A=(2,), B=(1, 2))
    proof.note(
        r"The lemma's hypotheses also admit a $j'$ with a neighbour of colour 2, which case 4 "
        r"does not. Then $d_1 < d_2$, and Lemma 17 applies with the two colours exchanged.",
        witness=beyond.to_witness(),
        shown=_meets_lemma_16(beyond) and classify_case(beyond.swap_colours()) == 5,
    )
    mirrored = witness.swap_sites().swap_colours()
    probabilities = compute_disagreement(mirrored)
    proof.note(
        r"The order $\rho_j \le \rho_{j'}$ needs $d_1 \ge d_2$, which the lemma does not repeat. "
        r"Otherwise the two sites exchange roles, and the bound $1/k$ still holds for both.",
        witness={**mirrored.to_witness(), "at j": probabilities.j, "at j′": probabilities.j_prime},
        shown=classify_case(mirrored) == 4 and probabilities.j > probabilities.j_prime,
    )


# With x = d_1 and y = d_2: the choices 2c disagree at j, and the choices c2 are coupled greedily
# at j with D_2.
_AT_J = "R(x, y) = (d_j(1, 2) + sum(max(0, V(1, c, 2) - d_jp(1, 2)*d_j(2, c)/y), c, 3, q))/x"
_AT_JP = "R_p(x, y) = (d_jp(1, 2) + sum(max(0, V(1, 2, c) - d_j(1, 2)*d_jp(2, c)/y), c, 3, q))/x"
_CASE_5_EXAMPLE = {"Delta": "3", "q": "4", "a": "c -> neq(c, 1)", "b": "c -> neq(c, 1)"}


@paper.claim(
    "Lemma 17/one-end",
    statement="R(x, y) <= 1/(k + 1)",
    ranges={**BOUNDARY, "x": "(0, oo)", "y": "(0, oo)"},
    assume=[*DEGREE_BOUNDS, "a(1) == 0", "b(1) == 0", "y == m*n - C", "x == y + a(2)*n + b(2)*m"],
    define=[*_DEFINITIONS, _AT_J],
    uses=["Lemma 13/count", "Lemma 14/counts"],
    expect=PROVED,
    mutants=[
        Mutant(
            "1/(k+3)",
            statement="R(x, y) <= 1/(k + 3)",
            witness=_CASE_5_EXAMPLE | {"x": "6", "y": "2"},
        )
    ],
)
def prove_case_5_at_one_end(proof: Proof) -> None:
    r"""In case 5, with $x = d_1$ and $y = d_2$, the influence on $j$ is at most $1/(k + 1)$."""
    proof.give_example(**_CASE_5_EXAMPLE, x=6, y=2)
    proof.define(
        "X(c) = max(0, V(1, c, 2) - d_jp(1, 2)*d_j(2, c)/y)",
        "U(c) = b(2)*a(c)*b(c)/n",
        "W(c) = b(2)*a(c)*C*(n - b(c))/(n*y)",
    )
    proof.prove_fact("0 <= a(2) <= 1 and 0 <= b(2) <= 1")
    proof.apply_lemma("Lemma 14/counts")
    sizes = proof.prove_fact(
        "0 <= a(2) <= 1 and b(2) >= 0 and m >= k + 1 and m + a(2) >= k + 2 and n >= 2 "
        "and 0 <= C <= n"
    )
    counts = proof.prove_fact("d_j(1, 2) == a(2)*n and d_jp(1, 2) == b(2)*m and B == b(2) + n")
    with proof.prove_block("X(c) <= U(c)", ranges={"c": "3..q"}, using=[sizes, counts]) as excess:
        proof.prove_fact("a(c) >= 0 and 0 <= b(c) <= 1")
        signs = proof.prove_fact("U(c) >= 0 and W(c) >= 0")
        proof.prove_fact("C == m*n - y")
        proof.apply_lemma("Lemma 13/count", l=2)
        value = proof.prove_fact("X(c) == max(0, U(c) - W(c))")
        proof.prove_fact("X(c) <= U(c)", using=[signs, value])
    total = proof.prove_fact("sum(X(c), c, 3, q) <= b(2)*C/n", using=[excess, sizes])
    products = proof.prove_fact(
        "b(2)*(n - C)/n >= 0 and n*(m + a(2) - k - 2) >= 0 and b(2)*(m - k - 1) >= 0 "
        "and (1 - a(2))*n*(k + 1) >= 0",
        using=[sizes],
    )
    numerator = "d_j(1, 2) + sum(X(c), c, 3, q)"
    upper = proof.prove_fact(f"{numerator} <= a(2)*n + b(2)", using=[total, products, counts])
    lower = proof.prove_fact("(a(2)*n + b(2))*(k + 1) <= x", using=[sizes, products])
    lower = proof.prove_fact("a(2)*n + b(2) <= x/(k + 1)", using=[lower])
    bound = proof.prove_fact(f"{numerator} <= x/(k + 1)", using=[upper, lower])
    proof.prove_fact(f"({numerator})/x <= 1/(k + 1)", using=[bound])


@paper.claim(
    "Lemma 17",
    statement="rho_j <= 1/(k + 1) + 1/(k + 1)^2 and rho_jp <= 1/(k + 1) + 1/(k + 1)^2",
    ranges=BOUNDARY,
    assume=[*DEGREE_BOUNDS, "d_j(2, 1) == 0", "d_jp(2, 1) == 0"],
    define=[
        *_DEFINITIONS,
        *(_AT_J, _AT_JP, "rho_j = R(d(1), d(2))", "rho_jp = R_p(d(1), d(2))"),
    ],
    uses=["Lemma 13/invalid", "Lemma 14/counts", "Lemma 17/one-end"],
    expect=PROVED,
    mutants=[
        Mutant(
            "1/(k+2)",
            statement="rho_j <= 1/(k + 2)",
            witness={
                "Delta": 4,
                "q": 5,
                "a": "c -> neq(c, 1)*neq(c, 3)",
                "b": "c -> neq(c, 1)*neq(c, 2)",
            },
        )
    ],
)
def prove_case_5(proof: Proof) -> None:
    r"""Let $i$ be adjacent to both $j$ and $j'$, with colour 1 valid for neither in $D_2$ (case 5).
    Then $\rho_j$ and $\rho_{j'}$ are at most $1/(k + 1) + 1/(k + 1)^2$. The copies differ at $j$
    when $D_1$ chooses some $2c$, and on the part of each choice $c2$ that exceeds the share of the
    choices of $D_2$ with colour $c$ at $j$; likewise at $j'$.
    Here $\rho$ is defined by counts of choices; that it is the coupling's disagreement probability
    is Corollary 18/coupling."""
    proof.give_example(**_CASE_5_EXAMPLE)
    proof.apply_lemma("Lemma 13/invalid", l=2)
    proof.apply_lemma("Lemma 13/invalid", l=2, a="b", b="a")
    proof.prove_fact("a(1) == 0 and b(1) == 0 and 0 <= a(2) <= 1 and 0 <= b(2) <= 1")
    proof.apply_lemma("Lemma 14/counts")
    proof.prove_fact("m >= 2 and n >= 2")
    proof.prove_fact("m*n - m > 0")
    positive = proof.prove_fact("d(2) > 0 and d(1) > 0")
    for influence, near, far in (("rho_j", "a", "b"), ("rho_jp", "b", "a")):
        bound = proof.apply_lemma("Lemma 17/one-end", x="d(1)", y="d(2)", a=near, b=far)
        proof.prove_fact(f"{influence} <= 1/(k + 1) + 1/(k + 1)^2", using=[positive, bound])

    witness = Boundary(4, 8, A=(1, 3), B=(1,))
    d, d_prime = witness.count_choices(1, J, 2), witness.count_choices(1, J_PRIME, 2)
    proof.note(
        r"In the printed chain for $\rho_{j'}$, the choices $2c$ and $c2$ have each other's roles: "
        r"it bounds the probability of $2c$, which is $d_{1,j=2}/d_1$, by $d_{1,j'=2}/d_1$.",
        witness={**witness.to_witness(), "choices 2c": d, "choices c2": d_prime},
        shown=classify_case(witness) == 5 and d > d_prime,
    )
