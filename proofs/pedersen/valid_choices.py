"""Lemmas 9 and 11 to 13, and the numbers of valid choices of an edge block {j, j′}.

a(c) is 1 if no boundary neighbour of j, other than i, has colour c; b(c) is the same for j′.
Site i has colour l in D_l. V(l, c, e) is 1 if the choice (c, e) is valid for D_l (Definition 8).
"""

from verify import PROVED, Mutant, Proof

from .paper import paper

paper.define_function("neq(x, y) = min(1, abs(x - y))")

COLOUR_SETS = {"a": "1..q -> 0..1", "b": "1..q -> 0..1"}
BOUNDARY = {"Delta": "2..oo", "q": "Delta + 1..oo", **COLOUR_SETS}
COUNTS = [
    "d_j(l, c) = sum(V(l, c, e), e, 1, q)",
    "d_jp(l, e) = sum(V(l, c, e), c, 1, q)",
    "d(l) = sum(d_j(l, c), c, 1, q)",
    "A = sum(a(c), c, 1, q)",
    "B = sum(b(c), c, 1, q)",
    "m = sum(a(c), c, 3, q)",
    "n = sum(b(c), c, 3, q)",
    "C = sum(a(c)*b(c), c, 3, q)",
]
# Site i is adjacent to both ends, each of which has at most Δ - 2 other boundary neighbours.
TRIANGLE = ["V(l, c, e) = a(c)*neq(c, l)*b(e)*neq(e, l)*neq(e, c)", *COUNTS]
DEGREE_BOUNDS = ["q - A <= Delta - 2", "q - B <= Delta - 2"]

_ANY_BOUNDARY = {"q": "2..oo", **COLOUR_SETS}
_COPY_AND_COLOUR = {"l": "1..2", "c": "1..q"}


@paper.claim(
    "Lemma 9",
    statement="V(1, c, e) == V(2, c, e)",
    ranges={**_ANY_BOUNDARY, "t": "0..1", "c": "3..q", "e": "3..q"},
    define="V(l, c, e) = a(c)*neq(c, l)*b(e)*(1 - t + t*neq(e, l))*neq(e, c)",
    expect=PROVED,
    mutants=[
        Mutant(
            "colour 2 allowed too",
            ranges={"c": "2..q"},
            witness={"q": 3, "a": 1, "b": 1, "t": 1, "c": 2, "e": 3},
        )
    ],
)
def prove_common_choices(proof: Proof) -> None:
    r"""Let $\{j, j'\}$ be an edge block and $i$ a neighbour of $j$, with colour $l$ in $D_l$. A
    choice $(c, e)$ that avoids the colours 1 and 2 is valid for $D_1$ exactly when it is valid for
    $D_2$. Here $V$ indicates a valid choice, $a$ and $b$ indicate the colours that the rest of the
    boundary leaves to $j$ and $j'$, and $t$ is 1 if $i$ is adjacent to $j'$ too."""
    proof.give_example(q=3, a=1, b=1, t=1, c=3, e=3)


@paper.claim(
    "Lemma 13/excluded-colour",
    statement="sum(t*f(c)*neq(c, x), c, 1, q) == t*(sum(f(c), c, 1, q) - f(x))",
    ranges={"q": "1..oo", "x": "1..q", "t": "(-oo, oo)", "f": "1..q -> (-oo, oo)"},
    expect=PROVED,
)
def prove_excluded_colour(proof: Proof) -> None:
    """A neighbour of colour $x$ removes one term from a sum over the colours."""
    proof.give_example(q=1, x=1, t=1, f=1)


@paper.claim(
    "Lemma 13/count",
    statement="d_j(l, c) == a(c)*neq(c, l)*(B - b(l) - b(c))",
    ranges=_ANY_BOUNDARY | _COPY_AND_COLOUR,
    define=TRIANGLE,
    uses=["Lemma 13/excluded-colour"],
    expect=PROVED,
)
def prove_site_count(proof: Proof) -> None:
    r"""The number $d_{l,j=c}$ of valid choices for $D_l$ that give $j$ the colour $c$."""
    proof.give_example(q=3, a=1, b=1, l=1, c=1)
    square = proof.prove_fact("t*x^2 == t*x", ranges={"x": "0..1", "t": "(-oo, oo)"})
    proof.apply_fact(square, x="neq(c, l)", t="a(c)*b(c)")
    proof.apply_lemma("Lemma 13/excluded-colour", t=1, f="b", x="l")
    proof.apply_lemma(
        "Lemma 13/excluded-colour", t="a(c)*neq(c, l)", f="e -> b(e)*neq(e, l)", x="c"
    )


