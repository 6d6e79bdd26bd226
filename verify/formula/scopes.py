"""The names that a statement declares, and the expansion of its definitions."""

from collections.abc import Callable, Collection, Iterable, Mapping

from verify.errors import InputError

from .functions import FUNCTIONS
from .grammar import RANGE_EXAMPLES, SPECIAL_FORMS, Reader
from .logic import canonicalize, conjoin, is_finite, relate, split_asymptotic
from .parser import check_constants, expand_abbreviations
from .ranges import convert_range
from .tree import (
    BINDERS,
    ONE,
    RELATIONS,
    Expr,
    create_function,
    fold,
    list_nested_subterms,
    node,
    rebuild,
    substitute,
    subterms,
    variable,
)

MAX_EXPANDED_SIZE = 200_000
_EULER = node("exp", ONE)


class Scope:
    """Reads formulas that may use the given variables and definitions.

    Attributes:
        declarations: Each name's range as it was read; a function variable has several.
        ranges: The expanded range of each real or integer variable.
        signatures: The expanded ranges of each function variable's arguments, then of its value.
    """

    def __init__(self, ranges: Mapping[str, str], definitions: Iterable[str] = ()) -> None:
        self._variables = set(ranges)
        self._arities = {
            name: str(text).replace("→", "->").count("->") for name, text in ranges.items()
        }
        self._arities = {name: arity for name, arity in self._arities.items() if arity}
        for name in self._arities:
            _check_function_name(name)
        self._symbols = {f"{name}()" if name in self._arities else name for name in ranges}
        self._clauses: dict[str, list[tuple[Expr, Expr]]] = {}
        self._values: dict[str, Expr] = {}
        for text in definitions:
            self._read_definition(text)
        self.declarations = {name: self._read_ranges(text) for name, text in ranges.items()}
        for name, clauses in self._clauses.items():
            # The direction of a limit depends on the declarations and the earlier definitions.
            clauses[:] = [(head, self._infer_directions(body)) for head, body in clauses]
            self._values[name] = self._build_definition(clauses)
        self.ranges: dict[str, Expr] = {}
        self.signatures: dict[str, list[Expr]] = {}
        for name, declaration in self.declarations.items():
            spans = [self._expand_range(span) for span in declaration]
            if len(spans) == 1:
                self.ranges[name] = spans[0]
            else:
                self.signatures[name] = spans

    def parse(self, text: str, extra_variables: Collection[str] = ()) -> Expr:
        """Return the canonical form of a term or proposition, with the definitions expanded."""
        return self.expand(self.read(text), extra_variables)

    def read(
        self,
        text: str,
        rule: Callable[[Reader], Expr] = Reader.read_expression,
        limit: str | None = None,
    ) -> Expr:
        """Return `text` as it is displayed. Its O-terms are taken at the point `limit`."""
        reader = self._create_reader(text)
        expr = rule(reader)
        reader.expect("")
        if limit is not None:
            reader = self._create_reader(limit)
            expr = _attach_limit(expr, *reader.read_approach("->"))
            reader.expect("")
        if expr.op in RELATIONS and all(arg.is_elementary for arg in expr.args):
            return expr
        self._check_syntax(expr)
        return self._infer_directions(expr)

    def expand(self, expr: Expr, extra_variables: Collection[str] = ()) -> Expr:
        """Return the canonical form of the result of `read`."""
        expr = self.expand_definitions(expr, extra_variables)
        if missing := sorted(expr.variables - self._symbols - set(extra_variables)):
            raise InputError(
                f"no range is given for {', '.join(missing)[:80]}: "
                f'add one such as "{missing[0][:40]} in [0, 1]"'
            )
        check_constants(expr)
        expr = canonicalize(expr)
        _check_markers(expr)
        return expr

    def list_definitions(self, roots: Iterable[Expr]) -> list[tuple[Expr, Expr]]:
        """Return the two sides of each definition that `roots` use, directly or not."""
        used = set[str]().union(*(root.variables for root in roots))
        for name, clauses in reversed(self._clauses.items()):
            if name in used:
                used = used.union(*(body.variables - head.variables for head, body in clauses))
        return [clause for name, group in self._clauses.items() if name in used for clause in group]

    def _create_reader(self, text: str) -> Reader:
        return Reader(text, self._variables, self._arities)

    def expand_definitions(self, expr: Expr, parameters: Collection[str] = ()) -> Expr:
        """Return `expr` as it is written, but without definitions and abbreviations."""
        values = {name: x for name, x in self._values.items() if name not in parameters}
        _check_shadowing(expr, values)
        if "e" in expr.variables and "e" not in {*self._variables, *parameters, *self._clauses}:
            expr = _rewrite_nested(substitute(expr, {"e": _EULER}), _simplify_euler_power)
        expr = expand_abbreviations(substitute(expr, values))
        if values and (size := _measure_size(expr)) > MAX_EXPANDED_SIZE:
            raise InputError(
                f"a formula may expand to at most {MAX_EXPANDED_SIZE:,} symbols, got {size:,}"
            )
        return expr

    def _read_ranges(self, text: str) -> list[Expr]:
        if not isinstance(text, str):
            raise InputError(f"a range must be text such as {RANGE_EXAMPLES}, got {text!r:.60}")
        reader = self._create_reader(text)
        spans = [reader.read_range()]
        while reader.accept("->"):
            spans.append(reader.read_range())
        reader.expect("")
        for span in spans:
            self._check_syntax(span)
        return spans

    def _expand_range(self, span: Expr) -> Expr:
        expanded = self.expand(span)
        ends = [end for end in expanded.args if is_finite(end)]
        if all(end.is_elementary and not end.variables for end in ends):
            return convert_range(expanded).to_expr()
        return expanded

    def _read_definition(self, text: str) -> None:
        reader = self._create_reader(text)
        name = reader.read_variable().name
        args = []
        if reader.accept("("):
            _check_function_name(name)
            args.append(reader.read_term())
            while reader.accept(","):
                args.append(reader.read_term())
            reader.expect(")")
            self._arities.setdefault(name, len(args))
        head = node("apply", *args, name=name) if args else variable(name)
        key = f"{name}()" if args else name
        if name in self._variables or (not args and key in self._clauses):
            raise InputError(f"{name} is declared twice: {text[:60]!r} cannot define it")
        reader.accept(":")
        reader.expect("==")
        body = reader.read_term()
        reader.expect("")
        self._check_syntax(node("==", head, body))
        self._clauses.setdefault(key, []).append((head, body))

    def _build_definition(self, clauses: list[tuple[Expr, Expr]]) -> Expr:
        """Return a term, or a function that `substitute` accepts."""
        if clauses[0][0].op == "variable":
            value = self.expand_definitions(clauses[0][1])
        else:
            head, body = _merge_clauses(clauses)
            body = self.expand_definitions(body, [x.name for x in head.args])
            if unused := [x for x in head.args if x.name not in body.variables]:
                # Otherwise an undefined argument would vanish from the expansion.
                raise InputError(f"the definition of {head} does not use its parameter {unused[0]}")
            if f"{head.name}()" in body.variables:
                body = node("recursive", body, head, *head.args)
            value = create_function(head.args, body)
        if later := sorted(value.variables & self._clauses.keys()):
            raise InputError(f"{clauses[0][0]} uses {later[0]} before it is defined")
        return value

    def _check_syntax(self, expr: Expr) -> None:
        for term in list_nested_subterms(expr):
            if term.op == "apply" and len(term.args) != self._arities[term.name]:
                arity = self._arities[term.name]
                raise InputError(f"{term.name} takes {arity} argument(s), got {term!r:.60}")
            is_integer_range = term.op == "range" and term.name == ".."
            ends = [end.args[0] if end.op == "neg" else end for end in term.args]
            if is_integer_range and any(end.op == "number" and "." in end.name for end in ends):
                low, high = term.args
                raise InputError(
                    f"{term} is a range of integers, but an end has a decimal point: "
                    f"for real numbers write [{low}, {high}]"
                )

    def _infer_directions(self, expr: Expr) -> Expr:
        """Take a limit through the integers, or from one side, if its variable requires that."""

        def visit(term: Expr) -> Expr:
            if term.op not in ("limit", "asymptotic") or term.args[2].name:
                return term
            body, index, approach = term.args
            point, span = approach.args[0], self.declarations.get(index.name, [approach])[0]
            direction = ""
            if not is_finite(point):
                expanded = substitute(body, self._values)
                real_functions = {
                    name for name, x in self.declarations.items() if x[1:] and x[0].name != ".."
                }
                is_integer = span.name == ".." or _needs_integer(expanded, index, real_functions)
                direction = "integer" * is_integer
            elif span.op == "range" and span.name != "..":
                ends = dict(zip(map(canonicalize, span.args), ("right", "left"), strict=True))
                direction = ends.get(canonicalize(point), "")
            return rebuild(term, [body, index, node("approach", point, name=direction)])

        return _rewrite_nested(expr, visit)


