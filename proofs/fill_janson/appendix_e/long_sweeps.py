"""Theorem E.14(e) and (g), and how far they extend.

The maximiser moves from k to k + 1 within 12/k of r = 1 + (k - 1) ln 3. Few integers r are that
near: the continued fraction of ln 3 lists them, and the last terms of the power sum decide each.
"""

from verify import COMPUTED, Highlight, Mutant, Proof
from verify.metropolis.odd_steps import formula_exceptions, integers_missed_by_K

from ..paper import paper
from .definitions import DEFINITIONS, claim
from .power_sum_bounds import SUM_BOUNDS

# Powers are written with exp, so that the kernel evaluates them as balls and not as fractions.
_SCALED = [
    "P(x, r) = exp(r*log(x))",
    "above(k, r) = P(1 + 1/k, r)/(P((2*k + 1)/(2*k - 1), r) - 1)",
    "below(k, r) = 1 + above(k - 1, r)*P(1 - 1/k, r)",
    "head(k, r, m) = sum(P(1 - j/k, r), j, 0, m - 1)",
    "tail(k, r, m) = (k - m)*exp(-r*m/k)",
    "offset(k, r, m) = abs(2*head(k, r, m) - above(k, r) - below(k, r)) + 2*tail(k, r, m)"
    " - above(k, r) + below(k, r)",
    "R(k, a) = 1 + (k - 1)*log(3) + a/k",
]
_DEFINITIONS = [*DEFINITIONS, *_SCALED]


@claim(
    "Theorem E.14/scaled",
    statement="(S(k, r)/k^r > above(k, r) implies g(k, r) < g(k + 1, r))"
    " and (S(k, r)/k^r < above(k, r) implies g(k + 1, r) < g(k, r))",
    ranges={"k": "1..oo", "r": "(1, oo)"},
    define=_DEFINITIONS,
    uses=["Theorem E.14/h-positive", "Theorem E.14/h-negative"],
)
def prove_scaled_criterion(proof: Proof) -> None:
    """(E.71), divided by $k^r$."""
    proof.prove_fact("((2*k + 1)/(2*k - 1))^r > 1 and P((2*k + 1)/(2*k - 1), r) > 1")
    proof.prove_fact("H(k, r) == k^r*(S(k, r)/k^r - above(k, r))")
    for relation, lemma, order in (
        (">", "positive", "g(k, r) < g(k + 1, r)"),
        ("<", "negative", "g(k + 1, r) < g(k, r)"),
    ):
        with proof.prove_block(f"S(k, r)/k^r {relation} above(k, r) implies {order}"):
            proof.prove_fact(f"k^r*(S(k, r)/k^r - above(k, r)) {relation} 0")
            proof.apply_lemma(f"Theorem E.14/h-{lemma}")


@claim(
    "Conjecture E.4/window",
    statement="g(k + 1, R(k, -12)) < g(k, R(k, -12)) and g(k, R(k, 12)) < g(k + 1, R(k, 12))",
    ranges={"k": "90..oo"},
    define=[*SUM_BOUNDS, *_SCALED],
    uses=["Lemma E.11/bounds", "Theorem E.14/scaled"],
    highlight=Highlight.NEW_RESULT,
    mutants=[
        Mutant(
            "$r_k > 1 + (k - 1) \\ln 3$",
            statement="g(k + 1, R(k, 0)) < g(k, R(k, 0))",
            witness={"k": 90},
        )
    ],
)
def prove_root_window(proof: Proof) -> None:
    r"""For $k \ge 90$, the root $r_k$ is within $12/k$ of $1 + (k-1) \ln 3$."""
    proof.give_example(k=90)
    for bound, relation, a in (("S_max", "<", -12), ("S_min", ">", 12)):
        r = f"R(x, {a})"
        sign = proof.prove_fact(
            f"{bound}(x, {r}) {relation} above(x, {r})", ranges={"x": "[90, oo)"}, using=[]
        )
        proof.apply_fact(sign, x="k")
        proof.apply_lemma("Lemma E.11/bounds", r=f"R(k, {a})")
        proof.apply_lemma("Theorem E.14/scaled", r=f"R(k, {a})")