@paper.claim(
    "Lemma 13/valid",
    statement="a(c) == 1 and d_j(l, c) == B - b(l) - b(c)",
    ranges=_ANY_BOUNDARY | _COPY_AND_COLOUR,
    assume="d_j(l, c) > 0",
    define=TRIANGLE,
    uses=["Lemma 13/count"],
    expect=PROVED,
)
def prove_valid_colour(proof: Proof) -> None:
    r"""No boundary neighbour of $j$ has a colour that is valid for $j$."""
    proof.give_example(q=3, a=1, b=1, l=1, c=2)
    with proof.prove_block(
        "x == 1 and w == z",
        ranges={"x": "0..1", "y": "0..1", "z": "(-oo, oo)", "w": "(0, oo)"},
        assume="w == x*y*z",
    ) as factors:
        proof.split_cases("x == 0", "y == 0")
        proof.prove_fact("x == 1 and y == 1")
    proof.apply_lemma("Lemma 13/count")
    proof.apply_fact(factors, x="a(c)", y="neq(c, l)", z="B - b(l) - b(c)", w="d_j(l, c)")


@paper.claim(
    "Lemma 13/invalid",
    statement="a(3 - l) == 0",
    ranges={**BOUNDARY, "l": "1..2"},
    assume=[DEGREE_BOUNDS[1], "d_j(l, 3 - l) == 0"],
    define=TRIANGLE,
    uses=["Lemma 13/count"],
    expect=PROVED,
)
def prove_invalid_colour(proof: Proof) -> None:
    r"""If the colour that $i$ has in the other copy is not valid for $j$, then another boundary
    neighbour of $j$ has it."""
    proof.give_example(Delta=2, q=3, a=0, b=1, l=1)
    factors = proof.prove_fact("x == 0", ranges={"x": "0..1", "z": "[1, oo)"}, assume="x*z == 0")
    different = proof.prove_fact("neq(3 - x, x) == 1", ranges={"x": "1..2"}, using=[])
    proof.apply_fact(different, x="l")
    proof.apply_lemma("Lemma 13/count", c="3 - l")
    proof.prove_fact("d_j(l, 3 - l) == a(3 - l)*(B - b(l) - b(3 - l))")
    proof.apply_fact(factors, x="a(3 - l)", z="B - b(l) - b(3 - l)")


_BOTH_VALID = {"q": 3, "a": 1, "b": 1, "c": 3}


@paper.claim(
    "Lemma 11",
    statement="V(1, 2, c) == V(2, 1, c)",
    ranges={**_ANY_BOUNDARY, "c": "1..q"},
    assume=["d_j(2, 1) > 0", "d_j(1, 2) > 0"],
    define=TRIANGLE,
    uses=["Lemma 13/valid"],
    expect=PROVED,
    mutants=[
        Mutant(
            "colour 2 need not be valid",
            assume="d_j(2, 1) > 0",
            witness=_BOTH_VALID | {"a": "c -> neq(c, 2)"},
        )
    ],
)
def prove_matched_choices_at_j(proof: Proof) -> None:
    r"""Let $i$ be adjacent to both ends of the edge block $\{j, j'\}$. If colour 1 is valid for $j$
    in $D_2$ and colour 2 is valid for $j$ in $D_1$, then the choice $2c$ is valid for $D_1$ exactly
    when $1c$ is valid for $D_2$. The notation is that of Lemma 9."""
    proof.give_example(**_BOTH_VALID)
    proof.apply_lemma("Lemma 13/valid", l=2, c=1)
    proof.apply_lemma("Lemma 13/valid", l=1, c=2)


@paper.claim(
    "Lemma 12",
    statement="V(1, c, 2) == V(2, c, 1)",
    ranges={**_ANY_BOUNDARY, "c": "1..q"},
    assume=["d_jp(2, 1) > 0", "d_jp(1, 2) > 0"],
    define=TRIANGLE,
    uses=["Lemma 11"],
    expect=PROVED,
    mutants=[
        Mutant(
            "colour 2 need not be valid",
            assume="d_jp(2, 1) > 0",
            witness=_BOTH_VALID | {"b": "c -> neq(c, 2)"},
        )
    ],
)
def prove_matched_choices_at_j_prime(proof: Proof) -> None:
    r"""Let $i$ be adjacent to both ends of the edge block $\{j, j'\}$. If colour 1 is valid for
    $j'$ in $D_2$ and colour 2 is valid for $j'$ in $D_1$, then the choice $c2$ is valid for $D_1$
    exactly when $c1$ is valid for $D_2$. The notation is that of Lemma 9."""
    proof.give_example(**_BOTH_VALID)
    proof.apply_lemma("Lemma 11", a="b", b="a")


