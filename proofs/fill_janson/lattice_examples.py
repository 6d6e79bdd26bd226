"""Example 5.4 and Remarks B.2, C.2, C.5 and C.6: explicit laws on a few integers.

Each sum runs over a range that contains the support of its terms.
"""

from flint import fmpq

from verify import PROVED, Mutant, Proof
from verify.exact import power, relate

from .paper import paper

TWO_POINT_LAW = "p(x) = piecewise(1/2, abs(x) == 1, 0)"
# (D.1) and E|X_0|^r, for a target p on -1..1 and a step law phi on -2..2.
INCREMENT = "J(r) = sum(abs(z)^r*sum(min(p(x)*phi(-z), p(x - z)*phi(z)), x, -1, 1), z, -2, 2)"
MOMENT = "M(r) = sum(abs(x)^r*p(x), x, -1, 1)"
LINEAR_MOMENT = "N = sum(abs(c*x)^r*p(x), x, -1, 1)"


def derive_two_point_moments(proof: Proof) -> None:
    proof.prove_fact("2^(r - 1) == 2^r/2 and 2^(r - 2) == 2^r/4")
    proof.prove_fact("M(r) == 1")
    proof.prove_fact("N == abs(c)^r", using=[])
    with proof.prove_block("abs(c*2)^r == 2^r*abs(c)^r", using=[]):
        proof.split_cases("c == 0")
        proof.prove_fact("abs(c*2) == 2*abs(c) and abs(c) > 0")


@paper.claim(
    "Example 5.4",
    statement="J(0) == 1/3 and J(r) == 2^r/3 and J(r) == 2^(r - 1)*M(r)"
    " and J(2) > (4/3)^2*M(2) and 1 - J(2)/(2*M(2)) < 1/9",
    ranges={"r": "(0, oo)"},
    define=[
        "p(x) = piecewise(1/3, abs(x) <= 1, 0)",
        "phi(z) = piecewise(1/2, abs(z) == 2, 0)",
        INCREMENT,
        MOMENT,
    ],
    expect=PROVED,
)
def prove_unimodal_extremal_example(proof: Proof) -> None:
    r"""For $X_0$ uniform on $\{-1, 0, 1\}$ and $Z = \pm 2$, let $J(r) = E|X_1 - X_0|^r$ be given by
    (D.1). The chain moves with probability $J(0) = 1/3$, and $J(r) = 2^{r-1} E|X_0|^r$. So the
    lattice analogues of Theorem 4.5 and Corollary 4.8 fail, and Theorem 5.1 is sharp for symmetric
    unimodal targets.
    """
    proof.prove_fact("M(r) == 2/3")
    proof.prove_fact("J(r) == 2^r/3", using=[])


@paper.claim(
    "Remark B.2",
    statement="2^r*A == 2^(r - 2)*M(r) and abs(c*2)^r*A == 2^(r - 2)*N",
    ranges={"r": "(0, oo)", "c": "(-oo, oo)"},
    define=[TWO_POINT_LAW, "A = sum(min(p(x)/2, p(x - 2)/2), x, -1, 1)", MOMENT, LINEAR_MOMENT],
    expect=PROVED,
)
def prove_lattice_equality_case(proof: Proof) -> None:
    r"""For $X_0 = \pm 1$ with equal probabilities, $z = 2$, $\phi = 1/2$ and $m = 0$, equality
    holds in both forms of Theorem B.1, for every $r > 0$ and every $c$.
    """
    derive_two_point_moments(proof)
    proof.prove_fact("A == 1/4")


@paper.claim(
    "Remark C.2",
    statement="2^r*(1 - D) == 2^(r - 1)*M(r) and abs(c*2)^r*(1 - D) == 2^(r - 1)*N",
    ranges={"r": "(0, oo)", "c": "(-oo, oo)"},
    define=[TWO_POINT_LAW, "D = sum(abs(p(x) - p(x - 2)), x, -1, 3)/2", MOMENT, LINEAR_MOMENT],
    expect=PROVED,
)
def prove_total_variation_equality_case(proof: Proof) -> None:
    r"""For $X_0 = \pm 1$ with equal probabilities, $z = 2$, $m = 0$ and $\chi(x) = cx$, equality
    holds in both forms of Theorem C.1, for every $r > 0$. $D$ is the total variation distance.
    """
    derive_two_point_moments(proof)
    proof.prove_fact("sum(abs(p(x) - p(x - 2)), x, -1, 3) == 1")


@paper.claim(
    "Remark C.5/minimum",
    statement="2^(r - 2)*(abs(b - 1)^r*Q^(r - 1) + abs(b)^r*P^(r - 1)) < Q^(r - 1)*P^(r - 1)",
    ranges={"P": "(0, oo)", "Q": "(0, oo)", "r": "(1, oo)"},
    assume="2^(1 - 1/(r - 1)) < Q + P",
    define=["b = Q/(Q + P)"],
    mutants=[
        Mutant("without the bound on the sum", assume=[], witness={"P": "1/2", "Q": "1/2", "r": 2})
    ],
    expect=PROVED,
)
def prove_minimum_value(proof: Proof) -> None:
    """(A.11) reverses if the sum of the two powers $P$ and $Q$ is large enough."""
    proof.give_example(P=1, Q=1, r=2)
    proof.define("w = Q^(r - 1)*P^(r - 1)")
    proof.prove_fact("(2^(1 - 1/(r - 1)))^(r - 1) < (Q + P)^(r - 1)")
    proof.prove_fact("w*2^(r - 2)/(Q + P)^(r - 1) < w")
    proof.prove_fact("abs(b - 1) == P/(Q + P)", using=[])
    proof.prove_fact(
        "2^(r - 2)*(abs(b - 1)^r*Q^(r - 1) + abs(b)^r*P^(r - 1)) == w*2^(r - 2)/(Q + P)^(r - 1)"
    )


