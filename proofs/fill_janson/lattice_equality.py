"""Example 5.3: lattice chains that meet the general bound."""

from verify import PROVED, Mutant, Proof

from .paper import paper
from .series_lemmas import COIN, NONNEGATIVE, OVERLAP, SEQUENCE

IS_ON_TWO_POINTS = "(forall x in 2..oo: p(x) == 0) and (forall x in -oo..-1: p(x) == 0)"
IS_MATCHED = "phi(-1) == p(0) and phi(1) == p(1)"


@paper.claim(
    "Example 5.3/independence",
    statement="alpha(0, 1) == alpha(1, 0) == 1 and alpha(0, -1) == alpha(1, 2) == 0",
    ranges={"m": "(0, 1)"},
    define=[
        "p(x) = piecewise(1 - m, x == 0, m, x == 1, 0)",
        "phi(z) = piecewise(1 - m, z == -1, m, z == 1, 0)",
        "alpha(x, y) = min(1, p(y)*phi(x - y)/(p(x)*phi(y - x)))",
    ],
    expect=PROVED,
)
def prove_acceptance_probabilities(proof: Proof) -> None:
    r"""If $X_0 \in \{0, 1\}$ and $Z$ has the law of $2 X_0 - 1$, the rule (1.1) accepts just the
    steps within $\{0, 1\}$. So $X_1 = (Z + 1)/2$, an independent copy of $X_0$.
    """


@paper.claim(
    "Example 5.3/support",
    statement="sum(g(x), x, -oo, oo) == g(0) + g(1)",
    ranges={"g": "-oo..oo -> (-oo, oo)"},
    assume=IS_ON_TWO_POINTS.replace("p(", "g("),
    mutants=[
        Mutant("without one term", statement="sum(g(x), x, -oo, oo) == g(0)", witness={"g": COIN})
    ],
    expect=PROVED,
)
def prove_two_term_sum(proof: Proof) -> None:
    """The sum of a sequence that vanishes outside 0 and 1."""
    proof.give_example(g=COIN)
    proof.prove_fact("sum(g(x), x, -oo, -1) == 0 and sum(g(x), x, 2, oo) == 0")
    proof.prove_fact("sum(g(x), x, 0, 1) == g(0) + g(1)")
    proof.prove_fact("sum(g(x), x, 0, oo) == sum(g(x), x, 0, 1) + sum(g(x), x, 2, oo)")
    proof.prove_fact("sum(g(x), x, -oo, oo) == sum(g(x), x, -oo, -1) + sum(g(x), x, 0, oo)")


@paper.claim(
    "Example 5.3/two-points",
    statement="min(q*s, p*t) == V iff s == p and t == q",
    ranges=dict.fromkeys("qst", NONNEGATIVE),
    assume=["q <= 1", "s + t <= 1", "V > 0"],
    define=["p = 1 - q", "V = abs(0 - q)^2*p + abs(1 - q)^2*q"],
    expect=PROVED,
)
def prove_two_point_equality(proof: Proof) -> None:
    """Example 5.3 for the masses $p$ at 0 and $q$ at 1, and the step probabilities $s$ and $t$."""
    proof.give_example(q="1/2", s=0, t=0)
    proof.prove_fact("V == p*q")
    proof.split_cases("q == 1", "q == 0")
    proof.prove_fact("0 < q < 1")
    proof.prove_fact("q*p <= q*s iff p <= s")
    proof.prove_fact("p*q <= p*t iff q <= t")


