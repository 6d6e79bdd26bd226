"""The main bounds for d = 1: on the line for all densities, and on the integers for all laws.

Each minimum is charged to its terms on the two sides of the centre m. Every term is then charged
once, so the proof needs no split of the space into orbits of the shift.
"""

from typing import Any, NamedTuple

from verify import PROVED, Mutant, Proof

from .paper import paper
from .series_lemmas import COIN, INTEGERS, NONNEGATIVE, REALS, format_step_law
from .spread_atoms import EXAMPLE_CHAIN


class Space(NamedTuple):
    """The line or the integers. `start` is its first point from m on, and `gap` ends a range."""

    operator: str
    points: str
    lengths: str
    start: str
    gap: str

    def total(self, body: str, low: str = "-oo", high: str = "oo", index: str = "x") -> str:
        return f"{self.operator}({body}, {index}, {low}, {high})"

    def list_ranges(self, *laws: str) -> dict[str, str]:
        return {"m": REALS} | dict.fromkeys(laws, f"{self.points} -> {NONNEGATIVE}")

    def define_chain(self, r: str) -> list[str]:
        """Return the definitions of E|X_0 - m|^r, and of E|X_1 - X_0|^r by (1.19) or (D.1)."""
        return [
            f"M = {self.total(f'abs(x - m)^{r}*p(x)')}",
            f"A(z) = {self.total('min(p(x)*phi(-z), p(x - z)*phi(z))')}",
            f"J = {self.total(f'abs(z)^{r}*A(z)', index='z')}",
        ]

    def list_hypotheses(self, *laws: str) -> list[str]:
        masses = [f"{self.total(f'{law}(x)')} == 1" for law in laws]
        return [*masses, f"converges({self.total('abs(x - m)^r*p(x)')})"]


LINE = Space("integral", REALS, "(0, oo)", "m", "")
LATTICE = Space("sum", INTEGERS, "1..oo", "ceil(m)", " - 1")
COIN_CHAIN = {"m": "1/2", "p": COIN, "phi": format_step_law(1)}
UNIFORM = "x -> piecewise(1/2, -1 < x < 1, 0)"
UNIFORM_CHAIN = {"m": "0", "p": UNIFORM, "phi": UNIFORM}


@paper.claim(
    "Theorem B.1/pair",
    statement="z^r*w <= c*S and (S > 0 and u*(a + b) != z*a implies z^r*w < c*S)",
    ranges={"r": "[2, oo)", "z": "(0, oo)", "u": REALS, **dict.fromkeys("abpq", NONNEGATIVE)},
    define=[
        "w = min(p*a, q*b)",
        "c = 2^(r - 2)*(a + b)",
        "S = piecewise(abs(u)^r*p, u >= 0, 0) + piecewise(abs(u - z)^r*q, u < z, 0)",
    ],
    uses=["Lemma A.3/two-terms"],
    expect=PROVED,
)
def prove_pair_bound(proof: Proof) -> None:
    """A minimum is at most its terms' share of the moment, at the offsets $u$ and $u - z$. The
    bound is strict but at one offset.
    """
    with proof.assume_case("a + b == 0"):
        proof.prove_fact("a == 0 and b == 0")
        proof.prove_fact("w == 0 and c == 0")
    proof.prove_fact("a + b > 0")
    proof.prove_fact("c >= a + b and w >= 0")
    with proof.prove_block("abs(u)^r*p == 0", assume="u == 0", using=[]):
        proof.prove_fact("abs(u)^r == 0")
    for case, distance, mass, other in (("u >= z", "u", "p", "b"), ("u <= 0", "u - z", "q", "a")):
        with proof.assume_case(case):
            proof.prove_fact(f"z^r <= abs({distance})^r and S == abs({distance})^r*{mass}")
            with proof.assume_case(f"{mass} == 0"):
                proof.prove_fact("w == 0 and S == 0")
            proof.prove_fact(f"{mass} > 0")
            with proof.prove_block(f"w < (a + b)*{mass}"):
                proof.split_cases(f"{other} == 0")
                proof.prove_fact(f"{other} > 0")
                proof.prove_fact(f"{other}*{mass} > 0")
            proof.prove_fact(f"w < c*{mass}")
            proof.prove_fact(f"z^r*w < abs({distance})^r*(c*{mass})")
    proof.prove_fact("0 < u < z")
    proof.prove_fact("S == abs(u)^r*p + abs(u - z)^r*q")
    with proof.assume_case("p + q == 0"):
        proof.prove_fact("p == 0 and q == 0")
        proof.prove_fact("w == 0 and S == 0")
    proof.define("phi = a/(a + b)", "t = u/z", "k = z^r*(a + b)")
    proof.define("W = min((1 - phi)*q, phi*p)", "R = 2^(r - 2)*((1 - t)^r*q + t^r*p)")
    proof.prove_fact("0 <= phi <= 1 and 0 < t < 1")
    proof.prove_fact("c*(abs(u)^r*p + abs(u - z)^r*q) == k*R")
    scaled = proof.prove_fact("z^r*w == k*W and c*S == k*R and k > 0")
    with proof.prove_block("W <= R and (W == R implies phi == t)") as bound:
        proof.apply_lemma("Lemma A.3/two-terms", b="t")
    proof.prove_fact("z*(a + b)*(t - phi) == u*(a + b) - z*a", using=[])
    proof.prove_fact("k*W <= k*R and (W < R implies k*W < k*R)", using=[scaled, bound])
    proof.prove_fact("phi == t implies z*(a + b)*(t - phi) == 0", using=[])


