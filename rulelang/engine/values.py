"""Values as the engine holds them, and as callers, JSON and readers get them.

Inside, a whole is an `int`, a number an `int` or `Fraction`, a choice's member its position, an
entry an `Entry`, and a list or `per` a tuple.
"""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

from rulelang.check.types import Type
from rulelang.dice.values import Dice
from rulelang.names import shorten


class Entry:
    """One armor, say. Entries compare by identity."""

    __slots__ = ("key", "position", "spelling", "values")

    def __init__(self, key: str, spelling: str, position: int, values: list[Any]) -> None:
        self.key = key
        self.spelling = spelling
        #: Its place in its kind from 0, or -1 if a host brought it.
        self.position = position
        self.values = values

    def __lt__(self, other: "Entry") -> bool:
        return (self.position, self.key) < (other.position, other.key)


class Record(dict[str, Any]):
    """A read-only, hashable mapping: a run's outputs and tracks, or a value `per` member."""

    __slots__ = ()

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("this mapping is read-only; copy it with dict()")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, (dict(self),)


def exporter(found: Type) -> Callable[[Any], Any] | None:
    """How to turn an engine value into the caller's. None if it needs no change."""
    if found.form in ("whole", "flag", "text"):
        return None
    if found.form == "number":
        return Fraction
    if found.form == "dice":
        return str
    if found.form == "choice":
        members = found.members
        return lambda position: members[position].key
    if found.form == "kind":
        return lambda entry: entry.key
    inner = found.item and exporter(found.item)
    if found.keys:
        keys = found.keys.positions
        return lambda values: Record(
            zip(keys, map(inner, values) if inner else values, strict=True)
        )
    return (lambda items: tuple(map(inner, items))) if inner else None


def export(value: Any, found: Type) -> Any:
    convert = exporter(found)
    return convert(value) if convert else value


def exact_text(number: int | Fraction) -> str:
    """Such as `53/3` or `18`. Unlike `str`, it has no limit on digits."""
    top, bottom = (format(Decimal(part), "f") for part in number.as_integer_ratio())
    return top if bottom == "1" else f"{top}/{bottom}"


def to_json(value: Any) -> Any:
    """A caller's value as JSON data. A `number` is always a `Fraction`, so its type shows."""
    if isinstance(value, Fraction):
        return exact_text(value)
    if isinstance(value, dict):
        return {key: to_json(inner) for key, inner in value.items()}
    if isinstance(value, tuple | list):
        return [to_json(inner) for inner in value]
    return value


def bulk(value: Any, most: int) -> int:
    """About how many characters the value takes to write. It stops counting once past `most`."""
    total, pending = 0, [value]
    while pending and total <= most:
        value = pending.pop()
        if isinstance(value, tuple):
            total += 2 * len(value)
            pending += value
        elif isinstance(value, str | Entry):
            total += len(value if isinstance(value, str) else value.spelling)
        else:
            total += value.size if isinstance(value, Dice) else value.numerator.bit_length() // 3
    return total


def brief(value: Any, found: Type, most: int = 60) -> str:
    """As `display`, but short, and quick however large the value is."""
    if found.is_sequence and bulk(value, 10 * most) > 10 * most:
        return f"a long list of {len(value):,}"
    if found.form == "text":
        value = value[: most + 1]
    return shorten(display(value, found), most)


def display(value: Any, found: Type, *, as_formula: bool = False) -> str:
    """An engine value for people to read, in the author's spelling; or as a formula has it."""
    if found.form == "flag":
        return "yes" if value else "no"
    if found.form == "text":
        return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
    if found.is_named:
        name = value if found.form == "kind" else found.members[value]
        return str(name.key if as_formula else name.spelling)
    if not found.is_sequence:
        return exact_text(value) if found.is_numeric else str(value)
    items = [display(inner, found.inner, as_formula=as_formula) for inner in value]
    if found.keys:
        names = (member.key if as_formula else member.spelling for member in found.keys.members)
        items = [f"{name} = {text}" for name, text in zip(names, items, strict=True)]
    return f"[{', '.join(items)}]"
