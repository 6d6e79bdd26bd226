"""Where the formulas K(r) and Kt(r) give the maximiser: Theorem E.14(d) to (g)."""

from verify import REFUTED, Mutant, Proof

from .definitions import claim

_TENTHS = {"j": "11..1000"}


def _apply_better_target(proof: Proof) -> None:
    """Show that Kt(r) = 73 does not attain s(r) at r = 801/10."""
    proof.prove_fact("g(Kt(801/10), 801/10) < g(74, 801/10) and g(73, 801/10) < g(74, 801/10)")
    proof.apply_lemma("Lemma E.5/lower-bound", k=74, r="801/10")


@claim(
    "Theorem E.14/d",
    statement="s(j/10) == g(K(j/10), j/10)",
    ranges=_TENTHS,
    uses=["Theorem E.14/h-positive", "Theorem E.14/h-negative", "Conjecture E.4/interval"],
    mutants=[
        Mutant(
            r"$\tilde{K}$ for $K$",
            statement="s(j/10) == g(Kt(j/10), j/10)",
            witness={"j": 801},
            steps=_apply_better_target,
        )
    ],
)
def prove_k_at_tenths(proof: Proof) -> None:
    """(E.61)."""
    proof.define(
        "last(n) = piecewise(10, n < 2, floor(10*log(3)/log((2*n - 1)/(2*n - 3)) + 10.000001))",
        why="The greatest $j$ with $K(j/10) = n$. Only the ends of each run need a power sum.",
    )
    runs = proof.prove_fact(
        "forall i in 11..1000: forall n in K(i/10)..K(i/10):"
        " 2 <= n <= 92 and 10 <= last(n - 1) < i <= last(n)"
    )
    ends = proof.prove_fact(
        "forall n in 2..92: H(n - 1, (last(n - 1) + 1)/10) > 0 and H(n, last(n)/10) < 0"
    )
    proof.apply_fact(runs, i="j", n="K(j/10)")
    proof.apply_fact(ends, n="K(j/10)")
    proof.define("k = K(j/10)", "a = (last(k - 1) + 1)/10", "b = last(k)/10")
    proof.apply_lemma("Theorem E.14/h-positive", k="k - 1", r="a")
    proof.apply_lemma("Theorem E.14/h-negative", k="k", r="b")
    proof.apply_lemma("Conjecture E.4/interval", k="k", r="j/10", a="a", b="b")


_ONLY_THE_EXCEPTION = (
    r"Only this value is affected, and the sentence of the proof that has "
    r"$K(r) = \tilde{K}(r) - 1$. The exceptional $r$ is the right one, and parts (d) and (e) stand."
)


def _state_exception(r: str, exception: str, sign: str, k: int) -> str:
    """Return the statement that Kt gives the maximiser, but is off by one at `exception`."""
    return (
        f"({r} != {exception} implies s({r}) == g(Kt({r}), {r}))"
        f" and s({exception}) == g({k}, {exception}) and Kt({exception}) {sign} 1 == {k}"
    )


@claim(
    "Theorem E.14/f",
    statement=_state_exception("j/10", "801/10", "-", 72),
    ranges=_TENTHS,
    uses=["Lemma E.5/lower-bound"],
    expect=REFUTED,
    consequence=_ONLY_THE_EXCEPTION,
)
def refute_exception_at_tenths(proof: Proof) -> None:
    """(E.63) and (E.64), as printed."""
    proof.give_counterexample(j=801)
    proof.prove_fact("g(72, 801/10) < g(74, 801/10)")
    proof.apply_lemma("Lemma E.5/lower-bound", k=74, r="801/10")


