"""The language's types."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Literal

from attrs import evolve, field, frozen

from rulelang.syntax.tree import Name

#: "nothing" is for the items of `[]`, and "procedure" for a value that holds a call's results.
Form = Literal[
    "whole", "number", "flag", "text", "dice", "choice", "kind", "list", "per", "nothing",
    "procedure",
]  # fmt: skip


@frozen(cache_hash=True)
class Type:
    form: Form
    #: The faces of dice, the items of a list, or the values of a `per`.
    item: Type | None = None
    #: The choice or kind that a `per` has one value for each member of.
    keys: Type | None = None
    name: str = ""
    members: tuple[Name, ...] = field(default=(), eq=False, repr=False)
    #: Each member's key, to its position from 0.
    positions: Mapping[str, int] = field(factory=dict, eq=False, repr=False)

    @property
    def inner(self) -> Type:
        assert self.item, "only dice, lists and pers have an inner type"
        return self.item

    @property
    def is_numeric(self) -> bool:
        return self.form in ("whole", "number")

    @property
    def is_named(self) -> bool:
        return self.form in ("choice", "kind")

    @property
    def is_sequence(self) -> bool:
        return self.form in ("list", "per")

    @property
    def is_ordered(self) -> bool:
        return self.form in ("whole", "number", "choice")

    @property
    def is_dice_of_numbers(self) -> bool:
        return self.form == "dice" and self.inner.is_numeric

    @property
    def is_dice_of_words(self) -> bool:
        """Dice whose faces aren't numbers."""
        return self.form == "dice" and not self.inner.is_numeric

    @property
    def leaf(self) -> Type:
        """What is left once lists and pers are unwrapped."""
        return self.inner.leaf if self.is_sequence else self

    @property
    def depth(self) -> int:
        return self.item.depth + 1 if self.item else 0

    @property
    def is_settled(self) -> bool:
        return self.item.is_settled if self.item else self.form != "nothing"

    def __str__(self) -> str:
        """As an author would write it."""
        if self.form == "per":
            return f"{self.item} per {self.keys}"
        if self.item and self != DICE:
            return f"{self.form} of {self.item}"
        return self.name or self.form

    def in_words(self) -> str:
        if self.is_named:
            return f"{'an' if _VOWEL_SOUND.match(self.name) else 'a'} `{self.name}`"
        if self.form == "list":
            return f"a `{self}`" if self.is_settled else "an empty list"
        return _IN_WORDS.get(str(self), f"`{self}`")


WHOLE, NUMBER, FLAG, TEXT = Type("whole"), Type("number"), Type("flag"), Type("text")
NOTHING = Type("nothing")
DICE = Type("dice", WHOLE)
BUILT_IN = {str(known): known for known in (WHOLE, NUMBER, FLAG, TEXT, DICE)}
_VOWEL_SOUND = re.compile("(?!uni[^mn]|us[ae]|uti|eu)[aeiou]")
_IN_WORDS = {
    "whole": "a whole number",
    "number": "a number that may be a fraction",
    "flag": "a yes or no",
    "text": "text",
    "dice": "dice",
}


def list_of(item: Type) -> Type:
    return Type("list", item)


def named(form: Form, name: str, members: tuple[Name, ...]) -> Type:
    positions = {member.key: position for position, member in enumerate(members)}
    return Type(form, name=name, members=members, positions=positions)


def fits(found: Type, wanted: Type) -> bool:
    """Whether a value of one type can stand where the other is wanted."""
    if found in (wanted, NOTHING):
        return True
    if found == WHOLE:
        return wanted == NUMBER or wanted.is_dice_of_numbers
    if found.form == wanted.form == "dice":
        return (found.item, wanted.item) == (WHOLE, NUMBER)
    if found.is_sequence and (wanted.form == "list" or wanted.keys == found.keys is not None):
        return fits(found.inner, wanted.inner)
    return False


def common(first: Type, second: Type) -> Type | None:
    """The narrowest type that both fit."""
    if fits(second, first):
        return first
    return second if fits(first, second) else None


def as_hint(found: Type, outer: Type | None = None) -> Type:
    """What a value suggests for the one beside it, which may be a fraction if `outer` allows."""
    if found.leaf.form != "whole" or (outer and outer.leaf.form == "whole"):
        return found
    return evolve(found, item=as_hint(found.inner)) if found.item else NUMBER
