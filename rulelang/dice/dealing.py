"""Deals a pool's dice in order, so that the odds of reading them never list a whole roll."""

from collections.abc import Callable, Sequence
from math import prod
from operator import itemgetter
from typing import Any

from attrs import define

from rulelang.dice.polynomials import afford
from rulelang.dice.sums import Weights, raised
from rulelang.limits import Meter

#: Slices of a pool's members, high to low, each taken from what the one before it leaves.
Cuts = tuple[slice, ...]


def cut(members: Any, cuts: Cuts) -> Any:
    for each in cuts:
        members = members[each]
    return members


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
        #: Each sort's weight from each step on.
        self.unseen = [unseen := [0] * len(sorts)]
        #: Where some sorts are alike from a step on, as a d8 is like a d6 once its 7 has been
        #: dealt: a number for each sort, which those share.
        self._kinds: dict[int, tuple[int, ...]] = {}
        kinds, numbers = [0] * len(sorts), dict[object, int]()
        for position in reversed(range(len(self.steps))):
            face, sort, weight = self.steps[position]
            self.unseen.append(unseen := unseen.copy())
            unseen[sort] += weight
            if len(sorts) > 1:
                kinds[sort] = numbers.setdefault((face, weight, kinds[sort]), len(numbers) + 1)
                if len(set(kinds)) < len(kinds):
                    self._kinds[position] = tuple(kinds)
        self.unseen.reverse()
        self.hands: dict[object, Hand] = {}
        self._falling = falling

    def starting_hands(self, meter: Meter, sizes: Weights, cuts: Cuts) -> Weights:
        """From the weights of how many dice there are of each sort."""
        found: dict[Hand | None, int] = {}
        for counts, weight in sizes.outcomes:
            for total, count in zip(self.unseen[0], counts, strict=True):
                raised(meter, total, count)
            kept = cut(range(sum(counts)), cuts)
            skip = kept.start if self._falling else sum(counts) - kept.stop
            hand = self.hand(meter, 0, counts, skip, len(kept)) if kept else None
            found[hand] = found.get(hand, 0) + weight
        return Weights(list(found.items()), sizes.total)

    def hand(
        self, meter: Meter, position: int, counts: tuple[int, ...], skip: int, take: int
    ) -> Hand:
        if hand := self.hands.get(key := (position, counts, skip, take)):
            return hand
        is_unusual = position in self._kinds or not counts[self.steps[position][1]]
        if is_unusual and (usual := self._usual(meter, position, counts)) != key[:2]:
            hand = self.hand(meter, *usual, skip, take)
        else:
            ways = prod(map(pow, self.unseen[position], counts))
            bits = ways.bit_length()
            meter.spend((15 + 2 * len(counts) + (bits >> 8)) * (2 + (bits >> 9)))
            hand = Hand(self, position, self.steps[position][0], counts, skip, take, ways)
        self.hands[key] = hand
        return hand

    def _usual(
        self, meter: Meter, start: int, counts: tuple[int, ...]
    ) -> tuple[int, tuple[int, ...]]:
        """Alike dice go with the first of their sorts, and steps that have no dice are passed."""
        merged, firsts, position = [0] * len(counts), dict[int, int](), start
        for sort, kind in enumerate(self._kinds.get(start) or range(len(counts))):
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
    held = (len(deck.hands) + len(possible)) * (2 + len(counts) // 16)
    afford(meter, cost * (1 + len(possible)), held, ending)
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