@paper.claim(
    "Remark C.5",
    statement="L > R(b)",
    ranges={"phi": "(0, 1)", "r": "[1, 2)"},
    assume="phi != 1/2",
    define=[
        "p(n) = piecewise(phi, n == -1, 1 - phi, n == 0, 0)",
        "s = 1/(r - 1)",
        "b = piecewise(phi^s/(phi^s + (1 - phi)^s), r > 1, 0, phi < 1/2, 1)",
        "L = sum(min((1 - phi)*p(n - 1), phi*p(n)), n, -1, 0)",
        "R(t) = 2^(r - 2)*sum(abs(t + n)^r*p(n), n, -1, 0)",
    ],
    uses=["Lemma A.3/convexity", "Remark C.5/minimum"],
    mutants=[Mutant("that phi = 1/2 fails too", assume=[], witness={"phi": "1/2", "r": "3/2"})],
    expect=PROVED,
)
def prove_unequal_weights_fail(proof: Proof) -> None:
    r"""For $0 < \phi < 1$ other than $1/2$ and $1 \le r < 2$, (A.5) fails for $p_{-1} = \phi$,
    $p_0 = 1 - \phi$ and the $b$ of (A.10), which for $r = 1$ is 0 or 1.
    """
    proof.prove_fact("L == phi*(1 - phi)")
    proof.define("F(t) = 2^(r - 2)*(abs(t - 1)^r*phi + abs(t)^r*(1 - phi))")
    right_side = proof.prove_fact("R(t) == F(t)", ranges={"t": "(-oo, oo)"}, using=[])
    proof.apply_fact(right_side, t="b")
    with proof.assume_case("r == 1"):
        for case, end, weight in (("phi < 1/2", 0, "phi"), ("phi > 1/2", 1, "(1 - phi)")):
            with proof.assume_case(case):
                value = proof.prove_fact(f"b == {end}", using=[])
                proof.prove_fact(f"F(b) == F({end})", using=[value])
                proof.prove_fact(f"F({end}) == {weight}/2", using=[])
                proof.prove_fact(f"{weight}/2 < phi*(1 - phi)", using=[])
    proof.prove_fact("r > 1 and r - 1 > 0", using=[])
    proof.define("Q = phi^s", "P = (1 - phi)^s")
    proof.prove_fact("Q > 0 and P > 0 and Q + P > 0")
    proof.prove_fact("b == Q/(Q + P)")
    proof.prove_fact("F(b) == F(Q/(Q + P))")
    proof.prove_fact("s > 1")
    proof.apply_lemma("Lemma A.3/convexity", u="2*phi", v="2*(1 - phi)", s="s")
    proof.prove_fact("(2*phi)^s + (2*(1 - phi))^s > 2")
    proof.prove_fact("2^(1 - s) < Q + P")
    bound = proof.apply_lemma("Remark C.5/minimum", Q="Q", P="P")
    proof.prove_fact("F(Q/(Q + P)) < phi*(1 - phi)", using=[bound])


@paper.claim(
    "Remark C.6",
    statement="R - L == 2^(r - 3) - 1/4 and L > R and 1 - D > 2^(r - 1)*M",
    ranges={"r": "(0, 1)"},
    define=[
        "p(n) = piecewise(1/2, -1 <= n <= 0, 0)",
        "L = sum(min(p(n - 1), p(n)), n, -1, 0)/2",
        "R = 2^(r - 2)*sum(abs(n)^r*p(n), n, -1, 0)",
        "q(x) = piecewise(1/2, 0 <= x <= 1, 0)",
        "D = sum(abs(q(x) - q(x - 1)), x, 0, 2)/2",
        "M = sum(abs(x)^r*q(x), x, 0, 1)",
    ],
    mutants=[Mutant("that they fail for r = 1 too", ranges={"r": "(0, 1]"}, witness={"r": 1})],
    expect=PROVED,
)
def prove_small_order_counterexamples(proof: Proof) -> None:
    r"""For each $0 < r < 1$, Lemma C.3 fails for $p_{-1} = p_0 = 1/2$ and $b = 0$, and Theorem C.1
    fails for $X_0$ with the uniform law $q$ on $\{0, 1\}$, $z = 1$ and $m = 0$.
    """
    proof.prove_fact("L == 1/4 and D == 1/2")
    proof.prove_fact("R == 2^(r - 3)", using=[])
    proof.prove_fact("M == 1/2", using=[])
    proof.prove_fact("2^(r - 3) < 1/4 and 2^(r - 1) < 1", using=[])
    r, left_side = fmpq(1, 2), fmpq(1, 4)
    proof.note(
        r"The paper calls $2^{r-3} - 1/4$ the left side of (C.3). It is the right side less the "
        r"left.",
        witness={"r": r, "left side": left_side},
        shown=relate(left_side, "!=", power(2, r - 3) - fmpq(1, 4))[0],
    )
