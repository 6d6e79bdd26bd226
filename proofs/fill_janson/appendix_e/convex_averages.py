"""The function h(t, a; r), and why f1 decreases in k."""

from itertools import product

from verify import Highlight, Mutant, Proof

from .definitions import DEFINITIONS, claim

_H = (
    "h(t, a, r) = (1 + (3 + a)*t)^r*((1 + (2 + a)*t)^(r + 1) - (1 + a*t)^(r + 1))"
    " - (1 + (1 + a)*t)^r*((1 + (4 + a)*t)^(r + 1) - (1 + (2 + a)*t)^(r + 1))"
)
_U = "U(k, r) = (k + 1)^r*(2*k + 1)^(r + 1)/((2*k + 3)^(r + 1) - (2*k + 1)^(r + 1))"

_CONVEX = (
    "forall p, q in (-b, b): forall w in [0, 1]: psi(w*p + (1 - w)*q) <= w*psi(p) + (1 - w)*psi(q)"
)


@claim(
    "Lemma E.7/reflection",
    statement="integral(F(-x), x, -1, 1) == integral(F(x), x, -1, 1)",
    ranges={"F": "(-1, 1) -> (-oo, oo)"},
    assume="converges(integral(F(x), x, -1, 1))",
)
def prove_reflection(proof: Proof) -> None:
    """An integral over a symmetric range does not change under reflection."""
    proof.give_example(F=0)


@claim(
    "Lemma E.7",
    statement="Psi(u) <= Psi(v)",
    ranges={"b": "(0, oo)", "psi": "(-b, b) -> (-oo, oo)", "u": "[0, b)", "v": "(u, b)"},
    assume=_CONVEX,
    uses=["Lemma E.7/reflection"],
    define=["Psi(t) = integral(psi(x*t), x, -1, 1)/2"],
    mutants=[
        Mutant(r"any $\psi$", assume=[], witness={"b": 2, "psi": "z -> -z^2", "u": 0, "v": 1})
    ],
)
def prove_averages_increase(proof: Proof) -> None:
    r"""The average (E.14) of a convex function is nondecreasing in $\tau \in [0, b)$."""
    proof.give_example(b=2, psi=0, u=0, v=1)
    proof.prove_fact("v > 0")
    proof.define("chord(c, z) = (1 + c)/2*psi(z) + (1 - c)/2*psi(-z)")
    with proof.prove_block(
        "psi(c*z) <= chord(c, z)", ranges={"z": "(-b, b)", "c": "[-1, 1]"}
    ) as below:
        proof.apply_fact(_CONVEX, p="z", q="-z", w="(1 + c)/2")
    with proof.prove_block("-b < x*t < b", ranges={"t": "[0, b)", "x": "[-1, 1]"}) as inside:
        proof.prove_fact("x*t <= 1*t and -x*t <= 1*t")
    for t in "uv":
        proof.define(f"M_{t} = 2*abs(psi(0)) + abs(psi({t})) + abs(psi(-{t}))")
        with proof.prove_block(f"abs(psi(x*{t})) <= M_{t}", ranges={"x": "(-1, 1)"}) as bounded:
            proof.apply_fact(inside, t=t, x="x")
            for c in ("x", "-x"):
                proof.apply_fact(below, z=t, c=c)
                proof.prove_fact(
                    f"chord({c}, {t}) <= (1 + {c})/2*abs(psi({t})) + (1 - {c})/2*abs(psi(-{t}))"
                )
            proof.apply_fact(below, z=f"x*{t}", c=0)
        proof.prove_fact(f"converges(integral(M_{t}, x, -1, 1))", using=[])
        proof.prove_fact(f"converges(integral(psi(x*{t}), x, -1, 1))")
        with proof.prove_block(f"abs(psi(-x*{t})) <= M_{t}", ranges={"x": "(-1, 1)"}):
            proof.apply_fact(bounded, x="-x")
        proof.prove_fact(f"converges(integral(psi(-x*{t}), x, -1, 1))")
        proof.apply_lemma("Lemma E.7/reflection", F=f"z -> psi(z*{t})")
    with proof.prove_block(
        "psi(x*u) + psi(-x*u) <= psi(x*v) + psi(-x*v)", ranges={"x": "(-1, 1)"}, why="(E.15)"
    ):
        proof.apply_fact(inside, t="v", x="x")
        proof.apply_fact(below, z="x*v", c="u/v")
        proof.apply_fact(below, z="x*v", c="-u/v")
    proof.prove_fact(
        "integral(psi(x*u), x, -1, 1) + integral(psi(-x*u), x, -1, 1)"
        " <= integral(psi(x*v), x, -1, 1) + integral(psi(-x*v), x, -1, 1)"
    )


