"""The perturbation behind Remarks 2.4, 2.10 and A.5: a chain on two atoms, with densities.

The target has the masses u and v within eps of a and of b. The steps have the masses u and v
within eps^2 of a - b and of b - a.
"""

from itertools import pairwise
from typing import Any

from verify import PROVED, Mutant, Proof

from .paper import paper
from .series_lemmas import NONNEGATIVE, REALS

TWO_INTERVALS = (
    "D(x, s, t, h) = piecewise(u/(2*h), s - h < x < s + h, v/(2*h), t - h < x < t + h, 0)"
)
DENSITIES = [
    "v = 1 - u",
    "b = a + d",
    TWO_INTERVALS,
    "p(x, eps) = D(x, a, b, eps)",
    "phi(z, eps) = D(z, -d, d, eps^2)",
]
# (1.19) and E|X_0|^r.
MOMENTS = [
    "A(z, eps) = integral(min(p(x, eps)*phi(-z, eps), p(x - z, eps)*phi(z, eps)), x, -oo, oo)",
    "J(eps) = integral(abs(z)^r*A(z, eps), z, -oo, oo)",
    "M(eps) = integral(abs(x)^r*p(x, eps), x, -oo, oo)",
]
ATOMS = {"a": "-1..0", "d": "1..1 - a", "u": "(0, 1)"}
WIDTH = "(0, 1/4)"
WHOLE = "integral(g(x), x, -oo, oo)"


def join_ranges(proof: Proof, body: str, points: list[str]) -> None:
    """Add up the integrals of `body` over the intervals into which `points` cut the line."""
    for start, point in reversed(list(pairwise(["-oo", *points]))):
        whole, first, rest = (
            f"integral({body}, x, {low}, {high})"
            for low, high in ((start, "oo"), (start, point), (point, "oo"))
        )
        proof.prove_fact(f"{whole} == {first} + {rest}")


def refute_by_lemma(description: str, lemma: str, witness: dict[str, Any], **parts: Any) -> Mutant:
    """Return a mutant that contradicts the proved claim `lemma` at `witness`."""
    return Mutant(
        description, witness=witness, steps=lambda proof: proof.apply_lemma(lemma), **parts
    )


@paper.claim(
    "Remark 2.4/two-intervals",
    statement=f"converges({WHOLE})"
    f" and l1*(t1 - s1) + l2*(t2 - s2) <= {WHOLE} <= h1*(t1 - s1) + h2*(t2 - s2)",
    ranges={"g": f"{REALS} -> {REALS}"}
    | dict.fromkeys(["s1", "t1", "s2", "t2", "l1", "h1", "l2", "h2"], REALS),
    assume=[
        "s1 <= t1 <= s2 <= t2",
        "l1 >= 0 and l2 >= 0",
        "forall x in (s1, t1): l1 <= g(x) <= h1",
        "forall x in (s2, t2): l2 <= g(x) <= h2",
        "forall x in (-oo, oo): x < s1 or t1 < x < s2 or t2 < x implies g(x) == 0",
    ],
    mutants=[
        Mutant(
            "without the second interval",
            statement=f"{WHOLE} <= h1*(t1 - s1)",
            witness={"g": "x -> piecewise(1, 0 < x < 2, 0)", "s1": 0, "t1": 1, "s2": 1, "t2": 2}
            | dict.fromkeys(["l1", "h1", "l2", "h2"], 1),
        )
    ],
    expect=PROVED,
)
def prove_two_interval_bounds(proof: Proof) -> None:
    """Bounds on the integral of a function that vanishes outside two intervals."""
    proof.give_example(g=0, s1=0, t1=0, s2=0, t2=0, l1=0, h1=0, l2=0, h2=0)
    proof.define("G(s, t) = integral(g(x), x, s, t)")
    for span in ("-oo, s1", "t1, s2", "t2, oo"):
        proof.prove_fact(f"integral(g(x), x, {span}) == 0")
    for i in (1, 2):
        span = f"x, s{i}, t{i}"
        with proof.prove_block(
            f"l{i}*(t{i} - s{i}) <= G(s{i}, t{i}) <= h{i}*(t{i} - s{i})", using=[]
        ):
            proof.prove_fact(f"integral(1, {span}) == t{i} - s{i}")
            proof.prove_fact(f"integral(h{i}, {span}) == h{i}*integral(1, {span})")
            proof.prove_fact(f"converges(integral(g(x), {span}))")
            proof.prove_fact(
                f"l{i}*integral(1, {span}) <= G(s{i}, t{i}) <= h{i}*integral(1, {span})"
            )
    join_ranges(proof, "g(x)", ["s1", "t1", "s2", "t2"])


