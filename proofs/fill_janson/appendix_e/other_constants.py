"""s(r) beside the constants for continuous and for arbitrary targets: Remarks E.6 and E.19(b)."""

from itertools import product

from flint import fmpq

from verify import ARGUED, REFUTED, Mutant, Proof
from verify.exact import compare, holds, power, rational
from verify.metropolis import LatticeChain

from ..paper import paper
from .chains import compute_moment_ratio
from .definitions import claim, compare_with_target


@claim(
    "Remark E.6/a",
    statement="C(r) <= s(r) <= 2^(r - 1)",
    ranges={"r": "(0, oo)"},
    uses=["Theorem E.1/up-to-one"],
    expect=REFUTED,
    consequence=r"Nothing else is affected: (E.13) holds for $r \ge 1$, and no proof uses it.",
)
def refute_printed_bounds(proof: Proof) -> None:
    """(E.13), which is stated for every $r > 0$."""
    proof.give_counterexample(r="1/2", why="$s(r) = 1$ exceeds $2^{r-1}$ for any $r < 1$")
    proof.apply_lemma("Theorem E.1/up-to-one")


@claim(
    "Remark E.6/a/corrected",
    statement="C(r) <= s(r) <= max(1, 2^(r - 1))",
    ranges={"r": "(0, oo)"},
    uses=[
        "Theorem E.1/up-to-one",
        "Theorem E.1/g-below",
        "Theorem E.1/maximiser",
        "Lemma E.5/lower-bound",
        "Lemma E.5/step",
        "Lemma E.8/tangent",
    ],
    mutants=[
        Mutant(
            "the printed upper bound",
            statement="s(r) <= 2^(r - 1)",
            **compare_with_target(1, r="0.999"),
        )
    ],
)
def prove_bounds_on_s(proof: Proof) -> None:
    """(E.13), with the upper bound 1 for $r < 1$."""
    proof.note(
        r"The paper takes the upper bound from Theorem 5.1, which needs $r \ge 2$. The proof here "
        r"also covers $1 \le r < 2$."
    )
    with proof.assume_case("r <= 1"):
        proof.prove_fact("C(r) <= 1")
        proof.apply_lemma("Theorem E.1/up-to-one")
        proof.prove_fact("s(r) <= max(1, 2^(r - 1))")
    with proof.prove_block("C(r) <= s(r)"):
        for k, end in ((2, "2"), (3, "3.3")):
            with proof.assume_case(f"r <= {end}"):
                proof.prove_fact(f"C(r) <= g({k}, r)")
                proof.apply_lemma("Lemma E.5/lower-bound", k=k)
        proof.prove_fact("r/1.1 <= ceil(r/1.1) < r/1.1 + 1")
        proof.prove_fact("ceil(r/1.1) >= 4")
        proof.apply_lemma("Theorem E.1/g-below", m="ceil(r/1.1)")
        proof.apply_lemma("Lemma E.5/lower-bound", k="ceil(r/1.1)")
    proof.obtain_witness(proof.apply_lemma("Theorem E.1/maximiser"))
    with proof.prove_block("g(n, r) <= 2^(r - 1)"):
        for end in ("n", "n - 1"):
            proof.apply_lemma("Lemma E.8/tangent", x=end, z="n - 1/2", p="r")
            proof.apply_lemma("Lemma E.5/step", k=end)
        proof.prove_fact("S(n - 2, r) >= 0")
        proof.prove_fact("2*(n - 1/2)^r <= S(n, r)")
    proof.prove_fact("s(r) <= max(1, 2^(r - 1))")


@claim(
    "Remark E.6/limits",
    statement="limit(C(r)/2^r, r, oo) == exp(-1) and limit(s(r)/2^r, r, oo) == 2*sqrt(3)/9"
    " and limit(2^(r - 1)/2^r, r, oo) == 1/2"
    " and 0.3675 < exp(-1) < 0.3685 and 0.3845 < 2*sqrt(3)/9 < 0.3855"
    " and 0.735 < 2/exp(1) < 0.745 and 0.765 < 4*sqrt(3)/9 < 0.775"
    " and 1.045 < 2*exp(1)*sqrt(3)/9 < 1.055",
    uses=["Corollary E.12"],
    mutants=[Mutant("1.04 for 1.05", statement="1.035 < 2*exp(1)*sqrt(3)/9 < 1.045")],
)
def prove_limits_compared(proof: Proof) -> None:
    """The three constants over $2^r$, and their ratios 0.74, 0.77 and 1.05."""
    proof.note(r"The remark prints $E|X_1 - X_0|$ for $E|X_1 - X_0|^r$.")
    proof.prove_fact("limit(C(r)/2^r, r, oo) == exp(-1) and limit(2^(r - 1)/2^r, r, oo) == 1/2")
    proof.apply_lemma("Corollary E.12")


