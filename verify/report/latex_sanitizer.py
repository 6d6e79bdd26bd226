"""Validation of the LaTeX that a report typesets. Anything else is shown as text."""

import re
from collections import deque
from functools import cache

from .latex_syntax import (
    ACCENTS,
    BEGIN_CASES,
    END_CASES,
    FONTS,
    FRACTIONS,
    LATEX_BY_CHARACTER,
    MACROS,
    SIZE_MACROS,
    tokenize_latex,
)

MAX_NESTING = 60

_LITERAL = re.compile(r"[A-Za-z0-9+\-*/=<>()\[\]|,.;:!?~]")
_WORDS = re.compile(r"(?:[A-Za-z0-9 +\-*/=()\[\],.;:!?']|\\_)+")
_WORD_MACROS = {"text", "textrm", "operatorname"}
_DELIMITERS = frozenset(
    r"( ) [ ] | . / \{ \} \| \langle \rangle \lfloor \rfloor \lceil \rceil \vert \lvert \rvert "
    r"\Vert \lVert \rVert".split()
)
_NEGATABLE = frozenset(
    r"= < > \le \leq \ge \geq \in \subset \subseteq \sim \equiv \mid \to".split()
)
_ARGUMENT_COUNTS = {
    **dict.fromkeys([*FONTS, *ACCENTS], 1),
    **dict.fromkeys([*FRACTIONS, "binom"], 2),
    "sqrt": 1,
}
_MACRO_TRANSLATION = str.maketrans({key: f"{macro} " for key, macro in LATEX_BY_CHARACTER.items()})


class UnsupportedLatexError(ValueError):
    """The text between two dollar signs is not LaTeX that a report accepts."""


@cache
def sanitize_latex(latex: str) -> str:
    """Return `latex` with every argument in braces, known to compile and to run only `MACROS`.

    Raises:
        UnsupportedLatexError: `latex` is malformed, or has any other macro or character.
    """
    return _Parser(latex.translate(_MACRO_TRANSLATION)).parse_sequence()[0].strip()


class _Parser:
    """A recursive-descent parser whose methods return the normalised text that they consumed."""

    def __init__(self, latex: str) -> None:
        self._tokens = deque(tokenize_latex(latex))
        self._depth = 0

    def _pop_token(self, expected: str) -> str:
        while self._tokens:
            if not (token := self._tokens.popleft()).isspace():
                return token
        raise UnsupportedLatexError(f"{expected} is missing")

    def parse_sequence(self, *terminators: str) -> tuple[str, str]:
        """Return the text up to one of `terminators` (default: the end), and that terminator."""
        text = ""
        scripts = ""  # The scripts that the last symbol already has. A prime is a superscript.
        while self._tokens:
            token = self._tokens.popleft()
            if token in terminators:
                return text, token
            if token.isspace():
                text += " "
            elif token in ("^", "_", "'"):
                follows_prime = text.endswith("'") and token != "_"
                if token.replace("'", "^") in scripts and not follows_prime:
                    raise UnsupportedLatexError("a symbol has two superscripts or two subscripts")
                scripts += token.replace("'", "^")
                text = (text or "{}") + token + ("" if token == "'" else self._parse_argument())
            else:
                scripts = ""
                text += self._parse_item(token)
        if terminators:
            raise UnsupportedLatexError(f"{terminators[0]} is missing")
        return text, ""

    def _parse_item(self, token: str) -> str:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise UnsupportedLatexError(f"its nesting depth exceeds {MAX_NESTING}")
        if token == "{":
            text = self._parse_group()
        elif _LITERAL.fullmatch(token):
            text = token
        elif token == BEGIN_CASES:
            text = self._parse_cases()
        elif token.startswith("\\") and token[1:] in MACROS and token != r"\right":
            text = self._parse_macro(token[1:])
        else:
            raise UnsupportedLatexError(f"{token} is not allowed here")
        self._depth -= 1
        return text

    def _parse_group(self) -> str:
        body, terminator = self.parse_sequence("}", r"\choose")
        if terminator == r"\choose":
            body = rf"\binom{{{body}}}{{{self.parse_sequence('}')[0]}}}"
        return "{" + body + "}"

    def _parse_cases(self) -> str:
        rows, terminator = [], ""
        while terminator != END_CASES:
            row, terminator = self.parse_sequence(END_CASES, "\\\\", "&")
            if terminator == "&":
                condition, terminator = self.parse_sequence(END_CASES, "\\\\")
                row += f"&{condition}"
            if row := row.strip():
                # A row separator would read a leading bracket or star as its own option.
                rows.append("{}" * (row[0] in "[*") + row)
        if not rows:
            raise UnsupportedLatexError(f"{BEGIN_CASES} has no rows")
        body = r" \\ ".join(rows)
        return f"{{{BEGIN_CASES} {body} {END_CASES}}}"

    def _parse_macro(self, name: str) -> str:
        if name == "left":
            opening, (body, _) = self._parse_delimiter(), self.parse_sequence(r"\right")
            return rf"\left{opening}{body}\right{self._parse_delimiter()}"
        if name in SIZE_MACROS:
            return f"\\{name}{self._parse_delimiter()}"
        if name == "not":
            if (relation := self._pop_token("a relation")) not in _NEGATABLE:
                raise UnsupportedLatexError(rf"\not cannot negate {relation}")
            return rf"\not{relation}"
        if name in _WORD_MACROS:
            return f"\\{name}{{{self._parse_words(name)}}}"
        degree = ""
        if name == "sqrt" and self._tokens and self._tokens[0] == "[":
            self._tokens.popleft()
            degree = "[{" + self.parse_sequence("]")[0] + "}]"
        arguments = "".join(self._parse_argument() for _ in range(_ARGUMENT_COUNTS.get(name, 0)))
        return f"\\{name}{degree}{arguments}"

    def _parse_argument(self) -> str:
        token = self._pop_token("an argument")
        return self._parse_item(token) if token == "{" else "{" + self._parse_item(token) + "}"

    def _parse_delimiter(self) -> str:
        if (token := self._pop_token("a delimiter")) not in _DELIMITERS:
            raise UnsupportedLatexError(f"{token} is not a delimiter")
        return token

    def _parse_words(self, name: str) -> str:
        words = ""
        has_brace = self._pop_token("an argument") == "{"
        while has_brace and self._tokens and (token := self._tokens.popleft()) != "}":
            words += token
        if not (_WORDS.fullmatch(words) and token == "}"):
            raise UnsupportedLatexError(f"\\{name} takes plain words in braces, got {words!r}")
        return words
