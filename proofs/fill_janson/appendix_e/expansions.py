"""The expansion in the paper's own proof of Theorem E.14(c)."""

from flint import arb, fmpq

from verify import ARGUED, Mutant, Proof
from verify.exact import Lazy, Real, ball, evaluate, holds, rational
from verify.metropolis.odd_steps import K, g

from ..paper import paper
from .power_sum_bounds import SUM_BOUNDS

_SMALL = {"t": "(0, oo)", "c": "(0, oo)"}
_FACTORS = [
    *SUM_BOUNDS,
    "first(t) = xi + c^2*xi*t/2 + c^3*(3*c - 8)*xi*t^2/24",
    "second(t) = (1 - xi)/xi + c^3*t^2/(12*xi)",
    "third(t) = 1/(1 - xi) - c*t*D(c, c*t, xi)",
    "a_2 = c^3*(3*c - 8)/24 + c^3/(12*(1 - xi)) - c^4*xi*(1 + xi)/(4*(1 - xi)^2)"
    " - c^3*xi*(1 + 4*xi + xi^2)/(3*(1 - xi)^3)"
    " + c^4*xi*(1 + xi)*(1 + 10*xi + xi^2)/(8*(1 - xi)^4)",
    "rho(t) = 1 + c^2*(1 - 3*xi)*t/(2*(1 - xi)^2) + a_2*t^2",
]


def _is_near(value: Lazy, limit: Lazy) -> bool:
    """Return whether `value`/`limit` is within 0.1% of 1."""
    return holds(lambda: abs(ball(evaluate(value) / evaluate(limit) - 1)), "<", "1e-3")


@paper.claim(
    "Theorem E.14/c/expansion",
    expect=ARGUED,
    uses=["Lemma E.11/bounds"],
    deep=True,
    mutants=[Mutant("1 for 9/8", constant="1")],
)
def expand_ratio(proof: Proof, constant: str = "9/8") -> None:
    r"""(E.86), in the paper's own proof of part (c): the ratio $\rho$ of (E.79) is
    $1 - (9/8) (\ln 3)^4 (1 + \theta) r^{-2} + o(r^{-2})$ with $0 \le \theta < 1$.
    """
    for why, equation in (
        ("(E.80)", "(1 + c*t)^(-1/t) == first(t)"),
        ("(E.81)", "((2 + c*t)/(2 - c*t))^(1/t) - 1 == second(t)"),
    ):
        definitions = ["xi = exp(-c)", *_FACTORS]
        proof.prove_fact(
            f"{equation} + O(t^3) as t -> 0+", ranges=_SMALL, define=definitions, why=why
        )
    for end in ("min", "max"):
        proof.prove_fact(
            f"1/(1 - xi) - c*t*D_{end}(c, c*t, xi) == third(t) + O(t^3) as t -> 0+",
            ranges={**_SMALL, "xi": "(0, 1)"},
            define=_FACTORS,
            why="(E.82), for a bound of Lemma E.11/bounds, with $t = 1/r$ and $c = r/k$",
        )
    proof.prove_fact(
        "first(t)*second(t)*third(t) == rho(t) + O(t^3) as t -> 0+",
        ranges={**_SMALL, "xi": "(0, 1)"},
        define=_FACTORS,
        why="(E.84), (E.85)",
    )
    proof.prove_fact(
        "rho(t) == 1 - 9/8*log(3)^4*(1 + theta)*t^2 + O(t^3) as t -> 0+",
        ranges={"t": "(0, oo)", "theta": "[0, 1)", "w": "(-oo, oo)"},
        define=["c = 1/(t*((1/t - 1)/log(3) + 2 + theta + w*t))", "xi = exp(-c)", *_FACTORS],
        why=r"$K(r) + 1 = (r-1)/\ln 3 + 2 + \theta + wt$ with $w$ bounded, by (E.57)",
    )
    proof.argue(r"The error terms are uniform for bounded $c$, $\theta$ and $w$.")

    def has_last_term(r: fmpq) -> bool:
        k = K(r) + 1

        def compute_shortfall() -> Real:
            # The first two factors of rho, times S(k)/k^r, written through g.
            longer = ball(fmpq(2 * k + 1, 2 * k - 1)) ** r
            return r**2 * (1 - (longer - 1) / (longer * g(k, r) / g(k + 1, r) - 1))

        log_3 = arb(3).log()
        return _is_near(
            compute_shortfall, rational(constant) * log_3**4 * (k - 1 - (r - 1) / log_3)
        )

    proof.instances("the last term, to 0.1%", has_last_term, map(rational, ("1e5", "123456.7")))