@claim(
    "Lemma E.8/average",
    statement="(1 + w*t)^(r + 1) - (1 - w*t)^(r + 1) <= w*((1 + t)^(r + 1) - (1 - t)^(r + 1))",
    ranges={"w": "(0, 1)", "t": "(0, 1)", "r": "[1, oo)"},
    uses=["Lemma E.8/tangent"],
)
def prove_average_order(proof: Proof) -> None:
    r"""The integral in (E.19) is no greater at $\tau = wt$ than at $\tau = t$."""
    proof.define("P(z) = (1 + z)^r + (1 - z)^r")
    with proof.prove_block("P(w*x) <= P(x)", ranges={"x": "(0, t)"}, why="(E.15)"):
        proof.prove_fact("x < 1")
        proof.prove_fact("r*x*(1 - w)*(1 - w*x)^(r - 1) <= r*x*(1 - w)*(1 + w*x)^(r - 1)")
        proof.apply_lemma("Lemma E.8/tangent", x="1 + x", z="1 + w*x", p="r")
        proof.apply_lemma("Lemma E.8/tangent", x="1 - x", z="1 - w*x", p="r")


@claim(
    "Lemma E.8/a",
    statement="h(t, a, r) >= 0",
    ranges={"t": "[0, oo)", "a": "[0, oo)", "r": "[1, oo)"},
    define=[_H],
    uses=["Lemma E.8/average"],
)
def prove_h_nonnegative(proof: Proof) -> None:
    """(E.16)."""
    proof.split_cases("t == 0")
    proof.prove_fact("t > 0")
    proof.define("A = 1 + (1 + a)*t")
    proof.apply_lemma("Lemma E.8/average", w="A/(A + 2*t)", t="t/A", why="(E.18)")


@claim(
    "Lemma E.8/power-sum",
    statement="S(k, r) <= U(k, r)",
    ranges={"k": "0..oo", "r": "[1, oo)"},
    define=[*DEFINITIONS, _U],
    uses=["Lemma E.8/average", "Lemma E.5/step"],
)
def prove_power_sum_below_u(proof: Proof) -> None:
    """(E.22)."""
    proof.prove_fact("(2*k + 1)^(r + 1) < (2*k + 3)^(r + 1)")
    proof.apply_induction("k")
    proof.prove_fact("(2*k - 1)^(r + 1) < (2*k + 1)^(r + 1)")
    proof.prove_fact("(2*k + 1)^(r + 1) < (2*k + 3)^(r + 1)")
    proof.apply_lemma("Lemma E.8/average", w="k/(k + 1)", t="1/(2*k)", why="(E.24)")
    proof.prove_fact("U(k - 1, r) + k^r <= U(k, r)", why="(E.23)")
    proof.apply_lemma("Lemma E.5/step")


@claim(
    "Lemma E.8/b",
    statement="f1(k + 1, r) <= f1(k, r)",
    ranges={"k": "1..oo", "r": "[1, oo)"},
    uses=["Lemma E.8/power-sum", "Lemma E.5/step"],
)
def prove_f1_nonincreasing(proof: Proof) -> None:
    """$f_1(k;r)$ is nonincreasing in $k$."""
    proof.prove_fact("(2*k + 1)^(r + 1) < (2*k + 3)^(r + 1)")
    proof.apply_lemma("Lemma E.8/power-sum")
    ratio = proof.prove_fact("((2*k + 3)/(2*k + 1))^(r + 1)*S(k, r) <= S(k, r) + (k + 1)^r")
    step = proof.apply_lemma("Lemma E.5/step", k="k + 1")
    proof.prove_fact(
        "((2*k + 3)/(2*k + 1))^(r + 1)*S(k, r) <= S(k + 1, r)", using=[ratio, step], why="(E.21)"
    )


@claim(
    "Lemma E.8/chain",
    statement="f1(k, r) <= f1(n, r)",
    ranges={"n": "1..oo", "k": "n..oo", "r": "[1, oo)"},
    uses=["Lemma E.8/b"],
)
def prove_f1_chain(proof: Proof) -> None:
    """(E.68): one value of $f_1$ bounds all later ones."""
    proof.prove_fact("k >= 1")
    proof.apply_induction("k")
    proof.apply_lemma("Lemma E.8/b", k="k - 1")


# Sums of products of powers of t and a. Their constant factors are 2, binomials and w(i).
_POLYNOMIALS = [
    "w(i) = 1 - (-1)^i",
    "P_1(n) = sum(binomial(n, p)*a^p, p, 0, n)",
    "P_2(f) = sum(binomial(f, n)*t^n*P_1(n), n, 0, f)",
    "P_3(u, v) = sum(binomial(v, m)*(2*t)^(v - m)*P_2(u + m), m, 0, v)",
    "P_4(i) = sum(2*t*P_3(r - 1 - l, i + l), l, 0, r - 1 - i)",
    "P_5 = sum(binomial(r + 1, i)*w(r + 1 - i)*t^(r + 1 - i)*P_4(i), i, 0, r + 1)",
]


