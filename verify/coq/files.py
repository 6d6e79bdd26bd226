"""Writing theorems as one Coq file, with the part of the library that they use."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from verify.io.files import FileKind

from .facts import Fact
from .laws import load_laws
from .writer import IDENTIFIER, ProofWriter

HEADER = "(* Exported by verify. Check it with coqc. *)"
COQ_FILE = FileKind("Coq export", re.escape(HEADER).encode())

_LIBRARY_FILES = (
    "definitions.v",
    "logic.v",
    "functions.v",
    "calculus.v",
    "sums.v",
    "rationals.v",
    "bernstein.v",
)
_DECLARATION = re.compile(r"^(?:Definition|Fixpoint|Inductive|Lemma|Ltac) (\w+)", re.MULTILINE)
_PREAMBLE = """\
From Coq Require Import Reals Lra Lia Classical FunctionalExtensionality.
{imports}Unset Lia Cache. Unset Nia Cache. Unset Nra Cache.
Open Scope R_scope."""
# By an identifier that shows that a file needs it.
_IMPORTS = {
    "interval": 'Set Warnings "-ambiguous-paths".\nFrom Interval Require Import Tactic.\n',
    "Ranalysis5": "From Coq Require Ranalysis5.\n",
    "BigQ": "From Coq Require Qreals Qround.\nFrom Bignums Require Import BigQ.\n",
}


class Theorem(NamedTuple):
    """`statement` comes from the printer alone, and `description` is shown in a comment."""

    name: str
    description: str
    statement: str
    proof: Fact


def format_comment(text: str) -> str:
    """Return a Coq comment that no `text` can end: Coq nests comments and reads strings in them."""
    text = re.sub(r"\((?=\*)|\*(?=\))", r"\g<0> ", text).replace('"', "'")
    return f"(* {''.join(char if char.isprintable() else ' ' for char in text)} *)"


def format_file(theorems: Sequence[Theorem]) -> str:
    """Return a file that needs only Coq's standard library and, for some proofs, Interval."""
    writer = ProofWriter([theorem.proof for theorem in theorems])
    proofs = [writer.format_proof(theorem.proof, "  ", {}) for theorem in theorems]
    blocks = [
        f"{format_comment(theorem.description)}\nTheorem {theorem.name} : {theorem.statement}.\n"
        f"Proof.\n{proof}\nQed."
        for theorem, proof in zip(theorems, proofs, strict=True)
    ]
    lemmas = writer.lemmas.values()
    code = [*lemmas, *proofs, *(theorem.statement for theorem in theorems)]
    library = select_library(code)
    identifiers = {name for text in (*code, *library) for name in _list_identifiers(text)}
    preamble = _PREAMBLE.format(imports="".join(_IMPORTS[x] for x in _IMPORTS if x in identifiers))
    return "\n\n".join([f"{HEADER}\n{preamble}", *library, *lemmas, *blocks]) + "\n"


@lru_cache(maxsize=8192)
def _list_identifiers(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(IDENTIFIER.findall(text)))


@cache
def _load_declarations() -> dict[str, str]:
    declarations = {}
    for name in _LIBRARY_FILES:
        for block in (files(__package__) / "library" / name).read_text("utf-8").split("\n\n"):
            if declaration := _DECLARATION.search(block):
                declarations[declaration[1]] = block.strip()
    return declarations


def list_library_names() -> list[str]:
    return [*_load_declarations(), *load_laws()]


def select_library(code: Iterable[str]) -> list[str]:
    """Return the declarations that `code` needs, each after those that it needs itself."""
    declarations, laws = _load_declarations(), load_laws()
    selected: dict[str, str] = {}
    visited: set[str] = set()

    def visit(text: str) -> None:
        for name in _list_identifiers(text):
            if name not in visited and (name in declarations or name in laws):
                visited.add(name)
                block = declarations.get(name) or laws[name].format_lemma()
                visit(block)
                selected[name] = block

    for text in code:
        visit(text)
    # A statement depends only on definitions, so the reader finds those first.
    trusted = (files(__package__) / "library" / _LIBRARY_FILES[0]).read_text("utf-8")
    first = [selected.pop(name) for name in _DECLARATION.findall(trusted) if name in selected]
    return [*first, *selected.values()]