@claim(
    "Theorem E.14/f/corrected",
    statement=_state_exception("j/10", "801/10", "+", 74),
    ranges=_TENTHS,
    uses=["Theorem E.14/d", "Lemma E.5/same-target"],
    mutants=[
        Mutant(
            "73 for 74",
            statement="s(801/10) == g(73, 801/10)",
            witness={"j": 801},
            steps=_apply_better_target,
        )
    ],
)
def prove_exception_at_tenths(proof: Proof) -> None:
    r"""(E.63), and (E.64) with $\tilde{K}(r) + 1 = 74$."""
    same = proof.prove_fact("forall i in 11..1000: i == 801 or 2 <= K(i/10) == Kt(i/10)")
    proof.prove_fact("K(801/10) == 74 and Kt(801/10) + 1 == 74")
    proof.apply_lemma("Theorem E.14/d", j=801)
    proof.apply_lemma("Lemma E.5/same-target", j="K(801/10)", k=74, r="801/10")
    with proof.prove_block("j/10 != 801/10 implies s(j/10) == g(Kt(j/10), j/10)"):
        proof.apply_fact(same, i="j")
        proof.apply_lemma("Theorem E.14/d")
        proof.apply_lemma("Lemma E.5/same-target", j="K(j/10)", k="Kt(j/10)", r="j/10")


@claim(
    "Theorem E.14/g",
    statement=_state_exception("r", "24622", "-", 22411),
    ranges={"r": "2..30000"},
    uses=["Lemma E.5/lower-bound", "Theorem E.14/increase"],
    expect=REFUTED,
    consequence=_ONLY_THE_EXCEPTION,
)
def refute_exception_at_integers(proof: Proof) -> None:
    """(E.65) and (E.66), as printed."""
    proof.give_counterexample(r=24622)
    proof.apply_lemma("Theorem E.14/increase", k=22411, why="$K(24622) = 22413$")
    proof.apply_lemma("Lemma E.5/lower-bound", k=22412)


@claim(
    "Theorem E.14/wide-targets",
    statement="(forall j in 12..1000: f1(k0(j/10) + 1, j/10) <= g(K(j/10), j/10))"
    " and (forall r in 2..30000: f1(k0(r) + 1, r) <= g(K(r), r))",
    uses=[
        "Theorem E.1/f1-above",
        "Theorem E.1/g-below",
        "Theorem E.1/size-of-k0",
        "Theorem E.14/size-of-kappa",
    ],
    mutants=[
        Mutant("$r = 11/10$ included", statement="f1(k0(11/10) + 1, 11/10) <= g(K(11/10), 11/10)")
    ],
)
def prove_wide_targets_lose(proof: Proof) -> None:
    """The check beside (E.68). At $r = 2$ both sides are exactly 9/5."""
    proof.define("margin(x) = g(K(x), x) - f1(k0(x) + 1, x)")
    with proof.prove_block("margin(x) >= 0", ranges={"x": "[9, oo)"}) as large:
        proof.apply_lemma("Theorem E.1/size-of-k0", r="x")
        proof.apply_lemma("Theorem E.1/f1-above", k="k0(x) + 1", r="x")
        proof.prove_fact("(x - 1)/1.1 <= (x - 1)/log(3) <= (x - 1)/1.098", using=[])
        proof.apply_lemma("Theorem E.14/size-of-kappa", r="x")
        proof.prove_fact("K(x) > 8")
        proof.prove_fact("0.9*K(x) <= x <= 1.1*K(x)")
        proof.apply_lemma("Theorem E.1/g-below", m="K(x)", r="x")
    for name, r, low, middle, high in (("j", "j/10", 12, 89, 1000), ("r", "r", 2, 8, 30000)):
        comparison = f"f1(k0({r}) + 1, {r}) <= g(K({r}), {r})"
        small = proof.prove_fact(f"forall {name} in {low}..{middle}: {comparison}")
        with proof.prove_block(f"forall {name} in {low}..{high}: {comparison}"):
            with proof.assume_case(f"{name} <= {middle}"):
                proof.apply_fact(small, **{name: name})
            proof.apply_fact(large, x=r)