@claim(
    "Theorem E.14/far",
    statement="s(r) == g(K(r), r) and K(r) == Kt(r)",
    ranges={"k": "91..oo", "r": "[90, oo)"},
    assume="R(k - 1, 12) <= r <= R(k, -12)",
    define=_DEFINITIONS,
    uses=["Conjecture E.4/window", "Conjecture E.4/interval", "Lemma E.5/same-target"],
    mutants=[
        Mutant(
            "no window",
            assume="R(k - 1, 0) <= r <= R(k, 0)",
            statement="K(r) == Kt(r)",
            witness={"k": 22412, "r": 24622},
        )
    ],
)
def prove_formulas_between_windows(proof: Proof) -> None:
    """Between two windows, both formulas give the maximiser."""
    proof.give_example(k=91, r="99.3")
    with proof.prove_block("K(r) == k and Kt(r) == k"):
        size = proof.prove_fact(
            "(x - 1)/log(3) + 1 < kappa(x) < (x - 1)/log(3) + 1 + 1/x", ranges={"x": "[90, oo)"}
        )
        proof.apply_fact(size, x="r")
        proof.prove_fact("k - 2 < (r - 1)/log(3) <= k - 1 - 12/(k*log(3))", using=[])
        proof.prove_fact("(k - 2)*log(3) < r - 1")
        proof.prove_fact("k*log(3) <= 12*r")
        proof.prove_fact("1/r <= 12/(k*log(3))")
        proof.prove_fact("k - 1 < kappa(r) <= k")
    proof.apply_lemma("Conjecture E.4/window")
    proof.apply_lemma("Conjecture E.4/window", k="k - 1")
    proof.apply_lemma("Conjecture E.4/interval", a="R(k - 1, 12)", b="R(k, -12)")
    proof.apply_lemma("Lemma E.5/same-target", j="K(r)")


@claim(
    "Theorem E.14/tail",
    statement="0 <= sum(F(j), j, 0, k - 1) - sum(F(j), j, 0, m - 1) <= (k - m)*b",
    ranges={"k": "1..oo", "m": "1..k", "b": "(0, oo)", "F": "0..k - 1 -> (-oo, oo)"},
    assume="forall j in m..k - 1: 0 <= F(j) <= b",
)
def prove_tail_bound(proof: Proof) -> None:
    """The terms that a shorter sum leaves out add at most their number times their bound."""
    proof.give_example(k=1, m=1, b=1, F=0)
    proof.prove_fact("0 <= sum(F(j), j, m, k - 1) <= sum(b, j, m, k - 1)")
    proof.prove_fact("sum(b, j, m, k - 1) == (k - m)*b", using=[])
    proof.prove_fact("sum(F(j), j, 0, k - 1) == sum(F(j), j, 0, m - 1) + sum(F(j), j, m, k - 1)")


