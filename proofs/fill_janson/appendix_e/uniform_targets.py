"""s(r) as a supremum over uniform targets and single steps, and the best step for each target."""

from verify import Mutant, Proof
from verify.exact import holds
from verify.metropolis import LatticeChain
from verify.metropolis.odd_steps import f

from .chains import compute_moment_ratio
from .definitions import DEFINITIONS, claim

_PAIRS = {"k": "1..oo", "y": "0..k - 1", "r": "(0, oo)"}
_STRICT = Mutant(
    "a strict inequality",
    statement="f(k, y, r) < s(r)",
    ranges=_PAIRS,
    witness={"k": 2, "y": 1, "r": 2},
    steps=lambda proof: proof.apply_lemma("Remark E.2/a"),
)


_HALF_TARGET = {"p": "0..oo -> [0, oo)"}
_UNIMODAL = "forall u in 0..oo: forall v in u..oo: p(v) <= p(u)"
_MOMENT = "sum(x^r*p(x), x, 1, oo)"
_UNIFORM_BOUND = "forall k in y..oo: c*(k - y) <= S(k, r)"


@claim(
    "Lemma E.5/one-step",
    statement=f"c*sum(p(x), x, y + 1, oo) <= {_MOMENT}",
    ranges={"r": "(0, oo)", "y": "0..oo", "c": "(0, oo)", **_HALF_TARGET},
    assume=[_UNIMODAL, f"converges({_MOMENT})", _UNIFORM_BOUND],
    uses=["Lemma E.5/step"],
    mutants=[
        Mutant(
            "a target that is not unimodal",
            assume=[f"converges({_MOMENT})", "forall k in y..y + 1: c*(k - y) <= S(k, r)"],
            witness={"r": 1, "y": 1, "c": 3, "p": "x -> piecewise(1, x == 2, 0)"},
        )
    ],
)
def prove_bound_for_one_step(proof: Proof) -> None:
    """A bound on a tail by the moment extends from uniform targets to all unimodal ones."""
    proof.give_example(r=1, y=0, c=1, p=0)
    proof.define("Q(n) = sum(x^r*p(x), x, 1, n)", "T(n) = sum(p(x), x, y + 1, n)")
    with proof.prove_block(
        "Q(n) - c*T(n) >= p(n)*(S(n, r) - c*(n - y))",
        ranges={"n": "y..oo"},
        why="Summation by parts.",
    ) as parts:
        with proof.prove_block("x^r*p(x) >= p(y)*x^r", ranges={"x": "1..y"}):
            proof.apply_fact(_UNIMODAL, u="x", v="y")
        proof.prove_fact("Q(y) >= p(y)*S(y, r)")
        proof.apply_induction("n")
        proof.apply_fact(_UNIMODAL, u="n - 1", v="n")
        proof.apply_fact(_UNIFORM_BOUND, k="n - 1")
        proof.prove_fact("(p(n - 1) - p(n))*(S(n - 1, r) - c*(n - 1 - y)) >= 0")
        proof.prove_fact("Q(n) == Q(n - 1) + n^r*p(n) and T(n) == T(n - 1) + p(n)", using=[])
        proof.apply_lemma("Lemma E.5/step", k="n")
        proof.prove_fact("p(n)*S(n, r) == p(n)*(S(n - 1, r) + n^r)")
    with proof.prove_block(f"T(n) <= {_MOMENT}/c", ranges={"n": "y + 1..oo"}):
        proof.apply_fact(parts, n="n")
        proof.apply_fact(_UNIFORM_BOUND, k="n")
        proof.prove_fact("p(n) >= 0")
        proof.prove_fact("p(n)*(S(n, r) - c*(n - y)) >= 0")
        proof.prove_fact(f"Q(n) <= {_MOMENT}", using=[])
        proof.prove_fact(f"c*T(n) <= {_MOMENT}")
    proof.prove_fact(f"sum(p(x), x, y + 1, oo) <= {_MOMENT}/c")


@claim(
    "Lemma E.5/mixed-steps",
    statement="converges(sum(D(z), z, 0, oo)) and sum(D(z), z, 0, oo) <= c",
    ranges={"c": "(-oo, oo)", **dict.fromkeys(["D", "phi"], "0..oo -> (-oo, oo)")},
    assume=["sum(phi(z), z, 0, oo) == 1", "forall z in 0..oo: 0 <= D(z) <= c*phi(z)"],
    mutants=[
        Mutant(
            "a strict inequality",
            statement="sum(D(z), z, 0, oo) < c",
            witness={"c": 1, "D": "z -> 1/2^(z + 1)", "phi": "z -> 1/2^(z + 1)"},
        )
    ],
)
def prove_bound_for_mixed_steps(proof: Proof) -> None:
    """A bound for each step holds for their mixture."""
    proof.give_example(c=1, D=0, phi="z -> 1/2^(z + 1)")
    proof.prove_fact("sum(c*phi(z), z, 0, oo) == c*sum(phi(z), z, 0, oo)")
    proof.prove_fact("sum(D(z), z, 0, oo) <= sum(c*phi(z), z, 0, oo)")


