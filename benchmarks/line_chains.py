"""Metropolis chains on the line, to 20 digits on all cores: fixed cases, then seeded random ones.

Run as `python -m benchmarks.line_chains [--seed N] [--cases N]`. CPU times include the workers.
"""

import argparse
import os
import random
import statistics
import time
from collections.abc import Callable
from functools import partial

from verify.errors import UndecidedError
from verify.metropolis import LineChain, analyse, tune
from verify.runtime.executor import workers

from .markdown import table
from .processes import time_python

TWO_MODES = "1/2*normal(-2, 1) + 1/2*normal(2, 1)"
LINE_CHAINS = [
    ("normal(0, 1)", "normal(0, 2)"),
    ("student_t(3)", "student_t(1)"),
    ("student_t(2.01)", "student_t(1)"),
    ("exponential(1)", "normal(-1, 1)"),
    ("logistic(0, 1)", "laplace(1, 2)"),
    (TWO_MODES, "normal(0, 4)"),
    (TWO_MODES, "uniform(-3, 5)"),
    ("normal(0, 1/10) + normal(3, 10)", "normal(0, 5)"),
    ("student_t(3, -2, 1) + student_t(5, 2, 1)", "student_t(2)"),
    ("normal(-4, 1) + 2*normal(0, 1/2) + normal(3, 2)", "normal(0, 3)"),
    ("normal(-4, 1) + 2*normal(0, 1/2) + normal(3, 2)", "normal(1, 3)"),
    ("normal(-5, 1) + normal(0, 1) + normal(5, 1)", "normal(0, 5)"),
    (
        "normal(-6, 1) + 2*normal(-2, 1/2) + normal(1, 1) + 3*normal(5, 1) + normal(9, 2)",
        "normal(0, 5)",
    ),
    (" + ".join(f"normal({3 * k}, 1)" for k in range(5)), "normal(0, 5)"),
]
LIGHT = ["normal(", "logistic(", "laplace(", "uniform("]
STUDENT = [f"student_t({df}, " for df in (3, 3.5, 5, 10)]
HEAVY = [f"student_t({df}, " for df in (1, 1.5, 2, 3)]
TARGETS, STEPS = LIGHT * 2 + STUDENT, LIGHT * 2 + HEAVY
# A name, a function, the families of each component and of the steps, and the steps' offset.
CAMPAIGNS = [
    ("Tuning: one family, symmetric steps", tune, [TARGETS], STEPS, 0),
    ("Tuning: one light-tailed family, asymmetric steps", tune, [LIGHT], STEPS, 1),
    ("Tuning: one Student component, asymmetric steps", tune, [STUDENT], STEPS, 1),
    ("Tuning: three components, symmetric steps", tune, [TARGETS] * 3, STEPS, 0),
    ("Tuning: three components, asymmetric steps", tune, [TARGETS] * 3, STEPS, 1),
    ("Values: Student and one more, asymmetric steps", analyse, [STUDENT, TARGETS], STEPS, 1),
    ("Values: df 1 to 3 in target and asymmetric steps", analyse, [HEAVY, TARGETS], HEAVY, 1),
]


def draw_component(rng: random.Random, families: list[str], offset: float) -> str:
    """A component whose centre is up to `offset` of its scales from 0."""
    family, scale = rng.choice(families), rng.randint(5, 30) / 10
    loc = round(rng.choice([-1, 1]) * rng.uniform(offset / 8, offset) * scale, 2)
    if family == "uniform(":
        return f"uniform({loc - 2 * scale:.2f}, {loc + 2 * scale:.2f})"
    return f"{family}{loc + 0:g}, {scale})"


def draw_chain(
    rng: random.Random, components: list[list[str]], steps: list[str], step_offset: float
) -> tuple[str, str]:
    """A target with one component from each list, and steps that are symmetric at offset 0."""
    parts = [f"{rng.randint(1, 3)}*{draw_component(rng, families, 3)}" for families in components]
    return " + ".join(parts), draw_component(rng, steps, step_offset)


def measure_call(
    compute: Callable[[LineChain], object], target: str, steps: str
) -> tuple[float, float]:
    """Wall and CPU seconds."""
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    with workers():
        compute(LineChain(target, steps))
    return time.perf_counter() - wall, sum(os.times()[:4]) - cpu


def measure_fixed_row(target: str, steps: str) -> list[str]:
    values, tuning = (measure_call(compute, target, steps) for compute in (analyse, tune))
    options = "--target", target, "--steps", steps, "--tune"
    command = time_python("-m", "verify", "metropolis", *options)
    return [target, steps, *(f"{seconds:.2f}" for seconds in (values[0], *tuning, command.wall))]


def measure_campaign_row(
    name: str, measure: Callable[[str, str], tuple[float, float]], chains: list[tuple[str, str]]
) -> list[object]:
    timings = []
    for laws in chains:
        try:
            timings.append((*measure(*laws), laws))
        except UndecidedError:
            name += f"; undecided: {' / '.join(laws)}"
    if not timings:
        return [name, 0, "", "", "", ""]
    wall, cpu, laws = max(timings)
    figures = statistics.median(timing[0] for timing in timings), wall, cpu
    return [name, len(timings), *(f"{seconds:.2f}" for seconds in figures), " / ".join(laws)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=8, help="For each kind of random chain.")
    arguments = parser.parse_args()
    headers = ["Target", "Steps", "Values", "Tuning", "Tuning, CPU", "Command with `--tune`"]
    print(
        table(headers, [measure_fixed_row(*laws) for laws in LINE_CHAINS]), end="\n\n", flush=True
    )
    rng, rows = random.Random(arguments.seed), []
    for name, compute, *kind in CAMPAIGNS:
        chains = [draw_chain(rng, *kind) for _ in range(arguments.cases)]
        rows.append(measure_campaign_row(name, partial(measure_call, compute), chains))
    print(table(["Random chains", "Count", "Median", "Worst", "Its CPU", "Slowest chain"], rows))


if __name__ == "__main__":
    main()