@paper.claim(
    "Lemma 13",
    statement="(d_jp(l, 3 - l) > 0 implies d_j(l, 3 - l) <= d_j(l, c) <= d_j(l, 3 - l) + 1) and "
    "(d_jp(l, 3 - l) == 0 implies d_j(l, 3 - l) - 1 <= d_j(l, c) <= d_j(l, 3 - l))",
    ranges=BOUNDARY | _COPY_AND_COLOUR,
    assume=[DEGREE_BOUNDS[0], "d_j(l, 3 - l) > 0", "d_j(l, c) > 0"],
    define=TRIANGLE,
    uses=["Lemma 13/valid", "Lemma 13/invalid"],
    expect=PROVED,
    mutants=[
        Mutant(
            "all the counts are equal",
            statement="d_j(l, c) == d_j(l, 3 - l)",
            witness={"Delta": 3, "q": 4, "a": 1, "b": "c -> neq(c, 3)", "l": 1, "c": 3},
        )
    ],
)
def prove_nearly_equal_counts(proof: Proof) -> None:
    r"""Let $i$ be adjacent to both ends of the edge block $\{j, j'\}$, and let $s = 3 - l$ and $c$
    be valid for $j$ in $D_l$. Then $d_{l,j=c} - d_{l,j=s}$ is 0 or 1 if $s$ is valid for $j'$ in
    $D_l$, and is 0 or $-1$ if it is not. Parts (i) and (ii) are $l = 2$ and $l = 1$. The section
    has $q \ge 2\Delta$, of which $q > \Delta$ is needed."""
    proof.give_example(Delta=2, q=3, a=1, b=1, l=1, c=3)
    proof.prove_fact("0 <= b(c) <= 1")
    proof.apply_lemma("Lemma 13/valid")
    proof.apply_lemma("Lemma 13/valid", c="3 - l")
    with proof.assume_case("d_jp(l, 3 - l) > 0"):
        proof.apply_lemma("Lemma 13/valid", a="b", b="a", c="3 - l")
    with proof.assume_case("d_jp(l, 3 - l) == 0"):
        proof.apply_lemma("Lemma 13/invalid", a="b", b="a")


@paper.claim(
    "Lemma 14/counts",
    statement="d(1) == m*n - C + a(2)*n + b(2)*m and d(2) == m*n - C + a(1)*n + b(1)*m "
    "and d_j(1, 2) == a(2)*n and d_jp(1, 2) == b(2)*m "
    "and A == a(1) + a(2) + m and B == b(1) + b(2) + n and 0 <= C <= m and C <= n",
    ranges=_ANY_BOUNDARY,
    define=TRIANGLE,
    uses=["Lemma 13/excluded-colour", "Lemma 13/count"],
    expect=PROVED,
)
def prove_choice_counts(proof: Proof) -> None:
    r"""The numbers of valid choices in cases 2 to 5. Of the colours other than 1 and 2, the
    boundary leaves $m$ to $j$, $n$ to $j'$ and $C$ to both."""
    proof.give_example(q=3, a=1, b=1)
    proof.define("S = sum(a(c)*b(c), c, 1, q)")
    proof.prove_fact("0 <= C <= m and C <= n")
    with proof.prove_block(
        "d(l) == (A - a(l))*(B - b(l)) - S + a(l)*b(l)", ranges={"l": "1..2"}, using=[]
    ) as total:
        linear = proof.prove_fact(
            "sum(a(c)*(t - b(c)), c, 1, q) == t*A - S", ranges={"t": "(-oo, oo)"}
        )
        proof.apply_lemma("Lemma 13/count", ranges={"c": "1..q"})
        proof.prove_fact("d(l) == sum(a(c)*neq(c, l)*(B - b(l) - b(c)), c, 1, q)")
        proof.apply_lemma("Lemma 13/excluded-colour", t=1, f="c -> a(c)*(B - b(l) - b(c))", x="l")
        proof.apply_fact(linear, t="B - b(l)")
    proof.prove_fact("A == a(1) + a(2) + m", using=[])
    proof.prove_fact("B == b(1) + b(2) + n", using=[])
    proof.prove_fact("S == a(1)*b(1) + a(2)*b(2) + C", using=[])
    proof.apply_fact(total, l=1)
    proof.apply_fact(total, l=2)
    proof.apply_lemma("Lemma 13/count", l=1, c=2)
    proof.apply_lemma("Lemma 13/count", a="b", b="a", l=1, c=2)
