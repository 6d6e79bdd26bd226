"""Writing a graph of facts as Coq tactics and lemmas."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from itertools import count

from verify.formula import Expr

from .facts import Fact
from .printer import NotExportableError, format_name
from .schemas import generalize_fact

MAX_PROOF_LENGTH = 5_000_000  # Characters, which take coqc about a minute.
IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_']*")

# Coq infers exactly the proposition of these terms, so it need not be written.
_INFERRED_TERM = re.compile(
    r"exact (\((?:eq_sym|eq_trans|conj|Rlt_le|Rplus_\w+_0_compat|Rmult_le_pos"
    r"|proj[12] (?:\(proj2 )*\{0\}).*)"
)

# The Coq name of each fact in scope, and of each proposition that one of them states.
_Names = dict[Fact | Expr | str, str]


def compile_fact(fact: Fact) -> Fact:
    """Return the closed `fact` as a reference to a lemma whose text is already written.

    The result is small to send to a worker, and its text is the same in every file that uses it.

    Raises:
        NotExportableError: A part of the proof cannot be printed, or the proof is too long.
    """
    writer = ProofWriter([fact])
    name = writer.write_lemma(fact)
    return Fact(fact.format_proposition(), f"exact {name}", is_closed=True, lemmas=writer.lemmas)


def _is_block(fact: Fact) -> bool:
    return bool(fact.is_closed or fact.is_scoped or fact.arities or fact.hypotheses)


class ProofWriter:
    """Writes each fact once in its scope: as a `Lemma` if it is closed, and else as an `assert`."""

    def __init__(self, roots: list[Fact]) -> None:
        self._max_length = MAX_PROOF_LENGTH * len(roots)
        self._use_counts = Counter(roots)
        stack = list(self._use_counts)
        while stack:
            for premise in stack.pop().premises:
                self._use_counts[premise] += 1
                stack += [premise] * (self._use_counts[premise] == 1)
        self._variables: frozenset[str] = frozenset()
        self.lemmas: dict[str, str] = {}
        self._lemma_names: _Names = {}
        self._dependencies: dict[Fact, frozenset[Fact | str]] = {}
        self._length = 0
        self._indices = count(1)

    def write_lemma(self, fact: Fact) -> str:
        """Add the closed `fact` to `lemmas`. Return its name, which depends only on its text."""
        if fact.lemmas:
            self.lemmas |= fact.lemmas
            return fact.tactic.removeprefix("exact ")
        if fact not in self._lemma_names:
            outer_indices, self._indices = self._indices, count(1)
            statement = fact.format_proposition().replace("\n ", "")
            text = f"{statement}.\nProof.\n{self.format_proof(fact, '  ', {})}\nQed."
            self._indices = outer_indices
            name = f"step'{hashlib.sha256(text.encode()).hexdigest()[:12]}"
            self._lemma_names[fact], self.lemmas[name] = name, f"Lemma {name} : {text}"
        return self._lemma_names[fact]

    def format_proof(self, fact: Fact, indent: str, outer: _Names) -> str:
        self.lemmas |= fact.lemmas
        # A block is written where it is used, which may be under an unrelated variable of its name.
        shadowed = [x for x in fact.arities if x in self._variables and not fact.is_closed]
        names = dict(outer)
        if shadowed:
            names = {key: name for key, name in outer.items() if isinstance(key, Fact)}
        for hypothesis in fact.hypotheses:
            names[hypothesis] = names[hypothesis.proposition] = f"H'{next(self._indices)}"
        introduced = [*map(format_name, fact.arities), *(names[x] for x in fact.hypotheses)]
        lines = [f"{indent}rename {format_name(x)} into x'{next(self._indices)}." for x in shadowed]
        lines += [f"{indent}intros {' '.join(introduced)}."] if introduced else []
        stack, outer_variables = list(reversed(fact.premises)), self._variables
        self._variables = frozenset(fact.arities).union(() if fact.is_closed else outer_variables)
        while stack:
            top = stack[-1]
            if top.proposition in names:
                names.setdefault(top, names[top.proposition])
            needed = () if top in names else self._list_needed(top)
            pending = [x for x in needed if x not in names]
            stack += reversed(pending)
            if not pending and stack.pop() not in names:
                lines += self._declare(top, indent, names)
        self._variables = outer_variables
        return "\n".join([*lines, f"{indent}{self._format_tactic(fact, names)}."])

    def _format_tactic(self, fact: Fact, names: _Names) -> str:
        assert fact.tactic, f"the hypothesis {fact.proposition} is out of scope"
        return fact.tactic.format(*(names[premise] for premise in fact.premises))

    def _list_needed(self, fact: Fact) -> Sequence[Fact]:
        """Return what to write before `fact`. For a block, that is what other blocks can share."""
        if not _is_block(fact):
            return fact.premises
        needed, visited, private = [], set[Fact](), self._collect_private(fact)
        stack = [] if fact.is_closed else [(fact, frozenset[Fact | str]())]
        while stack:
            top, local = stack.pop()
            if top not in private and local.isdisjoint(self._collect_dependencies(top)):
                needed.append(top)
                continue
            local = local.union(top.hypotheses, map(format_name, top.arities))
            stack += [(x, local) for x in top.premises if x not in visited and not top.is_closed]
            visited.update(top.premises)
        return needed

    def _collect_private(self, block: Fact) -> set[Fact]:
        """Return `block` and the facts that nothing outside it uses."""
        private, counts, stack = {block}, Counter[Fact](), [block]
        while stack:
            for premise in stack.pop().premises:
                counts[premise] += 1
                if counts[premise] == self._use_counts[premise]:
                    private.add(premise)
                    stack.append(premise)
        return private

    def _collect_dependencies(self, fact: Fact) -> frozenset[Fact | str]:
        """Return the hypotheses that `fact` rests on, and each variable that it may mention."""
        if fact not in self._dependencies:
            dependencies: set[Fact | str] = set() if fact.tactic else {fact}
            if not fact.is_closed:
                text = f"{fact.format_proposition()} {fact.tactic}"
                dependencies.update(IDENTIFIER.findall(text))
                for premise in fact.premises:
                    dependencies |= self._collect_dependencies(premise)
                dependencies -= {*fact.hypotheses, *map(format_name, fact.arities)}
            self._dependencies[fact] = frozenset(dependencies)
        return self._dependencies[fact]

    def _declare(self, fact: Fact, indent: str, names: _Names) -> list[str]:
        is_block = _is_block(fact)
        free = fact.proposition.variables if isinstance(fact.proposition, Expr) else ()
        if unbound := {name.removesuffix("()") for name in free} - self._variables:
            raise NotExportableError(f"a step uses the undeclared variable {min(unbound)}")
        if fact.tactic == "exact {0}" and not is_block:
            names[fact] = names[fact.premises[0]]
            return []
        if fact.is_closed and isinstance(fact.proposition, str):
            # Only a formula can be a hypothesis of a tactic, and so need a name in the context.
            names[fact] = self.write_lemma(fact)
            return []
        name, statement = f"H'{next(self._indices)}", fact.format_proposition().replace("\n ", "")
        self._length += len(statement) + len(fact.tactic)
        if self._length > self._max_length:
            raise NotExportableError(f"its Coq proof has more than {self._max_length:,} characters")
        if fact.is_closed:
            line = f"pose proof {self.write_lemma(fact)} as {name}."
        elif inferred := _INFERRED_TERM.fullmatch(fact.tactic):
            self._length -= len(statement)
            line = f"pose proof {inferred[1].format(*(names[x] for x in fact.premises))} as {name}."
        elif is_block:
            proof = self.format_proof(fact, indent + "  ", names)
            line = f"assert ({name} : {statement}). {{\n{proof} }}"
        else:
            if (instance := generalize_fact(fact)) is not fact:
                names[instance.premises[0]] = self.write_lemma(instance.premises[0])
            line = f"assert ({name} : {statement}) by ({self._format_tactic(instance, names)})."
        names[fact] = names[fact.proposition] = name
        return [indent + line]