@claim(
    "Lemma E.5",
    statement="J <= s(r)*M and (2*y + 1)^r*P_k/M_k == f(k, y, r) <= f1(k, r)",
    ranges={**_PAIRS, **_HALF_TARGET, "phi": "0..oo -> [0, oo)"},
    assume=[_UNIMODAL, f"converges({_MOMENT})", "sum(phi(z), z, 0, oo) == 1"],
    define=[
        *DEFINITIONS,
        f"M = 2*{_MOMENT}",
        "J = sum(phi(z)*(2*z + 1)^r*2*sum(p(x), x, z + 1, oo), z, 0, oo)",
        "P_k = 2*sum(1/(2*k + 1), x, y + 1, k)",
        "M_k = 2*S(k, r)/(2*k + 1)",
    ],
    uses=["Lemma E.5/bound", "Lemma E.5/supremum", "Lemma E.5/one-step", "Lemma E.5/mixed-steps"],
    mutants=[
        Mutant(
            "$f$ made 1% smaller",
            statement="(2*y + 1)^r*P_k/M_k == 0.99*f(k, y, r)",
            witness={"k": 2, "y": 1, "r": 2, "p": 0, "phi": "z -> 1/2^(z + 1)"},
        )
    ],
)
def prove_reduction_to_uniform_targets(proof: Proof) -> None:
    r"""(E.9) and (E.10): the supremum of $E|X_1 - X_0|^r / E|X_0|^r = J/M$ over symmetric unimodal
    targets $p$ on the integers and symmetric odd steps is $s(r)$, the supremum of $f$. No ratio
    exceeds it, and the uniform law on $-k, \dots, k$ with steps $\pm (2y+1)$ has the ratio $f$.
    Here $\phi(z)$ is the probability of the length $2z + 1$, and $J$ is given by (5.8).
    """
    proof.give_example(k=1, y=0, r=1, p=0, phi="z -> 1/2^(z + 1)")
    proof.prove_fact("(2*y + 1)^r*P_k/M_k == f(k, y, r)")
    proof.apply_lemma("Lemma E.5/bound")
    with proof.prove_block("s(r) > 0", using=[]) as positive:
        proof.prove_fact("f(k, y, r) > 0")
        proof.apply_lemma("Lemma E.5/supremum")
    proof.define("D(z) = phi(z)*(2*z + 1)^r*2*sum(p(x), x, z + 1, oo)")
    with proof.prove_block("0 <= D(z) <= s(r)*M*phi(z)", ranges={"z": "0..oo"}, using=[positive]):
        proof.define("c = (2*z + 1)^r/s(r)")
        with proof.prove_block("c*(n - z) <= S(n, r)", ranges={"n": "z..oo"}):
            proof.split_cases("n <= z")
            proof.prove_fact("n >= 1")
            proof.apply_lemma("Lemma E.5/supremum", k="n", y="z")
        proof.apply_lemma("Lemma E.5/one-step", y="z", c="c")
        proof.prove_fact("phi(z) >= 0 and sum(p(x), x, z + 1, oo) >= 0")
        proof.prove_fact(f"phi(z)*s(r)*({_MOMENT} - c*sum(p(x), x, z + 1, oo)) >= 0")
    proof.apply_lemma("Lemma E.5/mixed-steps", D="z -> D(z)", c="s(r)*M")

    def has_ratio_f(case: tuple[int, int, int]) -> bool:
        k, y, r = case
        chain = LatticeChain(dict.fromkeys(range(-k, k + 1), 1), {-2 * y - 1: 1, 2 * y + 1: 1})
        return holds(compute_moment_ratio(chain, r), "==", f(k, y, r))

    proof.instances(
        r"the chain itself has the ratio $f(k,y;r)$, for $k \le 5$ and $r = 1, 2, 5$",
        has_ratio_f,
        [(k, y, r) for k in range(1, 6) for y in range(k) for r in (1, 2, 5)],
    )


@claim(
    "Lemma E.5/bound", statement="f(k, y, r) <= f1(k, r)", ranges=_PAIRS, uses=["Lemma E.8/tangent"]
)
def prove_f_below_f1(proof: Proof) -> None:
    """(E.10): $f$ is at most $f_1$, its value at the real $y$ of (E.12)."""
    proof.apply_lemma("Lemma E.8/tangent", x="r*(2*k + 1)/(r + 1)", z="2*y + 1", p="r + 1")


