"""g(k; r) increases and then decreases in k."""

from flint import fmpq

from verify import Mutant, Proof
from verify.exact import holds
from verify.metropolis.odd_steps import power_sum

from .definitions import claim

_SEQUENCE = {"a": "1..oo -> (-oo, oo)"}
_DIFFERENCE = ["D(k) = a(k + 1) - a(k)"]
_HAS_MODE = "(forall k in 1..M - 1: D(k) >= 0) and (forall k in M..oo: D(k) <= 0)"
_INDICES = {"k": "1..oo", "r": "(1, oo)"}


@claim(
    "Lemma E.16",
    statement=_HAS_MODE,
    ranges={**_SEQUENCE, "M": "1..oo"},
    define=_DIFFERENCE,
    assume=[
        "forall k in 1..M - 1: D(k) >= 0",
        "D(M) <= 0",
        "forall k in M..oo: D(k + 1) <= D(k)",
    ],
)
def prove_mode_by_differences(proof: Proof) -> None:
    r"""With $D(k) = \Delta a_k$, the conclusion says that $a$ is unimodal with mode $M$."""
    proof.give_example(a=0, M=1)
    proof.note(r"The paper allows $M = 0$, where $\Delta a_M$ is not defined.")
    with proof.prove_block("forall k in M..oo: D(k) <= 0"):
        proof.apply_induction("k")
        proof.apply_fact("forall k in M..oo: D(k + 1) <= D(k)", k="k - 1")


@claim(
    "Lemma E.17",
    statement=_HAS_MODE,
    ranges={**_SEQUENCE, "M": "2..oo", "N": "1..M - 1"},
    define=_DIFFERENCE,
    assume=[
        "forall k in 1..N - 1: D(k + 1) >= D(k)",
        "forall k in N..oo: D(k + 1) <= D(k)",
        "D(1) >= 0 and D(M - 1) >= 0 and D(M) <= 0",
    ],
    uses=["Lemma E.16"],
)
def prove_mode_by_unimodal_differences(proof: Proof) -> None:
    r"""If $D(k) = \Delta a_k$ has a mode $N < M$ and these signs, then $a$ has the mode $M$."""
    proof.give_example(a=0, M=2, N=1)
    proof.note(r"The paper indexes the differences from $k = 0$, where they are not defined.")
    with proof.prove_block("D(j) >= 0", ranges={"j": "1..N"}) as head:
        proof.apply_induction("j")
        proof.apply_fact("forall k in 1..N - 1: D(k + 1) >= D(k)", k="j - 1")
    with proof.prove_block("D(M - 1 - j) >= 0", ranges={"j": "0..M - 1 - N"}, using=[]) as tail:
        proof.apply_induction("j")
        proof.apply_fact("forall k in N..oo: D(k + 1) <= D(k)", k="M - 1 - j")
    with proof.prove_block("forall k in 1..M - 1: D(k) >= 0"):
        with proof.assume_case("k <= N"):
            proof.apply_fact(head, j="k")
        proof.apply_fact(tail, j="M - 1 - k")
    with proof.prove_block("forall j in M..oo: D(j + 1) <= D(j)", using=[]):
        proof.apply_fact("forall k in N..oo: D(k + 1) <= D(k)", k="j")
    proof.apply_lemma("Lemma E.16")


def _prove_sign_of_difference(proof: Proof, relation: str) -> None:
    """(E.71): g(k + 1) - g(k) has the sign of H(k)."""
    proof.prove_fact("(2*k - 1)^r < (2*k + 1)^r")
    cleared = proof.prove_fact(f"((2*k + 1)/(2*k - 1))^r*S(k, r) {relation} S(k, r) + (k + 1)^r")
    step = proof.apply_lemma("Lemma E.5/step", k="k + 1")
    proof.prove_fact(
        f"((2*k + 1)/(2*k - 1))^r*S(k, r) {relation} S(k + 1, r)", using=[cleared, step]
    )


@claim(
    "Theorem E.14/h-positive",
    statement="g(k, r) < g(k + 1, r)",
    ranges=_INDICES,
    assume="H(k, r) > 0",
    uses=["Lemma E.5/step"],
)
def prove_increase_by_h(proof: Proof) -> None:
    """(E.71): $g$ increases where $h_k$ is positive."""
    _prove_sign_of_difference(proof, ">")


@claim(
    "Theorem E.14/h-negative",
    statement="g(k + 1, r) < g(k, r)",
    ranges=_INDICES,
    assume="H(k, r) < 0",
    uses=["Lemma E.5/step"],
)
def prove_decrease_by_h(proof: Proof) -> None:
    """(E.71): $g$ decreases where $h_k$ is negative."""
    _prove_sign_of_difference(proof, "<")


