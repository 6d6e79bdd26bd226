"""Lemmas A.3 and C.3: the inequalities for sequences that are behind every general bound.

Each is compared term by term outside n = -1, 0, which leaves an inequality in two terms.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from verify import PROVED, Highlight, Mutant, Proof

from .paper import paper
from .series_lemmas import NONNEGATIVE, REALS, SEQUENCE, prove_strict_sum

MOMENT = "sum(abs(b + n)^r*p(n), n, -oo, oo)"
TERMWISE = (
    "m(0) == c*(t(-1) + t(0)) and (forall n in 1..oo: m(n) == c*t(n))"
    " and (forall n in -oo..-2: m(n + 1) == c*t(n))"
)


@paper.claim(
    "Lemma A.3/convexity",
    statement="u^s + v^s >= 2 and (u^s + v^s == 2 iff s == 1 or u == 1)",
    ranges={"u": NONNEGATIVE, "v": NONNEGATIVE, "s": "[1, oo)"},
    assume="u + v == 2",
    expect=PROVED,
)
def prove_power_mean_bound(proof: Proof) -> None:
    """The mean of two powers is at least the power of the mean."""
    with proof.assume_case("s == 1"):
        proof.prove_fact("u^s == u and v^s == v")
    with proof.assume_case("u == 1"):
        proof.prove_fact("v == 1")
        proof.prove_fact("u^s == 1 and v^s == 1")
    proof.prove_fact("s > 1")
    with proof.prove_block("forall t in [0, oo): t != 1 implies t^s > 1 + s*(t - 1)") as tangent:
        proof.split_cases("t == 0", "t < 1")
    proof.apply_fact(tangent, t="u")
    proof.apply_fact(tangent, t="v")
    proof.prove_fact("s*(u + v) == 2*s")


@paper.claim(
    "Lemma A.3/termwise",
    statement=f"M <= c*T and (M == c*T iff {TERMWISE})",
    ranges={"c": "(0, oo)", "m": SEQUENCE, "t": SEQUENCE},
    assume=["converges(sum(t(n), n, -oo, oo))", TERMWISE.replace("==", "<=")],
    define=["M = sum(m(n), n, -oo, oo)", "T = sum(t(n), n, -oo, oo)"],
    mutants=[
        Mutant(
            "with strict inequality",
            statement="M < c*T",
            witness={
                "c": 1,
                "m": "n -> piecewise(2, n == 0, 0)",
                "t": "n -> piecewise(1, -1 <= n <= 0, 0)",
            },
        )
    ],
    expect=PROVED,
)
def prove_termwise_comparison(proof: Proof) -> None:
    """Termwise bounds add up, and the sums are equal exactly when each bound is attained."""
    proof.give_example(c=1, m=0, t=0)
    for term, low, high in (("m(n)", "1", "oo"), ("m(n + 1)", "-oo", "-2")):
        bound, scaled, terms = (
            f"sum({body}, n, {low}, {high})" for body in ("t(n)", "c*t(n)", term)
        )
        is_attained = f"forall n in {low}..{high}: {term} == c*t(n)"
        proof.prove_fact(f"converges({bound})")
        proof.prove_fact(f"{scaled} == c*{bound}")
        proof.prove_fact(f"converges({terms})")
        with proof.prove_block(
            f"{terms} <= c*{bound} and ({terms} == c*{bound} iff ({is_attained}))", using=[]
        ):
            with proof.assume_case(is_attained):
                proof.prove_fact(f"{terms} == c*{bound}")
            proof.obtain_witness(f"exists k in {low}..{high}: {term.replace('n', 'k')} != c*t(k)")
            proof.apply_fact(is_attained.replace("==", "<="), n="k")
            prove_strict_sum(proof, term, "t(n)", low, high)
    proof.prove_fact("sum(m(n + 1), n, -oo, -2) == sum(m(n), n, -oo, -1)", using=[])
    proof.prove_fact("M == sum(m(n), n, -oo, -1) + m(0) + sum(m(n), n, 1, oo)", using=[])
    proof.prove_fact("T == sum(t(n), n, -oo, -2) + t(-1) + t(0) + sum(t(n), n, 1, oo)", using=[])


def list_cases_a3(b: str, q: str, p: str) -> str:
    """Cases (i) to (iv) of Lemma A.3, where q and p are the only terms that may be nonzero."""
    return (
        f"{q} == {p} == 0 or {q} == {b} == 0 or ({q} == {p} and phi == {b} == 1/2)"
        f" or (r == 2 and phi == {b} and {b}*({q} + {p}) == {q})"
    )


@paper.claim(
    "Lemma A.3/two-terms",
    statement=f"w <= R and (w == R iff {list_cases_a3('b', 'q', 'p')})",
    ranges={"r": "[2, oo)", "phi": "[0, 1]", "b": "[0, 1)", "q": NONNEGATIVE, "p": NONNEGATIVE},
    define=["w = min((1 - phi)*q, phi*p)", "R = 2^(r - 2)*((1 - b)^r*q + b^r*p)"],
    uses=["Lemma A.3/convexity"],
    expect=PROVED,
)
def prove_weighted_pair_bound(proof: Proof) -> None:
    r"""Lemma A.3 for the two terms $q = p_{-1}$ and $p = p_0$."""
    with proof.assume_case("b == 0"):
        proof.prove_fact("b^r == 0 and (1 - b)^r == 1", using=[])
        proof.prove_fact("R == 2^(r - 2)*q")
        proof.prove_fact("(2^(r - 2) - 1)*q >= 0")
        proof.split_cases("q == 0", "phi == 0")
        proof.prove_fact("q > 0 and phi > 0")
        proof.prove_fact("phi*q > 0")
    proof.prove_fact("b > 0")
    with proof.assume_case("q == 0"):
        proof.split_cases("p == 0")
        proof.prove_fact("p > 0")
        proof.prove_fact("R > 0 and b*(q + p) > 0")
    proof.prove_fact("q > 0")
    with proof.assume_case("p == 0"):
        proof.prove_fact("R > 0 and (1 - b)*q > 0")
    proof.prove_fact("p > 0")
    proof.define(
        "U = (2*b)^(r/2)",
        "V = (2 - 2*b)^(r/2)",
        "Q(x, y, z, d) = (4*p*x + 4*q*y + p*q*z*(z + 4) + d^2)/(4*(p + q))",
    )
    with proof.prove_block(
        "Q(x, y, z, d) >= 0 and (Q(x, y, z, d) == 0 iff x == y == z == d == 0)",
        ranges={**dict.fromkeys("xyz", NONNEGATIVE), "d": REALS},
    ) as sign:
        for case in ("x > 0", "y > 0", "z > 0", "d > 0", "d < 0"):
            with proof.assume_case(case):
                proof.prove_fact("Q(x, y, z, d) > 0")
        proof.prove_fact("x == y == z == d == 0")
        proof.prove_fact("Q(x, y, z, d) == 0")
    proof.apply_lemma("Lemma A.3/convexity", u="2*b", v="2 - 2*b", s="r/2")
    with proof.prove_block(
        "w <= R and (w == R iff (1 - phi)*q == phi*p and U + V == 2 and p*U == q*V)"
    ):
        proof.prove_fact("R - w == Q((1 - phi)*q - w, phi*p - w, U + V - 2, p*U - q*V)")
        proof.apply_fact(sign, x="(1 - phi)*q - w", y="phi*p - w", z="U + V - 2", d="p*U - q*V")
    proof.prove_fact("(b - phi)*(q + p) == 0 iff phi == b")
    proof.prove_fact("b == 1/2 implies U == 1 and V == 1", using=[])
    proof.prove_fact("r == 2 implies U == 2*b and V == 2 - 2*b", using=[])


@paper.claim(
    "Lemma C.3/two-terms",
    statement="w <= R and (w == R iff"
    " q <= p and (p == q or b == 0) and (q == 0 or r == 1 or b == 1/2))",
    ranges={"r": "[1, oo)", "b": "[0, 1)", "q": NONNEGATIVE, "p": NONNEGATIVE},
    define=["w = min(q, p)", "R = 2*2^(r - 2)*((1 - b)^r*q + b^r*p)"],
    uses=["Lemma A.3/convexity"],
    expect=PROVED,
)
def prove_plain_pair_bound(proof: Proof) -> None:
    r"""Lemma C.3, doubled, for the two terms $q = p_{-1}$ and $p = p_0$."""
    proof.define("U = 2^r*b^r", "V = 2^r*(1 - b)^r")
    with proof.prove_block("(2*b)^r == U and (2 - 2*b)^r == V and (U == 0 iff b == 0)"):
        with proof.assume_case("b == 0"):
            proof.prove_fact("b^r == 0 and (2*b)^r == 0")
        proof.prove_fact("b > 0")
        proof.prove_fact("U > 0")
    proof.apply_lemma("Lemma A.3/convexity", u="2*b", v="2 - 2*b", s="r")
    proof.prove_fact("2*(R - w) == w*(U + V - 2) + (p - w)*U + (q - w)*V")
    with proof.prove_block(
        "x*y >= 0 and (x*y == 0 iff x == 0 or y == 0)",
        ranges=dict.fromkeys("xy", NONNEGATIVE),
        using=[],
    ) as product:
        proof.split_cases("x == 0", "y == 0")
        proof.prove_fact("x > 0 and y > 0")
    for x, y in (("w", "U + V - 2"), ("p - w", "U"), ("q - w", "V")):
        proof.apply_fact(product, x=x, y=y)
    proof.prove_fact("V > 0")


def define_terms(proof: Proof, minimum: str, constant: str) -> None:
    """Name the terms of the two sums, as the termwise comparison does."""
    proof.define(f"m(n) = {minimum}", "t(n) = abs(b + n)^r*p(n)", f"c = {constant}")
    proof.prove_fact("forall n in -oo..oo: m(n) >= 0")
    proof.prove_fact("forall n in -oo..oo: t(n) >= 0", using=[])
    proof.prove_fact("t(-1) + t(0) == (1 - b)^r*p(-1) + b^r*p(0)", using=[])


@contextmanager
def compare_terms(proof: Proof, span: str, term: str, other: str, condition: str) -> Iterator[None]:
    """The caller shows for one n that `term` is at most c*t(n), with equality under `condition`."""
    is_attained, holds = (f"forall n in {span}: {x}" for x in (f"{term} == c*t(n)", condition))
    with (
        proof.prove_block(
            f"(forall n in {span}: {term} <= c*t(n)) and (({is_attained}) iff ({holds}))", using=[]
        ),
        proof.prove_block(
            f"forall n in {span}: {term} <= c*t(n) and ({term} == c*t(n) iff {condition})"
        ),
    ):
        proof.apply_fact(IS_NONNEGATIVE, n="n")
        proof.apply_fact(IS_NONNEGATIVE, n=other)
        yield


def state_lemma_a3(shift: str = "") -> str:
    """Lemma A.3's condition for equality, for b + shift and the terms p(n + shift)."""
    b = f"(b{shift})"
    return (
        f"(forall n in 1..oo: p(n{shift}) == 0) and (forall n in -oo..-2: p(n{shift}) == 0)"
        f" and ({list_cases_a3(b, f'p(-1{shift})', f'p(0{shift})')})"
    )