def _check_function_name(name: str) -> None:
    if name in FUNCTIONS or name in SPECIAL_FORMS:
        raise InputError(f"{name} is a built-in function, so it cannot be redefined")


def _check_shadowing(expr: Expr, definitions: Mapping[str, Expr]) -> None:
    """Refuse `limit(t, n, oo)` where t = 1/n: it reads as 0, but the n of t would stay fixed."""
    if expr.variables.isdisjoint(definitions):
        return
    for binder in (term for term in list_nested_subterms(expr) if term.op in BINDERS):
        body, pattern = binder.args[:2]
        for name in sorted((body.variables - pattern.variables) & definitions.keys()):
            if shared := definitions[name].variables & pattern.variables:
                raise InputError(
                    f"the definition of {name.strip('()')} mentions {min(shared)}, which is bound "
                    f"in {binder!r:.60}: make {min(shared)} a parameter of that definition, or "
                    "rename the bound variable"
                )


def _rewrite_nested(expr: Expr, visit: Callable[[Expr], Expr]) -> Expr:
    def visit_node(term: Expr, args: list[Expr]) -> Expr:
        if term.op in BINDERS:
            args = [_rewrite_nested(arg, visit) for arg in term.args]
        return visit(rebuild(term, args) if args else term)

    return fold(subterms(expr), visit_node)


