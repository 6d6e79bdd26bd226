"""s(r) for r up to 4.2: Remarks E.2 and E.19, and the paper's search just above r = 1."""

from verify import Highlight, Mutant, Proof

from .definitions import claim, compare_with_target


@claim(
    "Remark E.2/a",
    statement="k0(2) == 3 and g(1, 2) == 1 and g(2, 2) == 9/5 and g(3, 2) == 25/14"
    " and s(2) == max(1, 9/5, 25/14) == 9/5 and 1 - s(2)/2 == 1/10",
    uses=["Conjecture E.4/peak"],
    mutants=[
        Mutant(
            "25/14 for 9/5",
            statement="s(2) == 25/14",
            witness={},
            steps=lambda proof: proof.apply_lemma("Lemma E.5/lower-bound", k=2, r=2),
        )
    ],
)
def prove_s_of_two(proof: Proof) -> None:
    """(E.5), and $1 - s(2)/2 = 1/10$, the constant of (5.4)."""
    proof.apply_lemma("Conjecture E.4/peak", k=2, r=2)


@claim(
    "Remark E.2/b",
    statement="s(r) == g(4, r) == 7^r/(4^r + 3^r + 2^r + 1)",
    ranges={"r": "[3.2, 4.2]"},
    uses=["Conjecture E.4/interval"],
    mutants=[
        Mutant("the range up to 4.3", ranges={"r": "[3.2, 4.3]"}, **compare_with_target(5, r="4.3"))
    ],
)
def prove_s_on_interval(proof: Proof) -> None:
    """(E.6)."""
    proof.prove_fact("g(4, r) == 7^r/(4^r + 3^r + 2^r + 1)")
    proof.apply_lemma("Conjecture E.4/interval", k=4, a="3.2", b="4.2")


_ALL_STEPS = "sup(sup(f(k, y, r), y, 0, k - 1), k, 1, k1(r))"
_TWO_STEPS = "max(f(k, floor((2*r*k - 1)/(2*(r + 1))), r), f(k, ceil((2*r*k - 1)/(2*(r + 1))), r))"


@claim(
    "Proposition E.18",
    statement=f"s(r) == {_ALL_STEPS} and s(r) == sup({_TWO_STEPS}, k, 1, k1(r))",
    ranges={"r": "(1, 1.043)"},
    uses=["Theorem E.1/near-one", "Lemma E.5/supremum"],
    mutants=[
        Mutant(
            "$y$ rounded down only",
            statement="s(r) == sup(f(k, floor((2*r*k - 1)/(2*(r + 1))), r), k, 1, k1(r))",
            **compare_with_target(
                2, r="1.042", rival="sup(f(k, floor((2*r*k - 1)/(2*(r + 1))), r), k, 1, k1(r))"
            ),
        )
    ],
)
def prove_finite_search(proof: Proof) -> None:
    """(E.87) and (E.88)."""
    proof.note(r"The proof prints $S(k;-r)$ for $S(k;r)$.")
    with proof.prove_block("k1(r) >= 2"):
        proof.prove_fact("B(r) < (5/4)^(r + 1)")
        proof.prove_fact("B(r)^(1/(r + 1)) < ((5/4)^(r + 1))^(1/(r + 1))")
        proof.prove_fact("B(r) > 1")
        proof.prove_fact("B(r)^(1/(r + 1)) > 1")
        proof.prove_fact("1/(2*(B(r)^(1/(r + 1)) - 1)) > 2")
    proof.apply_lemma("Theorem E.1/near-one")
    with proof.prove_block("f(k, y, r) <= s(r)", ranges={"k": "1..oo", "y": "0..oo"}) as bound:
        with proof.assume_case("y >= k"):
            proof.prove_fact("(2*y + 1)^r*(y - k)/S(k, r) >= 0", using=[])
            proof.prove_fact("g(2, r) > 0")
        proof.apply_lemma("Lemma E.5/supremum")
    with proof.prove_block(f"s(r) == {_ALL_STEPS}"):
        proof.prove_fact("sup(f(k, y, r), y, 0, k - 1) <= s(r)", ranges={"k": "1..oo"})
        proof.prove_fact(f"{_ALL_STEPS} <= s(r)")
        proof.prove_fact("f(2, 1, r) <= sup(f(2, y, r), y, 0, 1)")
        outer = f"sup(f(j, y, r), y, 0, j - 1) <= {_ALL_STEPS}"
        proof.apply_fact(proof.prove_fact(outer, ranges={"j": "1..k1(r)"}), j=2)
    proof.define("Y(k) = (2*r*k - 1)/(2*(r + 1))", f"M(k) = {_TWO_STEPS}")
    with proof.prove_block("M(k) <= s(r)", ranges={"k": "1..k1(r)"}):
        proof.prove_fact("Y(k) > 0")
        proof.prove_fact("floor(Y(k)) >= 0 and ceil(Y(k)) >= 0")
        proof.apply_fact(bound, k="k", y="floor(Y(k))")
        proof.apply_fact(bound, k="k", y="ceil(Y(k))")
    proof.prove_fact("sup(M(k), k, 1, k1(r)) <= s(r)")
    upper = proof.prove_fact("M(j) <= sup(M(k), k, 1, k1(r))", ranges={"j": "1..k1(r)"})
    proof.apply_fact(upper, j=2)
    with proof.prove_block("g(2, r) <= M(2)"):
        proof.prove_fact("0 < Y(2) < 1")
        proof.prove_fact("ceil(Y(2)) == 1")
        same = proof.prove_fact("f(2, y, r) == g(2, r)", ranges={"y": "1..1"})
        proof.apply_fact(same, y="ceil(Y(2))")