def state_lemma_c3(shift: str = "") -> str:
    """The same for Lemma C.3: cases (i) to (iv), and then case (v)."""
    b, q, p, s = f"(b{shift})", *(f"p({n}{shift})" for n in (-1, 0, 1))
    return (
        f"(forall n in 2..oo: p(n{shift}) == 0) and (forall n in -oo..-2: p(n{shift}) == 0) and"
        f" ({s} == 0 and ({q} == {p} == 0 or {q} == {b} == 0 or ({q} == {p} and {b} == 1/2)"
        f" or ({q} == {p} and r == 1)) or ({p} >= max({q}, {s}) and r == 1 and {b} == 0))"
    )


IS_NONNEGATIVE = "forall n in -oo..oo: p(n) >= 0"
IS_FINITE = f"converges({MOMENT})"
RANGES_A3 = {"r": "[2, oo)", "phi": "[0, 1]", "b": REALS, "p": SEQUENCE}
RANGES_C3 = {"r": "[1, oo)", "b": REALS, "p": SEQUENCE}
MINIMUM_A3, MINIMUM_C3 = "min((1 - phi)*p(n - 1), phi*p(n))", "min(p(n - 1), p(n))"
SIDES_A3 = [f"L = sum({MINIMUM_A3}, n, -oo, oo)", f"R = 2^(r - 2)*{MOMENT}"]
SIDES_C3 = [f"L = 1/2*sum({MINIMUM_C3}, n, -oo, oo)", f"R = 2^(r - 2)*{MOMENT}"]


