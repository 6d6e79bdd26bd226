"""Theorem 4.2 and Corollary 4.3: the increment on a symmetric unimodal target, by its tail.

The increment moment is defined by (1.19). Proposition 1.6 is the step from the chain to it.
"""

from flint import fmpq

from verify import PROVED, Mutant, Proof
from verify.densities import HistogramChain
from verify.exact import compare

from .paper import paper
from .samples import Case, list_unimodal_chains
from .simulation import simulate_case

REALS, DENSITY, FUNCTION = "(-oo, oo)", "(-oo, oo) -> [0, oo)", "(-oo, oo) -> (-oo, oo)"
INTEGRABLE = "converges(integral(p(x), x, -oo, oo))"
# The value at 0 is unconstrained, so that the density may be unbounded.
UNIMODAL = "forall u in (-oo, oo): forall v in (-oo, oo): 0 < abs(u) <= abs(v) implies p(v) <= p(u)"
SYMMETRIC_STEPS = "forall z in (-oo, oo): phi(-z) == phi(z)"
TAIL = "T(y) = integral(p(x), x, -oo, -y) + integral(p(x), x, y, oo)"
OVERLAP = "Q(z) = integral(min(p(x), p(x - z)), x, -oo, oo)"
INNER_INTEGRAL = "A(z) = integral(min(p(x)*phi(-z), p(x - z)*phi(z)), x, -oo, oo)"
FOLDED = "integral(phi(z)*(z^r*Q(z)), z, 0, oo)"
INCREMENT = "integral(abs(z)^r*A(z), z, -oo, oo)"
TAIL_INTEGRAL = "integral(phi(z)*(z^r*T(z/2)), z, 0, oo)"
TAIL_MEAN = "integral(phi(z)*abs(z)^r*T(abs(z)/2), z, -oo, oo)"
NORMALISED = ["integral(p(x), x, -oo, oo) == 1", "integral(phi(z), z, -oo, oo) == 1"]
LAPLACE = {"p": "x -> exp(-abs(x))/2", "phi": "z -> exp(-abs(z)/2)/4"}
WHOLE, HALF = "integral(g(z), z, -oo, oo)", "integral(k(z), z, 0, oo)"


def compute_tail_integral(chain: HistogramChain, r: int) -> fmpq:
    """Return the right side of (4.7). The integrand is cubic on each cell for `r` = 1 and 2."""
    return chain.steps.compute_cubic_mean(
        lambda z: abs(z[0]) ** r * chain.target.outside(abs(z[0]) / 2)
    )


def evaluate_laplace_example(proof: Proof, r: int, value: str) -> None:
    """Apply Theorem 4.2 at the witness LAPLACE, whose tail integral for `r` equals `value`."""
    for fact in (
        *NORMALISED,
        UNIMODAL,
        SYMMETRIC_STEPS,
        "forall z in (0, oo): T(z/2) == exp(-z/2)",
    ):
        proof.prove_fact(fact, using=[])
    proof.prove_fact(f"integral(z^{r}*exp(-z)/4, z, 0, oo) == {value}", using=[])
    proof.prove_fact(f"{TAIL_INTEGRAL} == {value}")
    proof.apply_lemma("Theorem 4.2/half-line", r=r)
    proof.apply_lemma("Theorem 4.2", r=r)
    proof.prove_fact(f"{INCREMENT} == 2*{value}")
    if r == 2:
        proof.prove_fact("V == 2", using=[])


def express_unimodal(mode: str) -> list[str]:
    """Return the hypotheses that p has a mode at `mode`, where its value is unconstrained."""
    return [
        f"forall u in ({mode}, oo): forall v in [u, oo): p(v) <= p(u)",
        f"forall u in (-oo, {mode}): forall v in (-oo, u]: p(v) <= p(u)",
    ]