@claim(
    "Theorem E.14/last-terms",
    statement="s(r) == g(k, r) and g(k - 1, r) < g(k, r)",
    ranges={"k": "2..oo", "r": "(1, oo)", "m": "1..k"},
    assume="offset(k, r, m) < 0",
    define=_DEFINITIONS,
    uses=[
        "Lemma E.11/reversed",
        "Lemma E.5/step",
        "Theorem E.14/scaled",
        "Theorem E.14/tail",
        "Conjecture E.4/peak",
    ],
    mutants=[
        Mutant(
            "a slightly positive offset",
            assume="offset(k, r, m) < 0.01",
            statement="g(k - 1, r) < g(k, r)",
            witness={"k": 3, "r": "2.04", "m": 3},
        )
    ],
)
def prove_peak_by_last_terms(proof: Proof) -> None:
    """(E.67), from the last $m$ terms of one power sum and a bound on the others."""
    proof.give_example(k=2, r=2, m=2)
    with proof.prove_block("below(k, r) < S(k, r)/k^r < above(k, r)"):
        ends = proof.prove_fact(
            "b < x and x + t < a",
            ranges={**dict.fromkeys("abx", "(-oo, oo)"), "t": "[0, oo)"},
            assume="abs(2*x - a - b) + 2*t - a + b < 0",
        )
        proof.apply_fact(
            ends, a="above(k, r)", b="below(k, r)", x="head(k, r, m)", t="tail(k, r, m)"
        )
        with proof.prove_block("P(1 - j/k, r) <= exp(r*(-m/k))", ranges={"j": "m..k - 1"}):
            logarithm = proof.prove_fact("log(1 - x) <= -x", ranges={"x": "[0, 1)"}, using=[])
            proof.apply_fact(logarithm, x="j/k")
            proof.prove_fact("log(1 - j/k) <= -m/k")
            proof.prove_fact("r*log(1 - j/k) <= r*(-m/k)")
        proof.apply_lemma("Theorem E.14/tail", F="j -> P(1 - j/k, r)", b="exp(r*(-m/k))")
        proof.apply_lemma("Lemma E.11/reversed")
    with proof.prove_block("S(k - 1, r)/(k - 1)^r > above(k - 1, r)"):
        proof.apply_lemma("Lemma E.5/step")
        proof.define("G = (S(k, r)/k^r - below(k, r))/P(1 - 1/k, r)")
        proof.prove_fact("G > 0")
        proof.prove_fact("S(k - 1, r)/(k - 1)^r == above(k - 1, r) + G")
    proof.apply_lemma("Theorem E.14/scaled")
    proof.apply_lemma("Theorem E.14/scaled", k="k - 1")
    proof.prove_fact("g(k - 1, r) < g(k, r) and g(k + 1, r) < g(k, r)")
    proof.apply_lemma("Conjecture E.4/peak")


@claim(
    "Theorem E.14/missed",
    statement="s(r) == g(k + 1, r) > g(k, r) and s(r) != g(k, r)",
    ranges={"k": "1..oo", "r": "(1, oo)", "m": "1..k"},
    assume="offset(k + 1, r, m) < 0",
    define=_DEFINITIONS,
    uses=["Theorem E.14/last-terms"],
    mutants=[
        Mutant(
            "a rise after $k + 1$",
            statement="g(k + 2, r) > g(k + 1, r)",
            witness={"k": 9, "r": 10, "m": 9},
        )
    ],
)
def prove_index_missed(proof: Proof) -> None:
    """The same test shows that $k$ is one short of the maximiser."""
    proof.give_example(k=9, r=10, m=9)
    proof.apply_lemma("Theorem E.14/last-terms", k="k + 1")


_EXCEPTION = 24622
_AGREEMENT = f"s(r) == g(K(r), r) and (r == {_EXCEPTION} or K(r) == Kt(r))"
# A quantifier over one value names that value, so that it is evaluated once.
_IS_PEAK = "forall n in K({r})..K({r}): n >= 2 and offset(n, {r}, min(n, ceil(4*log(n)) + 2)) < 0"
_TEST = f"({_IS_PEAK}) and ({{r}} == {_EXCEPTION} or K({{r}}) == Kt({{r}}))"
# A range of k, a convergent p/q of ln 3, and a bound on |(r - 1) q - (k - 1) p| in its windows.
_SCALES = [(90, 650, 78, 71, 11), (651, 4000, 713, 649, 15), (4001, 27400, 5225, 4756, 16)]


@claim(
    "Theorem E.14/evaluation",
    statement=_AGREEMENT,
    ranges={"r": "2..oo"},
    assume=_TEST.format(r="r"),
    define=_DEFINITIONS,
    uses=["Theorem E.14/last-terms"],
    mutants=[Mutant("no exception", statement="K(r) == Kt(r)", witness={"r": _EXCEPTION})],
)
def prove_agreement_by_evaluation(proof: Proof) -> None:
    r"""A test for one integer $r$ that evaluates about $4 \ln r$ terms."""
    proof.give_example(r=2)
    proof.prove_fact("3^(1/(r - 1)) > 1")
    proof.apply_fact(_IS_PEAK.format(r="r"), n="K(r)")
    proof.prove_fact("ceil(4*log(K(r))) >= 0")
    proof.apply_lemma("Theorem E.14/last-terms", k="K(r)", m="min(K(r), ceil(4*log(K(r))) + 2)")


