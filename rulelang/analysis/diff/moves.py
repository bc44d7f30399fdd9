"""The figures that differ between two answers to one question."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, Literal

from attrs import frozen

from rulelang.analysis.balance.answers import FightAnswer, Outputs
from rulelang.analysis.balance.figures import ENDLESS
from rulelang.analysis.balance.statistics import MEAN, NEVER
from rulelang.engine.distributions import Distribution
from rulelang.engine.values import display
from rulelang.program.types import Type

#: The `of` of figures that belong to no one output. None of these can be an author's name.
FIGHT, ENDING, TOGETHER = "fight length", "fight ending", "all results"
#: An output's new type and its old one. A value whose chance fell may be of the old alone.
Types = tuple[Type, Type]


@frozen
class Move:
    #: The key of an output or track, or one of the three above.
    of: str
    statistic: Literal["mean", "chance"]
    #: For a chance, of what. For an ending it is the label, or empty for never ending.
    value: str
    #: A mean is None for a fight that may never end.
    old: Fraction | None
    new: Fraction | None
    #: Whether the distribution moved and left its mean where it was.
    same_mean: bool = False

    @property
    def subject(self) -> str:
        """What it is a figure of. Each ending counts as a thing of its own."""
        return f"{ENDING} {self.value}" if self.of == ENDING else self.of

    @property
    def size(self) -> Fraction | float:
        if self.old is None or self.new is None:
            return float("inf")
        return abs(self.new - self.old)


def odds_moves(old: Outputs, new: Outputs, types: Mapping[str, Types]) -> list[Move]:
    """`types` has the outputs that were asked for, in order."""
    moves = [m for key in types for m in _distribution_moves(key, old[key], new[key], types[key])]
    if not moves and old.joint and new.joint and not _alike(old.joint, new.joint):
        row, was, now = _largest_shift(old.joint, new.joint)
        pairs = zip(types, row, strict=True)
        value = ", ".join(f"{key} = {_text(each, types[key], was > now)}" for key, each in pairs)
        moves.append(Move(TOGETHER, "chance", value, was, now))
    return moves


def fight_moves(old: FightAnswer, new: FightAnswer) -> Iterator[Move]:
    """Both must be exact, or rounding would pass for a change."""
    if mean_rounds(old) != mean_rounds(new):
        yield Move(FIGHT, "mean", "", mean_rounds(old), mean_rounds(new))
    elif old.listed and new.listed and old.listed.ends_on != new.listed.ends_on:
        number, was, now = _largest_shift(old.listed.ends_on, new.listed.ends_on)
        yield Move(FIGHT, "chance", f"{number}", was, now, same_mean=True)
    before, after = (side.endings | {"": side.figure(NEVER)} for side in (old, new))
    # An ending that only one side has is told among the declarations.
    for label, chance in before.items():
        if label in after and chance != after[label]:
            yield Move(
                ENDING, "chance", label, Fraction(chance.value), Fraction(after[label].value)
            )


def mean_rounds(fight: FightAnswer) -> Fraction | None:
    mean = fight.figure(MEAN)
    return None if mean == ENDLESS else Fraction(mean.value)


def figures(odds: Outputs) -> Iterator[Move]:
    """What a new entry gives, which has nothing to be compared with."""
    for name, found in odds.items():
        if _is_flag(found):
            yield Move(name, "chance", "yes", None, found.mean)
        elif found.is_numeric:
            yield Move(name, "mean", "", None, found.mean)


def _distribution_moves(
    name: str, old: Distribution, new: Distribution, types: Types
) -> Iterator[Move]:
    if _alike(old, new):
        return
    has_mean = old.is_numeric and new.is_numeric
    if _is_flag(old) and _is_flag(new):
        yield Move(name, "chance", "yes", old.mean, new.mean)
    elif has_mean and old.mean != new.mean:
        yield Move(name, "mean", "", old.mean, new.mean)
    else:
        value, was, now = _largest_shift(old, new)
        yield Move(name, "chance", _text(value, types, was > now), was, now, same_mean=has_mean)


def _is_flag(found: Distribution) -> bool:
    return isinstance(next(iter(found)), bool)


def _alike(old: Distribution, new: Distribution) -> bool:
    return len(old) == len(new) and all(
        weight * new.total == new.weights.get(value, 0) * old.total
        for value, weight in old.weights.items()
    )


def _largest_shift(
    old: Mapping[Any, Any], new: Mapping[Any, Any]
) -> tuple[Any, Fraction, Fraction]:
    chances = ((v, old.get(v, Fraction(0)), new.get(v, Fraction(0))) for v in (*old, *new))
    return max(chances, key=lambda found: abs(found[1] - found[2]))


def _text(value: Any, types: Types, fell: bool) -> str:
    return display(value, types[fell], as_formula=True)
