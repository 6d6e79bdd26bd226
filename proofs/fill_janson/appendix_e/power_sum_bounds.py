"""Lemma E.11: the asymptotic series of the power sum, with explicit errors."""

from functools import partial

from verify import Mutant, Proof

from .definitions import DEFINITIONS, claim


@claim(
    "Lemma E.11/reversed",
    statement="S(k, r)/k^r == sum(exp(r*log(1 - j/k)), j, 0, k - 1)",
    ranges={"k": "1..oo", "r": "(0, oo)"},
)
def prove_reversed_sum(proof: Proof) -> None:
    """(E.26)."""
    proof.prove_fact("sum(exp(r*log(1 - j/k)), j, 0, k - 1) == sum((k - j)^r/k^r, j, 0, k - 1)")
    proof.prove_fact("S(k, r) == sum((k - j)^r, j, 0, k - 1)", using=[])
    proof.prove_fact("sum((k - j)^r/k^r, j, 0, k - 1) == sum((k - j)^r, j, 0, k - 1)/k^r", using=[])


# With c = r/k and t = 1/k, term j lies between exp(-j*c) times these.
_TERM_BOUNDS = [
    "first(j, c, t) = 1 - c*t*j^2/2 - c*t^2*j^3/3 + c^2*t^2*j^4/8",
    "lower(j, c, t) = first(j, c, t) - t^3*(c*j^4/2 + c^3*j^6/48)",
    "upper(j, c, t) = first(j, c, t) + t^3*(c^2*j^5/6 + c^2*t*j^6/18)",
]
_NEAR_TERM = (
    "j < k implies exp(-r/k)^j*lower(j, r/k, 1/k) <= exp(r*log(1 - j/k))"
    " <= exp(-r/k)^j*upper(j, r/k, 1/k)"
)
_FAR_TERM = "2*j > k implies lower(j, r/k, 1/k) <= 0"


@claim(
    "Lemma E.11/term",
    statement=f"({_NEAR_TERM}) and ({_FAR_TERM}) and upper(j, r/k, 1/k) >= 0",
    ranges={"k": "1..oo", "j": "0..oo", "r": "[14, oo)"},
    define=_TERM_BOUNDS,
)
def prove_term_bounds(proof: Proof) -> None:
    """(E.28), to second order and with explicit errors."""
    proof.define(
        "x = j/k", "a = r*x^2/2", "b = r*x^3/3", "d = b + r*x^4/2", "w = -r*(x + log(1 - x))"
    )
    proof.define("E2(u) = 1 - u + u^2/2", "E3(u) = E2(u) - u^3/6")
    taylor = proof.prove_fact(
        "E3(u) <= exp(-u) <= E2(u) and E3(u) <= 1 and E2(u) >= 0", ranges={"u": "[0, oo)"}
    )
    at_a, at_b = (proof.apply_fact(taylor, u=u) for u in ("a", "a + b"))
    proof.prove_fact("upper(j, r/k, 1/k) >= 0", using=[at_b])
    with proof.prove_block(_FAR_TERM, using=[at_a]) as far:
        large = proof.prove_fact(
            "y*(u^3/3 + u^4/2) >= 1", ranges={"y": "[14, oo)", "u": "(1/2, oo)"}, using=[]
        )
        proof.apply_fact(large, y="r", u="x")
    with proof.prove_block("exp(-w) <= upper(j, r/k, 1/k)", assume="j < k", using=[at_b]) as above:
        series = proof.prove_fact(
            "log(1 - u) <= -u - u^2/2 - u^3/3", ranges={"u": "[0, 1)"}, using=[]
        )
        proof.prove_fact("-w <= -(a + b)", using=[proof.apply_fact(series, u="x")])
        proof.prove_fact("exp(-w) <= exp(-(a + b))")
    with proof.prove_block(
        "lower(j, r/k, 1/k) <= exp(-w)", assume="j < k", using=[at_a, far]
    ) as below:
        proof.split_cases("2*j > k")
        series = proof.prove_fact(
            "log(1 - u) >= -u - u^2/2 - u^3/3 - u^4/2", ranges={"u": "[0, 1/2]"}, using=[]
        )
        with proof.prove_block(
            "exp(-u - v) >= exp(-u) - v", ranges={"u": "[0, oo)", "v": "[0, oo)"}, using=[]
        ) as tangent:
            proof.prove_fact("exp(-v) >= 1 - v")
            proof.prove_fact("exp(-u)*exp(-v) >= exp(-u)*(1 - v) and v*(1 - exp(-u)) >= 0")
        proof.prove_fact("-a - d <= -w", using=[proof.apply_fact(series, u="x")])
        proof.prove_fact("exp(-a - d) <= exp(-w)")
        proof.apply_fact(tangent, u="a", v="d")
    with proof.prove_block(
        _NEAR_TERM,
        using=[above, below],
    ):
        proof.prove_fact(
            "exp(-r/k)^j*lower(j, r/k, 1/k) <= exp(-r/k)^j*exp(-w)"
            " <= exp(-r/k)^j*upper(j, r/k, 1/k)"
        )