def _prove_order_of_h(proof: Proof, relation: str) -> None:
    """(E.74): H has the differences of (E.75), up to positive factors."""
    proof.define("u = (2*k - 1)^r", "v = (2*k + 1)^r", "w = (2*k + 3)^r")
    proof.prove_fact(f"(v - u)/(k + 1)^r {relation} (w - v)/(k + 2)^r")
    proof.prove_fact("u < v and v < w", using=[])
    proof.prove_fact(f"(k + 2)^r*v/(w - v) {relation} (k + 1)^r*v/(v - u)")
    proof.prove_fact("((2*k + 1)/(2*k - 1))^r > 1")
    proof.prove_fact("((2*k + 3)/(2*k + 1))^r > 1")
    proof.apply_lemma("Lemma E.5/step", k="k + 1")


_CHORD = ["b = 3^(1/(r - 1))", "slope(t) = (t^r - 1)/(t - 1)"]


@claim(
    "Theorem E.14/h-increases",
    statement="H(k, r) < H(k + 1, r)",
    ranges=_INDICES,
    assume="k + 2 <= kappa(r)",
    uses=["Lemma E.8/chords", "Lemma E.5/step"],
)
def prove_h_increases(proof: Proof) -> None:
    """$h_k$ increases up to the index $K(r) - 2$ at least."""
    proof.define(*_CHORD, "x = (2*k - 1)*(k + 2)/((2*k + 1)*(k + 1))")
    proof.define("z = (2*k + 1)*(k + 2)/((2*k + 3)*(k + 1))")
    proof.prove_fact("b > 1")
    proof.prove_fact("b*(2*k + 1) <= 2*k + 3")
    proof.prove_fact("0 < x and x < z and z < 1")
    proof.prove_fact("x^r < 1^r")
    proof.prove_fact("slope(x) > 0")
    proof.apply_lemma("Lemma E.8/chords", p="r")
    proof.prove_fact("(b*(2*k + 1))^(r - 1)*slope(x) < (2*k + 3)^(r - 1)*slope(z)")
    _prove_order_of_h(proof, "<")


@claim(
    "Theorem E.14/h-decreases",
    statement="H(k, r) > H(k + 1, r)",
    ranges=_INDICES,
    assume="k + 1 >= kappa(r)",
    uses=["Lemma E.8/chords", "Lemma E.5/step"],
)
def prove_h_decreases(proof: Proof) -> None:
    """$h_k$ decreases from the index $K(r) - 1$ on."""
    proof.define(*_CHORD, "x = (2*k + 3)*(k + 1)/((2*k + 1)*(k + 2))")
    proof.define("z = (2*k + 1)*(k + 1)/((2*k - 1)*(k + 2))")
    proof.prove_fact("b > 1")
    proof.prove_fact("2*k + 1 <= b*(2*k - 1)")
    proof.prove_fact("1 < x and x < z")
    proof.prove_fact("1^r < x^r")
    proof.prove_fact("slope(x) > 0")
    proof.apply_lemma("Lemma E.8/chords", p="r")
    proof.prove_fact("(2*k + 1)^(r - 1)*slope(x) < (b*(2*k - 1))^(r - 1)*slope(z)")
    _prove_order_of_h(proof, ">")


@claim(
    "Theorem E.14/size-of-kappa",
    statement="(r - 1)/log(3) + 1 < kappa(r) < (r - 1)/log(3) + 3/2",
    ranges={"r": "(1, oo)"},
    uses=["Theorem E.1/reciprocal"],
)
def prove_kappa_bounds(proof: Proof) -> None:
    """Bounds on the number in (E.56)."""
    proof.prove_fact("3^(1/(r - 1)) > 1")
    proof.apply_lemma("Theorem E.1/reciprocal", u="log(3)/(r - 1)")


@claim(
    "Theorem E.14/increase",
    statement="g(k, r) < g(k + 1, r)",
    ranges=_INDICES,
    assume="k + 1 < kappa(r)",
    uses=["Theorem E.14/h-increases", "Theorem E.14/h-positive"],
)
def prove_initial_increase(proof: Proof) -> None:
    """$g(k;r)$ increases strictly up to $k = K(r) - 1$."""
    proof.prove_fact("(1/3)^r + (2/3)^r < 1")
    proof.prove_fact("3^r > 1")
    proof.prove_fact("2^r/(3^r - 1) < 1", why="(E.76)")
    with proof.prove_block("H(j, r) > 0", ranges={"j": "1..k"}) as positive:
        proof.prove_fact("((2*j + 1)/(2*j - 1))^r > 1", using=[])
        proof.apply_induction("j")
        proof.apply_lemma("Theorem E.14/h-increases", k="j - 1")
    proof.apply_fact(positive, j="k")
    proof.apply_lemma("Theorem E.14/h-positive")