def create_mutant(
    description: str, q: str, p: str, values: dict[str, str], **parts: object
) -> Mutant:
    """A mutant with the witness `values`, at which only the terms q and p are nonzero."""
    sequence = f"n -> piecewise({q}, n == -1, {p}, n == 0, 0)"
    return Mutant(description, witness={**values, "p": sequence}, **parts)


SMALLER = {"statement": "L <= 99/100*R"}
SMALLER_A3 = create_mutant(
    "a constant 1% smaller", "1", "2", {"r": "2", "phi": "1/3", "b": "1/3"}, **SMALLER
)
SMALLER_C3 = create_mutant("a constant 1% smaller", "1", "1", {"r": "1", "b": "1/3"}, **SMALLER)


@paper.claim(
    "Lemma A.3/outer-term",
    statement="w <= 2^(r - 2)*(a^r*p) and (w == 2^(r - 2)*(a^r*p) iff p == 0)",
    ranges={"r": "[2, oo)", "phi": "[0, 1]", "a": "[1, oo)", **dict.fromkeys("qpw", NONNEGATIVE)},
    assume="w <= (1 - phi)*q and w <= phi*p",
    expect=PROVED,
)
def prove_outer_term_bound(proof: Proof) -> None:
    r"""A term at the distance $a \ge 1$ outweighs a minimum in which it occurs."""
    proof.prove_fact("2^(r - 2)*a^r >= 1")
    proof.prove_fact("(2^(r - 2)*a^r - 1)*p >= 0")
    proof.split_cases("p == 0", "phi == 1")
    proof.prove_fact("p > 0 and phi < 1")
    proof.prove_fact("(1 - phi)*p > 0")