_LOG_CONVEX = (
    "forall u, v in (0, 1]: forall w in [0, 1]:"
    " log(C(w*u + (1 - w)*v)) <= w*log(C(u)) + (1 - w)*log(C(v))"
)


@claim(
    "Remark E.6/b",
    statement=f"({_LOG_CONVEX}) and C(1) == 1 and limit(C(r), r, 0+) == 1"
    " and (forall r in (0, 1]: C(r) > 0.785) and C(0.302) < 0.795"
    " and (forall r in (0, 0.295]: C(r) > C(0.302)) and (forall r in [0.305, 1]: C(r) > C(0.302))",
    mutants=[
        Mutant(
            "a least value of 0.80",
            statement="C(r) > 0.795",
            ranges={"r": "(0, 1]"},
            witness={"r": "0.3"},
        )
    ],
)
def prove_shrinkage_below_one(proof: Proof) -> None:
    r"""On $(0, 1]$, $(2r/(r+1))^r$ is log-convex. It is 1 at $r = 1$ and in the limit $r \to 0$,
    and its least value is about 0.79, at $r \approx 0.30$.
    """
    logarithm = proof.prove_fact("log(t) <= t - 1", ranges={"t": "(0, oo)"})
    with proof.prove_block(
        "log(C(z)) + (log(2*z/(z + 1)) + 1/(z + 1))*(x - z) <= log(C(x))",
        ranges={"x": "(0, oo)", "z": "(0, oo)"},
    ) as tangent:
        proof.apply_fact(logarithm, t="z*(x + 1)/(x*(z + 1))")
    with proof.prove_block(_LOG_CONVEX):
        proof.define(
            "z = w*u + (1 - w)*v", "T(x) = log(C(z)) + (log(2*z/(z + 1)) + 1/(z + 1))*(x - z)"
        )
        with proof.prove_block("z > 0"), proof.assume_case("w > 0"):
            proof.prove_fact("w*u > 0")
        proof.apply_fact(tangent, x="u", z="z")
        proof.prove_fact("w*T(u) <= w*log(C(u))")
        proof.apply_fact(tangent, x="v", z="z")
        proof.prove_fact("(1 - w)*T(v) <= (1 - w)*log(C(v))")


@claim(
    "Remark E.19/b/integers",
    statement="sum(z^r*min(p(x), p(x + z)), x, -oo, oo)"
    " <= 2^(r - 1)*sum(abs(x)^r*p(x), x, -oo, oo)",
    ranges={"r": "[1, oo)", "z": "1..oo", "p": "-oo..oo -> [0, oo)"},
    assume="converges(sum(abs(x)^r*p(x), x, -oo, oo))",
    uses=["Lemma E.8/tangent"],
    mutants=[
        Mutant(
            "1% smaller",
            statement="sum(z^r*min(p(x), p(x + z)), x, -oo, oo)"
            " <= 0.99*2^(r - 1)*sum(abs(x)^r*p(x), x, -oo, oo)",
            witness={"r": 2, "z": 2, "p": "x -> piecewise(1/2, x == 1 or x == -1, 0)"},
        )
    ],
)
def prove_bound_on_integers(proof: Proof) -> None:
    r"""The upper bound of (E.98), for any target $p$ on the integers and the steps $\pm z$."""
    proof.give_example(r=1, z=1, p=0)
    proof.define("c = 2^(r - 1)", "L(x) = max(0, -x)^r*p(x)", "R(x) = max(0, x)^r*p(x)")
    proof.define("m(x) = z^r*min(p(x), p(x + z))")
    with proof.prove_block(
        "(u + v)^r <= c*(u^r + v^r)", ranges={"u": "[0, oo)", "v": "[0, oo)"}
    ) as convex:
        proof.prove_fact("c >= 1")
        for zero, other in ("uv", "vu"):
            with proof.assume_case(f"{zero} <= 0"):
                proof.prove_fact(f"(u + v)^r <= {other}^r", using=[])
                proof.prove_fact(f"(c - 1)*{other}^r >= 0 and c*{zero}^r >= 0")
        for end in "uv":
            proof.apply_lemma("Lemma E.8/tangent", x=end, z="(u + v)/2", p="r")
        proof.prove_fact("2*((u + v)/2)^r <= u^r + v^r")
    with proof.prove_block("forall x in -oo..oo: 0 <= m(x) <= c*L(x) + c*R(x + z)"):
        proof.define("u = max(0, -x)", "v = max(0, x + z)", "w = min(p(x), p(x + z))")
        proof.prove_fact("p(x) >= 0 and p(x + z) >= 0")
        proof.prove_fact("z <= u + v and 0 <= w <= p(x) and w <= p(x + z)")
        proof.prove_fact("z^r <= (u + v)^r")
        proof.apply_fact(convex, u="u", v="v")
        proof.prove_fact("z^r <= c*(u^r + v^r)")
        proof.prove_fact("z^r*w <= c*(u^r + v^r)*w")
        proof.prove_fact("c*u^r*(p(x) - w) >= 0 and c*v^r*(p(x + z) - w) >= 0")
    with proof.prove_block(
        "forall x in -oo..oo: L(x) >= 0 and R(x) >= 0 and L(x) + R(x) == abs(x)^r*p(x)", using=[]
    ):
        proof.prove_fact("p(x) >= 0")
        proof.split_cases("x >= 0")
    proof.define("S_L = sum(L(x), x, -oo, oo)", "S_R = sum(R(x), x, -oo, oo)")
    proof.prove_fact("converges(sum(L(x), x, -oo, oo)) and converges(sum(R(x), x, -oo, oo))")
    proof.prove_fact("sum(abs(x)^r*p(x), x, -oo, oo) == S_L + S_R")
    proof.prove_fact("sum(R(x + z), x, -oo, oo) == S_R", using=[])
    proof.prove_fact("sum(c*L(x) + c*R(x + z), x, -oo, oo) == c*S_L + c*sum(R(x + z), x, -oo, oo)")
    proof.prove_fact("sum(m(x), x, -oo, oo) <= sum(c*L(x) + c*R(x + z), x, -oo, oo)")