def describe_overlap_bound(space: Space) -> dict[str, Any]:
    """Return the variables, hypotheses and definitions of Theorem A.1 or B.1 for d = 1."""
    weights = dict.fromkeys("ab", NONNEGATIVE)
    return {
        "ranges": {"r": "[2, oo)", "z": space.points, **weights, **space.list_ranges("p")},
        "assume": space.list_hypotheses("p"),
        "define": [
            space.define_chain("r")[0],
            f"L(d, s, t) = {space.total('min(p(x)*s, p(x - d)*t)')}",
        ],
        "uses": ["Theorem B.1/pair"],
        "expect": PROVED,
    }


def state_overlap_bound(space: Space, z: str, length: str, a: str, b: str) -> str:
    sides = f"{length}^r*L({z}, {a}, {b}) {{}} 2^(r - 2)*({a} + {b})*M"
    strict = f" and ({a} + {b} > 0 implies {sides.format('<')})" if space is LINE else ""
    return sides.format("<=") + strict


def prove_overlap_bound(proof: Proof, space: Space) -> None:
    total, gap = space.total, space.gap
    proof.define("h(x) = abs(x - m)^r*p(x)", f"k = {space.start}")
    if space is LINE:
        with proof.prove_block(f"forall x in {REALS}: x != m implies p(x) <= 0 or h(x) > 0"):
            proof.split_cases("p(x) <= 0")
            proof.prove_fact("abs(x - m) > 0")
    proof.prove_fact("M > 0" if space is LINE else "M >= 0")
    with proof.assume_case("z == 0"):
        proof.prove_fact(f"L(z, a, b) == min(a, b)*{total('p(x)')}")
        proof.prove_fact("abs(z)^r == 0 and (a + b)*M >= 0")
    with proof.prove_block(
        state_overlap_bound(space, "d", "d", "s", "t"),
        ranges={"d": space.lengths, "s": NONNEGATIVE, "t": NONNEGATIVE},
    ) as bound:
        proof.define(
            "c = 2^(r - 2)*(s + t)",
            "f(x) = min(p(x)*s, p(x - d)*t)",
            "right(x) = piecewise(h(x), x - m >= 0, 0)",
            "left(x) = piecewise(abs(x - m - d)^r*p(x - d), x - m < d, 0)",
            "S(x) = right(x) + left(x)",
        )
        with proof.prove_block(f"{total('S(x)')} == M", using=[]) as charged:
            below, above = total("h(x)", high=f"k{gap}"), total("h(x)", "k")
            shifted = total("h(x - d)", high=f"k + d{gap}")
            proof.prove_fact(f"M == {below} + {above}")
            proof.prove_fact(f"{shifted} == {below}")
            for name, cut, values in (("right", "k", (0, above)), ("left", "k + d", (shifted, 0))):
                parts = total(f"{name}(x)", high=cut + gap), total(f"{name}(x)", cut)
                for part, value in zip(parts, values, strict=True):
                    proof.prove_fact(f"{part} == {value}")
                proof.prove_fact(f"{total(f'{name}(x)')} == {parts[0]} + {parts[1]}")
            proof.prove_fact(f"{total('S(x)')} == {total('right(x)')} + {total('left(x)')}")
        with proof.prove_block(f"converges({total('f(x)')})", using=[]):
            proof.prove_fact(f"{total('p(x)*s')} == s*{total('p(x)')}")
            proof.prove_fact(f"forall x in {space.points}: f(x) >= 0")
        proof.define("G(x) = c*S(x) - d^r*f(x)")
        balance = proof.prove_fact(
            f"{total('G(x)')} == c*{total('S(x)')} - d^r*L(d, s, t)", using=[charged]
        )
        pair = {"z": "d", "u": "x - m", "a": "s", "b": "t", "p": "p(x)", "q": "p(x - d)"}
        terms = proof.apply_lemma("Theorem B.1/pair", ranges={"x": space.points}, **pair)
        proof.prove_fact(f"{total('G(x)')} >= 0", using=[balance, terms])
        if space is LINE:
            proof.split_cases("s + t == 0")
            proof.prove_fact(f"s + t > 0 and {total('S(x)')} > 0")
            with proof.prove_block(
                f"forall x in {REALS}: x != m + d*s/(s + t) implies S(x) <= 0 or G(x) > 0"
            ):
                proof.apply_fact(terms, x="x")
                proof.prove_fact(
                    "(s + t)*(x - (m + d*s/(s + t))) == (x - m)*(s + t) - d*s", using=[]
                )
            proof.prove_fact(f"{total('G(x)')} > 0")
    with proof.assume_case("z > 0"):
        proof.apply_fact(bound, d="z", s="a", t="b")
        proof.prove_fact("abs(z)^r == z^r", using=[])
    proof.prove_fact("z < 0")
    proof.apply_fact(bound, d="-z", s="b", t="a")
    proof.prove_fact("L(z, a, b) == L(-z, b, a) and abs(z)^r == (-z)^r")


