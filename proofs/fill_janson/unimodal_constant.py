"""Remarks 4.6 and 4.9: how the constant of Theorem 4.5 compares, and that it is sharp."""

from verify import PROVED, Mutant, Proof
from verify.exact import relate
from verify.metropolis import parse_line_law

from .checks import compute_general_constant, compute_unimodal_constant, require_finite
from .paper import paper
from .tail_formula import DENSITY, INCREMENT, INNER_INTEGRAL, LAPLACE, express_unimodal
from .uniform_chains import PRIMITIVE
from .unimodal_bound import ANY_DENSITY
from .unimodal_overlap import MOMENT

LOG_POWER = ["G(r) = r*(log(r) - log(r + 1))", "slope(r) = log(r) - log(r + 1) + 1/(r + 1)"]
CONVEXITY_RANGES = {"a": "(0, oo)", "b": "(0, oo)", "t": "(0, 1)"}


@paper.claim(
    "Remark 4.6/convexity",
    statement="(a != b implies G(a) + (b - a)*slope(a) < G(b))"
    " and (a != b implies G(t*a + (1 - t)*b) < t*G(a) + (1 - t)*G(b))",
    ranges=CONVEXITY_RANGES,
    define=LOG_POWER,
    expect=PROVED,
)
def prove_log_power_convexity(proof: Proof) -> None:
    r"""$G(r) = r \log (r/(r+1))$ lies strictly above its tangents, and is strictly convex."""
    logarithm = proof.prove_fact("u != 1 implies log(u) < u - 1", ranges={"u": "(0, oo)"})
    with proof.prove_block(
        "G(x) + (y - x)*slope(x) < G(y)", ranges={"x": "(0, oo)", "y": "(0, oo)"}, assume="x != y"
    ) as tangent:
        proof.define("u = x*(y + 1)/(y*(x + 1))")
        proof.prove_fact("(u - 1)*y*(x + 1) == x - y")
        proof.prove_fact("u != 1")
        proof.apply_fact(logarithm, u="u")
        proof.prove_fact("y*log(u) < y*(u - 1)")
    proof.split_cases("a == b")
    proof.define("m = t*a + (1 - t)*b")
    proof.prove_fact("m > 0 and m != a and m != b", using=[])
    for x, y in (("a", "b"), ("m", "a"), ("m", "b")):
        proof.apply_fact(tangent, x=x, y=y)
    proof.prove_fact("t*(G(m) + (a - m)*slope(m)) < t*G(a)")
    proof.prove_fact("(1 - t)*(G(m) + (b - m)*slope(m)) < (1 - t)*G(b)")


@paper.claim(
    "Remark 4.6",
    statement="R(r) == 2*(r/(r + 1))^r and R(1) == 1"
    " and (r > 1 implies (2*r/(r + 1))^r < 2^(r - 1)) and limit(R(x), x, oo) == 2/e and 2/e < 1"
    " and (a != b implies log(R(t*a + (1 - t)*b)) < t*log(R(a)) + (1 - t)*log(R(b)))",
    ranges={"r": "(0, oo)", **CONVEXITY_RANGES},
    define=["R(r) = (2*r/(r + 1))^r/2^(r - 1)"],
    uses=["Remark 4.6/convexity"],
    expect=PROVED,
)
def prove_constant_comparison(proof: Proof) -> None:
    r"""The ratio $R(r)$ of the constants of Theorems 4.5 and 2.7 is strictly log-convex. It is 1 at
    $r = 1$, is below 1 for $r > 1$, and tends to $2/e$. So Theorem 4.5 improves on Theorem 2.7.
    """
    proof.prove_fact("R(r) == 2*(r/(r + 1))^r and R(1) == 1 and 2/e < 1")
    proof.prove_fact("r > 1 implies (2*r/(r + 1))^r < 2^(r - 1)", using=[])
    proof.prove_fact("limit(R(x), x, oo) == 2/e", using=[])
    proof.define(*LOG_POWER, "m = t*a + (1 - t)*b")
    for x in "abm":
        proof.prove_fact(f"log(R({x})) == log(2) + G({x})", using=[])
    proof.apply_lemma("Remark 4.6/convexity")
    target = parse_line_law("exponential(1)")
    at_mode = compute_unimodal_constant(2) * require_finite(target.moment(2))
    at_mean = compute_general_constant(2) * require_finite(target.variance())
    proof.note(
        "“Always an improvement” compares the two bounds about a mode. Theorem 2.7 may choose "
        "another centre, and can then be the better one. Theorem 4.5 in fact holds about any "
        "centre too, and in that form it is always at least as good.",
        witness={
            "target": "exponential(1)",
            "r": 2,
            "Theorem 4.5": at_mode,
            "Theorem 2.7": at_mean,
        },
        shown=relate(at_mean, "<", at_mode)[0],
    )


@paper.claim(
    "Remark 4.9",
    statement=f"{INCREMENT} < C*{MOMENT} and ratio == C and (r == 2 implies 1 - ratio/2 == 1/9)",
    ranges={"r": "(0, oo)", "p": DENSITY, "phi": DENSITY},
    assume=[*ANY_DENSITY, *express_unimodal("0")],
    define=[
        "m = 0",
        "C = (2*r/(r + 1))^r",
        INNER_INTEGRAL,
        "R = r + 1",
        "target(x) = piecewise(1/(2*R), -R < x < R, 0)",
        "steps(z, a, b) = piecewise(1/(2*(b - a)), a < abs(z) < b, 0)",
        "M = integral(abs(x)^r*target(x), x, -oo, oo)",
        "J(a, b) = integral(abs(z)^r*integral(min(target(x)*steps(-z, a, b),"
        " target(x - z)*steps(z, a, b)), x, -oo, oo), z, -oo, oo)",
        "ratio = limit(J(2*r - eps, 2*r + eps)/M, eps, 0+)",
    ],
    uses=["Theorem 4.5", "Remark 4.9/uniform"],
    mutants=[
        Mutant(
            "that a constant 1% larger is approached",
            statement="ratio == 1.01*C",
            witness={"r": 1, **LAPLACE},
            steps=lambda proof: proof.apply_lemma("Remark 4.9"),
        )
    ],
    expect=PROVED,
)
def prove_unimodal_constant_is_sharp(proof: Proof) -> None:
    r"""For each $r > 0$, the supremum of $E|X_1 - X_0|^r/E|X_0|^r$ over the chains of
    Theorem 4.5 with the mode 0 is $C = (2r/(r+1))^r$, and it is not attained. It is approached by
    the uniform target on $(-(r+1), r+1)$, with $|Z|$ uniform within $\varepsilon$ of $2r$. Likewise
    $1/9$ is the infimum of the correlation in Corollary 4.8.
    """
    proof.give_example(r=1, **LAPLACE)
    proof.define(PRIMITIVE, "a(eps) = 2*r - eps", "b(eps) = 2*r + eps")
    with proof.prove_block(
        "J(a(eps), b(eps))/M == (F(b(eps)) - F(a(eps)))/(b(eps) - a(eps))/(R^r/(r + 1))",
        ranges={"eps": "(0, r/(r + 1))"},
    ):
        proof.prove_fact("r/(r + 1) < r and r/(r + 1) < 1")
        proof.apply_lemma("Remark 4.9/uniform", R="R", a="a(eps)", b="b(eps)")
    proof.prove_fact("ratio == C")
    proof.prove_fact("r == 2 implies C == 16/9", using=[])
    proof.apply_lemma("Theorem 4.5", m=0)