@paper.claim(
    "Example 5.3",
    statement=f"J == 2*V iff {IS_ON_TWO_POINTS} and {IS_MATCHED}",
    ranges={"m": "(0, 1]", "p": SEQUENCE, "phi": "-1..1 -> [0, oo)"},
    assume=[
        "sum(p(x), x, -oo, oo) == 1",
        "sum(x*p(x), x, -oo, oo) == m",
        "V > 0",
        "phi(-1) + phi(0) + phi(1) == 1",
    ],
    define=[
        OVERLAP,
        "J = A(-1) + A(1)",
        "V = sum(abs(x - m)^2*p(x), x, -oo, oo)",
    ],
    uses=[
        "Lemma A.3/unit-interval",
        "Example 5.3/support",
        "Example 5.3/two-points",
        "Example 5.3/independence",
    ],
    mutants=[
        Mutant(
            "equality when Z has the law of 1 - 2X",
            statement=f"{IS_ON_TWO_POINTS} and phi(-1) == p(1) and phi(1) == p(0) implies J == 2*V",
            witness={
                "m": "1/3",
                "p": "x -> piecewise(2/3, x == 0, 1/3, x == 1, 0)",
                "phi": "z -> piecewise(2/3, z == 1, 1/3, z == -1, 0)",
            },
        )
    ],
    expect=PROVED,
)
def prove_uncorrelated_chains(proof: Proof) -> None:
    r"""Let the target $p$ on the integers have a finite nonzero variance $V$ and a mean in $(0,
    1]$, and let the step $Z$ lie in $\{-1, 0, 1\}$. By (D.1), $J = E(X_1 - X_0)^2$. Equality holds
    in (5.1), and the correlation is 0, exactly when $X_0 \in \{0, 1\}$ and $Z$ has the law of $2
    X_0 - 1$.
    """
    proof.give_example(m="1/2", p=COIN, phi="z -> 1/3")
    proof.define(
        "s = phi(-1)",
        "t = phi(1)",
        "f(x) = min(p(x)*s, p(x - 1)*t)",
        "g(x) = min((1 - s)*p(x - 1), s*p(x))",
        "v(x) = abs(x - m)^2*p(x)",
    )
    proof.prove_fact("s >= 0 and t >= 0 and phi(0) >= 0 and p(0) >= 0 and p(1) >= 0")
    with proof.prove_block(f"A(1) <= V and (A(1) == V implies {IS_ON_TWO_POINTS})"):
        proof.prove_fact("sum(abs(1 - m + n)^2*p(n + 1), n, -oo, oo) == V")
        proof.apply_lemma("Lemma A.3/unit-interval", r=2, phi="s", b="1 - m", p="n -> p(n + 1)")
        proof.prove_fact(
            "sum(g(x), x, -oo, oo) == sum(min((1 - s)*p(n - 1 + 1), s*p(n + 1)), n, -oo, oo)"
        )
        with proof.prove_block("forall x in -oo..oo: 0 <= f(x) <= g(x)", using=[]):
            proof.prove_fact("p(x) >= 0 and p(x - 1) >= 0 and s >= 0 and t >= 0 and phi(0) >= 0")
            proof.prove_fact("p(x - 1)*t <= p(x - 1)*(1 - s)")
        proof.prove_fact("A(1) <= sum(g(x), x, -oo, oo)")
        with proof.assume_case("A(1) == V"):
            proof.prove_fact(
                "(forall n in 1..oo: p(n + 1) == 0) and (forall n in -oo..-2: p(n + 1) == 0)"
            )
            proof.prove_fact(IS_ON_TWO_POINTS)
    with proof.prove_block("J == 2*A(1)"):
        proof.prove_fact("sum(f(x + 1), x, -oo, oo) == A(1)")
        proof.prove_fact("A(-1) == sum(f(x + 1), x, -oo, oo)")
    with proof.assume_case(IS_ON_TWO_POINTS):
        for body, value in (
            ("p(x)", "p(0) + p(1)"),
            ("x*p(x)", "p(1)"),
            ("v(x)", "v(0) + v(1)"),
            ("f(x)", "f(1)"),
        ):
            with proof.prove_block(f"sum({body}, x, -oo, oo) == {value}", using=[]):
                if body == "f(x)":
                    proof.prove_fact("p(-1) == 0 and p(0)*s >= 0")
                proof.apply_lemma("Example 5.3/support", g=f"x -> {body}")
        proof.prove_fact("m == p(1) and p(0) == 1 - p(1)")
        proof.prove_fact("V == abs(0 - p(1))^2*(1 - p(1)) + abs(1 - p(1))^2*p(1)")
        proof.prove_fact("A(1) == min(p(1)*s, (1 - p(1))*t)")
        proof.apply_lemma("Example 5.3/two-points", q="p(1)")
