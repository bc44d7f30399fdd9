"""Values as the engine holds them, and as callers, JSON and readers get them.

Inside, a whole is an `int`, a number an `int` or `Fraction`, a choice's member its position, an
entry an `Entry`, and a list or `per` a tuple.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from hashlib import blake2b
from operator import attrgetter
from typing import Any, NoReturn, Self

from rulelang.dice.values import Dice
from rulelang.names import name_key, shorten
from rulelang.program.declarations import Kind
from rulelang.program.types import Type
from rulelang.syntax.fixes import is_free_name, quoted

#: A number with more decimal places than this is written as a fraction.
_MOST_PLACES = 6
#: What JSON takes as it is.
_PLAIN = frozenset({int, bool, str})


class Entry:
    """One armor, say. The file's own entries compare by identity."""

    __slots__ = ("key", "position", "size", "spelling", "values")

    def __init__(self, key: str, spelling: str, position: int, values: list[Any]) -> None:
        self.key = key
        self.spelling = spelling
        #: Its place in its kind from 0, or -1 if a host brought it.
        self.position = position
        self.values = values
        #: About how many characters it takes to write.
        self.size = len(spelling)

    def __lt__(self, other: "Entry") -> bool:
        return (self.position, self.key) < (other.position, other.key)

    @property
    def exported(self) -> Any:
        return self.key


class HostEntry(Entry):
    """An entry that a host brought. Two with the same name and fields are the same item."""

    def __init__(self, kind: Kind, spelling: str, values: list[Any], most: int) -> None:
        super().__init__(name_key(spelling), spelling, -1, values)
        self._kind = kind
        self.size += sum(map(len, kind.fields)) + bulk(tuple(values), most)

    @cached_property
    def exported(self) -> Any:
        """Its name; or its fields, if that name is taken by one of the file's entries."""
        pairs = zip(self._kind.fields.values(), self.values, strict=True)
        values = {slot.key: export(value, slot.type) for slot, value in pairs}
        fields = Record({"name": self.spelling} | values)
        return fields if self.key in self._kind.type.positions else EntryName(self.key, fields)

    @cached_property
    def _fingerprint(self) -> bytes:
        """Lets even the largest be compared at a fixed cost."""
        return blake2b(ascii(to_json(self.exported)).encode()).digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HostEntry) and self._fingerprint == other._fingerprint

    def __hash__(self) -> int:
        return hash(self._fingerprint)


class EntryName(str):
    """The name of a host's own entry. It keeps the `fields`, so that it can be passed back."""

    fields: "Record"

    def __new__(cls, name: str, fields: "Record") -> Self:
        self = super().__new__(cls, name)
        self.fields = fields
        return self

    def __eq__(self, other: object) -> bool:
        if isinstance(other, EntryName) and self.fields != other.fields:
            return False
        return super().__eq__(other)

    # Not `str`'s own, which would ignore the fields.
    __ne__, __hash__ = object.__ne__, str.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return EntryName, (str(self), self.fields)


class Record(dict[str, Any]):
    """A read-only, hashable mapping: a run's results, a `per`, or an entry's fields."""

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
        return attrgetter("exported")
    inner = found.item and exporter(found.item)
    if found.keys:
        keys = found.keys.positions
        return lambda values: Record(
            zip(keys, map(inner, values) if inner else values, strict=True)
        )
    return (lambda items: tuple(map(inner, items))) if inner else None


def export(value: Any, found: Type) -> Any:
    convert = exporter(found)
    return convert(value) if convert and value is not None else value


def exact_text(number: int | Fraction) -> str:
    """Such as `53/3` or `18`. Unlike `str`, it has no limit on digits."""
    top, bottom = number.as_integer_ratio()
    return _digits(top) if bottom == 1 else f"{_digits(top)}/{_digits(bottom)}"


def _digits(whole: int) -> str:
    """A host may hold `str` to as few as 640."""
    return str(whole) if whole.bit_length() < 2000 else format(Decimal(whole), "f")


