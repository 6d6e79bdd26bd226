"""Sanitized LaTeX as MathML Core that browsers space as TeX does, and can break across lines."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from .latex_sanitizer import sanitize_latex
from .latex_syntax import BEGIN_CASES, END_CASES, FUNCTIONS, SIZE_MACROS, SYMBOLS

# `sanitize_latex` has checked the syntax, and has put every argument in braces.
_TOKEN = re.compile(
    r"\\(?:text|textrm|operatorname)\{[^}]*\}|\\(?:begin|end)\{cases\}|\\[A-Za-z]+|\\.|\d*\.?\d+|'+|\S"
)
# Where a typeset symbol differs from its plain text. Each entry is a token and its character.
_CHARACTER_ENTRIES = r"""
    -− *∗ \ast∗ \star⋆ \cdot⋅ \cdots⋯ \sim∼ \sum∑ \prod∏ \mid∣ \perp⟂ \epsilonϵ \phiϕ \iff⟺
    \implies⟹ \Longrightarrow⟹ \Longleftrightarrow⟺
"""
_CHARACTERS = {
    **{f"\\{name}": text for name, text in SYMBOLS.items()},
    **{f"\\{name}": name for name in FUNCTIONS},
    **{entry[:-1]: entry[-1] for entry in _CHARACTER_ENTRIES.split()},
    **{r"\limsup": "lim\u2006sup", r"\liminf": "lim\u2006inf", r"\bmod": "mod"},
}
_ATOM_CLASSES = {
    **dict.fromkeys("=<>≤≥≠∈∉⊂⊆⊃⊇→←↦↓↑⇔⇒⟺⟹∼≈≡∝∣:⟂≪≫≮≯≰≱⊄⊈≁≢∤↛", "relation"),
    **dict.fromkeys([*"+−±∓×⋅∪∩∖∘∗⋆∧∨⊗", "mod"], "binary"),
    **dict.fromkeys("([{⟨⌊⌈", "open"),
    **dict.fromkeys(")]}⟩⌋⌉", "close"),
    **dict.fromkeys(",;", "punctuation"),
    **dict.fromkeys("∑∏∫∬⋃⋂", "operator"),
    **dict.fromkeys("/|‖.!?∅∞…⋯∂∇∀∃⊤⊥", "ordinary"),
}
_OPERATORS_WITH_LIMITS = {*"∑∏⋃⋂", *"lim lim\u2006sup lim\u2006inf min max sup inf".split(" ")}
_THIN, _MEDIUM, _THICK = "0.167em", "0.222em", "0.278em"
_SPACES = {
    **{r"\,": _THIN, r"\:": _MEDIUM, r"\;": _THICK, "\\ ": "0.333em", "~": "0.333em"},
    **{r"\quad": "1em", r"\qquad": "2em"},
}
_DELIMITER_SIZES = {"big": "1.2em", "Big": "1.623em", "bigg": "2.047em", "Bigg": "2.470em"}
_ACCENTS = {"bar": "¯", "hat": "ˆ", "widehat": "ˆ", "tilde": "˜", "widetilde": "˜"}
# The Unicode alphabets of each font, in order of preference.
_ALPHABETS: dict[str, list[str]] = {
    "mathrm": [],
    "mathit": [],
    "mathbf": ["MATHEMATICAL BOLD"],
    "boldsymbol": ["MATHEMATICAL BOLD ITALIC", "MATHEMATICAL BOLD"],
    "mathbb": ["MATHEMATICAL DOUBLE-STRUCK", "DOUBLE-STRUCK"],
    "mathcal": ["MATHEMATICAL SCRIPT", "SCRIPT"],
    "mathsf": ["MATHEMATICAL SANS-SERIF"],
}
_FRACTION_STYLES = {"frac": "", "tfrac": "false", "dfrac": "true"}
_PRIMES = {1: "′", 2: "″", 3: "‴"}


class _Atom(NamedTuple):
    """One item of a row. For an <mo>, the spacing attributes go between `head` and `tail`."""

    head: str
    tail: str = ""
    atom_class: str = "ordinary"
    is_tall: bool = False
    has_limits: bool = False


_EMPTY = _Atom("<mrow></mrow>")


def to_mathml(latex: str, display: bool = False) -> str:
    """Return `latex` as <math> elements, with a <wbr> wherever a line may break.

    Raises:
        UnsupportedLatexError: `latex` is outside the accepted subset.
    """
    markup = _convert_formula(latex)
    return markup.replace("<math>", '<math displaystyle="true">') if display else markup


@cache
def _convert_formula(latex: str) -> str:
    atoms = _Converter(sanitize_latex(latex)).read_row(font="", in_script=False)
    return f"<math>{_format_row(atoms, in_script=False, line_break='</math><wbr><math>')}</math>"


class _Converter:
    """Reads sanitized LaTeX. `font` is the enclosing font macro, or empty."""

    def __init__(self, latex: str) -> None:
        # A control space at the end has lost its space, and is dropped.
        self._tokens = ["}", *reversed(_TOKEN.findall(latex.removesuffix("\\")))]
        self._terminator = ""

    def read_row(self, font: str, in_script: bool, end: str = "}") -> list[_Atom]:
        """Read up to `end`, or to the end of a cell or of the brackets."""
        atoms, tokens = [], self._tokens
        while (token := tokens.pop()) not in (end, r"\right", "&", "\\\\", END_CASES):
            if token[0] in "^_'":
                tokens.append(token)
                atom = _EMPTY
            else:
                atom = self._read_atom(token, font, in_script)
            atoms.append(self._attach_scripts(atom, font) if tokens[-1][0] in "^_'" else atom)
        self._terminator = token
        return atoms

    def _read_group(self, font: str, in_script: bool) -> _Atom:
        self._tokens.pop()
        return _group_atoms(self.read_row(font, in_script), in_script)

    def _attach_scripts(self, base: _Atom, font: str) -> _Atom:
        lower = upper = primes = ""
        while self._tokens[-1][0] in "^_'":
            token = self._tokens.pop()
            if token[0] == "'":
                primes += f"<mi>{_PRIMES.get(len(token), '′' * len(token))}</mi>"
                continue
            script = self._read_group(font, in_script=True)
            lower, upper = (script.head, upper) if token == "_" else (lower, script.head)
            base = base._replace(is_tall=base.is_tall or script.is_tall)
        if primes and lower and not upper:
            upper = f"<mrow>{primes}</mrow>"
        elif primes:
            base = _enclose_atom(base, "mrow", primes)  # The glyph is raised already.
        if not (lower or upper):
            return base
        if lower and base.has_limits:
            return _enclose_atom(base, "munderover" if upper else "munder", lower + upper)
        return _enclose_atom(base, f"m{'sub' * bool(lower)}{'sup' * bool(upper)}", lower + upper)

    def _read_atom(self, token: str, font: str, in_script: bool) -> _Atom:
        if token == "{":
            return _group_atoms(self.read_row(font, in_script), in_script)
        name = token[1:]
        if name == "left":
            return self._read_brackets(font, in_script)
        if name in _FRACTION_STYLES or name == "binom":
            return self._read_fraction(name, font, in_script)
        if name == "sqrt":
            return self._read_root(font, in_script)
        if name in _ALPHABETS:
            return self._read_group(name, in_script)
        if name in _ACCENTS or name == "overline":
            body = self._read_group(font, in_script)
            if name == "overline":
                return body._replace(head=f'<mrow class="overline">{body.head}</mrow>')
            accent = _format_operator(_ACCENTS[name], is_stretchy=name not in ("hat", "tilde"))
            return body._replace(head=f'<mover accent="true">{body.head}{accent}</mover>')
        if name == "not":
            relation = _get_character(self._tokens.pop())
            return _create_symbol(unicodedata.normalize("NFC", f"{relation}\u0338"), font)
        if name in SIZE_MACROS:
            size, text = _DELIMITER_SIZES[name.rstrip("lr")], self._read_delimiter()
            head = f'<mo stretchy="true" minsize="{size}" maxsize="{size}"'
            return _Atom(head, f">{text}</mo>", _ATOM_CLASSES.get(text, "ordinary"))
        if token == BEGIN_CASES:
            return self._read_cases(font, in_script)
        return _create_symbol(token, font)

    def _read_delimiter(self) -> str:
        token = self._tokens.pop()
        if token[1:].isdigit():  # The empty delimiter was read as a decimal point.
            self._tokens.append(token[1:])
        return "" if token[0] == "." else _get_character(token)

    def _read_brackets(self, font: str, in_script: bool) -> _Atom:
        opening = self._read_delimiter()
        atoms = self.read_row(font, in_script)
        body = _format_row(atoms, in_script, is_bracketed=True)
        is_tall = any(atom.is_tall for atom in atoms)
        return _create_brackets(opening, body, self._read_delimiter(), is_tall)

    def _read_fraction(self, name: str, font: str, in_script: bool) -> _Atom:
        parts = self._read_group(font, in_script).head + self._read_group(font, in_script).head
        if name == "binom":
            return _create_brackets("(", f'<mfrac linethickness="0">{parts}</mfrac>', ")", True)
        markup = f"<mfrac>{parts}</mfrac>"
        if style := _FRACTION_STYLES[name]:
            markup = f'<mstyle displaystyle="{style}" scriptlevel="0">{markup}</mstyle>'
        return _Atom(markup, is_tall=True)

    def _read_root(self, font: str, in_script: bool) -> _Atom:
        degree = ""
        if self._tokens[-1] == "[":
            self._tokens.pop()
            degree = _format_row(self.read_row(font, in_script, "]"), in_script)
        body, tag = self._read_group(font, in_script), "mroot" if degree else "msqrt"
        return body._replace(head=f"<{tag}>{body.head}{degree}</{tag}>")

    def _read_cases(self, font: str, in_script: bool) -> _Atom:
        table = "<mtable><mtr>"
        while True:
            table += f"<mtd>{_format_row(self.read_row(font, in_script), in_script)}</mtd>"
            if self._terminator == END_CASES:
                return _create_brackets("{", f"{table}</mtr></mtable>", "", True)
            table += "</mtr><mtr>" * (self._terminator != "&")


def _get_character(token: str) -> str:
    return _CHARACTERS.get(token, token)


@cache
def _create_symbol(token: str, font: str) -> _Atom:
    """Return the atom of a `token` that reads no further token."""
    if token in _SPACES:
        return _Atom(f'<mspace width="{_SPACES[token]}"></mspace>', atom_class="space")
    if token == r"\!":
        return _Atom(f'<mspace style="margin-left:-{_THIN}"></mspace>', atom_class="space")
    macro, _, words = token.removesuffix("}").partition("{")
    words = html.escape(words.replace("\\", "").replace(" ", "\xa0"))
    if macro in (r"\text", r"\textrm"):
        return _Atom(f"<mtext>{words}</mtext>")
    if macro == r"\operatorname":
        return _Atom("<mo", f">{words}</mo>", "operator")
    text = _get_character(token)
    if text in _ATOM_CLASSES or token[1:] in FUNCTIONS:
        atom_class, has_limits = _ATOM_CLASSES.get(text, "operator"), text in _OPERATORS_WITH_LIMITS
        head = '<mo movablelimits="true"' if has_limits else '<mo stretchy="false"'
        is_tall = _ATOM_CLASSES.get(text) == "operator"
        return _Atom(head, f">{html.escape(text)}</mo>", atom_class, is_tall, has_limits)
    styled = html.escape("".join(_apply_font(character, font) for character in text))
    if text[-1].isdigit():
        return _Atom(f"<mn>{styled}</mn>")
    is_upright = font == "mathrm" or "Α" <= styled <= "Ω"
    return _Atom(f"""<mi{' mathvariant="normal"' * is_upright}>{styled}</mi>""")


def _apply_font(character: str, font: str) -> str:
    letter = re.sub("^(LATIN|GREEK) | LETTER", "", unicodedata.name(character, ""))
    for alphabet in _ALPHABETS.get(font, ()):
        try:
            return unicodedata.lookup(f"{alphabet} {letter}")
        except KeyError:
            continue
    return character


def _enclose_atom(base: _Atom, tag: str, others: str) -> _Atom:
    """Return the element `tag` with the children `base` and `others`, spaced as `base` is."""
    head, end = f"<{tag}>{base.head}", f"{others}</{tag}>"
    if base.tail:
        return base._replace(head=head, tail=base.tail + end)
    return base._replace(head=head + end)


def _group_atoms(atoms: Sequence[_Atom], in_script: bool) -> _Atom:
    is_tall = any(atom.is_tall for atom in atoms)
    return _Atom(f"<mrow>{_format_row(atoms, in_script)}</mrow>", is_tall=is_tall)


def _format_operator(text: str, is_stretchy: bool) -> str:
    return f'<mo stretchy="{str(is_stretchy).lower()}" lspace="0" rspace="0">{text}</mo>'


def _create_brackets(opening: str, body: str, closing: str, is_tall: bool) -> _Atom:
    # Chromium would also stretch brackets around a plain row.
    left, right = (text and _format_operator(text, is_tall) for text in (opening, closing))
    return _Atom(f"<mrow>{left}{body}{right}</mrow>", "", "bracketed", is_tall)


def _format_row(
    atoms: Sequence[_Atom], in_script: bool, *, is_bracketed: bool = False, line_break: str = ""
) -> str:
    """Give the operators TeX's spacing, and put `line_break` after those outside brackets."""
    classes = ["open"]
    for atom in atoms:
        before, current = classes[-1], atom.atom_class
        is_sign = current == "binary" and before not in ("ordinary", "close", "bracketed")
        classes.append(before if current == "space" else "ordinary" if is_sign else current)
    classes.append("close")
    is_compact = in_script or (len(atoms) == 1 and not is_bracketed)
    parts, depth = [], 0
    for index, atom in enumerate(atoms):
        parts.append(atom.head)
        if atom.tail:
            before, current, after = classes[index : index + 3]
            left, right = _get_spacing(before, current, after, is_compact)
            parts.append(f' lspace="{left}" rspace="{right}"{atom.tail}')
            depth += (current == "open") - (current == "close")
            if depth <= 0 and right != "0" and current != "operator" and index + 1 < len(atoms):
                parts.append(line_break)
    return "".join(parts)


def _get_spacing(before: str, current: str, after: str, is_compact: bool) -> tuple[str, str]:
    if current == "operator":
        return (
            _THIN if before in ("ordinary", "close", "bracketed") else "0",
            _THIN if after in ("ordinary", "operator") else "0",
        )
    if is_compact:
        return "0", "0"
    if current == "relation":
        return "0" if before == current else _THICK, "0" if after == current else _THICK
    return {"binary": (_MEDIUM, _MEDIUM), "punctuation": ("0", _THIN)}.get(current, ("0", "0"))