def bound_integral(
    proof: Proof, body: str, first: tuple[str, ...], second: tuple[str, ...]
) -> None:
    """Bound the integral of `body` in x. An interval is (start, end, lower bound, upper bound)."""
    values: dict[str, Any] = {
        f"{name}{i}": value
        for i, row in ((1, first), (2, second))
        for name, value in zip("stlh", row, strict=True)
    }
    proof.apply_lemma("Remark 2.4/two-intervals", g=f"x -> {body}", **values)


def describe_density(name: str, s: str, t: str, h: str) -> list[str]:
    """Return the values of the density `name`, on its two intervals and outside them."""
    return [
        f"forall x in ({s} - {h}, {s} + {h}): {name} == u/(2*{h})",
        f"forall x in ({t} - {h}, {t} + {h}): {name} == v/(2*{h})",
        f"forall x in {REALS}: x <= {s} - {h} or {s} + {h} <= x <= {t} - {h} or {t} + {h} <= x"
        f" implies {name} == 0",
    ]


ON_A, ON_B, OUTSIDE = TARGET = describe_density("p(x)", "a", "b", "eps")
DENSITY = f"{REALS} -> [0, oo)"
EXAMPLE: dict[str, Any] = {
    "a": 0,
    "d": 1,
    "u": "1/2",
    "eps": "1/8",
    "p": "x -> piecewise(2, -1/8 < x < 1/8 or 7/8 < x < 9/8, 0)",
}


@paper.claim(
    "Remark 2.4/density",
    statement=" and ".join(f"({x})" for x in describe_density("D(x, s, t, h)", "s", "t", "h"))
    + f" and (forall x in {REALS}: D(x, s, t, h) >= 0)"
    " and integral(D(x, s, t, h), x, -oo, oo) == 1",
    ranges={"u": "(0, 1)", "s": REALS, "h": "(0, oo)", "t": "[s + 2*h, oo)"},
    define=["v = 1 - u", TWO_INTERVALS],
    uses=["Remark 2.4/two-intervals"],
    mutants=[
        refute_by_lemma(
            "the mass of one interval",
            "Remark 2.4/density",
            {"u": "1/2", "s": 0, "h": "1/4", "t": 1},
            statement="integral(D(x, s, t, h), x, -oo, oo) == u",
        )
    ],
    expect=PROVED,
)
def prove_total_mass(proof: Proof) -> None:
    """The spread target and the spread step law are probability densities."""
    for fact in describe_density("D(x, s, t, h)", "s", "t", "h"):
        proof.prove_fact(fact)
    bound_integral(
        proof,
        "D(x, s, t, h)",
        ("s - h", "s + h", "u/(2*h)", "u/(2*h)"),
        ("t - h", "t + h", "v/(2*h)", "v/(2*h)"),
    )


@paper.claim(
    "Remark 2.4/overlap",
    statement="integral(min(p(x)*s, p(x - z)*t), x, -oo, oo) == s*v*(1 - abs(z - d)/(2*eps))",
    ranges={
        **ATOMS,
        "eps": WIDTH,
        "z": "(d - eps, d + eps)",
        "s": NONNEGATIVE,
        "t": NONNEGATIVE,
        "p": DENSITY,
    },
    assume=[*TARGET, "s*v == t*u"],
    define=DENSITIES[:2],
    uses=["Remark 2.4/two-intervals"],
    mutants=[
        refute_by_lemma(
            "as if spreading the atoms lost no acceptances",
            "Remark 2.4/overlap",
            {**EXAMPLE, "z": "17/16", "s": 1, "t": 1},
            statement="integral(min(p(x)*s, p(x - z)*t), x, -oo, oo) == s*v",
        )
    ],
    expect=PROVED,
)
def prove_overlap(proof: Proof) -> None:
    """A step near $b - a$ carries part of the interval about $a$ into that about $b$."""
    proof.give_example(**EXAMPLE, z=1, s=0, t=0)
    proof.define(
        "g(x) = min(p(x)*s, p(x - z)*t)",
        "low = max(b, a + z) - eps",
        "high = min(b, a + z) + eps",
        "k = v/(2*eps)*s",
    )
    proof.prove_fact("u/(2*eps)*t == k")
    with proof.prove_block("forall x in (low, high): g(x) == k"):
        proof.prove_fact("b - eps < x < b + eps and a - eps < x - z < a + eps")
        proof.apply_fact(ON_B, x="x")
        proof.apply_fact(ON_A, x="x - z")
    with proof.prove_block(f"forall x in {REALS}: x < low or high < x implies g(x) == 0"):
        proof.prove_fact("p(x)*s >= 0 and p(x - z)*t >= 0")
        with proof.assume_case("x <= a - eps or a + eps <= x <= b - eps or b + eps <= x"):
            proof.apply_fact(OUTSIDE, x="x")
        proof.apply_fact(OUTSIDE, x="x - z")
    proof.prove_fact("high - low == 2*eps - abs(z - d)")
    bound_integral(proof, "g(x)", ("low", "high", "k", "k"), ("high", "high", "0", "0"))
    proof.prove_fact("k*(high - low) == s*v*(1 - abs(z - d)/(2*eps))")


