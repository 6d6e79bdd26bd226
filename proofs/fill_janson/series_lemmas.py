"""General facts about nonnegative series, which the lattice results share."""

from verify import PROVED, Mutant, Proof

from .paper import paper

REALS, NONNEGATIVE = "(-oo, oo)", "[0, oo)"
INTEGERS, SEQUENCE = "-oo..oo", "-oo..oo -> [0, oo)"
# The inner sum of (D.1), for the target p and the step law phi.
OVERLAP = "A(z) = sum(min(p(x)*phi(-z), p(x - z)*phi(z)), x, -oo, oo)"

COIN = "x -> piecewise(1/2, 0 <= x <= 1, 0)"


def format_step_law(length: int) -> str:
    """Return the law of the steps -length and +length with equal probabilities."""
    return f"z -> piecewise(1/2, z == {length} or z == -{length}, 0)"


def prove_strict_sum(proof: Proof, term: str, bound: str, low: str, high: str) -> None:
    """Compare the sums of `term` and c*`bound` on each side of the index k, where they differ."""
    spans = (f"{low}, k - 1", f"k + 1, {high}")
    for body in (term, bound):
        left, right = (f"sum({body}, n, {span})" for span in spans)
        whole = f"sum({body}, n, {low}, {high})"
        proof.prove_fact(f"{whole} == {left} + {body.replace('n', 'k')} + {right}", using=[])
    for span in spans:
        proof.prove_fact(f"sum({term}, n, {span}) <= c*sum({bound}, n, {span})")


@paper.claim(
    "Lemma A.3/sum",
    statement="converges(sum(f(n), n, -oo, oo)) and F <= c*G"
    " and (F == c*G iff (forall n in -oo..oo: f(n) == c*g(n)))",
    ranges={"f": SEQUENCE, "g": SEQUENCE, "c": REALS},
    assume=["converges(sum(g(n), n, -oo, oo))", "forall n in -oo..oo: f(n) <= c*g(n)"],
    define=["F = sum(f(n), n, -oo, oo)", "G = sum(g(n), n, -oo, oo)"],
    mutants=[
        Mutant(
            "with strict inequality", statement="F < c*G", witness={"f": COIN, "g": COIN, "c": 1}
        )
    ],
    expect=PROVED,
)
def prove_termwise_comparison(proof: Proof) -> None:
    """Termwise bounds add up, and the sums are equal exactly when each bound is attained."""
    proof.give_example(f=0, g=0, c=0)
    proof.prove_fact("sum(c*g(n), n, -oo, oo) == c*G")
    proof.prove_fact("converges(sum(f(n), n, -oo, oo))")
    with proof.assume_case("forall n in -oo..oo: f(n) == c*g(n)"):
        proof.prove_fact("F == c*G")
    proof.obtain_witness("exists k in -oo..oo: f(k) != c*g(k)")
    proof.apply_fact("forall n in -oo..oo: f(n) <= c*g(n)", n="k")
    prove_strict_sum(proof, "f(n)", "g(n)", "-oo", "oo")


ALL_TERMS, RIGHT_TERMS = "sum(g(z), z, -oo, oo)", "sum(g(z), z, 1, oo)"
ODD_TERMS = "sum(h(y), y, 0, oo)"


@paper.claim(
    "Theorem 5.5/odd-terms",
    statement=f"(converges({ODD_TERMS}) implies converges({ALL_TERMS})) and (converges({ALL_TERMS})"
    f" implies converges({ODD_TERMS}) and {ALL_TERMS} == 2*{ODD_TERMS})",
    ranges={"g": SEQUENCE, "h": "0..oo -> [0, oo)"},
    assume=[
        "forall z in 1..oo: g(-z) == g(z)",
        "forall y in 0..oo: g(2*y) == 0",
        "forall y in 0..oo: g(2*y + 1) == h(y)",
    ],
    mutants=[
        Mutant(
            "without the factor 2",
            statement=f"{ALL_TERMS} == {ODD_TERMS}",
            witness={"g": format_step_law(1), "h": "y -> piecewise(1/2, y == 0, 0)"},
        )
    ],
    expect=PROVED,
)
def prove_sum_of_odd_terms(proof: Proof) -> None:
    """An even sequence that vanishes at the even integers adds up to twice its odd terms."""
    proof.give_example(g=0, h=0)
    proof.define("G(n) = sum(g(z), z, 1, n)", "H(n) = sum(h(y), y, 0, n)")
    with proof.prove_block("forall n in 0..oo: G(2*n + 1) == H(n)") as partial:
        proof.apply_fact("forall y in 0..oo: g(2*y) == 0", y="n")
        proof.apply_fact("forall y in 0..oo: g(2*y + 1) == h(y)", y="n")
        proof.apply_induction("n")
        proof.prove_fact("G(2*n + 1) == G(2*(n - 1) + 1) + g(2*n) + g(2*n + 1)")
    with (
        proof.prove_block(
            f"converges({RIGHT_TERMS}) and {RIGHT_TERMS} <= {ODD_TERMS}",
            assume=f"converges({ODD_TERMS})",
        ),
        proof.prove_block(f"forall n in 1..oo: G(n) <= {ODD_TERMS}"),
    ):
        proof.apply_fact(partial, n="n")
        proof.prove_fact(f"G(n) <= G(2*n + 1) and H(n) <= {ODD_TERMS}")
    with (
        proof.prove_block(
            f"converges({ODD_TERMS}) and {ODD_TERMS} <= {RIGHT_TERMS}",
            assume=f"converges({RIGHT_TERMS})",
        ),
        proof.prove_block(f"forall n in 0..oo: H(n) <= {RIGHT_TERMS}"),
    ):
        proof.apply_fact(partial, n="n")
        proof.prove_fact(f"G(2*n + 1) <= {RIGHT_TERMS}")
    with proof.assume_case(f"converges({RIGHT_TERMS})"):
        proof.prove_fact(f"sum(g(-z), z, 1, oo) == {RIGHT_TERMS}")
        proof.prove_fact("sum(g(z), z, -oo, -1) == sum(g(-z), z, 1, oo)")
        proof.prove_fact("g(0) == 0")
        proof.prove_fact(f"sum(g(z), z, 0, oo) == g(0) + {RIGHT_TERMS}")
        proof.prove_fact(f"{ALL_TERMS} == sum(g(z), z, -oo, -1) + sum(g(z), z, 0, oo)")
    proof.prove_fact(f"converges({RIGHT_TERMS})", assume=f"converges({ALL_TERMS})")
