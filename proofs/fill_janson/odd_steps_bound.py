"""Theorem 5.5 and Remark 5.6: symmetric unimodal targets on the integers, with odd steps.

The increment moments are those of (D.1), which Proposition 1.6 derives from the chain. The proof
compares the target with its value just past the step's midpoint, so it needs no mixture.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from flint import fmpq

from verify import PROVED, Mutant, Proof
from verify.exact import relate
from verify.metropolis import LatticeChain

from .paper import paper
from .samples import COIN, Case, create_coin_chain
from .series_lemmas import OVERLAP, SEQUENCE, format_step_law
from .simulation import simulate_case

UNIMODAL = "forall u in -oo..oo: forall v in -oo..oo: abs(u) <= abs(v) implies p(v) <= p(u)"
SYMMETRIC = "forall x in -oo..oo: p(-x) == p(x)"
SYMMETRIC_STEPS = "forall z in -oo..oo: phi(-z) == phi(z)"
ODD = "forall z in -oo..oo: phi(2*z) == 0"
IS_SUMMABLE = "converges(sum(p(x), x, -oo, oo))"
TAIL = "T(y) = sum(p(x), x, y + 1, oo)"
BOTH_TAILS = "P(y) = sum(p(x), x, -oo, -y - 1) + sum(p(x), x, y + 1, oo)"
SECOND_MOMENT = "S = sum(x^2*p(x), x, 1, oo)"
TARGET_HYPOTHESES = [
    UNIMODAL,
    "p(1) > 0",
    "converges(sum(p(x), x, 1, oo))",
    "converges(sum(x^2*p(x), x, 1, oo))",
]
IS_EXTREMAL = "p(1) == p(2) and (forall x in 3..oo: p(x) == 0)"


def format_uniform_law(radius: int) -> str:
    return f"x -> piecewise(1/{2 * radius + 1}, abs(x) <= {radius}, 0)"


def create_chain(radius: int, step: int) -> dict[str, str]:
    return {"p": format_uniform_law(radius), "phi": format_step_law(step)}


@contextmanager
def add_termwise(proof: Proof, total: str, terms: str) -> Iterator[None]:
    """Prove `total` from `forall x in terms`, which the caller proves for one x."""
    with proof.prove_block(total, using=[]), proof.prove_block(f"forall x in {terms}"):
        yield


def prove_symmetry(proof: Proof) -> None:
    with proof.prove_block(SYMMETRIC):
        proof.apply_fact(UNIMODAL, u="x", v="-x")
        proof.apply_fact(UNIMODAL, u="-x", v="x")


@paper.claim(
    "Theorem 5.5/overlap",
    statement="A(z) == phi(z)*P(y) and P(y) == 2*T(y)",
    ranges={"p": SEQUENCE, "phi": SEQUENCE, "y": "0..oo", "z": "-oo..oo"},
    assume=[IS_SUMMABLE, UNIMODAL, SYMMETRIC_STEPS, "abs(z) == 2*y + 1"],
    define=[OVERLAP, TAIL, BOTH_TAILS],
    mutants=[
        Mutant(
            "the probability that |X| >= y in place of |X| > y",
            statement="A(z) == phi(z)*P(y - 1)",
            witness={**create_chain(2, 3), "y": 1, "z": 3},
        )
    ],
    expect=PROVED,
)
def prove_overlap_is_tail(proof: Proof) -> None:
    """The overlap of a symmetric unimodal law with an odd shift of itself is a two-sided tail."""
    proof.give_example(p=0, phi=0, y=0, z=1)
    proof.define("n = 2*y + 1", "m(x) = min(p(x), p(x - n))", "M = sum(m(x), x, -oo, oo)")
    proof.prove_fact("converges(sum(p(x), x, y + 1, oo))")
    with proof.prove_block("P(y) == 2*T(y)"):
        prove_symmetry(proof)
        proof.prove_fact("sum(p(-x), x, y + 1, oo) == T(y)")
        proof.prove_fact("sum(p(x), x, -oo, -y - 1) == sum(p(-x), x, y + 1, oo)")
    with proof.prove_block("M == P(y)"):
        for span, far, near in (("y + 1, oo", "x", "x - n"), ("-oo, y", "x - n", "x")):
            with proof.prove_block(f"forall x in {span.replace(', ', '..')}: m(x) == p({far})"):
                proof.apply_fact(UNIMODAL, u=near, v=far)
        proof.prove_fact("sum(p(x - n), x, -oo, y) == sum(p(x), x, -oo, -y - 1)")
        proof.prove_fact("sum(m(x), x, -oo, y) == sum(p(x - n), x, -oo, y)")
        proof.prove_fact("sum(m(x), x, y + 1, oo) == T(y)")
        proof.prove_fact("M == sum(m(x), x, -oo, y) + sum(m(x), x, y + 1, oo)")
    proof.define("B = sum(min(p(x), p(x - z)), x, -oo, oo)")
    with proof.prove_block("B == M", using=[]):
        with proof.assume_case("z >= 0"):
            proof.prove_fact("z == n")
        proof.prove_fact("z == -n")
        proof.prove_fact("sum(m(x + n), x, -oo, oo) == M")
        proof.prove_fact("sum(min(p(x), p(x + n)), x, -oo, oo) == sum(m(x + n), x, -oo, oo)")
    proof.apply_fact(SYMMETRIC_STEPS, z="z")
    proof.prove_fact("phi(z) >= 0")
    proof.prove_fact(
        "min(p(x)*phi(-z), p(x - z)*phi(z)) == phi(z)*min(p(x), p(x - z))", ranges={"x": "-oo..oo"}
    )
    proof.prove_fact("A(z) == phi(z)*B")
    proof.prove_fact("B == P(y)")


def evaluate_increment(proof: Proof) -> None:
    proof.prove_fact(f"{INCREMENT} == 2/3")
    proof.apply_lemma("Theorem 5.5/tail-formula")


INCREMENT = "sum(abs(z)^r*A(z), z, -oo, oo)"
TAIL_SUM = "sum(phi(2*y + 1)*(2*y + 1)^r*P(y), y, 0, oo)"


@paper.claim(
    "Theorem 5.5/tail-formula",
    statement=f"(converges({TAIL_SUM}) implies converges({INCREMENT})) and (converges({INCREMENT})"
    f" implies converges({TAIL_SUM}) and {INCREMENT} == 2*{TAIL_SUM})",
    ranges={"r": "(0, oo)", "p": SEQUENCE, "phi": SEQUENCE},
    assume=[IS_SUMMABLE, UNIMODAL, SYMMETRIC_STEPS, ODD],
    define=[OVERLAP, BOTH_TAILS],
    uses=["Theorem 5.5/overlap", "Theorem 5.5/odd-terms"],
    mutants=[
        Mutant(
            "without the factor 2",
            statement=f"{INCREMENT} == {TAIL_SUM}",
            witness={**create_chain(1, 1), "r": 2},
            steps=evaluate_increment,
        )
    ],
    expect=PROVED,
)
def prove_odd_step_formula(proof: Proof) -> None:
    r"""(5.8): for a symmetric unimodal target $p$ on the integers, symmetric odd steps and $r > 0$,
    $E|X_1 - X_0|^r = 2 \sum_{y \ge 0} \phi(2y+1) (2y+1)^r P(|X_0| > y)$, or both sides are
    infinite. The left side is given by (D.1).
    """
    proof.give_example(r=1, p=0, phi=0)
    proof.define("g(z) = abs(z)^r*A(z)", "h(y) = phi(2*y + 1)*(2*y + 1)^r*P(y)")
    with proof.prove_block("forall z in -oo..oo: g(z) >= 0 and g(-z) == g(z)"):
        proof.prove_fact("p(x)*phi(-z) >= 0 and p(x - z)*phi(z) >= 0", ranges={"x": "-oo..oo"})
        proof.prove_fact("sum(p(x)*phi(-z), x, -oo, oo) == phi(-z)*sum(p(x), x, -oo, oo)")
        proof.prove_fact("converges(sum(min(p(x)*phi(-z), p(x - z)*phi(z)), x, -oo, oo))")
        proof.prove_fact("A(z) >= 0")
        proof.prove_fact("sum(min(p(x + z)*phi(-z), p(x)*phi(z)), x, -oo, oo) == A(z)")
        proof.prove_fact("A(-z) == sum(min(p(x + z)*phi(-z), p(x)*phi(z)), x, -oo, oo)")
    with proof.prove_block("forall y in 0..oo: g(2*y) == 0", using=[]):
        proof.apply_fact(ODD, z="y")
        proof.apply_fact(SYMMETRIC_STEPS, z="2*y")
        proof.prove_fact("A(2*y) == 0")
    with proof.prove_block("forall y in 0..oo: g(2*y + 1) == h(y) and h(y) >= 0", using=[]):
        proof.apply_lemma("Theorem 5.5/overlap", z="2*y + 1")
        proof.prove_fact("sum(p(x), x, y + 1, oo) >= 0")
        proof.prove_fact("phi(2*y + 1) >= 0")
        proof.prove_fact("P(y) >= 0 and abs(2*y + 1)^r == (2*y + 1)^r")
    proof.apply_lemma("Theorem 5.5/odd-terms")


@paper.claim(
    "Theorem 5.5/uniform",
    statement="(2*y + 1)^2*(k - y) < 3/10*k*(k + 1)*(2*k + 1) or k == 2 and y == 1",
    ranges={"k": "1..oo", "y": "0..oo"},
    expect=PROVED,
)
def prove_bound_for_uniform_targets(proof: Proof) -> None:
    r"""(5.11): the theorem for the uniform law on $\{-k, \dots, k\}$ and steps $\pm (2y + 1)$."""
    with proof.assume_case("k >= 5"):
        proof.prove_fact("(6*y - 4*k + 1)^2*(3*y + k + 2) >= 0")
        proof.prove_fact("2*(2*k + 1)^3/27 < 3/10*k*(k + 1)*(2*k + 1)", using=[], why="(5.12)")
    with proof.assume_case("y >= k"):
        proof.prove_fact("(2*y + 1)^2*(y - k) >= 0 and k*(k + 1)*(2*k + 1) > 0")
    table = proof.prove_fact(
        "forall i in 1..4: forall j in 0..i - 1: (2*j + 1)^2*(i - j) < 3/10*i*(i + 1)*(2*i + 1)"
        " or i == 2 and j == 1",
        using=[],
    )
    proof.apply_fact(table, i="k", j="y")


@paper.claim(
    "Theorem 5.5/long-steps",
    statement="n^2*T(y) < 9/5*S",
    ranges={"p": SEQUENCE, "y": "2..oo"},
    assume=TARGET_HYPOTHESES,
    define=["n = 2*y + 1", TAIL, SECOND_MOMENT],
    uses=["Theorem 5.5/uniform"],
    mutants=[
        Mutant(
            "for the steps of length 3 too",
            ranges={"y": "1..oo"},
            witness={"p": format_uniform_law(2), "y": 1},
        )
    ],
    expect=PROVED,
)
def prove_bound_for_long_steps(proof: Proof) -> None:
    r"""The theorem for the steps $\pm (2y + 1)$ with $y \ge 2$."""
    proof.give_example(p=format_uniform_law(1), y=2)
    with proof.prove_block("exists k in y..oo: 9*k^2 <= 5*n^2 <= 9*(k + 1)^2") as crossing:
        proof.define("t = sqrt(5)*n/3")
        proof.prove_fact("y <= t and 9*t^2 == 5*n^2")
        proof.give_witness(k="floor(t)")
        proof.prove_fact("0 <= floor(t) <= t <= floor(t) + 1")
        proof.prove_fact("floor(t)^2 <= t^2 <= (floor(t) + 1)^2")
    proof.obtain_witness(crossing)
    proof.define(
        "c = p(y + 1)",
        "Q(a, b) = sum(x^2*p(x), x, a, b)",
        "P = sum(p(x), x, y + 1, k)",
        "W = 3/10*k*(k + 1)*(2*k + 1) - n^2*(k - y)",
        "w(x) = x^2 - 5/9*n^2",
    )
    with proof.prove_block("sum(x^2, x, 2, y) + sum(w(x), x, y + 1, k) == 5/9*W - 1"):
        proof.prove_fact("sum(x^2, x, 2, y) == y*(y + 1)*n/6 - 1")
        proof.prove_fact("sum(w(x), x, y + 1, k) == 5/9*W - y*(y + 1)*n/6")
    with proof.prove_block(
        "S == p(1) + Q(2, y) + Q(y + 1, k) + sum(x^2*p(x), x, k + 1, oo) and T(y) == P + T(k)"
    ):
        pass
    with add_termwise(proof, "Q(2, y) >= c*sum(x^2, x, 2, y)", "2..y: x^2*p(x) >= c*x^2"):
        proof.apply_fact(UNIMODAL, u="x", v="y + 1")
    with add_termwise(
        proof,
        "Q(y + 1, k) >= 5/9*n^2*P + c*sum(w(x), x, y + 1, k)",
        "y + 1..k: x^2*p(x) >= 5/9*n^2*p(x) + c*w(x)",
    ):
        proof.apply_fact(UNIMODAL, u="y + 1", v="x")
        proof.prove_fact("x^2 <= k^2")
        proof.prove_fact("(5/9*n^2 - x^2)*(c - p(x)) >= 0")
    with add_termwise(
        proof, "sum(x^2*p(x), x, k + 1, oo) >= 5/9*n^2*T(k)", "k + 1..oo: x^2*p(x) >= 5/9*n^2*p(x)"
    ):
        proof.prove_fact("(k + 1)^2 <= x^2")
        proof.prove_fact("w(x)*p(x) >= 0")
    with proof.prove_block("p(1) - c + 5/9*c*W > 0", using=[]):
        proof.apply_lemma("Theorem 5.5/uniform")
        proof.apply_fact(UNIMODAL, u=1, v="y + 1")
        proof.prove_fact("c >= 0")
        proof.split_cases("c == 0")
        proof.prove_fact("c*W > 0")
    proof.prove_fact("c*(sum(x^2, x, 2, y) + sum(w(x), x, y + 1, k)) == c*(5/9*W - 1)")


@paper.claim(
    "Theorem 5.5/one-step",
    statement=f"n^2*T(y) <= 9/5*S and (n^2*T(y) == 9/5*S iff y == 1 and {IS_EXTREMAL})",
    ranges={"p": SEQUENCE, "y": "0..oo"},
    assume=TARGET_HYPOTHESES,
    define=["n = 2*y + 1", TAIL, SECOND_MOMENT],
    uses=["Theorem 5.5/long-steps"],
    mutants=[
        Mutant(
            "a constant 1% smaller",
            statement="n^2*T(y) <= 99/100*9/5*S",
            witness={"p": format_uniform_law(2), "y": 1},
        )
    ],
    expect=PROVED,
)
def prove_bound_for_one_step(proof: Proof) -> None:
    r"""The theorem for the steps $\pm (2y + 1)$."""
    proof.give_example(p=format_uniform_law(1), y=0)
    with proof.assume_case("y >= 2"):
        proof.apply_lemma("Theorem 5.5/long-steps")
    proof.define("Q = sum(x^2*p(x), x, 4, oo)")
    proof.prove_fact("S == p(1) + 4*p(2) + 9*p(3) + Q")
    proof.prove_fact("T(0) == p(1) + p(2) + p(3) + T(3)")
    proof.prove_fact("Q >= 5*T(3) and T(3) >= 0 and p(2) >= 0 and p(3) >= 0")
    with proof.assume_case("y == 0"):
        proof.prove_fact("n^2*T(y) == T(0)")
    proof.prove_fact("y == 1")
    proof.prove_fact("n^2*T(y) == 9*(p(2) + p(3) + T(3))")
    proof.apply_fact(UNIMODAL, u=1, v=2)
    with proof.assume_case("forall x in 3..oo: p(x) == 0"):
        proof.prove_fact("p(3) == 0 and Q == 0")
    proof.obtain_witness("exists x in 3..oo: p(x) != 0")
    proof.apply_fact(UNIMODAL, u=3, v="x")
    proof.prove_fact("p(x) >= 0")


ONE_TENTH_HYPOTHESES = [
    "sum(p(x), x, -oo, oo) == 1",
    UNIMODAL,
    "p(0) < 1",
    "converges(sum(x^2*p(x), x, -oo, oo))",
    "sum(phi(z), z, -oo, oo) == 1",
    SYMMETRIC_STEPS,
]


@paper.claim(
    "Theorem 5.5",
    alias="one-tenth",
    statement=f"C >= 1/10 and (C == 1/10 iff {IS_EXTREMAL}"
    " and (forall z in -oo..oo: abs(z) == 3 or phi(z) == 0))",
    ranges={"p": SEQUENCE, "phi": SEQUENCE},
    assume=[*ONE_TENTH_HYPOTHESES, ODD],
    define=[
        OVERLAP,
        "J = sum(abs(z)^2*A(z), z, -oo, oo)",
        "V = sum(x^2*p(x), x, -oo, oo)",
        "C = 1 - J/(2*V)",
    ],
    uses=["Theorem 5.5/overlap", "Theorem 5.5/one-step", "Lemma A.3/sum"],
    mutants=[
        Mutant(
            "a correlation of at least 0.101", statement="C >= 0.101", witness=create_chain(2, 3)
        ),
        Mutant(
            "for steps that need not be odd",
            statement="C >= 1/10",
            assume=ONE_TENTH_HYPOTHESES,
            witness=create_chain(1, 2),
        ),
    ],
    expect=PROVED,
)
def prove_one_tenth(proof: Proof) -> None:
    r"""On the integers, let the target $p$ be symmetric and unimodal about 0, with finite nonzero
    variance, and the steps symmetric and odd. Then $C = \mathrm{Corr}(X_0, X_1) \ge 1/10$. Equality
    holds exactly when the steps are $\pm 3$ and the target is a mixture of an atom at 0 and the
    uniform law on $\{-2, \dots, 2\}$. $C$ is given by (1.8) and (D.1).
    """
    proof.give_example(**create_chain(1, 1))
    proof.define(TAIL, SECOND_MOMENT)
    with proof.prove_block("p(1) > 0 and V == 2*S and V > 0"):
        prove_symmetry(proof)
        with proof.prove_block("p(1) > 0"):
            proof.prove_fact("sum(p(x), x, -oo, oo) == sum(p(-x), x, 1, oo) + p(0) + T(0)")
            proof.prove_fact("sum(p(-x), x, 1, oo) == T(0)")
            with (
                proof.prove_block("T(0) <= 0", assume="p(1) <= 0"),
                proof.prove_block("forall x in 1..oo: p(x) <= 0"),
            ):
                proof.apply_fact(UNIMODAL, u=1, v="x")
        proof.prove_fact("V == sum((-x)^2*p(-x), x, 1, oo) + 0^2*p(0) + S")
        proof.prove_fact("sum((-x)^2*p(-x), x, 1, oo) == S")
        proof.prove_fact("S == p(1) + sum(x^2*p(x), x, 2, oo)")
        proof.prove_fact("sum(x^2*p(x), x, 2, oo) >= 0")
    proof.prove_fact("converges(sum(p(x), x, 1, oo))")
    proof.define("f(z) = abs(z)^2*A(z)", "c = 9/5*V")
    with proof.prove_block(
        "forall z in -oo..oo: 0 <= f(z) <= c*phi(z)"
        f" and (f(z) == c*phi(z) iff phi(z) == 0 or abs(z) == 3 and {IS_EXTREMAL})"
    ) as termwise:
        with proof.assume_case("phi(z) == 0"):
            proof.apply_fact(SYMMETRIC_STEPS, z="z")
            proof.prove_fact("A(z) == 0")
        proof.prove_fact("phi(z) >= 0")
        proof.prove_fact("phi(z) > 0")
        with proof.prove_block("exists y in 0..oo: abs(z) == 2*y + 1", using=[]) as is_odd:
            with proof.prove_block("exists h in -oo..oo: z == 2*h or z == 2*h + 1") as parity:
                proof.give_witness(h="floor(z/2)")
            proof.obtain_witness(parity)
            proof.apply_fact(ODD, z="h")
            with proof.assume_case("z == 2*h"):
                proof.prove_fact("phi(z) == 0")
            proof.give_witness(y="max(h, -h - 1)")
        proof.obtain_witness(is_odd)
        proof.define("D = (2*y + 1)^2*T(y)")
        proof.apply_lemma("Theorem 5.5/overlap")
        proof.prove_fact("T(y) >= 0")
        proof.prove_fact("abs(z)^2 == (2*y + 1)^2 and A(z) == 2*phi(z)*T(y)")
        proof.prove_fact("f(z) == 2*phi(z)*D")
        proof.prove_fact("0 <= f(z)")
        proof.apply_lemma("Theorem 5.5/one-step")
        proof.prove_fact(
            "phi(z)*D <= phi(z)*(9/5*S) and (phi(z)*D == phi(z)*(9/5*S) iff D == 9/5*S)"
        )
    proof.apply_lemma("Lemma A.3/sum", g="phi")
    proof.prove_fact("J <= c")
    proof.prove_fact("2*V*(C - 1/10) == c - J")
    proof.prove_fact("C >= 1/10 and (C == 1/10 iff J == c)")
    with proof.assume_case("J == c"):
        proof.prove_fact("forall z in -oo..oo: f(z) == c*phi(z)")
        proof.prove_fact("forall z in -oo..oo: abs(z) == 3 or phi(z) == 0")
        with proof.assume_case("forall z in -oo..oo: phi(z) == 0"):
            proof.prove_fact("sum(phi(z), z, -oo, oo) == 0")
        proof.obtain_witness("exists k in -oo..oo: phi(k) != 0")
        proof.apply_fact(termwise, z="k")
        proof.apply_fact("forall z in -oo..oo: f(z) == c*phi(z)", z="k")
    proof.obtain_witness("exists k in -oo..oo: f(k) != c*phi(k)")
    proof.apply_fact(termwise, z="k")
    with proof.assume_case("forall z in -oo..oo: abs(z) == 3 or phi(z) == 0"):
        proof.apply_fact("forall z in -oo..oo: abs(z) == 3 or phi(z) == 0", z="k")
    coin = create_coin_chain()
    proof.note(
        "Before Example 5.4 the paper says that the target may as well be taken symmetric. That is "
        "so for moments about 0, but this theorem does need the symmetry: here is a target that is "
        "unimodal about 0, with symmetric odd steps.",
        witness={**COIN, "correlation": coin.autocorrelation()},
        shown=relate(coin.autocorrelation(), "<", fmpq(1, 10))[0],
    )
    extremal = LatticeChain({-2: 1, -1: 1, 0: 2, 1: 1, 2: 1}, {-3: 1, 3: 1})
    simulate_case(proof, Case(extremal, fmpq(2)))


MOMENT = "sum(abs(x)^r*p(x), x, -oo, oo)"
THREE_POINT_SUPPORT = "forall x in -oo..oo: abs(x) >= 2 implies p(x) == 0"


@paper.claim(
    "Remark 5.6",
    statement=f"J == P(0) and (converges({MOMENT}) implies J <= {MOMENT})"
    f" and (({THREE_POINT_SUPPORT}) implies J == {MOMENT})",
    ranges={"r": "(0, oo)", "p": SEQUENCE},
    assume=[IS_SUMMABLE, UNIMODAL],
    define=[
        "A(z) = sum(min(p(x)/2, p(x - z)/2), x, -oo, oo)",
        "J = abs(-1)^r*A(-1) + abs(1)^r*A(1)",
        BOTH_TAILS,
    ],
    uses=["Theorem 5.5/overlap"],
    mutants=[
        Mutant(
            "with strict inequality",
            statement=f"J < {MOMENT}",
            witness={"r": 2, "p": format_uniform_law(1)},
        ),
        Mutant(
            "equality for a target on -2..2",
            statement=f"J == {MOMENT}",
            witness={"r": 1, "p": format_uniform_law(2)},
        ),
    ],
    expect=PROVED,
)
def prove_unit_step_formula(proof: Proof) -> None:
    r"""For a symmetric unimodal target $p$ on the integers, steps $\pm 1$ and $r > 0$, let
    $J = E|X_1 - X_0|^r$ be given by (D.1). Then $J = P(|X_0| > 0) \le E|X_0|^r$, with equality
    for a target on $\{-1, 0, 1\}$: that is, $1/3 \le p(0) < 1$ and $p(\pm 1) = (1 - p(0))/2$.
    """
    proof.give_example(r=1, p=0)
    for z in (-1, 1):
        proof.apply_lemma("Theorem 5.5/overlap", phi="z -> 1/2", y=0, z=z)
    proof.prove_fact("J == A(-1) + A(1)", using=[])
    proof.prove_fact("J == P(0)")
    proof.define("w(x) = abs(x)^r*p(x)")
    proof.prove_fact("w(0) == 0", using=[])
    halves = ("-oo, -1", "1, oo")
    left, right = (f"sum(w(x), x, {half})" for half in halves)
    with proof.prove_block(f"J <= {MOMENT}", assume=f"converges({MOMENT})"):
        proof.prove_fact(f"{MOMENT} == {left} + w(0) + {right}")
        for half in halves:
            with proof.prove_block(
                f"forall x in {half.replace(', ', '..')}: p(x) <= w(x)", using=[]
            ):
                proof.prove_fact("1^r <= abs(x)^r and p(x) >= 0")
            proof.prove_fact(f"sum(p(x), x, {half}) <= sum(w(x), x, {half})")
    with proof.prove_block(f"J == {MOMENT}", assume=THREE_POINT_SUPPORT):
        for half in halves:
            with proof.prove_block(
                f"forall x in {half.replace(', ', '..')}: w(x) == p(x)", using=[]
            ):
                with proof.assume_case("abs(x) >= 2"):
                    proof.apply_fact(THREE_POINT_SUPPORT, x="x")
                proof.prove_fact("abs(x) == 1")
            proof.prove_fact(f"sum(w(x), x, {half}) == sum(p(x), x, {half})")
        proof.prove_fact(f"sum(w(x), x, 0, oo) == w(0) + {right}")
        proof.prove_fact(f"{MOMENT} == {left} + sum(w(x), x, 0, oo)")
