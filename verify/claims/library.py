"""The loaded papers: their statements in order, and lookup by name."""

import difflib
import functools
import graphlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from verify.errors import InputError

from .exactness.violations import Violation, ViolationLog
from .paper import Claim, Paper, format_title, normalize_name
from .references import Label, TopLevelStatement, parse_statements, propagate_labels


@dataclass(frozen=True)
class Origin:
    """What a worker needs to load the same papers. No paths means the bundled ones."""

    paths: tuple[Path, ...]
    digest: str

    @property
    def is_in_memory(self) -> bool:
        """Whether the papers have no files, so that only this process has them."""
        return not self.digest


@dataclass(frozen=True)
class Statement:
    id: str
    paper: Paper
    claims: tuple[str, ...]
    skipped: str | None

    @property
    def title(self) -> str:
        return format_title(self.id)


class Library:
    """`claims` has every loaded claim by id, in the papers' order. `chosen` are those asked for."""

    def __init__(
        self,
        papers: Sequence[Paper],
        origin: Origin,
        labels: dict[Path, str],
        sources: Mapping[Path, bytes],
        import_log: ViolationLog,
    ) -> None:
        self._sources = sources
        self._import_log = import_log
        self.papers = papers
        self.origin = origin
        self._labels = labels
        self.claims: dict[str, Claim] = {}
        self.statements: list[Statement] = []
        for paper in papers:
            self._add_paper(paper)
        self._check_dependencies()
        self.chosen = [
            claim.id
            for claim in self.claims.values()
            if not origin.paths or any(map(claim.file.is_relative_to, origin.paths))
        ]

    def _add_paper(self, paper: Paper) -> None:
        groups: dict[str, list[Claim]] = {}
        for claim in paper.claims:
            groups.setdefault(claim.statement_id, []).append(claim)
        for name in dict.fromkeys([*paper.statements, *groups, *paper.skipped]):
            claims = sorted(groups.get(name, []), key=lambda claim: claim.id.split("/"))
            for claim in claims:
                if (first := self.claims.setdefault(claim.id, claim)) is not claim:
                    locations = f"{self.source(first)} and {self.source(claim)}"
                    raise InputError(f"{claim.id} is claimed twice: at {locations}")
            ids = tuple(claim.id for claim in claims)
            self.statements.append(Statement(name, paper, ids, paper.skipped.get(name)))

    def _check_dependencies(self) -> None:
        for claim in self.claims.values():
            for name in claim.uses:
                if name not in self.claims:
                    hint = _describe_near_matches(name, {known: known for known in self.claims})
                    raise InputError(f"{self.source(claim)}: unknown dependency {name}.{hint}")
        try:
            self.sort_by_dependency(self.claims)
        except graphlib.CycleError as error:
            raise InputError(f"claims depend on each other: {' <- '.join(error.args[1])}") from None

    @functools.cached_property
    def _top_level_statements(self) -> list[TopLevelStatement]:
        return parse_statements(self._sources)

    def _label_claims(self, labels: Mapping[TopLevelStatement, Label]) -> dict[str, Label]:
        """Return by id the label of each claim whose code may depend on a labelled statement."""
        return {
            claim.id: label
            for statement, label in propagate_labels(self._top_level_statements, labels).items()
            for claim in self.claims.values()
            if statement.contains(claim.top_level_location)
        }

    @functools.cached_property
    def import_violations(self) -> dict[str, Violation]:
        """By claim id, an inexact decision made at import time that the claim may depend on."""
        labels = {
            statement: violation
            for location, violation in self._import_log.violations.items()
            for statement in self._top_level_statements
            if statement.contains(location)
        }
        return self._label_claims(labels) if labels else {}

    def find_claims_using(self, attribute: str) -> list[str]:
        """Return the ids of the claims whose code may read `attribute`, such as "assume"."""
        users = [each for each in self._top_level_statements if f".{attribute}" in each.used_names]
        return list(self._label_claims(dict.fromkeys(users)))

    def label(self, file: Path) -> str | None:
        """Return the name of `file` in reports, or None if it is not one of the papers' files."""
        return self._labels.get(file)

    def source(self, claim: Claim) -> str:
        """Return where `claim` is registered, as `file:line`."""
        return f"{self.label(claim.file) or claim.file.name}:{claim.line}"

    def sort_by_dependency(self, ids: Iterable[str]) -> list[str]:
        """Return `ids` and their transitive dependencies, each after its own dependencies."""
        graph: dict[str, tuple[str, ...]] = {}
        pending = list(ids)
        while pending:
            if (name := pending.pop()) not in graph:
                graph[name] = self.claims[name].uses
                pending += graph[name]
        return list(graphlib.TopologicalSorter(graph).static_order())

    def find(self, query: str) -> tuple[Statement, list[str]]:
        """Return the statement and the claim ids that `query` names.

        `query` is an id, a name such as `Lemma 4.4` or `E.14(f)`, or an alias. Raises `InputError`
        if it is unknown or ambiguous.
        """
        ids_by_spelling: dict[str, set[str]] = {}
        for name in [*(statement.id for statement in self.statements), *self.claims]:
            paper, _, local = name.partition(":")
            number = local.partition("-")[2]
            alias = self.claims[name].alias if name in self.claims else None
            for spelling in (name, local, number, f"{paper}:{number}", f"{paper}-{local}", alias):
                if spelling:
                    ids_by_spelling.setdefault(spelling, set()).add(name)
        matches = sorted(ids_by_spelling.get(normalize_name(query), ()))
        if not matches:
            spellings = {spelling: min(names) for spelling, names in ids_by_spelling.items()}
            hint = _describe_near_matches(normalize_name(query), spellings)
            raise InputError(f"no statement or claim is named {query!r}.{hint}")
        if len(matches) > 1:
            raise InputError(f"{query!r} could be {' or '.join(matches)}")
        name = matches[0]
        statement = next(each for each in self.statements if each.id == name.partition("/")[0])
        return statement, [each for each in statement.claims if f"{each}/".startswith(f"{name}/")]


def _describe_near_matches(name: str, spellings: dict[str, str]) -> str:
    near_matches = difflib.get_close_matches(name[:200], spellings, n=8, cutoff=0.55)
    ids = dict.fromkeys(spellings[spelling] for spelling in near_matches)
    return f" Near matches: {', '.join(list(ids)[:5])}" if ids else " `verify list` shows every id."