@paper.claim(
    "Lemma C.3/outer-term",
    statement="p <= c*(a^r*p) and (p == c*(a^r*p) iff p == 0 or r == a == 1)",
    ranges={"r": "[1, oo)", "a": "[1, oo)", "p": NONNEGATIVE},
    define="c = 2*2^(r - 2)",
    expect=PROVED,
)
def prove_outer_weight_bound(proof: Proof) -> None:
    r"""A term at the distance $a \ge 1$ has a weight of at least 1."""
    proof.split_cases("p == 0")
    proof.prove_fact("p > 0")
    with proof.assume_case("r > 1"):
        proof.prove_fact("c*a^r > 1")
        proof.prove_fact("(c*a^r - 1)*p > 0")
    proof.prove_fact("r == 1")
    proof.prove_fact("c*(a^r*p) - p == (a - 1)*p")


@paper.claim(
    "Lemma A.3/unit-interval",
    statement=f"L <= R and (L == R iff {state_lemma_a3()})",
    ranges=RANGES_A3 | {"b": "[0, 1)"},
    assume=IS_FINITE,
    define=SIDES_A3,
    uses=["Lemma A.3/termwise", "Lemma A.3/two-terms", "Lemma A.3/outer-term"],
    mutants=[SMALLER_A3],
    expect=PROVED,
)
def prove_weighted_minima_bound(proof: Proof) -> None:
    r"""Lemma A.3 for $0 \le b < 1$."""
    proof.give_example(r=2, phi=0, b=0, p=0)
    define_terms(proof, MINIMUM_A3, "2^(r - 2)")
    for span, term, other, phi in (
        ("1..oo", "m(n)", "n - 1", "phi"),
        ("-oo..-2", "m(n + 1)", "n + 1", "1 - phi"),
    ):
        with compare_terms(proof, span, term, other, "p(n) == 0"):
            proof.apply_lemma(
                "Lemma A.3/outer-term", phi=phi, a="abs(b + n)", q=f"p({other})", p="p(n)", w=term
            )
    for n in (-1, 0):
        proof.apply_fact(IS_NONNEGATIVE, n=n)
    proof.apply_lemma("Lemma A.3/two-terms", q="p(-1)", p="p(0)")
    proof.apply_lemma("Lemma A.3/termwise")