_LENGTH = "1/(log(3) - 1/2 - 2/3*log(2))"


@claim(
    "Proposition E.18/length",
    statement=f"limit((r - 1)*k1(r), r, 1+) == {_LENGTH} and 7.3245 < {_LENGTH} < 7.3255",
    mutants=[Mutant("7.326 for 7.325", statement=f"7.3255 < {_LENGTH} < 7.3265")],
)
def prove_length_of_search(proof: Proof) -> None:
    """(E.90)."""


@claim(
    "Remark E.19/a",
    statement="(forall j in 1001..1043: s(j/1000) == g(2, j/1000))"
    " and (forall j in 10..25: s(1 + 2^(-j)) == g(2, 1 + 2^(-j)))",
    uses=["Theorem E.1/near-one"],
    highlight=Highlight.GAP_CLOSED,
    mutants=[
        Mutant(
            "$g(1;r)$ for $g(2;r)$",
            statement="s(1.001) == g(1, 1.001)",
            witness={},
            steps=lambda proof: proof.apply_lemma("Lemma E.5/lower-bound", k=2, r="1.001"),
        )
    ],
)
def prove_reported_computations(proof: Proof) -> None:
    """The paper has the second list in floating point only."""
    with proof.prove_block("forall j in 1001..1043: s(j/1000) == g(2, j/1000)"):
        proof.apply_lemma("Theorem E.1/near-one", r="j/1000")
    with proof.prove_block("forall j in 10..25: s(1 + 2^(-j)) == g(2, 1 + 2^(-j))"):
        proof.apply_lemma("Theorem E.1/near-one", r="1 + 2^(-j)")


_SLOPE = "log(3) - 2/3*log(2)"
_UP_TO_TWO = "forall r in [1, 2]: s(r) == g(2, r) == 3^r/(1 + 2^r)"


@claim(
    "Remark E.19/b",
    statement=f"({_UP_TO_TWO}) and limit((s(r) - 1)/(r - 1), r, 1+) == {_SLOPE}"
    f" and 0.6365 < {_SLOPE} < 0.6375 and limit((C(r) - 1)/(r - 1), r, 1+) == 1/2",
    uses=["Conjecture E.4/interval", "Theorem E.1/near-one"],
    mutants=[
        Mutant(
            "the range up to 2.1",
            statement="s(r) == g(2, r)",
            ranges={"r": "[1, 2.1]"},
            **compare_with_target(3, r="2.1", rival="g(2, r)"),
        ),
        Mutant("0.636 for 0.637", statement=f"0.6355 < {_SLOPE} < 0.6365"),
    ],
)
def prove_slopes_at_one(proof: Proof) -> None:
    """(E.95) to (E.97)."""
    proof.prove_fact("limit((C(r) - 1)/(r - 1), r, 1+) == 1/2")
    with proof.prove_block(_UP_TO_TWO) as formula:
        proof.prove_fact("g(2, r) == 3^r/(1 + 2^r)")
        with proof.assume_case("r <= 1.043"):
            proof.apply_lemma("Theorem E.1/near-one")
        proof.apply_lemma("Conjecture E.4/interval", k=2, a=1, b=2)
    quotients = "(s(r) - 1)/(r - 1) == (3^r/(1 + 2^r) - 1)/(r - 1)"
    with proof.prove_block(quotients, ranges={"r": "(1, 2)"}):
        proof.apply_fact(formula, r="r")
    proof.prove_fact(f"limit((s(r) - 1)/(r - 1), r, 1+) == {_SLOPE}")


_NEAR_ONE = "exists d in (0, oo): forall r in (1, 1 + d): f1(k, r) > g(2, r)"


@claim(
    "Remark E.19/c",
    statement=f"f1(k, 1) == (4*k^2 + 4*k + 1)/(4*k^2 + 4*k) > 1 == g(2, 1) and ({_NEAR_ONE})",
    uses=["Lemma E.5/step"],
    ranges={"k": "1..oo"},
    mutants=[Mutant("$f_1$ made 0.1% smaller", statement="0.999*f1(k, 1) > 1", witness={"k": 16})],
)
def prove_f1_too_coarse(proof: Proof) -> None:
    """(E.99), and why no $f_1(k;r)$ reaches down to $r = 1$."""
    proof.define("N = 4*k^2 + 4*k")
    proof.prove_fact("S(k, 1) == N/8")
    proof.prove_fact("f1(k, 1) == (N + 1)/N")
    with proof.prove_block(_NEAR_ONE):
        proof.give_witness(d="1/N")
        with proof.prove_block("forall r in (1, 1 + 1/N): f1(k, r) > g(2, r)"):
            proof.prove_fact("r < 2")
            with proof.prove_block(
                "S(j, r) <= (k + 1/2)^(r - 1)*j*(j + 1)/2", ranges={"j": "0..k"}, using=[]
            ) as partial:
                proof.apply_induction("j")
                proof.prove_fact("j^(r - 1)*j <= (k + 1/2)^(r - 1)*j")
                proof.apply_lemma("Lemma E.5/step", k="j")
            chain = [proof.prove_fact("g(2, r) <= r"), proof.prove_fact("r < 1 + 1/N")]
            proof.prove_fact("1 <= r^r*(2/(r + 1))^(r + 1)")
            chain.append(proof.prove_fact("1 + 1/N <= r^r*(2/(r + 1))^(r + 1)*(1 + 1/N)"))
            proof.apply_fact(partial, j="k")
            chain.append(proof.prove_fact("r^r*(2/(r + 1))^(r + 1)*(1 + 1/N) <= f1(k, r)"))
            proof.prove_fact("f1(k, r) > g(2, r)", using=chain)