@claim(
    "Lemma E.5/supremum",
    statement="f(k, y, r) <= s(r)",
    ranges=_PAIRS,
    uses=["Lemma E.5/integral"],
    mutants=[_STRICT],
)
def prove_f_below_s(proof: Proof) -> None:
    """The supremum (E.9) is finite, and so bounds each $f$."""
    with proof.prove_block("f(j, z, r) <= (r + 1)*2^r", ranges={"j": "1..oo", "z": "0..j - 1"}):
        proof.apply_lemma("Lemma E.5/integral", k="j")
        proof.prove_fact("f(j, z, r) <= (2*j)^r*j/(j^(r + 1)/(r + 1))")
    proof.prove_fact("s(r) <= (r + 1)*2^r")
    proof.prove_fact("f(k, y, r) <= sup(f(k, z, r), z, 0, k - 1)")
    proof.prove_fact("sup(f(k, z, r), z, 0, k - 1) <= s(r)")


@claim(
    "Lemma E.5/lower-bound",
    statement="g(k, r) <= s(r)",
    ranges={"k": "1..oo", "r": "(0, oo)"},
    uses=["Lemma E.5/supremum"],
    mutants=[_STRICT],
)
def prove_g_below_s(proof: Proof) -> None:
    """Each $g(k;r) = f(k,k-1;r)$ is at most $s(r)$."""
    proof.apply_lemma("Lemma E.5/supremum", y="k - 1")


@claim(
    "Lemma E.10/if",
    statement="f(k, y, r) <= g(k, r)",
    ranges=_PAIRS,
    assume="k <= k0(r)",
    uses=["Lemma E.8/tangent"],
)
def prove_longest_step_best(proof: Proof) -> None:
    r"""For $k \le k_0(r)$, no step does better than $y = k-1$."""
    proof.split_cases("y == k - 1")
    proof.define("w = 2^(-1/r)", "q = (2*k - 3)/(2*k - 1)", "n = k - y - 1")
    proof.prove_fact("n >= 1 and k >= 2 and w < 1")
    proof.prove_fact("k <= 1/2 + 1/(1 - w)")
    proof.prove_fact("q <= w")
    ratios = [
        proof.prove_fact("q^n <= w^n"),
        proof.apply_lemma("Lemma E.8/tangent", x="q", z=1, p="n"),
    ]
    proof.prove_fact("(2*y + 1)/(2*k - 1) <= w^n", using=ratios)
    proof.apply_lemma("Lemma E.8/tangent", x=2, z=1, p="n")
    proof.prove_fact("((2*y + 1)/(2*k - 1))^r*(k - y) <= (w^n)^r*2^n")


@claim(
    "Lemma E.10/only-if",
    statement="k >= 2 and g(k, r) < f(k, k - 2, r)",
    ranges={"k": "1..oo", "r": "(0, oo)"},
    assume="k > k0(r)",
)
def prove_shorter_step_better(proof: Proof) -> None:
    """For $k > k_0(r)$, $y = k-2$ does better than $y = k-1$."""
    proof.define("w = 2^(-1/r)", "q = (2*k - 3)/(2*k - 1)")
    proof.prove_fact("w < 1")
    proof.prove_fact("1/(1 - w) > 1")
    proof.prove_fact("k > 1/2 + 1/(1 - w)")
    proof.prove_fact("k >= 2")
    proof.prove_fact("w < q")
    proof.prove_fact("w^r < q^r")


@claim(
    "Lemma E.10",
    statement="(k <= k0(r) implies (forall y in 0..k - 1: f(k, y, r) <= f(k, k - 1, r)))"
    " and (k > k0(r) implies (exists y in 0..k - 1: f(k, y, r) > f(k, k - 1, r)))",
    ranges={"k": "1..oo", "r": "(0, oo)"},
    uses=["Lemma E.10/if", "Lemma E.10/only-if"],
)
def prove_best_step(proof: Proof) -> None:
    r"""The integer $y = k-1$ maximises $f(k,y;r)$ if and only if $k \le k_0(r)$."""
    proof.prove_fact("2^(-1/r) < 1")
    is_best = "forall y in 0..k - 1: f(k, y, r) <= f(k, k - 1, r)"
    with proof.assume_case("k <= k0(r)"), proof.prove_block(is_best):
        proof.apply_lemma("Lemma E.10/if")
    proof.apply_lemma("Lemma E.10/only-if")
    with proof.prove_block("exists y in 0..k - 1: f(k, y, r) > f(k, k - 1, r)"):
        proof.give_witness(y="k - 2")


@claim(
    "Lemma E.5/same-target",
    statement="j == k implies g(j, r) == g(k, r)",
    ranges={"j": "1..oo", "k": "1..oo", "r": "(0, oo)"},
)
def prove_equal_values(proof: Proof) -> None:
    """Equal indices give equal values, as a fact for case splits."""
    proof.split_cases("j == k")