@paper.claim(
    "Theorem A.1/line",
    statement=state_overlap_bound(LINE, "z", "abs(z)", "a", "b"),
    mutants=[
        Mutant(
            "for r from 1",
            ranges={"r": "[1, oo)"},
            witness={"r": 1, "m": 0, "z": 1, "a": "1/2", "b": "1/2", "p": UNIFORM},
        )
    ],
    **describe_overlap_bound(LINE),
)
def prove_overlap_on_the_line(proof: Proof) -> None:
    r"""Theorem A.1 for $d = 1$, with any two weights in place of $\phi$ and $1 - \phi$. The moment
    $M$ is assumed finite; otherwise the bound is trivial.
    """
    proof.give_example(r=2, m=0, z=0, a=0, b=0, p=UNIFORM)
    prove_overlap_bound(proof, LINE)


@paper.claim(
    "Theorem B.1/integers",
    statement=state_overlap_bound(LATTICE, "z", "abs(z)", "a", "b"),
    mutants=[
        Mutant(
            "with strict inequality",
            statement="abs(z)^r*L(z, a, b) < 2^(r - 2)*(a + b)*M",
            witness={"r": 3, "m": "1/2", "z": 1, "a": "1/2", "b": "1/2", "p": COIN},
        )
    ],
    **describe_overlap_bound(LATTICE),
)
def prove_overlap_on_the_integers(proof: Proof) -> None:
    r"""Theorem B.1 for $d = 1$, with any two weights in place of $\phi$ and $1 - \phi$. The moment
    $M$ is assumed finite; otherwise the bound is trivial.
    """
    proof.give_example(r=2, m=0, z=0, a=0, b=0, p=COIN)
    prove_overlap_bound(proof, LATTICE)


def refute_by_spread_coin(description: str, statement: str, **values: int) -> Mutant:
    """Return a mutant that fails for a coin on 0 and 1 with its atoms spread, where M = 49/192."""

    def bound_moments(proof: Proof) -> None:
        proof.prove_fact("M == 49/192")
        chain: dict[str, Any] = EXAMPLE_CHAIN | {"r": 2}
        proof.apply_lemma("Remark 2.4/increment", **chain)

    witness = {"m": "1/2", "p": EXAMPLE_CHAIN["p"], "phi": EXAMPLE_CHAIN["phi"], **values}
    return Mutant(description, statement=statement, witness=witness, steps=bound_moments)