def _simplify_euler_power(term: Expr) -> Expr:
    return node("exp", term.args[1]) if term.op == "^" and term.args[0] is _EULER else term


def _measure_size(expr: Expr) -> int:
    sizes: dict[Expr, int] = {}
    for term in list_nested_subterms(expr):
        sizes[term] = 1 + sum(sizes.get(arg, 1) for arg in term.args)
    return sizes[expr]


def _needs_integer(body: Expr, index: Expr, real_functions: set[str]) -> bool:
    """Return whether `body` is undefined unless `index` is an integer, judging by its syntax.

    Like `floor`, each of `real_functions` may take a real argument to an integer.
    """
    for term in list_nested_subterms(body):
        operands = term.args[2:] if term.op in ("sum", "product", "sup", "recursive") else ()
        if term.op == "^" and (term.args[0].value or 0) < 0:
            operands = term.args[1:]
        for operand in operands:
            is_rounded = any(
                x.op in ("floor", "ceil") or (x.op == "apply" and x.name in real_functions)
                for x in subterms(operand)
            )
            if index.name in operand.variables and not is_rounded:
                return True
    return False


def _attach_limit(claim: Expr, index: Expr, approach: Expr) -> Expr:
    def visit(term: Expr) -> Expr:
        has_marker = term.op == "==" and any(x.op == "O" for x in subterms(term))
        return node("asymptotic", term, index, approach) if has_marker else term

    if (attached := _rewrite_nested(claim, visit)) is claim:
        raise InputError(f"the limit {index} -> {approach} needs a claim such as f == g + O(h)")
    return attached


def _check_markers(expr: Expr) -> None:
    for term in subterms(expr):
        if term.op == "O":
            raise InputError(f'{term} needs an equation and a limit point, such as "n -> oo"')
        parts = term.args if term.op in BINDERS else ()
        for part in (*split_asymptotic(term), term.args[2]) if term.op == "asymptotic" else parts:
            _check_markers(part)


def _merge_clauses(clauses: list[tuple[Expr, Expr]]) -> tuple[Expr, Expr]:
    """Turn a(0) = 1 and a(n + 1) = 2*a(n) into a head a(n) and one piecewise body."""
    general = [clause for clause in clauses if all(x.value is None for x in clause[0].args)]
    if len(general) != 1:
        raise InputError(
            f"{clauses[0][0].name} needs exactly one definition with a variable for each "
            f"argument, got {len(general)}"
        )
    head, body = general[0]
    parameters, shifts = [], {}
    for arg in head.args:
        if arg.op == "+" and arg.args[1].value is not None:
            shifts[arg.args[0].name] = node("-", *arg.args)
            arg = arg.args[0]
        if arg.op != "variable" or arg in parameters:
            raise InputError(f"the parameters of {head} must be distinct, such as n or n + 1")
        parameters.append(arg)
    body = substitute(body, shifts)
    names = {parameter.name for parameter in parameters}
    cases = [tuple(x.value for x in case.args) for case, _ in clauses]
    for index, case_values in enumerate(cases):
        if case_values in cases[:index]:
            raise InputError(f"{clauses[index][0]} is defined twice")
    for case, value in reversed(clauses):
        if case is head:
            continue
        pairs = list(zip(parameters, case.args, strict=True))
        fixed = [(parameter, x) for parameter, x in pairs if x.value is not None]
        free = {x.name: parameter for parameter, x in pairs if x.op == "variable"}
        if len(fixed) + len(free) != len(pairs) or (value.variables - free.keys()) & names:
            raise InputError(f"the arguments of {case} must be numbers or distinct variables")
        condition = conjoin(*(relate(parameter, "==", x) for parameter, x in fixed))
        body = node("piecewise", substitute(value, free), condition, body)
    return node("apply", *parameters, name=head.name), body