@paper.claim(
    "Theorem 4.2/congruence",
    statement="t(a) == t(b)",
    ranges={"t": "[0, oo) -> (-oo, oo)", "a": "[0, oo)", "b": "[0, oo)"},
    assume="a == b",
    expect=PROVED,
)
def prove_congruence(proof: Proof) -> None:
    """Equal arguments give equal values. This also applies to the bound of an integral."""
    proof.give_example(t=0, a=0, b=0)


@paper.claim(
    "Theorem 4.2/even",
    statement=f"(converges({WHOLE}) iff converges({HALF}))"
    f" and (converges({HALF}) implies {WHOLE} == 2*{HALF})",
    ranges={"g": FUNCTION, "k": "(0, oo) -> (-oo, oo)"},
    assume=["forall z in (0, oo): g(z) == k(z)", "forall z in (0, oo): g(-z) == k(z)"],
    expect=PROVED,
)
def prove_even_integral(proof: Proof) -> None:
    """The integral of an even function is twice that over the positive half-line."""
    proof.give_example(g=0, k=0)
    proof.define("right = integral(g(z), z, 0, oo)", "left = integral(g(z), z, -oo, 0)")
    with proof.assume_case(f"converges({HALF})"):
        proof.prove_fact(f"right == {HALF}")
        proof.prove_fact(f"integral(g(-z), z, 0, oo) == {HALF}")
        proof.prove_fact("left == integral(g(-z), z, 0, oo)")
        proof.prove_fact(f"converges({WHOLE})")
        proof.prove_fact(f"{WHOLE} == left + right")
    with proof.assume_case(f"converges({WHOLE})"):
        proof.prove_fact("converges(integral(g(z), z, 0, oo))")
        proof.prove_fact(f"converges({HALF})")


@paper.claim(
    "Theorem 4.2/half-line",
    statement="(forall z in (-oo, oo): A(z) == phi(z)*Q(z))"
    f" and (converges({INCREMENT}) iff converges({FOLDED}))"
    f" and (converges({FOLDED}) implies {INCREMENT} == 2*{FOLDED})",
    ranges={"r": "(0, oo)", "p": DENSITY, "phi": DENSITY},
    assume=[INTEGRABLE, SYMMETRIC_STEPS],
    define=[OVERLAP, INNER_INTEGRAL],
    uses=["Theorem 4.2/even"],
    mutants=[
        Mutant(
            "without the factor 2",
            statement=f"{INCREMENT} == {FOLDED}",
            define=[TAIL, OVERLAP, INNER_INTEGRAL],
            witness={**LAPLACE, "r": 1},
            steps=lambda proof: evaluate_laplace_example(proof, 1, "1/4"),
        )
    ],
    expect=PROVED,
)
def prove_half_line_formula(proof: Proof) -> None:
    r"""For symmetric steps, (1.19) is twice an integral over the positive steps, where $Q(z)$ is
    the overlap of the target and its shift by $z$.
    """
    proof.give_example(r=1, p=0, phi=0)
    proof.define("g(z) = abs(z)^r*A(z)", "k(z) = phi(z)*(z^r*Q(z))")
    with proof.prove_block("forall z in (-oo, oo): A(z) == phi(z)*Q(z)") as inner:
        proof.apply_fact(SYMMETRIC_STEPS, z="z")
        proof.prove_fact("phi(z) >= 0")
        proof.prove_fact("converges(integral(min(p(x), p(x - z)), x, -oo, oo))")
    with proof.prove_block("forall z in (0, oo): g(z) == k(z) and g(-z) == k(z)"):
        proof.apply_fact(inner, z="z")
        proof.apply_fact(inner, z="-z")
        proof.apply_fact(SYMMETRIC_STEPS, z="z")
        proof.prove_fact("Q(-z) == Q(z)")
    proof.apply_lemma("Theorem 4.2/even", g="z -> g(z)", k="z -> k(z)")