@claim(
    "Theorem E.14/near",
    statement=_AGREEMENT,
    ranges={"k": "90..27400", "r": "2..oo"},
    assume="R(k, -12) < r < R(k, 12)",
    define=_DEFINITIONS,
    uses=["Theorem E.14/evaluation"],
    mutants=[
        Mutant("no exception", statement="K(r) == Kt(r)", witness={"k": 22412, "r": _EXCEPTION})
    ],
)
def prove_agreement_in_windows(proof: Proof) -> None:
    r"""The integers $r$ within $12/k$ of $1 + (k-1) \ln 3$. In a basis of $\mathbb{Z}^2$ that holds
    a convergent of $\ln 3$, the point $(k - 1, r - 1)$ has small coordinates $u$ and $v$.
    """
    proof.give_example(k=143, r=157)
    for low, high, p, q, bound in _SCALES:
        q_1 = pow(-p, -1, q)
        p_1 = (1 + q_1 * p) // q
        index, exponent = f"{q_1}*u + {q}*v + 1", f"{p_1}*u + {p}*v + 1"
        with proof.assume_case(f"k <= {high}"):
            points = proof.prove_fact(
                f"forall u in -{bound}..{bound}:"
                f" forall v in ceil(({low - 1} - {q_1}*u)/{q})..floor(({high - 1} - {q_1}*u)/{q}):"
                f" forall i in {index}..{index}: forall x in {exponent}..{exponent}:"
                f" R(i, -12) < x < R(i, 12) implies {_TEST.format(r='x')}"
            )
            proof.define(f"U(i, x) = {q}*(x - 1) - {p}*(i - 1)")
            errors = proof.prove_fact(
                f"-{bound} <= U(x, R(x, -12)) and U(x, R(x, 12)) <= {bound}",
                ranges={"x": f"[{low}, {high}]"},
                using=[],
            )
            proof.apply_fact(errors, x="k")
            proof.apply_fact(points, u="U(k, r)", v=f"{p_1}*(k - 1) - {q_1}*(r - 1)", i="k", x="r")
            proof.apply_lemma("Theorem E.14/evaluation")


@claim(
    "Theorem E.14/integers",
    statement=_AGREEMENT,
    ranges={"r": "2..30000"},
    define=_DEFINITIONS,
    uses=["Theorem E.14/evaluation", "Theorem E.14/near", "Theorem E.14/far"],
    mutants=[Mutant("no exception", statement="K(r) == Kt(r)", witness={"r": _EXCEPTION})],
)
def prove_agreement_at_integers(proof: Proof) -> None:
    """Parts (e) and (g) together."""
    with proof.assume_case("r <= 100"):
        small = proof.prove_fact(f"forall x in 2..100: {_TEST.format(r='x')}")
        proof.apply_fact(small, x="r")
        proof.apply_lemma("Theorem E.14/evaluation")
    proof.define("k = Kt(r)")
    proof.prove_fact("91 <= (r - 1)/log(3) <= 27307")
    proof.prove_fact("k - 2 < (r - 1)/log(3) <= k - 1")
    proof.prove_fact("92 <= k <= 27400")
    proof.prove_fact("(k - 2)*log(3) < r - 1 <= (k - 1)*log(3)")
    with proof.assume_case("R(k, -12) < r"):
        proof.apply_lemma("Theorem E.14/near", k="k")
    with proof.assume_case("r < R(k - 1, 12)"):
        proof.apply_lemma("Theorem E.14/near", k="k - 1")
    proof.apply_lemma("Theorem E.14/far", k="k")


def _apply_exception(proof: Proof) -> None:
    """Show that Kt(r) does not attain s(r) at the exceptional r."""
    proof.apply_lemma("Theorem E.14/missed", k=f"Kt({_EXCEPTION})", r=_EXCEPTION, m=45)


