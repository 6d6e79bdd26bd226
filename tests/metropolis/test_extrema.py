import ast
import importlib
import pkgutil
import sys
from pathlib import Path

import pytest
from flint import arb, fmpq

from verify.errors import UndecidedError
from verify.metropolis import LineChain, analyse, line, parse_line_law, tune
from verify.metropolis.line.extrema import select_lower_bound, select_upper_bound
from verify.metropolis.line.tuning.curvature import CurvatureBounds

MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.walk_packages(line.__path__, f"{line.__name__}.")
]


def test_selected_bounds_are_exact_and_ignore_nan():
    wide, narrow = arb(1, 4), arb(0, 1)
    for balls in ((wide, narrow, arb.nan()), (arb.nan(), narrow, wide)):
        assert select_lower_bound(*balls) == narrow.lower()
        assert select_upper_bound(*balls) == narrow.upper()
    assert select_lower_bound(arb.nan()) == arb.neg_inf()
    assert select_upper_bound(arb.nan()) == arb.pos_inf()


def contains_ball(value):
    return isinstance(value, arb) or (isinstance(value, tuple) and any(map(contains_ball, value)))


def list_builtin_uses(module):
    tree = ast.parse(Path(module.__file__).read_text(encoding="utf-8"))
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {(module.__name__, node.lineno) for node in names if node.id in ("min", "max")}


def test_builtin_min_and_max_never_receive_balls(monkeypatch):
    """Every use in the source must run here, so a new one cannot escape the check."""
    executed = set()

    def create_guard(builtin):
        def guard(*arguments, **options):
            frame = sys._getframe(1)
            executed.add(site := (frame.f_globals["__name__"], frame.f_lineno))
            values = arguments if len(arguments) > 1 else list(arguments[0])
            keys = map(options.get("key", lambda value: value), values)
            assert not any(map(contains_ball, keys)), f"{builtin.__name__} on a ball at {site}"
            return builtin(values, **options)

        return guard

    for module in MODULES:
        for builtin in (min, max):
            monkeypatch.setattr(module, builtin.__name__, create_guard(builtin), raising=False)
    analyse(LineChain("student_t(9)", "student_t(9, 1, 1)"), digits=1)
    analyse(LineChain("uniform(0, 1)", "uniform(-1, 1)"))
    tune(LineChain("normal(0, 1) + uniform(-1, 1)", "normal(0, 1)"), digits=8)
    tune(LineChain("uniform(0, 1)", "uniform(-1, 1)"), digits=8)
    tune(LineChain("exponential(1)", "normal(1/4, 3/2)"), digits=8)
    bounds = CurvatureBounds(parse_line_law("normal(0, 1)"), parse_line_law("normal(1, 1)"), arb(1))
    bounds.compute_bounds(fmpq(2), fmpq(9, 4), arb(0.25))
    with pytest.raises(UndecidedError):
        LineChain("student_t(3)", "student_t(1)").increment_moment("3.999")
    assert parse_line_law("uniform(0, 1)").modes
    assert set().union(*map(list_builtin_uses, MODULES)) - executed == set()
