"""Tries whichever descent a fight's round allows, and stands aside if that doesn't work out."""

from fractions import Fraction
from typing import NamedTuple

from rulelang.diagnostics import Fault
from rulelang.engine.fight.descent.lines import Lines, Pass
from rulelang.engine.fight.descent.members import count_moves
from rulelang.engine.fight.model import Model
from rulelang.engine.fight.result import TINY, Figure, Moves, Unsuited
from rulelang.engine.fight.steps import Members
from rulelang.engine.odds.query import Query


class Descent(NamedTuple):
    #: From `Lines`, it is of all fights, even those that `when` leaves out.
    mean: Figure | None
    endings: list[Figure]
    #: What its rounds can be worked out from.
    course: Lines | Moves
    #: In floats, it is more than the number of roundings on the way to any figure.
    work: int


def descend(model: Model, query: Query, most: int, is_exact: bool) -> Descent | None:
    """None if the fight doesn't suit it, needs more than `most` work, or fails.

    A chain can explain the failure.
    """
    if not (way := model.round.descent):
        return None
    held, kept = query.held, query.left - most
    query.left = most  # as `capped` does, which takes as long as a small fight
    try:
        course: Lines | Moves
        if isinstance(way, Members):
            course = count_moves(way, model, query)
            mean, endings = _of_moves(course, model.counted, query)
            if not is_exact:
                mean = float(mean or 0)
                endings = [max(float(chance), TINY) if chance else 0.0 for chance in endings]
        else:
            mean, endings, course = Pass(way, model, query, is_exact).run(model.start)
        return Descent(mean, endings, course, most - query.left)
    except (Unsuited, Fault, ArithmeticError):
        return None
    finally:
        query.held, query.left = held, -1 if query.is_cancelled else max(0, query.left) + kept


def _of_moves(moves: Moves, counted: int, query: Query) -> tuple[Figure, list[Figure]]:
    """The mean length of the fights with the first so many endings, and each ending's chance."""
    ended, leaving, total = moves
    scale, weights, lengths = leaving ** len(ended[0]), [], []
    query.spend(len(ended) * (len(ended[0]) * 4 + query.weigh(scale)) * (1 + query.weigh(scale)))
    for column in ended:
        weight = length = 0
        for number, more in enumerate(column, 1):
            weight, length = weight * leaving + more, length * leaving + more * number
        weights.append(weight)
        lengths.append(length)
    whole = sum(weights[:counted])
    mean = Fraction(sum(lengths[:counted]) * total, whole * leaving) if whole else None
    return mean, [Fraction(weight, scale) for weight in weights]