@claim(
    "Theorem E.14/e",
    statement="s(r) == g(K(r), r)",
    ranges={"r": "2..30000"},
    uses=["Theorem E.14/integers"],
    mutants=[
        Mutant(
            r"$\tilde{K}$ for $K$",
            statement="s(r) == g(Kt(r), r)",
            witness={"r": _EXCEPTION},
            steps=_apply_exception,
        )
    ],
)
def prove_k_at_integers(proof: Proof) -> None:
    """(E.62)."""
    proof.apply_lemma("Theorem E.14/integers")


@claim(
    "Theorem E.14/g/corrected",
    statement=f"(r != {_EXCEPTION} implies s(r) == g(Kt(r), r))"
    f" and s({_EXCEPTION}) == g(22413, {_EXCEPTION}) and Kt({_EXCEPTION}) + 1 == 22413",
    ranges={"r": "2..30000"},
    uses=["Theorem E.14/integers", "Theorem E.14/last-terms", "Lemma E.5/same-target"],
    mutants=[
        Mutant(
            "no exception",
            statement="s(r) == g(Kt(r), r)",
            witness={"r": _EXCEPTION},
            steps=_apply_exception,
        )
    ],
)
def prove_exception_at_integers(proof: Proof) -> None:
    r"""(E.65), and (E.66) with $\tilde{K}(r) + 1 = 22413$."""
    with proof.prove_block(f"r != {_EXCEPTION} implies s(r) == g(Kt(r), r)"):
        proof.apply_lemma("Theorem E.14/integers")
        proof.prove_fact("K(r) == Kt(r)")
        proof.prove_fact("Kt(r) >= 1", using=[])
        proof.apply_lemma("Lemma E.5/same-target", j="K(r)", k="Kt(r)")
    proof.apply_lemma("Theorem E.14/last-terms", k=22413, r=_EXCEPTION, m=45)


@claim(
    "Theorem E.14/e/not-every-integer",
    statement="exists r in 10^194..10^195 - 1: s(r) == g(K(r) + 1, r) > g(K(r), r)",
    uses=["Theorem E.14/missed"],
    highlight=Highlight.NEW_RESULT,
    mutants=[
        Mutant("an $r$ of one digit", statement="exists r in 2..9: g(K(r) + 1, r) > g(K(r), r)")
    ],
)
def prove_k_misses_integer(proof: Proof) -> None:
    r"""(E.62) does not extend to every integer. The continued fraction of $\ln 3$ proposes $r$."""
    r = next(integers_missed_by_K(digits=195))
    proof.give_witness(r=r)
    proof.apply_lemma("Theorem E.14/missed", k=f"K({r})", r=r, m=1650)


@paper.claim(
    "Theorem E.14/e/million",
    expect=COMPUTED,
    uses=["Conjecture E.4/peak"],
    highlight=Highlight.NEW_RESULT,
    mutants=[Mutant(r"no exception for $\tilde{K}$", exceptions=())],
    deep=True,
)
def check_k_up_to_million(proof: Proof, exceptions: tuple[int, ...] = (24622,)) -> None:
    r"""$s(r) = g(K(r);r)$ for every integer $r$ from 2 to $10^6$. In that range
    $s(r) = g(\tilde{K}(r);r)$ fails only at $r = 24622$.
    """
    integers = range(2, 10**6 + 1)
    missed, different = formula_exceptions(integers)
    unexpected = sorted({*different} ^ {*exceptions})
    proof.check(
        r"$K(r)$ and $\tilde{K}(r)$ differ at just these $r$",
        not unexpected,
        detail=f"{len(integers):,} cases; they differ at {different}",
        witness={"r": unexpected[0]} if unexpected else None,
    )
    proof.check(
        r"(E.67): $g(K(r);r)$ exceeds both its neighbours, for every such $r$",
        not missed,
        detail=f"{len(integers):,} cases",
        witness={"r": missed[0]} if missed else None,
    )