@paper.claim(
    "Theorem 4.2/overlap",
    statement="Q(z) == T(z/2)",
    ranges={"p": DENSITY, "z": "(0, oo)"},
    assume=[INTEGRABLE, UNIMODAL],
    define=[TAIL, OVERLAP],
    mutants=[
        Mutant(
            "the tail at z in place of z/2",
            statement="Q(z) == T(z)",
            witness={"p": LAPLACE["p"], "z": 2},
        )
    ],
    expect=PROVED,
)
def prove_overlap_formula(proof: Proof) -> None:
    r"""(4.9): the overlap of the target and its shift by $z$ is $P(|X_0| > z/2)$."""
    proof.give_example(p=0, z=1)
    proof.define("m(x) = min(p(x), p(x - z))")
    proof.prove_fact("converges(integral(m(x), x, -oo, oo))")
    for low, point, high, smaller, larger in (
        ("-oo", "0", "z/2", "x - z", "x"),
        ("z/2", "z", "oo", "x", "x - z"),
    ):
        spans = f"{low}, {high}", f"{low}, {point}", f"{point}, {high}"
        left, right = (
            [f"integral({body}, x, {x})" for x in spans] for body in ("m(x)", f"p({smaller})")
        )
        with proof.prove_block(f"{left[0]} == {right[0]}", using=[]):
            for whole, first, second in (left, right):
                proof.prove_fact(f"{whole} == {first} + {second}")
            for index in (1, 2):
                with proof.prove_block(f"forall x in ({spans[index]}): m(x) == p({smaller})"):
                    proof.apply_fact(UNIMODAL, u=larger, v=smaller)
                proof.prove_fact(f"{left[index]} == {right[index]}")
    proof.prove_fact("Q(z) == integral(m(x), x, -oo, z/2) + integral(m(x), x, z/2, oo)")
    proof.prove_fact("integral(p(x - z), x, -oo, z/2) == integral(p(x), x, -oo, -(z/2))")


