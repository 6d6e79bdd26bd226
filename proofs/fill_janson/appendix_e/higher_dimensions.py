"""The bound s(r) for radial targets and odd steps along the axes."""

from itertools import product
from typing import NamedTuple

from verify import ARGUED, Mutant, Proof
from verify.exact import holds
from verify.metropolis import LatticeChain
from verify.metropolis.odd_steps import s

from ..paper import paper
from .chains import compute_moment_ratio


class RadialCase(NamedTuple):
    """A target on a ball, and steps of one length along each axis, at unequal rates."""

    dimension: int
    squared_radius: int
    is_flat: bool
    length: int

    def create_chain(self) -> LatticeChain:
        points = product(range(-3, 4), repeat=self.dimension)
        slack = {x: self.squared_radius - sum(c * c for c in x) for x in points}
        target = {
            x: 1 if self.is_flat else 1 + margin for x, margin in slack.items() if margin >= 0
        }
        steps = {
            tuple(z * (i == axis) for i in range(self.dimension)): 1 + axis
            for axis, z in product(range(self.dimension), (-self.length, self.length))
        }
        return LatticeChain(target, steps)


@paper.claim(
    "Theorem E.13",
    expect=ARGUED,
    uses=["Lemma E.5", "Theorem 5.5/tail-formula"],
    mutants=[Mutant("even multiples allowed", lengths=(2,))],
)
def bound_axis_steps(proof: Proof, lengths: tuple[int, ...] = (1, 3, 5)) -> None:
    r"""Let the target on $\mathbb{Z}^d$ be a nonincreasing function of $\|x\|$, and the steps be
    symmetric and odd multiples of coordinate vectors. Then for $r > 0$,
    $E\|X_1 - X_0\|^r \le s(r) E\|X_0\|^r$.
    """
    proof.argue(
        r"Both sides are linear in the law of the steps, so let the steps be $\pm z e_i$ with $z$ "
        r"odd. The chain then stays on a line parallel to $e_i$, and on each such line the target "
        r"is symmetric and unimodal in $x_i$."
    )
    proof.argue(
        r"So on each line $E|X_{1i} - X_{0i}|^r \le s(r) E|X_{0i}|^r$, by (5.8) and "
        r"Lemma E.5; both sides are 0 if the line holds one point of the target. Average over the "
        r"lines, and use $|X_{0i}| \le \|X_0\|$."
    )
    cases = [RadialCase(*case) for case in product((1, 2, 3), (1, 4, 9), (True, False), lengths)]
    proof.instances(
        r"flat and peaked targets on balls in $d = 1, 2, 3$, with $r = 2$ and 4",
        lambda case: all(
            holds(compute_moment_ratio(case.create_chain(), r), "<=", s(r).value) for r in (2, 4)
        ),
        cases,
    )
    proof.instances(
        "the formula (E.52), (E.53) at $r = 2$, on the same chains", _has_tail_formula, cases
    )


def _has_tail_formula(case: RadialCase) -> bool:
    chain = case.create_chain()
    tail_states = (x for x in chain.target.weights if 2 * abs(x[0]) > case.length)
    tail = sum(map(chain.target.probability, tail_states))
    return holds(chain.increment_moment(2), "==", case.length**2 * tail)