@paper.claim(
    "Remark E.19/b/any-target",
    expect=ARGUED,
    uses=["Remark E.19/b/integers"],
    mutants=[Mutant("1% smaller", factor="0.99")],
)
def bound_any_target(proof: Proof, factor: str = "1") -> None:
    r"""(E.98): for $r \ge 1$, the supremum of $E|X_1 - X_0|^r / E|X_0|^r$ over all targets on the
    line or the integers is $2^{r-1}$, whose slope at $r = 1$ is $\ln 2 \approx 0.693$.
    """
    proof.assume("The steps are symmetric, as in the rest of Appendix E.")
    skewed = LatticeChain({0: 9, 1: 1}, {-1: 9, 1: 1})
    proof.note(
        r"The remark cites Theorem 2.1, which allows any steps but needs $r \ge 2$. For $r < 2$ "
        r"its bound fails: the target $(1-p, p)$ on $0, 1$, with step $+1$ with probability $p$ "
        r"and $-1$ otherwise, has the ratio $2(1-p)$. Without symmetry the supremum does not tend "
        r"to 1.",
        witness={"r": "3/2", "p": "1/10", "ratio": compute_moment_ratio(skewed, "3/2")},
        shown=compare(compute_moment_ratio(skewed, "3/2"), ">", power(2, "1/2")),
    )
    proof.argue(
        r"For steps $\pm z$, $E|X_1 - X_0|^r$ is the sum or integral of "
        r"$z^r \min(\pi(x), \pi(x+z))$. Remark E.19/b/integers bounds the sum, term by term. The "
        r"same bound integrates on the line, and both sides are linear in the law of the steps."
    )
    proof.argue(
        r"The target $\pm 1$ with steps $\pm 2$ attains the bound, and narrow densities around "
        r"these points come as near as one likes, as in Remark 2.4."
    )
    proof.prove_fact("limit((2^(r - 1) - 1)/(r - 1), r, 1+) == log(2) and 0.6925 < log(2) < 0.6935")

    def is_bounded(case: tuple[tuple[int, ...], int, fmpq]) -> bool:
        weights, z, r = case
        chain = LatticeChain(dict(enumerate(weights, -2)), {-z: 1, z: 1})
        return holds(compute_moment_ratio(chain, r), "<=", rational(factor) * power(2, r - 1))

    proof.instances(
        r"four targets on $-2, \dots, 2$, steps $\pm 1$ to $\pm 4$, and $r = 1, 1.1, 1.5$",
        is_bounded,
        product(
            [(0, 100, 0, 101, 0), (5, 1, 1, 1, 4), (1, 0, 9, 3, 2), (1, 2, 3, 4, 5)],
            range(1, 5),
            map(rational, ("1", "1.1", "1.5")),
        ),
    )
