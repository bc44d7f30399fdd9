"""What the tests of the five bundled systems share. None of it uses rulelang's dice."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st

import rulelang


@cache
def procedure(system, name, **options):
    return rulelang.load(system, options=options)[name]


class Dice(NamedTuple):
    count: int
    sides: int
    bonus: int = 0

    def __str__(self):
        return f"{self.count}d{self.sides}{self.bonus:+}" if self.count else str(self.bonus)

    def throws(self):
        """Every equally likely throw, each high to low."""
        faces = range(1, self.sides + 1)
        return [sorted(throw, reverse=True) for throw in product(faces, repeat=self.count)]

    def totals(self):
        return [sum(throw) + self.bonus for throw in self.throws()]


COMMON_WEAPONS = {
    "dagger": Dice(1, 4),
    "long_sword": Dice(1, 8),
    "mace": Dice(1, 6),
    "long_bow": Dice(1, 8),
    "two_handed_sword": Dice(1, 10),
}
D20 = range(1, 21)

naturals = st.sampled_from([15, 20, 1, *D20])
any_dice = st.builds(Dice, st.integers(0, 2), st.sampled_from([4, 6, 8, 12]), st.integers(-4, 12))


def draw_damage(data, inputs, usual):
    """The dice in use: the weapon's own, or others, which are then added to the inputs."""
    dice = data.draw(st.none() | any_dice, label="damage")
    if dice is None:
        return usual
    inputs["damage"] = str(dice)
    return dice


def lands(natural, bonus, needed=10):
    return natural == 20 or (natural != 1 and natural + bonus >= needed)


def chances(results):
    """The distribution of equally likely results."""
    counts = Counter(results)
    return {result: Fraction(count, counts.total()) for result, count in counts.items()}


def mean_rounds(start, next_states, is_over):
    """The mean length of a fight that never returns to a state that it has left."""

    @cache
    def rounds_from(state):
        if is_over(state):
            return 0
        moves = chances(next_states(state))
        stay = moves.pop(state, 0)
        return (1 + sum(p * rounds_from(after) for after, p in moves.items())) / (1 - stay)

    return rounds_from(start)
