import os
import textwrap

import pytest
from click.testing import CliRunner

from verify.cli.main import program

# Without cached bytecode, each subprocess spends one to two seconds compiling the package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

HEADER = """\
from verify import ARGUED, CHECKED, COMPUTED, PROVED, REFUTED, UNDECIDED, Mutant, Paper
paper = Paper("demo")
"""


@pytest.fixture
def write_paper(tmp_path):
    """Write `claims` below two lines that define `paper`, and return their directory."""

    def write(claims):
        directory = tmp_path / "paper"
        directory.mkdir(exist_ok=True)
        (directory / "claims.py").write_text(HEADER + textwrap.dedent(claims), encoding="utf-8")
        return directory

    return write


@pytest.fixture
def cli():
    """Run the command line in this process. An exception that escapes fails the test."""
    return lambda *arguments: CliRunner().invoke(
        program, list(map(str, arguments)), catch_exceptions=False
    )