STEPS = describe_density("phi(x)", "-d", "d", "h")
EXAMPLE_CHAIN: dict[str, Any] = {
    **EXAMPLE,
    "r": 1,
    "h": "1/128",
    "phi": "x -> piecewise(32, -129/128 < x < -127/128 or 127/128 < x < 129/128, 0)",
}


@paper.claim(
    "Remark 2.4/increment",
    statement="2*u*v*(1 - h/(2*eps))*(d - h)^r <= J <= 2*u*v*(d + h)^r",
    ranges={**ATOMS, "r": "(0, oo)", "eps": WIDTH, "h": "(0, eps)", "p": DENSITY, "phi": DENSITY},
    assume=[*TARGET, *STEPS],
    define=[
        *DENSITIES[:2],
        "A(z) = integral(min(p(x)*phi(-z), p(x - z)*phi(z)), x, -oo, oo)",
        "J = integral(abs(z)^r*A(z), z, -oo, oo)",
    ],
    uses=["Remark 2.4/two-intervals", "Remark 2.4/overlap"],
    mutants=[
        refute_by_lemma(
            "an upper bound 5% smaller",
            "Remark 2.4/increment",
            EXAMPLE_CHAIN,
            statement="J <= 95/100*2*u*v*(d + h)^r",
        )
    ],
    expect=PROVED,
)
def prove_increment_bounds(proof: Proof) -> None:
    r"""The increment moment (1.19) of the spread chain is near that of the chain on two atoms."""
    proof.give_example(**EXAMPLE_CHAIN)
    proof.define(
        "c = u/(2*h)*v",
        "low = (d - h)^r*(c*(1 - h/(2*eps)))",
        "high = (d + h)^r*c",
        "g(z) = abs(z)^r*A(z)",
    )
    proof.prove_fact("h < 1/4")
    proof.prove_fact("0 < 1 - h/(2*eps)")
    proof.define("F(z) = c*(1 - abs(z - d)/(2*eps))")
    with proof.prove_block("forall z in (d - h, d + h): low <= abs(z)^r*F(z) <= high") as bounds:
        proof.prove_fact("abs(z - d) <= h and d - h <= abs(z) <= d + h and 0 < abs(z)")
        proof.prove_fact("abs(z - d)/(2*eps) <= h/(2*eps)")
        proof.prove_fact("0 <= abs(z - d)/(2*eps) and 0 <= c*(1 - h/(2*eps))")
        proof.prove_fact("c*(1 - h/(2*eps)) <= F(z) <= c")
        proof.prove_fact("0 <= F(z)")
        proof.prove_fact("(d - h)^r <= abs(z)^r <= (d + h)^r")
    with proof.prove_block("forall z in (d - h, d + h): A(z) == F(z) and A(-z) == F(z)") as values:
        proof.apply_fact(STEPS[0], x="-z")
        proof.apply_fact(STEPS[1], x="z")
        overlap = proof.apply_lemma("Remark 2.4/overlap", s="phi(-z)", t="phi(z)")
        shift = proof.prove_fact(
            "integral(min(p(x + z)*phi(-z), p(x)*phi(z)), x, -oo, oo) == A(z)", using=[overlap]
        )
        proof.prove_fact(
            "A(-z) == integral(min(p(x + z)*phi(-z), p(x)*phi(z)), x, -oo, oo)", using=[shift]
        )
        proof.prove_fact("A(z) == F(z)")
    for span, length in (("(d - h, d + h)", "z"), ("(-d - h, -d + h)", "-z")):
        with proof.prove_block(f"forall z in {span}: low <= g(z) <= high"):
            proof.apply_fact(bounds, z=length)
            proof.apply_fact(values, z=length)
            proof.prove_fact(f"g(z) == abs({length})^r*F({length})")
    with proof.prove_block(
        f"forall z in {REALS}: z <= -d - h or -d + h <= z <= d - h or d + h <= z implies g(z) == 0"
    ) as outside:
        proof.apply_fact(STEPS[2], x="z")
        proof.apply_fact(STEPS[2], x="-z")
        proof.prove_fact("A(z) == 0")
    with proof.prove_block(
        f"forall z in {REALS}: converges(integral(min(p(x)*phi(-z), p(x - z)*phi(z)), x, -oo, oo))"
    ):
        for span, length in (("d - h < z < d + h", "z"), ("-d - h < z < -d + h", "-z")):
            with proof.assume_case(span):
                proof.apply_fact(values, z=length)
        proof.apply_fact(outside, z="z")
    bound_integral(
        proof, "g(x)", ("-d - h", "-d + h", "low", "high"), ("d - h", "d + h", "low", "high")
    )


