"""The exact instances on which the statements are tested: seeded random ones, and extremal ones."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from operator import mul
from random import Random
from typing import NamedTuple

from flint import fmpq

from verify.densities import Histogram, HistogramChain
from verify.exact import Real, rational
from verify.metropolis import LatticeChain, LatticeLaw

Chain = HistogramChain | LatticeChain
Law = Histogram | LatticeLaw

ALL_ORDERS = ("1/3", "1", "3/2", "2", "5/2", "4", "7")
FROM_ONE = ALL_ORDERS[1:]
FROM_TWO = ALL_ORDERS[3:]
DIRECTIONS: dict[int, list[tuple[int, ...]]] = {1: [(-3,)], 2: [(1, 0), (2, -3)], 3: [(1, -1, 2)]}
# How many random laws to draw in each dimension, and how many points each has along an axis.
_SIZES = {1: (12, 6), 2: (4, 3), 3: (1, 2)}


class Case(NamedTuple):
    """A chain, an order r, a centre m and, for a linear combination, its coefficients c."""

    chain: Chain
    r: fmpq
    m: tuple[fmpq, ...] | None = None
    c: tuple[int, ...] | None = None

    def compute_increment(self) -> Real:
        return self.chain.increment_moment(self.r, self.c)

    def moment(self) -> Real:
        return self.chain.target.moment(self.r, self.m, self.c)


def list_exact_orders(law: Law, orders: Iterable[str]) -> list[fmpq]:
    """Past one dimension a histogram has closed forms for even orders alone."""
    any_order = law.dimension == 1 or isinstance(law, LatticeLaw)
    return [rational(r) for r in orders if any_order or r in ("2", "4")]


def centres(law: Law) -> list[tuple[fmpq, ...]]:
    return [law.mean, (fmpq(1, 3),) * law.dimension]


def list_cases_about_origin(chains: Iterable[Chain], orders: Sequence[str]) -> Iterator[Case]:
    return (Case(chain, r) for chain in chains for r in list_exact_orders(chain.target, orders))


def list_cases_about_centres(chains: Iterable[Chain], orders: Sequence[str]) -> Iterator[Case]:
    for case in list_cases_about_origin(chains, orders):
        yield from (case._replace(m=m) for m in centres(case.chain.target))


def list_directional_cases(chains: Iterable[Chain], orders: Sequence[str]) -> Iterator[Case]:
    """Linear combinations about their means, where a bound is hardest to meet for r = 2."""
    for chain, r, _, _ in list_cases_about_origin(chains, orders):
        for c in DIRECTIONS[chain.dimension]:
            yield Case(chain, r, (sum(map(mul, c, chain.target.mean), fmpq(0)),), c)


def _generate_weights(seed: int) -> Iterator[dict[tuple[int, ...], int]]:
    """Weights on a box about the origin, some of them zero."""
    rng = Random(seed)
    for dimension, (count, width) in _SIZES.items():
        box = list(product(range(-width // 2, width // 2), repeat=dimension))
        for _ in range(count):
            yield {point: rng.choice((0, 1, 1, 2, 3, 7, 20)) for point in box}


def symmetrise_target(chain: Chain) -> Chain:
    if isinstance(chain, LatticeChain):
        return LatticeChain(chain.target.symmetrised(), chain.steps)
    return HistogramChain(chain.target.symmetrised(), chain.steps)


def symmetrise_steps(chain: Chain) -> Chain:
    if isinstance(chain, LatticeChain):
        return LatticeChain(chain.target, chain.steps.symmetrised())
    return HistogramChain(chain.target, chain.steps.symmetrised())


def smooth_law(law: LatticeLaw, spacing: int, half_width: int) -> Histogram:
    """A law on the integers, stretched by `spacing`, with each atom spread over an interval."""
    block = range(-half_width, half_width)
    return Histogram({spacing * k + i: w for (k,), w in law.weights.items() for i in block})


def smooth_chain(chain: LatticeChain, spacing: int = 10**6, half_width: int = 20) -> HistogramChain:
    """A chain with densities that is close to this one, up to scale."""
    return HistogramChain(
        smooth_law(chain.target, spacing, half_width), smooth_law(chain.steps, spacing, 1)
    )


@cache
def create_two_point_chain() -> LatticeChain:
    """The extremal chain of Remark 2.4."""
    return LatticeChain({-1: 1, 1: 1}, {-2: 1, 2: 1})


# `coin_chain` in words, for a witness.
COIN = {"target": "uniform on {0, 1}", "steps": "uniform on {-1, 1}"}


def create_coin_chain() -> LatticeChain:
    """Its states are independent tosses of a fair coin."""
    return LatticeChain({0: 1, 1: 1}, {-1: 1, 1: 1})


@cache
def list_histogram_chains(symmetric_steps: bool = False) -> list[HistogramChain]:
    """Random histograms in dimensions 1 to 3. The last chain is nearly extremal."""
    chains = []
    for target, weights in zip(_generate_weights(1), _generate_weights(2), strict=True):
        steps = Histogram(weights).symmetrised() if symmetric_steps else Histogram(weights)
        chains.append(HistogramChain(Histogram(target), steps))
    return [*chains, smooth_chain(create_two_point_chain())]


@cache
def list_lattice_chains(symmetric_steps: bool = False) -> list[LatticeChain]:
    """Random lattice laws in dimensions 1 to 3. The last chain is extremal."""
    rng, chains = Random(3), []
    for seed in (4, 5, 6):
        for target in map(LatticeLaw, _generate_weights(seed)):
            radius = range(-3, 4) if target.dimension == 1 else range(-1, 2)
            box = product(radius, repeat=target.dimension)
            steps = LatticeLaw({step: rng.choice((0, 1, 2, 3, 9)) for step in box})
            chains.append(LatticeChain(target, steps.symmetrised() if symmetric_steps else steps))
    return [*chains, create_two_point_chain()]


def create_uniform_density(low: int, high: int) -> Histogram:
    """The uniform density on (low, high)."""
    return Histogram(dict.fromkeys(range(low, high), 1))


@cache
def list_unimodal_histograms() -> list[Histogram]:
    """Random densities that are unimodal about 0, with two or more levels on the right."""
    rng, laws = Random(7), []
    for _ in range(12):
        left, right = (
            sorted(rng.sample(range(1, 30), rng.randint(lower_bound, 5)), reverse=True)
            for lower_bound in (0, 2)
        )
        cells = dict(enumerate(right)) | {-1 - n: height for n, height in enumerate(left)}
        laws.append(Histogram(cells))
    return laws


@cache
def list_unimodal_chains(symmetric_target: bool = False) -> list[HistogramChain]:
    """Targets unimodal about 0, with symmetric steps. The last chain is nearly extremal."""
    steps = [chain.steps for chain in list_histogram_chains(symmetric_steps=True)]
    chains = [
        HistogramChain(target.symmetrised() if symmetric_target else target, step)
        for target, step in zip(list_unimodal_histograms(), steps, strict=False)
    ]
    return [
        *chains,
        HistogramChain(
            create_uniform_density(-15, 15), create_uniform_density(19, 21).symmetrised()
        ),
    ]
