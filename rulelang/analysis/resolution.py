"""The one way to ask for a single run or fight. The commands, `serve` and the page all use it."""

import random
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from rulelang.analysis.case import Case
from rulelang.engine.resolve.outcome import Explanation

#: Unless more are asked for, a story stops after this many rounds.
LONGEST_STORY = 100


class Resolution(NamedTuple):
    case: Case
    explanation: Explanation
    #: Rolls the same dice again. There is none if they were the players' own.
    seed: int | None


class Story(NamedTuple):
    case: Case
    #: The start, and then each round. The last has the ending, unless it was cut short.
    rounds: Sequence[Explanation]
    seed: int


def resolve(case: Case, seed: int | None) -> Resolution:
    seed = seed_or_new(seed)
    return Resolution(case, case.pipeline.explain(rng=random.Random(seed), **case.arguments), seed)


def tell(case: Case, seed: int | None, rounds: int | None) -> Story:
    seed = seed_or_new(seed)
    played = case.pipeline.explain_fight(rng=random.Random(seed), **case.arguments)
    return Story(
        case, list(islice(played, 1 + (LONGEST_STORY if rounds is None else rounds))), seed
    )


def seed_or_new(seed: int | None) -> int:
    """A spreadsheet shows a longer number rounded, and saves it to CSV as it is shown."""
    return random.SystemRandom().randrange(10**11) if seed is None else seed