@paper.claim(
    "Remark 2.4/moment",
    statement="K*(1 - eps)^r <= integral(abs(x)^r*p(x), x, -oo, oo) <= K*(1 + eps)^r + eps^r",
    ranges={**ATOMS, "r": "(0, oo)", "eps": WIDTH, "p": DENSITY},
    assume=TARGET,
    define=[*DENSITIES[:2], "K = u*abs(a) + v*abs(b)"],
    uses=["Remark 2.4/two-intervals"],
    mutants=[
        Mutant(
            "without the term for an atom at 0",
            statement="integral(abs(x)^r*p(x), x, -oo, oo) <= K",
            witness={**EXAMPLE, "r": 1},
        )
    ],
    expect=PROVED,
)
def prove_moment_bounds(proof: Proof) -> None:
    r"""The moment $E|X_0|^r$ of the spread target is near that of its atoms, which are 0 or $\pm
    1$.
    """
    proof.give_example(**EXAMPLE, r=1)
    proof.define("low(n) = abs(n)*(1 - eps)^r", "high(n) = abs(n)*(1 + eps)^r + eps^r")
    with proof.prove_block(
        "low(n) <= abs(x)^r <= high(n)", ranges={"n": "-1..1", "x": "(n - eps, n + eps)"}
    ) as bounds:
        with proof.assume_case("abs(n) == 0"):
            proof.prove_fact("abs(x) <= eps")
            proof.prove_fact("0 <= abs(x)^r <= eps^r")
        proof.prove_fact("abs(n) == 1 and 1 - eps <= abs(x) <= 1 + eps")
        proof.prove_fact("(1 - eps)^r <= abs(x)^r <= (1 + eps)^r and eps^r > 0")
    rows = []
    for n, height, value in (("a", "u/(2*eps)", ON_A), ("b", "v/(2*eps)", ON_B)):
        rows.append(
            row := (f"{n} - eps", f"{n} + eps", f"low({n})*({height})", f"high({n})*({height})")
        )
        with proof.prove_block("forall x in ({}, {}): {} <= abs(x)^r*p(x) <= {}".format(*row)):
            proof.apply_fact(value, x="x")
            proof.apply_fact(bounds, n=n, x="x")
    bound_integral(proof, "abs(x)^r*p(x)", *rows)


@paper.claim(
    "Remark 2.4/limits",
    statement="limit(J(eps), eps, 0+) == 2*u*v*d^r"
    " and limit(M(eps), eps, 0+) == u*abs(a) + v*abs(b)",
    ranges={**ATOMS, "r": "(0, oo)"},
    define=[*DENSITIES, *MOMENTS],
    uses=["Remark 2.4/density", "Remark 2.4/increment", "Remark 2.4/moment"],
    mutants=[
        refute_by_lemma(
            "moves in one direction only",
            "Remark 2.4/limits",
            {"a": 0, "d": 1, "u": "1/3", "r": 2},
            statement="limit(J(eps), eps, 0+) == u*v*d^r",
        )
    ],
    expect=PROVED,
)
def prove_limits(proof: Proof) -> None:
    r"""As the atoms are spread less and less, $E|X_1 - X_0|^r$ by (1.19) and $E|X_0|^r$ tend to
    their values on the lattice.
    """
    proof.define("K = u*abs(a) + v*abs(b)")
    with proof.prove_block(
        f"forall eps in {WIDTH}: 2*u*v*(1 - eps^2/(2*eps))*(d - eps^2)^r <= J(eps)"
        " <= 2*u*v*(d + eps^2)^r and K*(1 - eps)^r <= M(eps) <= K*(1 + eps)^r + eps^r"
    ):
        proof.prove_fact("eps^2 < eps")
        proof.apply_lemma("Remark 2.4/density", s="a", t="b", h="eps")
        proof.apply_lemma("Remark 2.4/density", s="-d", t="d", h="eps^2")
        proof.apply_lemma(
            "Remark 2.4/increment", h="eps^2", p="x -> p(x, eps)", phi="z -> phi(z, eps)"
        )
        proof.apply_lemma("Remark 2.4/moment", p="x -> p(x, eps)")
    proof.prove_fact("limit(J(eps), eps, 0+) == 2*u*v*d^r")
    proof.prove_fact("limit(M(eps), eps, 0+) == K")
