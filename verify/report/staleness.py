"""Comparison of two report records, ignoring what may differ between machines."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from verify.claims import Kind
from verify.claims.steps import FORMAL

from .plots import DATA_DIGITS
from .record import Record

_RELATIVE_TOLERANCE = Decimal("1e-9")
_MAX_RELATIVE_WIDTH = Decimal("1e-2")
_ABSOLUTE_TOLERANCE = Decimal("1e-12")

_DECIMAL = r"-?\d+(?:\.\d+)?(?:e[-+]?\d{1,5})?"
_ENCLOSURE_OR_DECIMAL = re.compile(rf"\[({_DECIMAL}), ({_DECIMAL})\]|({_DECIMAL})")


def list_differences(old: Record, new: Record) -> Iterator[str]:
    """Yield a message for each significant change from the `old` record to the `new` one."""
    for name in ("papers", "paths"):
        if old[name] != new[name]:
            yield f"the {name} have changed"
    for name in ("claims", "statements", "figures", "tables"):
        noun = f"the {name[:-1]}"
        previous, current = (
            {entry["id"]: entry for entry in record[name]} for record in (old, new)
        )
        yield from (f"{noun} {key} is new" for key in current if key not in previous)
        yield from (f"{noun} {key} is gone" for key in previous if key not in current)
        if previous.keys() == current.keys() and list(previous) != list(current):
            yield f"the order of the {name} has changed"
        for key, entry in current.items():
            if changes := list(_list_changed_fields(previous.get(key, entry), entry)):
                yield f"{noun} {key} has changed: {', '.join(changes)}"
    if old["counts"] != new["counts"] or old["ok"] != new["ok"]:
        yield "the totals have changed"


def _list_changed_fields(old: Record, new: Record) -> Iterator[str]:
    for name, current in new.items():
        previous = old.get(name)
        if name == "steps" and len(old[name]) == len(current):
            for number, steps in enumerate(zip(old[name], current, strict=True), 1):
                if not _is_same_step(*steps):
                    yield f"step {number}"
        elif not _COMPARATORS.get(name, _is_equal)(previous, current):
            yield f"verdict (was {previous}, is {current})" if name == "verdict" else name


def _is_same_step(old: Record, new: Record) -> bool:
    # The detail of these steps describes a search or a random sample.
    ignored = {"detail"} if new["kind"] in FORMAL | {Kind.SIMULATION} else set()
    return all(
        _COMPARATORS.get(name, _is_equal)(old.get(name), new.get(name))
        for name in (old.keys() | new.keys()) - ignored
    )


def _is_equal(old: Any, new: Any) -> bool:
    return bool(old == new)


def _is_same_simulation(old: Record | None, new: Record | None) -> bool:
    if not (old and new):
        return old == new
    return old["draws"] == new["draws"] and _is_close(Decimal(old["exact"]), Decimal(new["exact"]))


def _are_same_texts(old: dict[str, str] | None, new: dict[str, str] | None) -> bool:
    old, new = old or {}, new or {}
    return old.keys() == new.keys() and all(_is_same_text(old[name], new[name]) for name in new)


def _is_same_text(old: str | None, new: str | None) -> bool:
    """Return whether the texts are equal apart from numbers that agree."""
    texts = old or "", new or ""
    words = [_ENCLOSURE_OR_DECIMAL.sub("0", text) for text in texts]
    numbers = [_ENCLOSURE_OR_DECIMAL.finditer(text) for text in texts]
    return words[0] == words[1] and all(map(_is_same_number, *numbers))


def _is_same_number(old: re.Match[str], new: re.Match[str]) -> bool:
    """Integers must be equal, and two narrow enclosures of one value must intersect."""
    if old[0] == new[0] or not any(re.search("[.e]", match[0]) for match in (old, new)):
        return old[0] == new[0]
    intervals = [
        (Decimal(match[1] or match[3]), Decimal(match[2] or match[3])) for match in (old, new)
    ]
    for low, high in intervals:
        if not 0 <= high - low <= _MAX_RELATIVE_WIDTH * abs(high) + _ABSOLUTE_TOLERANCE:
            return all(map(_is_close, *intervals))
    highest_low, lowest_high = max(low for low, _ in intervals), min(high for _, high in intervals)
    return highest_low <= lowest_high or _is_close(highest_low, lowest_high)


def _is_close(old: Decimal, new: Decimal) -> bool:
    return abs(old - new) <= _RELATIVE_TOLERANCE * max(abs(old), abs(new))


def _are_same_panels(old: list[Record], new: list[Record]) -> bool:
    words = [[panel["words"] for panel in panels] for panels in (old, new)]
    numbers = [
        [column for panel in panels for column in panel.get("numbers", [])] for panels in (old, new)
    ]
    lengths = [list(map(len, columns)) for columns in numbers]
    return words[0] == words[1] and lengths[0] == lengths[1] and all(map(_is_same_column, *numbers))


def _is_same_column(old: list[float | None], new: list[float | None]) -> bool:
    # Where the true value is zero, floats leave noise in proportion to the values around it.
    noise = float(_ABSOLUTE_TOLERANCE) * max((abs(value) for value in new if value), default=0)
    return all(
        previous == current
        if previous is None or current is None
        else abs(previous - current) <= 2 * 10 ** (1 - DATA_DIGITS) * abs(current) + noise
        for previous, current in zip(old, new, strict=True)
    )


_COMPARATORS: dict[str, Callable[[Any, Any], bool]] = {
    "data": _are_same_panels,
    "detail": _is_same_text,
    "files": _are_same_texts,
    "simulation": _is_same_simulation,
    "witness": _are_same_texts,
}
