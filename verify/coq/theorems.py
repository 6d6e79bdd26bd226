"""Coq theorems for statements that are proved or refuted."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from verify.exact import precision
from verify.formula import Expr, OutOfTimeError, Statement, time_limit, variable
from verify.formula.logic import canonicalize, list_conjuncts, negate
from verify.formula.tree import TRUE, list_nested_subterms
from verify.kernel import Step, create_goal, create_witness_goal
from verify.kernel.arguments import read_expression
from verify.kernel.atoms import OPAQUE
from verify.kernel.domains import express_defined
from verify.kernel.evaluation import EvaluationError
from verify.prover import Outcome
from verify.prover.search.points import RECOVERABLE_ERRORS

from .calculus import prove_derivative
from .congruence import substitute_frozen, thaw
from .evidence import require_evident, require_fact
from .facts import Environment, Fact, conjoin_facts, derive_false
from .files import Theorem, format_file
from .identities import prove_equal
from .printer import NotExportableError, format_derivative, format_statement, split_statement
from .reasoning import add_facts
from .sequent_rules import instantiate_statement
from .translation import Translation

DEFAULT_TIMEOUT_SECONDS = 30

_RECURSION_LIMIT = 20_000  # Each step of a proof nests a few calls.

TheoremSource = Callable[[Statement], Fact]


def export_outcome(outcome: Outcome, *, timeout: float = DEFAULT_TIMEOUT_SECONDS) -> str:
    """Return a self-contained Coq file for a result of `prove`.

    Its theorem is the statement if that is proved, and its negation if it is refuted or undefined.

    Args:
        outcome: The result of `verify.prove`.
        timeout: The time limit in seconds.

    Raises:
        NotExportableError: The statement is not decided, or no proof of it that exports is found.

    >>> from verify import prove
    >>> "Theorem claim" in export_outcome(prove("log(1 + x) <= x", {"x": "(-1, oo)"}))
    True
    """
    with limit_export(timeout):
        return format_file([export_theorem("claim", outcome)])


def export_theorem(name: str, outcome: Outcome) -> Theorem:
    statement = outcome.statement
    if statement is None or outcome.verdict not in ("proved", "refuted", "undefined"):
        raise NotExportableError(f"the verdict is {outcome.verdict}")
    if outcome.certificate is not None:
        return prove_statement(name, statement, outcome.certificate["steps"])
    point = read_witness(statement, outcome.witness or {})
    return refute_statement(name, statement, point, outcome.verdict == "undefined")


def read_witness(statement: Statement, witness: Mapping[str, str]) -> dict[str, Expr]:
    """Return the values of `Outcome.witness`, by the names that `substitute` takes."""
    from verify.prover.notation import translate_name

    values = {translate_name(name): read_expression(text) for name, text in witness.items()}
    return {
        f"{name}()" if name in statement.scope.signatures else name: x for name, x in values.items()
    }


@contextmanager
def limit_export(timeout: float) -> Iterator[None]:
    """Turn the limits of time, size and nesting into `NotExportableError` inside this block."""
    recursion_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(recursion_limit, _RECURSION_LIMIT))
    try:
        with time_limit(timeout), precision(64):
            yield
    except OutOfTimeError:
        raise NotExportableError(f"no proof that exports was found in {timeout:g} s") from None
    except (*RECOVERABLE_ERRORS, EvaluationError) as error:
        raise NotExportableError(
            f"a step does not export ({str(error) or 'it is too large'})"
        ) from None
    except RecursionError:
        raise NotExportableError("the proof is nested too deeply") from None
    finally:
        sys.setrecursionlimit(recursion_limit)


def _reject_lemma(lemma: Statement) -> Fact:
    raise NotExportableError(f"it uses the lemma {lemma!r:.80}")


def _assume_defined(environment: Environment, proposition: Expr) -> Environment:
    for condition in list_conjuncts(express_defined(proposition)):
        environment = environment.extend(require_fact(environment, condition))
    return environment


def prove_statement(
    name: str,
    statement: Statement,
    steps: Sequence[Step],
    get_theorem: TheoremSource = _reject_lemma,
) -> Theorem:
    """Return the theorem of `statement`, given the kernel `steps` that prove it."""
    text, goal = format_statement(statement), create_goal(statement)
    arities, hypotheses, conclusion = split_statement(statement)
    translation = Translation(get_theorem)
    translation.record_proof(goal, steps)

    def prove(environment: Environment) -> Fact:
        if not any(term.op in OPAQUE for term in list_nested_subterms(statement.conclusion)):
            with suppress(NotExportableError):
                environment = _assume_defined(environment, statement.conclusion)
        if goal.conclusion is not TRUE:
            environment = environment.extend(translation.prove_sequent(environment, goal))
        # The kernel counts a term as defined once it occurs in a fact, such as a lemma's instance.
        environment = _assume_defined(
            translation.add_derived_facts(environment), statement.conclusion
        )
        return require_evident(environment, conclusion)

    proof = Environment(translation.solve).introduce(arities, hypotheses, prove)
    return Theorem(name, statement.format_text(), text, proof)


def refute_statement(
    name: str,
    statement: Statement,
    point: Mapping[str, Expr],
    is_undefined: bool = False,
    steps: Sequence[Step] = (),
    get_theorem: TheoremSource = _reject_lemma,
) -> Theorem:
    """Return the negation of `statement`, which is false or undefined at `point`.

    `steps`, if any, prove the kernel's goal for that witness.
    """
    text = format_statement(statement, is_negated=True)
    translation = Translation(get_theorem)
    environment = Environment(translation.solve)
    if steps:
        goal = create_witness_goal(statement, point, "refuted")
        translation.record_proof(goal, steps)
        environment = environment.extend(translation.prove_sequent(environment, goal))
    failure = express_defined(statement.conclusion) if is_undefined else statement.conclusion
    failure = canonicalize(thaw(substitute_frozen(failure, point)))
    negation = conjoin_facts(
        [require_fact(environment, x) for x in list_conjuncts(negate(failure))]
    )
    assumed = Fact(format_statement(statement))
    inner = add_facts(environment, instantiate_statement(environment, statement, assumed, point))
    contradiction = derive_false(require_evident(inner, failure), negation)
    values = ", ".join(f"{key.strip('()')} = {value}" for key, value in point.items())
    description = f"False{f' at {values}' if values else ''}: {statement.format_text()}"
    proof = Fact(text, "exact {0}", [contradiction], hypotheses=[assumed], is_closed=True)
    return Theorem(name, description, text, proof)


def prove_derivative_step(name: str, equation: Statement, variable_name: str) -> Theorem:
    """Return that the left side of `equation` is defined, and has the right side as derivative."""
    text = format_derivative(equation, variable_name)
    arities, hypotheses, _ = split_statement(equation)
    function, value = equation.conclusion.args

    def prove(environment: Environment) -> Fact:
        environment = _assume_defined(environment, equation.conclusion)
        domain = list_conjuncts(express_defined(equation.conclusion))
        fact = prove_derivative(
            environment, function, variable_name, variable(variable_name), value
        )
        return conjoin_facts([*(environment.facts[condition] for condition in domain), fact])

    proof = Environment(Translation(_reject_lemma).solve).introduce(arities, hypotheses, prove)
    return Theorem(
        name, f"The derivative in {variable_name}: {equation.format_text()}", text, proof
    )


def prove_identity_step(name: str, equation: Statement) -> Theorem:
    """Return the theorem of an `equation` that the laws of the normal form show."""
    if equation.conclusion.op != "==":
        raise NotExportableError(f"expected an equation, got {equation.conclusion!r:.80}")
    text = format_statement(equation)
    arities, hypotheses, conclusion = split_statement(equation)

    def prove(environment: Environment) -> Fact:
        environment = _assume_defined(environment, equation.conclusion)
        fact = prove_equal(environment, *equation.conclusion.args)
        return require_evident(environment.extend(fact), conclusion)

    proof = Environment(Translation(_reject_lemma).solve).introduce(arities, hypotheses, prove)
    return Theorem(name, equation.format_text(), text, proof)
