"""Running `coqc` on an exported file, and reading the axioms that its theorems depend on."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from verify.errors import InputError

INSTALL_COMMAND = "apt-get install coq libcoq-interval libcoq-coquelicot"

# The axioms of Coq's classical reals, and the machine integers and floats that Interval uses.
ALLOWED_ASSUMPTIONS = re.compile(
    r"ClassicalDedekindReals\.sig_(forall|not)_dec|Classical_Prop\.classic"
    r"|FunctionalExtensionality\.functional_extensionality_dep"
    r"|(PrimInt63|Uint63|Sint63|PrimFloat|FloatAxioms)\.\w+"
)
_MAX_MESSAGE_LENGTH = 400
_MAX_BATCH_LENGTH = 4_000_000  # Characters, which take coqc about a minute.
_THEOREM = re.compile(r"^Theorem ", re.MULTILINE)


def find_coqc() -> str:
    """Return the path of `coqc`, or raise `InputError` with the install command."""
    if (path := shutil.which("coqc")) is None:
        raise InputError(f"--check needs coqc on PATH. On Debian or Ubuntu: {INSTALL_COMMAND}")
    return path


def group_sources(sources: Sequence[str]) -> list[list[int]]:
    """Return the indices of `sources` in batches, with the files that share lemmas together."""
    batches: list[tuple[set[str], list[int]]] = []
    for index in sorted(range(len(sources)), key=lambda index: -len(sources[index])):
        blocks = set(_split_blocks(sources[index]))
        best_length, best = len(sources[index]), None
        for batch in batches:
            new_length = sum(map(len, blocks - batch[0]))
            fits = sum(map(len, batch[0])) + new_length <= _MAX_BATCH_LENGTH
            if new_length < best_length and (fits or 2 * new_length < len(sources[index])):
                best_length, best = new_length, batch
        if best is None:
            batches.append(best := (set(), []))
        best[0].update(blocks)
        best[1].append(index)
    return [indices for _, indices in batches]


def _split_blocks(source: str) -> list[str]:
    """Return the preamble, the declarations and the theorems, which empty lines separate."""
    return source.split("\n\n")


def check_sources(sources: Sequence[tuple[str, Sequence[str]]], timeout: float) -> str | None:
    """Return None if Coq accepts all `sources` with only the allowed axioms, or else the reason.

    One process checks them all, since loading the libraries and listing the assumptions take
    longer than most proofs. A declaration that several files repeat is checked once.

    Args:
        sources: The text of each exported file, and the names of its theorems.
        timeout: The time limit in seconds.

    Raises:
        InputError: Coq or its Interval library is not installed.
    """
    # Outside the modules every name is printed with its origin, so no axiom can imitate another.
    script, theorems, declared = 'Set Warnings "-all". Module Files.\n', [], set()
    for index, (source, names) in enumerate(sources):
        theorem_blocks = []
        for block in _split_blocks(source):
            if _THEOREM.search(block):
                theorem_blocks.append(block)
            elif block not in declared:
                declared.add(block)
                script += f"{block}\n"
        script += "\n".join([f"Module File{index}.", *theorem_blocks, f"End File{index}.\n"])
        theorems += [f"Files.File{index}.{name}" for name in names]
    script += "End Files.\n"
    script += f"Definition theorems := ({', '.join(theorems)}).\nPrint Assumptions theorems.\n"
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "check.v").write_text(script, encoding="utf-8")
        command = [find_coqc(), "-q", "-noglob", "check.v"]
        try:
            process = subprocess.run(
                command, cwd=directory, capture_output=True, encoding="utf-8", timeout=timeout
            )
        except subprocess.TimeoutExpired:
            return f"coqc did not finish in {timeout:g} s"
    message = " ".join(process.stderr.replace('File "./check.v", ', "").split())
    if "Cannot find a physical path" in message:
        raise InputError(f"--check needs Coq's Interval library: {INSTALL_COMMAND}")
    if process.returncode != 0:
        return f"coqc rejected it: {message[:_MAX_MESSAGE_LENGTH] or process.returncode}"
    _, header, listing = process.stdout.partition("Axioms:\n")
    if not header and "Closed under the global context" not in process.stdout:
        return "coqc did not list the assumptions"
    names = re.findall(r"^\S+", listing, re.MULTILINE)
    if others := [name for name in names if not ALLOWED_ASSUMPTIONS.fullmatch(name)]:
        return f"it depends on the axiom {', '.join(others)}"
    return None