@claim(
    "Conjecture E.9",
    statement="h(t, a, r) == P_5 and (forall i in 0..oo: w(i) >= 0)",
    ranges={"r": "1..oo", "t": "(0, oo)", "a": "(0, oo)"},
    define=[_H, *_POLYNOMIALS],
    highlight=Highlight.GAP_CLOSED,
    mutants=[
        Mutant(
            "$r + 1$ for $r$", statement="h(t, a, r + 1) == P_5", witness={"r": 1, "t": 1, "a": 1}
        )
    ],
)
def prove_nonnegative_coefficients(proof: Proof) -> None:
    r"""For every integer $r \ge 1$, the polynomial $h(t,a;r)$ of (E.16) has nonnegative
    coefficients. The statement exhibits them: $h$ equals $P_5$, which is built from $t$, $a$ and
    nonnegative integers by sums and products alone.
    """
    proof.give_example(r=1, t=1, a=1)
    proof.define("A = 1 + (1 + a)*t", "B = A + 2*t")
    with proof.prove_block("P_2(f) == A^f", ranges={"f": "0..oo"}) as second:
        proof.prove_fact("P_1(n) == (1 + a)^n", ranges={"n": "0..f"})
        proof.prove_fact("P_2(f) == sum(binomial(f, n)*(t*(1 + a))^n, n, 0, f)")
        proof.prove_fact("sum(binomial(f, n)*(t*(1 + a))^n, n, 0, f) == A^f", using=[])
    with proof.prove_block(
        "P_3(u, v) == A^u*B^v", ranges={"u": "0..oo", "v": "0..oo"}, using=[second]
    ) as third:
        with proof.prove_block("P_2(u + m) == A^u*A^m", ranges={"m": "0..v"}) as term:
            proof.apply_fact(second, f="u + m")
        proof.prove_fact(
            "P_3(u, v) == sum(A^u*(binomial(v, m)*A^m*(2*t)^(v - m)), m, 0, v)", using=[term]
        )
        proof.prove_fact(
            "sum(A^u*(binomial(v, m)*A^m*(2*t)^(v - m)), m, 0, v) == A^u*B^v", using=[]
        )
    proof.define(
        "D(i) = binomial(r + 1, i)*w(r + 1 - i)*(t^(r + 1)*B^r*(A/t)^i - t^(r + 1)*A^r*(B/t)^i)"
    )
    with proof.prove_block(
        "binomial(r + 1, i)*w(r + 1 - i)*t^(r + 1 - i)*P_4(i) == D(i)",
        ranges={"i": "0..r + 1"},
        using=[third],
    ) as fourth:
        with proof.assume_case("i > r"):
            proof.prove_fact("i == r + 1", using=[])
            proof.prove_fact("w(r + 1 - i) == 0")
        with proof.prove_block(
            "P_3(r - 1 - l, i + l) == A^(r - 1 - l)*B^(i + l)", ranges={"l": "0..r - 1 - i"}
        ) as term:
            proof.apply_fact(third, u="r - 1 - l", v="i + l")
        proof.prove_fact(
            "P_4(i) == sum(2*t*A^(r - 1 - l)*B^(i + l), l, 0, r - 1 - i)", using=[term]
        )
        proof.prove_fact(
            "sum(2*t*A^(r - 1 - l)*B^(i + l), l, 0, r - 1 - i) == B^r*A^i - A^r*B^i", using=[]
        )
        proof.prove_fact("P_4(i) == B^r*A^i - A^r*B^i")
    proof.prove_fact("P_5 == sum(D(i), i, 0, r + 1)", using=[fourth])
    proof.define("Q(x, y) = sum(binomial(r + 1, i)*x^i*y^(r + 1 - i), i, 0, r + 1)")
    with proof.prove_block(
        "sum(binomial(r + 1, i)*w(r + 1 - i)*(c*u^i - d*v^i), i, 0, r + 1)"
        " == c*((u + 1)^(r + 1) - (u - 1)^(r + 1)) - d*((v + 1)^(r + 1) - (v - 1)^(r + 1))",
        ranges=dict.fromkeys("cd", "(0, oo)") | dict.fromkeys("uv", "(1, oo)"),
        using=[],
    ) as total:
        proof.prove_fact(
            "sum(binomial(r + 1, i)*w(r + 1 - i)*(c*u^i - d*v^i), i, 0, r + 1)"
            " == c*(Q(u, 1) - Q(u, -1)) - d*(Q(v, 1) - Q(v, -1))"
        )
        for x, y in product("uv", ("1", "-1")):
            proof.prove_fact(f"Q({x}, {y}) == ({x} + {y})^(r + 1)", using=[])
    proof.apply_fact(total, c="t^(r + 1)*B^r", d="t^(r + 1)*A^r", u="A/t", v="B/t")