@paper.claim(
    "Lemma C.3/unit-interval",
    statement=f"L <= R and (L == R iff {state_lemma_c3()})",
    ranges=RANGES_C3 | {"b": "[0, 1)"},
    assume=IS_FINITE,
    define=SIDES_C3,
    uses=["Lemma A.3/termwise", "Lemma C.3/two-terms", "Lemma C.3/outer-term"],
    mutants=[SMALLER_C3],
    expect=PROVED,
)
def prove_plain_minima_bound(proof: Proof) -> None:
    r"""Lemma C.3 for $0 \le b < 1$."""
    proof.give_example(r=1, b=0, p=0)
    define_terms(proof, MINIMUM_C3, "2*2^(r - 2)")
    condition = "p(n) == 0 or (n == r == 1 and b == 0 and p(n) <= p(n - 1))"
    with compare_terms(proof, "1..oo", "m(n)", "n - 1", condition):
        proof.apply_lemma("Lemma C.3/outer-term", a="abs(b + n)", p="p(n)")
    with compare_terms(proof, "-oo..-2", "m(n + 1)", "n + 1", "p(n) == 0"):
        proof.apply_lemma("Lemma C.3/outer-term", a="abs(b + n)", p="p(n)")
    general, rest = f"forall n in 1..oo: {condition}", "forall n in 2..oo: p(n) == 0"
    first = "p(1) == 0 or (r == 1 and b == 0 and p(1) <= p(0))"
    with proof.prove_block(f"({rest}) and ({first})", assume=general, using=[]):
        proof.apply_fact(general, n=1)
    with proof.prove_block(general, assume=[rest, first], using=[]):
        with proof.assume_case("n == 1"):
            proof.prove_fact("p(n) == p(1) and p(n - 1) == p(0)")
        proof.apply_fact(rest, n="n")
    for n in (-1, 0, 1):
        proof.apply_fact(IS_NONNEGATIVE, n=n)
    proof.apply_lemma("Lemma C.3/two-terms", q="p(-1)", p="p(0)")
    proof.apply_lemma("Lemma A.3/termwise")


def shift_sequence(proof: Proof, lemma: str, minimum: str) -> None:
    """Apply `lemma` to the fractional part of b, with the sequence shifted to match."""
    proof.define("j = floor(b)", f"m(n) = {minimum}", "t(n) = abs(b + n)^r*p(n)")
    proof.prove_fact(f"sum(abs(b - j + n)^r*p(n - j), n, -oo, oo) == {MOMENT}")
    proof.apply_lemma(lemma, b="b - j", p="n -> p(n - j)")
    proof.prove_fact("sum(m(n), n, -oo, oo) == sum(m(n - j), n, -oo, oo)")