def number_text(number: int | Fraction) -> str:
    """Exact: `0.25` where a short decimal is, and else `1/3`."""
    unit = 10**_MOST_PLACES
    if number.denominator == 1 or unit % number.denominator:
        return exact_text(number)
    whole, rest = divmod(int(abs(number) * unit), unit)
    return f"{'-' * (number < 0)}{exact_text(whole)}.{rest:0{_MOST_PLACES}}".rstrip("0")


def to_json(value: Any) -> Any:
    """A caller's value as JSON data. A `number` is always a `Fraction`, so its type shows."""
    if type(value) is Fraction:
        return exact_text(value)
    if isinstance(value, dict):
        return {key: v if type(v) in _PLAIN else to_json(v) for key, v in value.items()}
    if isinstance(value, (tuple, list)):
        return [v if type(v) in _PLAIN else to_json(v) for v in value]
    return to_json(value.fields) if isinstance(value, EntryName) else value


def bulk(value: Any, most: int) -> int:
    """About how many characters the value takes to write. It stops counting once past `most`."""
    total, pending = 0, [value]
    while pending and total <= most:
        value = pending.pop()
        if isinstance(value, tuple | dict):
            total += 2 * len(value)
            pending += _items(value)
        elif isinstance(value, str):
            total += len(value)
        elif isinstance(value, Entry | Dice):
            total += value.size
        else:
            total += value.numerator.bit_length() // 3
    return total


def brief(value: Any, found: Type, most: int = 60) -> str:
    """As `display`, but short, and quick however large the value is."""
    if value is None:
        return display(value, found)
    if found.is_sequence and bulk(value, 10 * most) > 10 * most:
        return f"a long list of {len(value):,}"
    if found.form == "text":
        value = value[: most + 1]
    return shorten(display(value, found), most)


def changes(name: str, found: Type, before: Any, after: Any, most: int) -> Iterator[str]:
    """Such as `hp 9 -> 4`. Of a `per`, only the items that changed."""
    if found.keys:
        for key, old, new in zip(found.keys.members, _items(before), _items(after), strict=True):
            yield from changes(f"{name}[{key.spelling}]", found.inner, old, new, most)
    elif before != after:
        yield f"{name} {brief(before, found, most)} -> {brief(after, found, most)}"


def _items(sequence: Any) -> Iterable[Any]:
    """A caller's `per` is a mapping."""
    return sequence.values() if isinstance(sequence, dict) else sequence


def display(value: Any, found: Type, *, as_formula: bool = False) -> str:
    """An engine's or a caller's value, in the author's spelling; or as a formula has it."""
    if value is None:  # in a battle, it is worked out at each blow
        return "varies"
    if found.form == "flag":
        return "yes" if value else "no"
    if found.form == "text":
        return quoted(value)
    if found.is_named:
        return _name(value, found, as_formula)
    if not found.is_sequence:
        return number_text(value) if found.is_numeric else str(value)
    items = [display(inner, found.inner, as_formula=as_formula) for inner in _items(value)]
    if found.keys:
        names = (member.key if as_formula else member.spelling for member in found.keys.members)
        items = [f"{name} = {text}" for name, text in zip(names, items, strict=True)]
    return f"[{', '.join(items)}]"


def literal(value: Any, found: Type, taken: Container[str] = ()) -> str:
    """For a formula. An entry such as `2-Handed`, or whose name is `taken`, goes by its place."""
    text = display(value, found, as_formula=True)
    if text in found.positions and (text in taken or not is_free_name(text)):
        return f"{found.name}[{found.positions[text] + 1}]"
    return text


def _name(value: Any, found: Type, as_formula: bool) -> str:
    if isinstance(value, HostEntry):
        # No formula can name it, and its bare name might be read as one of the file's entries.
        return f"custom({value.key})" if as_formula else value.spelling
    if isinstance(value, EntryName | dict):
        return str((value.fields if isinstance(value, EntryName) else value)["name"])
    name = value
    if not isinstance(value, Entry):
        name = found.members[found.positions[value] if isinstance(value, str) else value]
    return str(name.key if as_formula else name.spelling)
