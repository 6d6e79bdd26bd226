"""Example 4.10(a): increments on a normal target, against those of independent draws."""

from verify import PROVED, Mutant, Proof

from .paper import paper
from .tail_formula import (
    DENSITY,
    INCREMENT,
    INNER_INTEGRAL,
    LAPLACE,
    NORMALISED,
    SYMMETRIC_STEPS,
    express_unimodal,
)
from .unimodal_constant import CONVEXITY_RANGES, LOG_POWER

RHO_HAT = "H(r) = (sqrt(2)*r/(r + 1))^r"
# The density of the distance between two independent draws, and its moments.
INDEPENDENT = ["g(z) = exp(-z^2/4)/sqrt(pi)", "D(t) = integral(z^t*g(z), z, 0, oo)"]
GAMMA_MOMENT = "B(t) = 2^t*gamma((t + 1)/2)/sqrt(pi)"


@paper.claim(
    "Example 4.10/moments",
    statement="D(t) == B(t)",
    ranges={"t": "(-1, oo)"},
    define=[*INDEPENDENT, GAMMA_MOMENT],
    expect=PROVED,
)
def prove_independent_moments(proof: Proof) -> None:
    r"""The absolute moments of $X_0^* - X_0$, which is normal with variance 2."""
    proof.prove_fact("D(t) == B(t)")


@paper.claim(
    "Example 4.10/minimum",
    statement="exists m in [0.61445, 0.61455]:"
    " 0.68335 < H(m) < 0.68345 and (forall y in (0, oo): H(m) <= H(y))",
    define=[RHO_HAT],
    uses=["Remark 4.6/convexity"],
    expect=PROVED,
)
def prove_bound_minimum(proof: Proof) -> None:
    r"""The bound $\hat\rho$ has its minimum of about 0.6834 at about $r = 0.6145$."""
    proof.define(*LOG_POWER)
    root = proof.prove_fact("exists m in [0.61445, 0.61455]: 0 == log(2)/2 + slope(m)")
    proof.obtain_witness(root)
    proof.give_witness(m="m")
    with proof.prove_block("forall y in (0, oo): H(m) <= H(y)"):
        with proof.assume_case("y == m"):
            proof.prove_fact("H(y) == H(m)", using=[])
        proof.apply_lemma("Remark 4.6/convexity", a="m", b="y", t="1/2")
        proof.prove_fact("(y - m)*(log(2)/2 + slope(m)) == 0")
        proof.prove_fact("m*log(2)/2 + G(m) <= y*log(2)/2 + G(y)")
        proof.prove_fact("exp(m*log(2)/2 + G(m)) <= exp(y*log(2)/2 + G(y))")
    proof.prove_fact("0.68335 < H(m) < 0.68345", using=[])


@paper.claim(
    "Example 4.10/a",
    statement="J/D(r) <= H(r)"
    " and (a != b implies log(H(t*a + (1 - t)*b)) < t*log(H(a)) + (1 - t)*log(H(b)))"
    " and limit(H(x), x, 0+) == 1 and limit(H(x)/(2^(x/2)/e), x, oo) == 1"
    " and H(sqrt(2) + 1) == 1 and (H(r) < 1 iff r < sqrt(2) + 1)"
    " and (exists m in [0.61445, 0.61455]:"
    " 0.68335 < H(m) < 0.68345 and (forall y in (0, oo): H(m) <= H(y)))",
    ranges={"r": "(0, oo)", "phi": DENSITY, **CONVEXITY_RANGES},
    assume=[NORMALISED[1], SYMMETRIC_STEPS],
    define=[
        RHO_HAT,
        "p(x) = exp(-x^2/2)/sqrt(2*pi)",
        INNER_INTEGRAL,
        f"J = {INCREMENT}",
        *INDEPENDENT,
    ],
    uses=["Example 4.10/minimum", "Example 4.10/moments", "Theorem 4.5", "Remark 4.6/convexity"],
    mutants=[
        Mutant(
            "a bound below 1 up to r = 2.42",
            statement="H(r) < 1 iff r < 2.42",
            witness={"r": "2.419", "a": 1, "b": 1, "t": "1/2", "phi": LAPLACE["phi"]},
        )
    ],
    expect=PROVED,
)
def prove_bound_for_any_steps(proof: Proof) -> None:
    r"""For a standard normal target and a symmetric step density $\phi$, let
    $J = E|X_1 - X_0|^r$ be given by (1.19). For an independent copy $X_0^*$, the difference
    $X_0^* - X_0$ is normal with variance 2, and has the absolute moment $D(r)$. Then
    $\rho(r) = J/D(r)$ is at most $\hat\rho(r) = H(r)$. This bound is log-convex, tends to 1 as
    $r \to 0$, and has its minimum of about 0.6834 at about $r = 0.6145$. It is 1 at
    $r = \sqrt{2} + 1$, is below 1 exactly before that, and is asymptotic to $2^{r/2}/e$.
    """
    proof.give_example(r=1, a=1, b=1, t="1/2", phi=LAPLACE["phi"])
    proof.define(*LOG_POWER, GAMMA_MOMENT, "c = t*a + (1 - t)*b")
    with proof.prove_block("J/D(r) <= H(r)"):
        proof.prove_fact(NORMALISED[0])
        proof.prove_fact("integral(abs(x)^r*p(x), x, -oo, oo) == B(r)/2^(r/2)", using=[])
        for monotone in express_unimodal("0"):
            with proof.prove_block(monotone, using=[]):
                proof.prove_fact("u^2 <= v^2")
        proof.apply_lemma("Theorem 4.5", p="x -> p(x)", m=0)
        proof.apply_lemma("Example 4.10/moments", t="r")
        proof.prove_fact("J < (2*r/(r + 1))^r*(B(r)/2^(r/2))")
        proof.prove_fact("J/B(r) <= H(r)")
    for x in "abc":
        proof.prove_fact(f"log(H({x})) == {x}*log(2)/2 + G({x})", using=[])
    proof.prove_fact("limit(H(x), x, 0+) == 1", using=[])
    proof.prove_fact("limit(H(x)/(2^(x/2)/e), x, oo) == 1", using=[])
    proof.prove_fact("H(sqrt(2) + 1) == 1", using=[])
    with proof.prove_block("H(r) < 1 iff r < sqrt(2) + 1", using=[]):
        with proof.assume_case("r < sqrt(2) + 1"):
            proof.prove_fact("sqrt(2)*r/(r + 1) < 1")
            proof.prove_fact("H(r) < 1^r")
        proof.prove_fact("1 <= sqrt(2)*r/(r + 1)")
        proof.prove_fact("1^r <= H(r)")
    proof.apply_lemma("Remark 4.6/convexity")
    proof.apply_lemma("Example 4.10/minimum")
