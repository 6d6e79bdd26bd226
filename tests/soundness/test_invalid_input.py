"""Modified certificates, oversized input and the timeout."""

import gc
import time

import pytest

from verify.errors import InputError
from verify.kernel import FORMAT
from verify.prover import prove, replay

UNIT = {"x": "[0, 1]"}

# A true claim with its ranges, and a change to either that makes it false or undefined.
FALSE_VARIANTS = [
    ("x^x > 0.6922", {"x": "[1/1000, 3]"}, {"claim": "x^x > 0.69221"}),
    ("log(1 + x) <= x", {"x": "(-1, oo)"}, {"claim": "log(1 + x) < x"}),
    ("log(1 + x) <= x", {"x": "(-1, oo)"}, {"ranges": {"x": "[-1, oo)"}}),
    ("2*x/pi <= sin(x)", {"x": "[0, pi/2]"}, {"ranges": {"x": "[0, pi/2 + 1e-30]"}}),
    ("sin(x)*cos(x) >= -1/2", {"x": "[0, 3]"}, {"claim": "sin(x)*cos(x) >= -1/2 + 1e-30"}),
    ("(n - 3)*(n - 4) >= 0", {"n": "0..oo"}, {"ranges": {"n": "[0, oo)"}}),
    ("x^2 + y^2 >= 2*x*y", {"x": "[0, 1]", "y": "[0, 2]"}, {"claim": "x^2 + y^2 >= 2.0001*x*y"}),
]


@pytest.mark.parametrize(("claim", "ranges", "change"), FALSE_VARIANTS)
def test_replay_rejects_modified_certificate(claim, ranges, change):
    certificate = prove(claim, ranges).certificate
    steps = certificate["steps"]
    shortened = [{"steps": steps[:index] + steps[index + 1 :]} for index in (0, len(steps) - 1)]
    assert replay(certificate).verdict == "proved"
    for modification in (change, *shortened, {"steps": steps + steps[-1:]}, {"version": 0}):
        assert replay(certificate | modification).verdict == "rejected", modification


@pytest.mark.parametrize(
    "step",
    [
        None,
        [],
        ["trust"],
        ["bound"],
        ["bound", 0],
        ["bound", 10**12],
        ["taylor", 64, -1],
        ["expand", 0, 4, 64],
        ["split", "y", "1/2"],
        ["split", "x", "1/0"],
        ["split", "x", "9^9^9^9"],
        ["factor", [[], None]],
        ["branch", -1, 0],
        ["convex", 64, {"x": 0.5}],
        ["reduce", "z", {}],
        ["reduce", "t", {"t": ["x"]}],
        ["period", "x", "0"],
        ["sort", "x", "x"],
        ["approach", "x", 0, []],
        ["descend", "x", [None]],
        ["scale", "z"],
        ["divide", "x", "x"],
    ],
    ids=str,
)
def test_replay_rejects_malformed_step(step):
    certificate = {"format": FORMAT, "version": 1, "claim": "exp(x) > 1/2", "ranges": UNIT}
    assert replay(certificate | {"steps": [["bound", 64]]}).verdict == "proved"
    assert replay(certificate | {"steps": [step]}).verdict == "rejected"


@pytest.mark.parametrize(
    ("claim", "ranges"),
    [
        pytest.param("9^9^9^9 > x", UNIT, id="a tower"),
        pytest.param("x > 0", {"x": "[1, 9^9^9^9]"}, id="a tower in a range"),
        pytest.param("1e999999999 > x", UNIT, id="a long exponent"),
        pytest.param("exp(exp(exp(100))) > gamma(10^100)", {}, id="huge values of functions"),
        pytest.param("(" * 5000 + "x" + ")" * 5000 + " >= 0", UNIT, id="deep brackets"),
        pytest.param("-" * 5000 + "x < 2", UNIT, id="many signs"),
        pytest.param("x + " * 10**6 + "x >= 0", UNIT, id="a long sum"),
    ],
)
def test_prove_rejects_oversized_input(claim, ranges):
    with pytest.raises(InputError, match=r"limit|at most|past"):
        prove(claim, ranges)


@pytest.mark.parametrize(
    ("claim", "ranges"),
    [
        pytest.param("abs(sin(n)) > 1/(2*n^3)", {"n": "1..oo"}, id="an open problem"),
        pytest.param("x^(10^100000) <= x", UNIT, id="a huge power"),
        pytest.param("sin(10^900000) < x + 1/2", UNIT, id="a huge angle"),
        pytest.param(
            " + ".join(f"sin({k}*x)/{k}" for k in range(1, 1000)) + " >= 0", UNIT, id="a long sum"
        ),
        pytest.param(
            " + ".join(f"gamma({k})" for k in range(17000, 20000)) + " > x",
            UNIT,
            id="long factorials",
        ),
    ],
)
def test_prove_stops_within_one_second_of_timeout(claim, ranges):
    # CPU time, so that a busy machine cannot fail the test.
    gc.freeze()  # A full collection of the earlier tests' objects is not the time under test.
    start = time.process_time()
    prove(claim, ranges, timeout=0.2)
    assert time.process_time() - start < 1.2
