"""Deals a pool's dice in order, so that the odds of reading them never list a whole roll."""

from collections.abc import Callable, Sequence
from math import prod
from operator import itemgetter
from typing import Any

from attrs import define

from rulelang.dice.polynomials import afford
from rulelang.dice.sums import Weights
from rulelang.limits import Meter


@define(eq=False)
class Hand:
    """The dice that are still to be dealt. Equal hands are one object, and an empty one is None."""

    deck: "Deck"
    #: Which of the deck's steps comes next, and its face.
    position: int
    face: Any
    #: How many dice there are of each sort.
    counts: tuple[int, ...]
    #: How many of them are dropped, and then how many are kept.
    skip: int
    take: int
    #: In how many ways they can fall.
    ways: int


#: A hand that is dealt die by die: how many more dice show a face, the face, and the rest.
Run = tuple[int, Any, Hand | None]


class Deck:
    """The faces of some sorts of dice, in order. Each step deals one face to one sort."""

    def __init__(self, meter: Meter, sorts: Sequence[Weights], falling: bool) -> None:
        #: The face, the sort, and the weight.
        self.steps = [(face, n, w) for n, sort in enumerate(sorts) for face, w in sort.outcomes]
        meter.spend(10 * len(self.steps) * len(sorts))
        self.steps.sort(key=itemgetter(0), reverse=falling)
        #: From each step on: each sort's weight, and a number that sorts share if they are then
        #: alike, as a d8 is like a d6 once its 7 has been dealt.
        self.unseen, self._kinds = [unseen := [0] * len(sorts)], [kinds := [0] * len(sorts)]
        numbers: dict[object, int] = {}
        for face, sort, weight in reversed(self.steps):
            self.unseen.append(unseen := unseen.copy())
            unseen[sort] += weight
            if len(sorts) > 1:
                self._kinds.append(kinds := kinds.copy())
                kinds[sort] = numbers.setdefault((face, weight, kinds[sort]), len(numbers) + 1)
        self.unseen.reverse()
        self._kinds.reverse()
        self._hands: dict[object, Hand] = {}

    def hand(
        self, meter: Meter, position: int, counts: tuple[int, ...], skip: int, take: int
    ) -> Hand:
        if hand := self._hands.get(key := (position, counts, skip, take)):
            return hand
        if len(counts) > 1 and (usual := self._usual(meter, position, counts)) != key[:2]:
            hand = self.hand(meter, *usual, skip, take)
        else:
            ways = prod(map(pow, self.unseen[position], counts))
            steps = 15 + 2 * len(counts) + (ways.bit_length() >> 8)
            afford(meter, steps, len(self._hands) * (2 + len(counts) // 16), ways)
            hand = Hand(self, position, self.steps[position][0], counts, skip, take, ways)
        self._hands[key] = hand
        return hand

    def _usual(
        self, meter: Meter, start: int, counts: tuple[int, ...]
    ) -> tuple[int, tuple[int, ...]]:
        """Alike dice go with the first of their sorts, and steps that have no dice are passed."""
        merged, firsts, position = [0] * len(counts), dict[int, int](), start
        for sort, kind in enumerate(self._kinds[start]):
            merged[firsts.setdefault(kind, sort)] += counts[sort]
        while not merged[self.steps[position][1]]:
            position += 1
        meter.spend(10 + 4 * len(counts) + position - start)
        return position, tuple(merged)


def next_step(meter: Meter, hand: Hand) -> list[tuple[int, Hand | None, int]]:
    """How many kept dice the step deals, the hand that is left, and the ways for those dealt."""
    deck, position, skip, take = hand.deck, hand.position + 1, hand.skip, hand.take
    _, sort, weight = deck.steps[hand.position]
    counts, later = list(hand.counts), deck.unseen[position][sort]
    count, ending = counts[sort], hand.ways
    # Only the ways that leave a kept place open are listed. All others end alike.
    possible = range(0 if later else count, min(count + 1, skip + take))
    cost = 5 + len(counts) // 4 + (ending.bit_length() >> 9)
    afford(meter, cost * (1 + len(possible)), 3 * len(possible), ending)
    moves: list[tuple[int, Hand | None, int]] = []
    ways = 1 if later else weight**count
    for shown in possible:
        kept, counts[sort] = shown - skip if shown > skip else 0, count - shown
        rest = deck.hand(meter, position, tuple(counts), skip - shown + kept, take - kept)
        moves.append((kept, rest, ways))
        ending -= ways * rest.ways
        ways = ways * weight * (count - shown) // (shown + 1)
    if ending:
        moves.append((take, None, ending))
    return moves


def next_face(meter: Meter, hand: Hand) -> Weights:
    """How many of the kept dice show the hand's face, and the hand that is left."""
    found: dict[tuple[int, Hand | None], int] = {}
    waiting, face, take = {hand: 1}, hand.face, hand.take
    while waiting:
        later: dict[Hand, int] = {}
        for each, times in waiting.items():
            for _, rest, ways in next_step(meter, each):
                if not rest:
                    found[take, None] = found.get((take, None), 0) + times * ways
                elif rest.face == face:
                    later[rest] = later.get(rest, 0) + times * ways
                else:
                    key = take - rest.take, rest
                    found[key] = found.get(key, 0) + times * ways * rest.ways
        waiting = later
    return Weights(list(found.items()), hand.ways)


def next_run(meter: Meter, hand: Hand, faces: Callable[[Hand], Weights]) -> Weights:
    """The next face that any kept die shows, as a `Run`. `faces` is `next_face`, remembered."""
    runs: dict[Run, int] = {}
    if hand.take == 1 and not hand.skip:  # the first die has a face if all do that or come later
        deck, ways = hand.deck, hand.ways
        steps = range(hand.position, len(deck.steps))
        meter.spend(len(steps) * (4 + len(hand.counts) * (2 + meter.weigh(ways) ** 2)))
        for position in steps:
            later_ways = prod(map(pow, deck.unseen[position + 1], hand.counts))
            if later_ways < ways:
                run: Run = 1, deck.steps[position][0], None
                runs[run], ways = runs.get(run, 0) + ways - later_ways, later_ways
        return Weights(list(runs.items()), hand.ways)
    waiting, cost = {hand: 1}, 5 + meter.weigh(hand.ways) ** 2
    while waiting:
        later: dict[Hand, int] = {}
        for each, times in waiting.items():
            outcomes = faces(each)[0]
            meter.spend(len(outcomes) * cost)
            for (shown, rest), ways in outcomes:
                if shown:
                    run = shown, each.face, rest
                    runs[run] = runs.get(run, 0) + ways * times
                else:
                    later[rest] = later.get(rest, 0) + ways * times // rest.ways
        waiting = later
    return Weights(list(runs.items()), hand.ways)