@paper.claim(
    "Theorem 4.2",
    statement=f"(converges({INCREMENT}) iff converges({TAIL_INTEGRAL}))"
    f" and (converges({TAIL_INTEGRAL}) implies {INCREMENT} == 2*{TAIL_INTEGRAL})"
    f" and (converges({TAIL_MEAN}) iff converges({TAIL_INTEGRAL}))"
    f" and (converges({TAIL_INTEGRAL}) implies {TAIL_MEAN} == 2*{TAIL_INTEGRAL})",
    ranges={"r": "(0, oo)", "p": DENSITY, "phi": DENSITY},
    assume=[INTEGRABLE, UNIMODAL, SYMMETRIC_STEPS],
    define=[TAIL, INNER_INTEGRAL],
    uses=[
        "Theorem 4.2/overlap",
        "Theorem 4.2/half-line",
        "Theorem 4.2/even",
        "Theorem 4.2/congruence",
    ],
    mutants=[
        Mutant(
            "without the factor 2",
            statement=f"{INCREMENT} == {TAIL_INTEGRAL}",
            witness={**LAPLACE, "r": 1},
            steps=lambda proof: evaluate_laplace_example(proof, 1, "1/4"),
        )
    ],
    expect=PROVED,
)
def prove_tail_formula(proof: Proof) -> None:
    r"""On the line, let the target density $p$ be symmetric and unimodal about 0, and the step
    density $\phi$ symmetric. Let $E|X_1 - X_0|^r$ be given by (1.19), and let $T(y) = P(|X_0| >
    y)$. Then $E|X_1 - X_0|^r = 2 \int_0^\infty \phi(z) z^r T(z/2) \, dz$, which is the mean of
    $|Z|^r T(|Z|/2)$. If one of the three is infinite, all are.
    """
    proof.give_example(r=1, p=0, phi=0)
    proof.define(OVERLAP)
    overlap = proof.apply_lemma("Theorem 4.2/overlap", ranges={"z": "(0, oo)"})
    for known, other in ((FOLDED, TAIL_INTEGRAL), (TAIL_INTEGRAL, FOLDED)):
        with proof.prove_block(
            f"converges({other}) and {other} == {known}",
            assume=f"converges({known})",
            using=[overlap],
        ):
            proof.prove_fact(f"{other} == {known}")
    proof.define("k(z) = phi(z)*(z^r*T(z/2))", "g(z) = phi(z)*abs(z)^r*T(abs(z)/2)")
    with proof.prove_block("forall y in (-oo, oo): T(y) >= 0", using=[]) as tail:
        proof.prove_fact("integral(p(x), x, -oo, -y) >= 0 and integral(p(x), x, y, oo) >= 0")
    for point in ("z", "-z"):
        with proof.prove_block(f"forall z in (0, oo): g({point}) == k(z)", using=[tail]):
            proof.apply_fact(SYMMETRIC_STEPS, z="z")
            proof.prove_fact(f"abs({point}) == z")
            for y in (f"abs({point})/2", "z/2"):
                proof.apply_fact(tail, y=y)
            proof.apply_lemma(
                "Theorem 4.2/congruence", t="y -> phi(z)*y^r*T(y/2)", a=f"abs({point})", b="z"
            )
    proof.apply_lemma("Theorem 4.2/half-line")
    proof.apply_lemma("Theorem 4.2/even", g="z -> g(z)", k="z -> k(z)")
    proof.prove_fact(f"converges({INCREMENT}) iff converges({TAIL_INTEGRAL})")
    with proof.prove_block(
        f"{INCREMENT} == 2*{TAIL_INTEGRAL}", assume=f"converges({TAIL_INTEGRAL})"
    ):
        proof.prove_fact(f"converges({INCREMENT})")
    chains = list_unimodal_chains(symmetric_target=True)
    proof.instances(
        "the acceptance rule against the formula, on stepped densities, for r = 1 and 2",
        lambda case: compare(case[0].increment_moment(case[1]), "==", compute_tail_integral(*case)),
        ((chain, r) for chain in chains for r in (1, 2)),
    )
    simulate_case(proof, Case(chains[0], fmpq(1)))


@paper.claim(
    "Corollary 4.3",
    statement=f"(2*V - {INCREMENT})/2 == V - {TAIL_INTEGRAL}",
    ranges={"p": DENSITY, "phi": DENSITY},
    assume=[
        *NORMALISED,
        UNIMODAL,
        SYMMETRIC_STEPS,
        "converges(integral(abs(x)^2*p(x), x, -oo, oo))",
    ],
    define=["r = 2", TAIL, INNER_INTEGRAL, "V = integral(abs(x)^2*p(x), x, -oo, oo)"],
    uses=["Theorem 4.2", "Theorem 4.5"],
    mutants=[
        Mutant(
            "twice the integral",
            statement=f"(2*V - {INCREMENT})/2 == V - 2*{TAIL_INTEGRAL}",
            witness=LAPLACE,
            steps=lambda proof: evaluate_laplace_example(proof, 2, "1/2"),
        )
    ],
    expect=PROVED,
)
def prove_covariance_formula(proof: Proof) -> None:
    r"""In the setting of Theorem 4.2, with the finite variance $V$, the covariance (1.20) is
    $\mathrm{Cov}(X_0, X_1) = V - \int_0^\infty \phi(z) z^2 P(|X_0| > z/2) \, dz$.
    """
    proof.give_example(**LAPLACE)
    for monotone in express_unimodal("0"):
        with proof.prove_block(monotone):
            proof.apply_fact(UNIMODAL, u="u", v="v")
    proof.apply_lemma("Theorem 4.5", r=2, m=0)
    proof.apply_lemma("Theorem 4.2", r=2)
    proof.prove_fact(f"{INCREMENT} == 2*{TAIL_INTEGRAL}")