@claim(
    "Theorem E.14/decrease",
    statement="g(j + 1, r) < g(j, r)",
    ranges={**_INDICES, "j": "k + 1..oo"},
    assume="g(k + 1, r) <= g(k, r)",
    uses=[
        "Theorem E.14/increase",
        "Theorem E.14/h-decreases",
        "Theorem E.14/h-positive",
        "Theorem E.14/h-negative",
    ],
)
def prove_lasting_decrease(proof: Proof) -> None:
    """Once $g(k;r)$ has stopped increasing, it decreases strictly."""
    proof.prove_fact("3^(1/(r - 1)) > 1 and j >= 2")
    proof.prove_fact("((2*k + 1)/(2*k - 1))^r > 1")
    with proof.assume_case("k + 1 < kappa(r)"):
        proof.apply_lemma("Theorem E.14/increase")
    with proof.assume_case("H(k, r) > 0"):
        proof.apply_lemma("Theorem E.14/h-positive")
    with proof.prove_block("H(n, r) < 0", ranges={"n": "k + 1..oo"}) as negative:
        proof.prove_fact("n >= 2")
        proof.prove_fact("((2*n + 1)/(2*n - 1))^r > 1")
        proof.apply_lemma("Theorem E.14/h-decreases", k="n - 1")
        proof.apply_induction("n")
    proof.apply_fact(negative, n="j")
    proof.apply_lemma("Theorem E.14/h-negative", k="j")


_SIZE_OF_H = "limit(H(k, r)/(-k^(r + 1)/(r*(r + 1))), integer k, oo) == 1"
_SQUARED_EXPONENT = Mutant(
    "$r^2$ for $r(r+1)$",
    statement="limit(H(k, r)/(-k^(r + 1)/r^2), integer k, oo) == 1",
    witness={"r": 2},
    steps=lambda proof: _prove_size_of_h(proof, "r^2", "r/(r + 1)"),
)


def _prove_size_of_h(proof: Proof, divisor: str, limit: str) -> None:
    scale = f"(-n^(r + 1)/({divisor}))"
    lower, upper = (
        f"({base}^(r + 1)/(r + 1) - (n + 1)^r/(((2*n + 1)/(2*n - 1))^r - 1))/{scale}"
        for base in ("(n + 1)", "n")
    )
    with proof.prove_block(f"{lower} <= H(n, r)/{scale} <= {upper}", ranges={"n": "1..oo"}):
        proof.prove_fact("((2*n + 1)/(2*n - 1))^r > 1")
        proof.apply_lemma("Lemma E.5/integral", k="n")
    proof.prove_fact(f"limit(H(n, r)/{scale}, integer n, oo) == {limit}")


@claim(
    "Theorem E.14/size-of-h/corrected",
    statement=_SIZE_OF_H,
    ranges={"r": "(0, oo)"},
    uses=["Lemma E.5/integral"],
    mutants=[_SQUARED_EXPONENT],
)
def prove_size_of_h(proof: Proof) -> None:
    r"""For every $r > 0$, $h_k \sim -k^{r+1}/(r(r+1))$ as $k \to \infty$."""
    _prove_size_of_h(proof, "r*(r + 1)", "1")


@claim(
    "Theorem E.14/size-of-h",
    statement=_SIZE_OF_H,
    ranges={"r": "[1.043, oo)"},
    uses=["Theorem E.14/size-of-h/corrected"],
    mutants=[_SQUARED_EXPONENT],
)
def prove_size_of_h_in_range(proof: Proof) -> None:
    r"""(E.77), with the power $k^{r+1}$ of its middle expression: $h_k$ is eventually negative."""
    proof.assume("(E.77) is read with $k^{r+1}$ for the printed $k^r$.")
    k = 1000
    ratio = (power_sum(k, 2) - (k + 1) ** 2 / (fmpq(2 * k + 1, 2 * k - 1) ** 2 - 1)) / fmpq(
        -(k**2), 6
    )
    proof.note(
        r"The last expression of (E.77) prints $k^r$ for $k^{r+1}$, so $h_k$ over it grows like "
        r"$k$. The proof needs only the sign of $h_k$.",
        witness={"r": 2, "k": k, "ratio": ratio},
        shown=holds(ratio, ">", k - 1),
    )
    proof.apply_lemma("Theorem E.14/size-of-h/corrected")