@paper.claim(
    "Remark A.4",
    statement=f"L <= R and (L == R iff {state_lemma_a3(' - floor(b)')})",
    ranges=RANGES_A3,
    assume=IS_FINITE,
    define=SIDES_A3,
    uses=["Lemma A.3/unit-interval"],
    mutants=[SMALLER_A3],
    expect=PROVED,
)
def prove_weighted_minima_for_any_shift(proof: Proof) -> None:
    r"""For any real $b$, equality holds in Lemma A.3 exactly when its conditions hold for
    $b - \lfloor b \rfloor$ and the terms $p_{n - \lfloor b \rfloor}$.
    """
    proof.give_example(r=2, phi=0, b=0, p=0)
    shift_sequence(proof, "Lemma A.3/unit-interval", MINIMUM_A3)


@paper.claim(
    "Remark C.4",
    statement=f"L <= R and (L == R iff {state_lemma_c3(' - floor(b)')})",
    ranges=RANGES_C3,
    assume=IS_FINITE,
    define=SIDES_C3,
    uses=["Lemma C.3/unit-interval"],
    mutants=[SMALLER_C3],
    expect=PROVED,
)
def prove_plain_minima_for_any_shift(proof: Proof) -> None:
    r"""For any real $b$, equality holds in Lemma C.3 exactly when its conditions hold for
    $b - \lfloor b \rfloor$ and the terms $p_{n - \lfloor b \rfloor}$.
    """
    proof.give_example(r=1, b=0, p=0)
    shift_sequence(proof, "Lemma C.3/unit-interval", MINIMUM_C3)


@paper.claim(
    "Lemma A.3",
    statement=f"L <= R and (0 <= b < 1 implies (L == R iff {state_lemma_a3()}))",
    ranges=RANGES_A3,
    assume=IS_FINITE,
    define=SIDES_A3,
    uses=["Lemma A.3/unit-interval", "Remark A.4"],
    mutants=[
        SMALLER_A3,
        create_mutant(
            "for r from 1.9",
            "1",
            "99",
            {"r": "1.9", "phi": "1/100", "b": "0"},
            statement="L <= R",
            ranges={"r": "[1.9, oo)"},
        ),
    ],
    expect=PROVED,
)
def prove_lemma_a3(proof: Proof) -> None:
    r"""The inequality (A.5) for every nonnegative sequence, with the cases (i) to (iv) of equality.
    The right side is assumed finite; otherwise the inequality is trivial, and equality means that
    both sides are infinite.
    """
    proof.give_example(r=2, phi=0, b=0, p=0)
    with proof.assume_case("0 <= b < 1"):
        proof.apply_lemma("Lemma A.3/unit-interval")
    proof.apply_lemma("Remark A.4")


@paper.claim(
    "Lemma C.3",
    statement=f"L <= R and (0 <= b < 1 implies (L == R iff {state_lemma_c3()}))",
    ranges=RANGES_C3,
    assume=IS_FINITE,
    define=SIDES_C3,
    uses=["Lemma C.3/unit-interval", "Remark C.4"],
    mutants=[
        SMALLER_C3,
        create_mutant(
            "for r from 0.9",
            "1",
            "1",
            {"r": "0.9", "b": "0"},
            statement="L <= R",
            ranges={"r": "[0.9, oo)"},
        ),
    ],
    expect=PROVED,
    highlight=Highlight.GAP_CLOSED,
)
def prove_lemma_c3(proof: Proof) -> None:
    r"""The inequality (C.3) for every nonnegative sequence, with the cases (i) to (v) of equality.
    The right side is assumed finite; otherwise the inequality is trivial, and equality means that
    both sides are infinite.
    """
    proof.give_example(r=1, b=0, p=0)
    with proof.assume_case("0 <= b < 1"):
        proof.apply_lemma("Lemma C.3/unit-interval")
    proof.apply_lemma("Remark C.4")
    proof.note("The paper leaves the cases of equality to the reader. Its list is right.")
