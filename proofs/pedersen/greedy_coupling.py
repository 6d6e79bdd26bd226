"""Lemma 21: with single sites and greedy couplings, α is the usual Dobrushin coefficient."""

from verify import PROVED, Mutant, Proof

from .paper import paper

_MARGINALS = [
    "forall c in 1..q: sum(psi(c, e), e, 1, q) == mu(c)",
    "forall e in 1..q: sum(psi(c, e), c, 1, q) == nu(e)",
    "sum(mu(c), c, 1, q) == 1",
    "sum(nu(c), c, 1, q) == 1",
]
_SAME_COUNTS = "forall c in 1..q: t(c) >= 0 and u(c) == t(c)*neq(c, 1) and v(c) == t(c)*neq(c, 2)"
_GREEDY = "forall c in 1..q: psi(c, c) == min(mu(c), nu(c))"


@paper.claim(
    "Lemma 21",
    statement="rho == sum(abs(mu(c) - nu(c)), c, 1, q)/2",
    ranges={
        "q": "1..oo",
        **dict.fromkeys(["mu", "nu"], "1..q -> [0, 1]"),
        "psi": "1..q -> 1..q -> [0, 1]",
    },
    assume=[*_MARGINALS, _GREEDY],
    define="rho = sum(sum(psi(c, e)*neq(c, e), e, 1, q), c, 1, q)",
    uses=["Lemma 13/excluded-colour"],
    expect=PROVED,
    mutants=[
        Mutant(
            "any coupling will do",
            assume=_MARGINALS,
            witness={"q": 2, "mu": "1/2", "nu": "1/2", "psi": "1/4"},
        )
    ],
)
def prove_single_site_influence(proof: Proof) -> None:
    r"""Let a block be one site $j$, whose new spin has the laws $\mu$ and $\nu$ in the two copies.
    If their coupling $\psi$ gives both the spin $c$ with probability $\min(\mu(c), \nu(c))$, they
    disagree with probability equal to the total variation distance. This holds for each pair of
    configurations, so the maxima $\rho^j_{i,j}$ and $\hat{\rho}_{i,j}$ over the pairs are equal."""
    proof.give_example(q=1, mu=1, nu=1, psi=1)
    excess = proof.prove_fact(
        "x - min(x, y) == (abs(x - y) + x - y)/2", ranges={"x": "[0, 1]", "y": "[0, 1]"}
    )
    with proof.prove_block(
        "sum(psi(c, e)*neq(c, e), e, 1, q) == (abs(mu(c) - nu(c)) + mu(c) - nu(c))/2",
        ranges={"c": "1..q"},
    ):
        proof.apply_fact(excess, x="mu(c)", y="nu(c)")
        proof.apply_fact(_MARGINALS[0], c="c")
        proof.apply_fact(_GREEDY, c="c")
        proof.apply_lemma("Lemma 13/excluded-colour", t=1, f="e -> psi(c, e)", x="c")
    proof.prove_fact(
        "2*rho == sum(abs(mu(c) - nu(c)), c, 1, q) + sum(mu(c), c, 1, q) - sum(nu(c), c, 1, q)"
    )


@paper.claim(
    "Lemma 21/one-colour",
    statement="sum(max(0, v(c)/d_2 - u(c)/d_1), c, 1, q) == u(2)/d_1",
    ranges={
        "q": "2..oo",
        "d_2": "(0, oo)",
        "d_1": "[d_2, oo)",
        **dict.fromkeys("tuv", "1..q -> (-oo, oo)"),
    },
    assume=[_SAME_COUNTS, "sum(u(c), c, 1, q) == d_1", "sum(v(c), c, 1, q) == d_2"],
    uses=["Lemma 13/excluded-colour"],
    expect=PROVED,
    mutants=[
        Mutant(
            "the first copy has fewer choices",
            ranges={"d_1": "(0, oo)"},
            witness={
                "q": 3,
                "d_1": 3,
                "d_2": 4,
                "t": "c -> 4 - c",
                "u": "c -> (4 - c)*neq(c, 1)",
                "v": "c -> (4 - c)*neq(c, 2)",
            },
        )
    ],
)
def prove_distance_by_one_colour(proof: Proof) -> None:
    r"""Let $u$ and $v$ count the choices of $D_1$ and $D_2$ that give a site each colour. If they
    differ only in the colour that each copy rules out, and $d_1 \ge d_2$, then the distance between
    the site's two laws is the probability of colour 2 in $D_1$."""
    proof.give_example(q=2, d_1=1, d_2=1, t=1, u="c -> c - 1", v="c -> 2 - c")
    with proof.prove_block(
        "max(0, v(c)/d_2 - u(c)/d_1) == v(c)/d_2 - u(c)*neq(c, 2)/d_1", ranges={"c": "1..q"}
    ):
        with proof.prove_block(
            "max(0, x*z/d_2 - x*y/d_1) == x*z/d_2 - x*y*z/d_1",
            ranges={"x": "[0, oo)", "y": "[0, 1]", "z": "0..1"},
        ) as excess:
            with proof.assume_case("z <= 0"):
                proof.prove_fact("z == 0")
                proof.prove_fact("x*z/d_2 - x*y/d_1 <= 0")
                proof.prove_fact("max(0, x*z/d_2 - x*y/d_1) == 0")
            proof.prove_fact("z == 1")
            proof.prove_fact("y/d_1 <= 1/d_2")
            proof.prove_fact("x*z/d_2 - x*y/d_1 >= 0")
        proof.apply_fact(_SAME_COUNTS, c="c")
        proof.apply_fact(excess, x="t(c)", y="neq(c, 1)", z="neq(c, 2)")
    proof.prove_fact(
        "sum(max(0, v(c)/d_2 - u(c)/d_1), c, 1, q) == "
        "sum(v(c), c, 1, q)/d_2 - sum(1*u(c)*neq(c, 2), c, 1, q)/d_1"
    )
    proof.apply_lemma("Lemma 13/excluded-colour", t=1, f="u", x=2)
