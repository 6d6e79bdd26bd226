import shutil

import pytest

from verify.coq.checking import check_sources


@pytest.fixture
def check_in_coq():
    """Return the function that runs coqc, or skip the test where Coq is not installed."""
    if shutil.which("coqc") is None:
        pytest.skip("coqc is not installed")
    return lambda source, names=("claim",): check_sources([(source, names)], timeout=600)


@pytest.fixture
def compile_in_coq(check_in_coq):
    """Like `check_in_coq`, without the listing of assumptions, which takes 10 s with Interval."""
    return lambda source: check_in_coq(f"{source}\n\nTheorem empty : True. easy. Qed.", ["empty"])