def integrate_over_steps(proof: Proof, space: Space, lemma: str) -> None:
    total = space.total
    proof.define("f(z) = abs(z)^r*A(z)", "g(z) = phi(-z) + phi(z)", "c = 2^(r - 2)*M")
    with proof.prove_block(f"{total('g(x)')} == 2"):
        proof.prove_fact(f"{total('phi(-x)')} == {total('phi(x)')}")
        proof.prove_fact(f"{total('g(x)')} == {total('phi(-x)')} + {total('phi(x)')}")
    whole, bound = total("f(z)", index="z"), total("c*g(z)", index="z")
    proof.prove_fact(f"{bound} == c*{total('g(x)')}")
    strict = " and (g(z) <= 0 or f(z) < c*g(z))" if space is LINE else ""
    with proof.prove_block(f"forall z in {space.points}: 0 <= f(z) <= c*g(z){strict}", using=[]):
        proof.prove_fact("phi(-z) >= 0 and phi(z) >= 0")
        proof.apply_lemma(lemma, a="phi(-z)", b="phi(z)")
        proof.prove_fact("A(z) >= 0")
    proof.prove_fact(f"converges({whole})")
    difference = total("c*g(z) - f(z)", index="z")
    proof.prove_fact(f"{difference} == {bound} - J")
    proof.prove_fact(f"{difference} {'>' if space is LINE else '>='} 0")
    proof.prove_fact("2^(r - 1)*M == 2*c", using=[])


@paper.claim(
    "Theorem 2.1/line",
    statement="J < 2^(r - 1)*M",
    ranges={"r": "[2, oo)", **LINE.list_ranges("p", "phi")},
    assume=LINE.list_hypotheses("p", "phi"),
    define=LINE.define_chain("r"),
    uses=["Theorem A.1/line"],
    mutants=[refute_by_spread_coin("a constant 10% smaller", "J < 9/10*2^(r - 1)*M", r=2)],
    expect=PROVED,
)
def prove_increment_bound_on_the_line(proof: Proof) -> None:
    r"""Theorem 2.1 for $d = 1$, where $J = E|X_1 - X_0|^r$ is given by (1.19)."""
    proof.give_example(r=2, **UNIFORM_CHAIN)
    integrate_over_steps(proof, LINE, "Theorem A.1/line")


@paper.claim(
    "Theorem 5.1/integers",
    statement="J <= 2^(r - 1)*M",
    ranges={"r": "[2, oo)", **LATTICE.list_ranges("p", "phi")},
    assume=LATTICE.list_hypotheses("p", "phi"),
    define=LATTICE.define_chain("r"),
    uses=["Theorem B.1/integers"],
    mutants=[
        Mutant(
            "with strict inequality", statement="J < 2^(r - 1)*M", witness={"r": 3, **COIN_CHAIN}
        )
    ],
    expect=PROVED,
)
def prove_increment_bound_on_the_integers(proof: Proof) -> None:
    r"""Theorem 5.1 for $d = 1$, where $J = E|X_1 - X_0|^r$ is given by (D.1)."""
    proof.give_example(r=2, **COIN_CHAIN)
    integrate_over_steps(proof, LATTICE, "Theorem B.1/integers")


def describe_correlation_bound(space: Space, theorem: str) -> dict[str, Any]:
    """Return the variables, hypotheses and definitions of Corollary 2.5 or 5.2 for d = 1."""
    masses = space.list_hypotheses("p", "phi")[:2]
    return {
        "ranges": space.list_ranges("p", "phi"),
        "assume": [*masses, f"{space.total('x*p(x)')} == m", "M > 0"],
        "define": space.define_chain("2"),
        "uses": [theorem],
        "expect": PROVED,
    }


@paper.claim(
    "Corollary 2.5/line",
    statement="1 - J/(2*M) > 0",
    mutants=[refute_by_spread_coin("a correlation above 1/10", "1 - J/(2*M) > 1/10")],
    **describe_correlation_bound(LINE, "Theorem 2.1/line"),
)
def prove_correlation_bound_on_the_line(proof: Proof) -> None:
    """Corollary 2.5 for $d = 1$: $M$ is the variance, and (1.20) gives the correlation."""
    proof.give_example(**UNIFORM_CHAIN)
    proof.apply_lemma("Theorem 2.1/line", r=2)


@paper.claim(
    "Corollary 5.2/integers",
    statement="1 - J/(2*M) >= 0",
    mutants=[Mutant("with strict inequality", statement="1 - J/(2*M) > 0", witness=COIN_CHAIN)],
    **describe_correlation_bound(LATTICE, "Theorem 5.1/integers"),
)
def prove_correlation_bound_on_the_integers(proof: Proof) -> None:
    """Corollary 5.2 for $d = 1$: $M$ is the variance, and (1.8) and (D.1) give the correlation."""
    proof.give_example(**COIN_CHAIN)
    proof.apply_lemma("Theorem 5.1/integers", r=2)