# M_n(z) is the sum of j^n z^j over j >= 0.
SUM_BOUNDS = [
    *DEFINITIONS,
    "M_2(z) = z*(1 + z)/(1 - z)^3",
    "M_3(z) = z*(1 + 4*z + z^2)/(1 - z)^4",
    "M_4(z) = z*(1 + z)*(1 + 10*z + z^2)/(1 - z)^5",
    "M_5(z) = z*(1 + 26*z + 66*z^2 + 26*z^3 + z^4)/(1 - z)^6",
    "M_6(z) = z*(1 + 57*z + 302*z^2 + 302*z^3 + 57*z^4 + z^5)/(1 - z)^7",
    "D(c, t, z) = c*M_2(z)/2 + t*(c*M_3(z)/3 - c^2*M_4(z)/8)",
    "D_max(c, t, z) = D(c, t, z) + t^2*(c*M_4(z)/2 + c^3*M_6(z)/48)",
    "D_min(c, t, z) = D(c, t, z) - t^2*(c^2*M_5(z)/6 + c^2*t*M_6(z)/18)",
    "S_min(k, r) = 1/(1 - exp(-r/k)) - D_max(r/k, 1/k, exp(-r/k))/k",
    "S_max(k, r) = 1/(1 - exp(-r/k)) - D_min(r/k, 1/k, exp(-r/k))/k",
]


_POWERS = range(2, 7)


def _combine_powers(term: str) -> str:
    """Return the sum of a_n times `term`, which is a format string in n, over `_POWERS`."""
    return " + ".join(f"a_{n}*{term.format(n=n)}" for n in _POWERS)


@claim(
    "Lemma E.11/series",
    statement=f"sum(F(j), j, 0, oo) == 1/(1 - z) + {_combine_powers('M_{n}(z)')}",
    ranges={"z": "(0, 1)", **{f"a_{n}": "(-oo, oo)" for n in _POWERS}, "F": "0..oo -> (-oo, oo)"},
    assume=f"forall j in 0..oo: F(j) == (1 + {_combine_powers('j^{n}')})*z^j",
    define=SUM_BOUNDS,
)
def prove_moment_series(proof: Proof) -> None:
    """(E.29) and (E.83)."""
    proof.give_example(z="1/2", **{f"a_{n}": 0 for n in _POWERS}, F="j -> (1/2)^j")
    series = f"sum((1 + {_combine_powers('j^{n}')})*z^j, j, 0, oo)"
    proof.prove_fact(f"{series} == 1/(1 - z) + {_combine_powers('M_{n}(z)')}")
    proof.prove_fact(f"sum(F(j), j, 0, oo) == {series}")


@claim(
    "Lemma E.11/tail",
    statement="sum(F(j), j, 0, oo) <= sum(G(j), j, 0, k - 1) <= sum(U(j), j, 0, oo)",
    ranges={
        "k": "1..oo",
        **dict.fromkeys("FU", "0..oo -> (-oo, oo)"),
        "G": "0..k - 1 -> (-oo, oo)",
    },
    assume=[
        "converges(sum(F(j), j, 0, oo)) and converges(sum(U(j), j, 0, oo))",
        "forall j in 0..k - 1: F(j) <= G(j) <= U(j)",
        "forall j in k..oo: F(j) <= 0 <= U(j)",
    ],
    mutants=[
        Mutant(
            "no tail",
            statement="sum(U(j), j, 0, oo) <= sum(U(j), j, 0, k - 1)",
            witness={"k": 1, "F": "j -> -1/2^j", "G": 0, "U": "j -> j/2^j"},
        )
    ],
)
def prove_series_comparison(proof: Proof) -> None:
    """A finite sum lies between two series whose further terms have the right signs."""
    proof.give_example(k=1, F=0, G=0, U=0)
    proof.prove_fact("sum(F(j), j, 0, k - 1) <= sum(G(j), j, 0, k - 1) <= sum(U(j), j, 0, k - 1)")
    proof.prove_fact("sum(F(j), j, 0, oo) <= sum(F(j), j, 0, k - 1)")
    proof.prove_fact("sum(U(j), j, 0, k - 1) <= sum(U(j), j, 0, oo)")


@claim(
    "Lemma E.11/bounds",
    statement="S_min(k, r) <= S(k, r)/k^r <= S_max(k, r)",
    ranges={"k": "1..oo", "r": "[14, oo)"},
    define=[*SUM_BOUNDS, *_TERM_BOUNDS],
    uses=["Lemma E.11/reversed", "Lemma E.11/term", "Lemma E.11/series", "Lemma E.11/tail"],
)
def prove_sum_bounds(proof: Proof) -> None:
    """(E.25) with one more term, and explicit errors of order $1/k^3$."""
    proof.define("xi = exp(-r/k)", "T(j) = exp(r*log(1 - j/k))")
    proof.define("L(j) = xi^j*lower(j, r/k, 1/k)", "U(j) = xi^j*upper(j, r/k, 1/k)")
    add_series = partial(
        proof.apply_lemma, "Lemma E.11/series", z="xi", a_2="-r/(2*k^2)", a_3="-r/(3*k^3)"
    )
    add_series(F="j -> L(j)", a_4="(r^2/8 - r/2)/k^4", a_5=0, a_6="-r^3/(48*k^6)")
    add_series(F="j -> U(j)", a_4="r^2/(8*k^4)", a_5="r^2/(6*k^5)", a_6="r^2/(18*k^6)")
    with proof.prove_block("L(j) <= T(j) <= U(j)", ranges={"j": "0..k - 1"}, using=[]):
        proof.apply_lemma("Lemma E.11/term")
    with proof.prove_block("L(j) <= 0 <= U(j)", ranges={"j": "k..oo"}, using=[]):
        proof.apply_lemma("Lemma E.11/term")
        proof.prove_fact("lower(j, r/k, 1/k) <= 0")
    proof.apply_lemma("Lemma E.11/tail", F="j -> L(j)", G="j -> T(j)", U="j -> U(j)")
    proof.apply_lemma("Lemma E.11/reversed")


_CORRECTION = "r*(1 - (1 - xi(r))*S(n(r), r)/n(r)^r)"


@claim(
    "Lemma E.11",
    statement=f"limit({_CORRECTION}, r, oo) == c^2*x*(1 + x)/(2*(1 - x)^2)",
    ranges={"c": "(0, oo)", "n": "(0, oo) -> 1..oo"},
    assume="limit(r/n(r), r, oo) == c",
    define=[*SUM_BOUNDS, "x = exp(-c)", "xi(r) = exp(-r/n(r))"],
    uses=["Lemma E.11/bounds"],
    mutants=[
        Mutant(
            "1/3 for 1/2",
            statement=f"limit({_CORRECTION}, r, oo) == c^2*x*(1 + x)/(3*(1 - x)^2)",
            witness={"c": 1, "n": "r -> ceil(r)"},
            steps=lambda proof: proof.apply_lemma("Lemma E.11"),
        )
    ],
)
def prove_power_sum_expansion(proof: Proof) -> None:
    r"""(E.25), solved for its term $1 + o(1)$: the power sum to two terms, as $r \to \infty$ with
    $r/k \to c$ for $k = n(r)$.
    """
    proof.give_example(c=1, n="r -> ceil(r)")
    proof.prove_fact("x < 1 and limit(1/r, r, oo) == 0")
    proof.define("u(r) = r/n(r)", "t(r) = u(r)*(1/r)")
    proof.define(
        *(
            f"E_{end}(r) = u(r)*(1 - exp(-u(r)))*D_{end}(u(r), t(r), exp(-u(r)))"
            for end in ("min", "max")
        )
    )
    for end in ("min", "max"):
        proof.prove_fact(f"limit(E_{end}(r), r, oo) == c^2*x*(1 + x)/(2*(1 - x)^2)")
    with proof.prove_block(f"E_min(r) <= {_CORRECTION} <= E_max(r)", ranges={"r": "(14, oo)"}):
        proof.prove_fact("n(r) >= 1")
        proof.prove_fact("xi(r) < exp(0)")
        proof.apply_lemma("Lemma E.11/bounds", k="n(r)")
        proof.define("G = S(n(r), r)/n(r)^r")
        for gap in ("G - S_min(n(r), r)", "S_max(n(r), r) - G"):
            proof.prove_fact(f"r*(1 - xi(r))*({gap}) >= 0")
